//! What hookgate must know of one agent.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::answer::{Decision, Reply};
use super::payload::Payload;
use crate::world::{dirs, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// Every project of this user.
    User,
    /// Everyone on this project; commit the file.
    Project,
    /// This user on this project.
    Local,
}

/// Each event with its entry in a settings file.
pub type Entries = Vec<(&'static str, Value)>;

pub struct Adapter {
    pub name: &'static str,
    pub decode: fn(Value) -> Result<Payload>,
    pub encode: fn(&Decision) -> Reply,
    /// The binary is absent from shared settings, which find hookgate on the PATH.
    pub entries: fn(Option<&Path>) -> Entries,
    /// A variable that tells this agent from Claude Code, when it runs Claude Code's entries.
    pub mark: Option<&'static str>,
    /// The user's settings folder, below home.
    pub folder: &'static str,
    /// The variable that moves that folder, and what is added to its value.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// Below the user's settings folder.
    pub user_file: &'static str,
    pub project_file: &'static str,
    pub local_file: Option<&'static str>,
    /// Patterns for other files that can hold its hooks or switch them off.
    pub other_files: &'static str,
    /// Its settings file must say `"version": 1`.
    pub needs_version: bool,
    /// It loads JavaScript and has no entries: the part of its plugin that follows `bridge.js`.
    pub script: Option<&'static str>,
}

impl Adapter {
    pub fn user_folder(&self) -> PathBuf {
        let moved = self
            .moved_by
            .and_then(|(variable, below)| Some(dirs::from_env(variable)?.join(below)));
        moved.unwrap_or_else(|| dirs::home().join(self.folder))
    }

    pub fn plugin(&self, binary: Option<&Path>) -> Option<String> {
        let program = Value::from(binary.map_or("hookgate".into(), text::from_os));
        let bridge =
            include_str!("bridge.js").replace("@AGENT@", &Value::from(self.name).to_string());
        Some(bridge.replace("@PROGRAM@", &program.to_string()) + self.script?)
    }

    pub fn settings_path(&self, scope: Scope, project: &Path) -> Result<PathBuf> {
        Ok(match scope {
            Scope::User => self.user_folder().join(self.user_file),
            Scope::Project => project.join(self.project_file),
            Scope::Local => project.join(self.local_file.with_context(|| {
                format!(
                    "{} has no local settings; use --scope user or --scope project",
                    self.name
                )
            })?),
        })
    }

    /// Whether `path` is one of the agent's settings files, in any project.
    pub fn is_settings_file(&self, path: &Path) -> bool {
        let is_users = || path == dirs::real(&self.user_folder().join(self.user_file));
        path.ends_with(self.project_file)
            || self.local_file.is_some_and(|file| path.ends_with(file))
            || (path.ends_with(self.user_file) && is_users())
            || crate::world::pattern::any_of(self.other_files, &text::from_os(path))
    }
}

/// The shell command that runs the hook for `agent`.
pub(super) fn command_line(binary: Option<&Path>, agent: &str) -> String {
    let program = binary.map_or("hookgate".into(), text::from_os);
    format!("{} hook --agent {agent}", text::quote(&program))
}
