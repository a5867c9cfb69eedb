//! A tool's arguments. Each function takes the space-separated keys under which an agent may send a value.

use std::borrow::Cow;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::action::{Action, FileChange, Hunk, Search};
use crate::base::text::{among, name_words};
use crate::base::{PathStyle, documents};
use crate::effects::Recursion;

const SHELL_TOOL_WORDS: &str = "bash shell terminal command process exec";

#[derive(Clone, Copy)]
pub struct Input<'a>(pub &'a Value);

/// Some agents send the arguments as a JSON string.
pub fn decoded(arguments: &Value) -> Cow<'_, Value> {
    match arguments.as_str() {
        Some(text) => Cow::Owned(
            serde_json::from_str(text).unwrap_or_else(|_| serde_json::json!({ "command": text })),
        ),
        None => Cow::Borrowed(arguments),
    }
}

/// For an agent whose one shell tool is PowerShell on Windows.
pub fn in_native_shell(command: String) -> Action {
    if PathStyle::native().is_windows() {
        Action::RunPowerShell(command)
    } else {
        Action::Run(command)
    }
}

impl<'a> Input<'a> {
    pub fn given(self, keys: &str) -> Option<&'a str> {
        keys.split(' ')
            .find_map(|key| self.0[key].as_str().filter(|value| !value.is_empty()))
    }

    pub fn text(self, keys: &str) -> String {
        self.given(keys).unwrap_or_default().to_owned()
    }

    pub fn number(self, keys: &str) -> Option<usize> {
        keys.split(' ')
            .filter_map(|key| self.0[key].as_u64())
            .max()
            .map(|number| number as usize)
    }

    pub fn run(self) -> Result<Action> {
        let command = self.0["command"]
            .as_str()
            .context("the Bash call carries no command")?;
        Ok(Action::Run(command.to_owned()))
    }

    pub fn run_in_native_shell(self) -> Result<Action> {
        if PathStyle::native().is_windows() {
            self.run_powershell()
        } else {
            self.run()
        }
    }

    pub fn run_powershell(self) -> Result<Action> {
        Ok(Action::RunPowerShell(
            self.0["command"]
                .as_str()
                .context("the PowerShell call carries no command")?
                .to_owned(),
        ))
    }

    /// `first` is the key of the first line, counted from 1.
    pub fn read(self, path: &str, first: &str, limit: &str) -> Action {
        let start = self.number(first).unwrap_or(1).saturating_sub(1);
        let end = self
            .number(limit)
            .map_or(usize::MAX, |limit| start.saturating_add(limit));
        Action::Read {
            path: self.text(path),
            lines: start..end,
        }
    }

    pub fn write(self, path: &str, content: &str) -> Action {
        Action::Change(vec![FileChange::Write {
            path: self.text(path),
            content: self.text(content),
        }])
    }

    pub fn append(self, path: &str, content: &str) -> Action {
        Action::Change(vec![FileChange::Append {
            path: self.text(path),
            content: self.text(content),
        }])
    }

    pub fn delete(self, path: &str) -> Action {
        Action::Change(vec![FileChange::Delete {
            path: self.text(path),
            recursion: Recursion::Yes,
        }])
    }

    pub fn hunk(self, old: &str, new: &str, everywhere: &str) -> Hunk {
        let (old, new) = (self.text(old), self.text(new));
        if self.0[everywhere] == true {
            Hunk::Every { old, new }
        } else {
            Hunk::First { old, new }
        }
    }

    pub fn edit(self, path: &str, hunks: Vec<Hunk>) -> Action {
        Action::Change(vec![FileChange::Edit {
            path: self.text(path),
            hunks,
        }])
    }

    /// The agents' search tools all take ripgrep's flags as keys.
    pub fn search(self, paths: &str, glob: &str) -> Action {
        let by_type = self.given("type").map(|kind| format!("*.{kind}"));
        Action::Search(Search {
            pattern: self.text("pattern"),
            paths: paths
                .split(' ')
                .flat_map(|key| documents::strings(&self.0[key]))
                .map(str::to_owned)
                .collect(),
            globs: self
                .given(glob)
                .map(str::to_owned)
                .into_iter()
                .chain(by_type)
                .collect(),
            ignore_case: self.0["-i"] == true,
            only_matching: self.0["-o"] == true,
            context: self.number("-A -B -C context").unwrap_or(0),
        })
    }

    /// A server's tool that takes a shell command is a shell.
    pub fn mcp(self, server: &str, tool: &str) -> Action {
        let is_shell = !server.contains("redis")
            && name_words(tool)
                .iter()
                .any(|word| among(word, SHELL_TOOL_WORDS));
        match self.given(if is_shell {
            "command cli_command"
        } else {
            "cli_command"
        }) {
            Some(command) => Action::Run(command.to_owned()),
            None => Action::Mcp {
                server: server.to_owned(),
                tool: tool.to_owned(),
                arguments: self.0.clone(),
            },
        }
    }
}
