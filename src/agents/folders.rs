//! The folders that a client was given besides its project.

use std::path::{Path, PathBuf};

use super::adapter::Scope;
use super::{claude, gemini};
use crate::base::{dirs, documents, text};
use crate::disk::read_regular;
use crate::platform;

/// Claude Code takes several folders after its flag, and Gemini CLI a list with commas.
const FLAGS: &str = "--add-dir --include-directories";

fn resolve(project: &Path, spelled: &str) -> PathBuf {
    dirs::real(&match spelled.strip_prefix("~/") {
        Some(below) => dirs::home().join(below),
        None => project.join(text::to_path(spelled)),
    })
}

pub fn in_settings(project: &Path) -> Vec<PathBuf> {
    let lists = [
        (&claude::ADAPTER, "permissions", "additionalDirectories"),
        (&gemini::ADAPTER, "context", "includeDirectories"),
    ];
    let mut folders = Vec::new();
    for (adapter, table, key) in lists {
        let scopes = [Scope::User, Scope::Project, Scope::Local].into_iter();
        let scopes = scopes.filter(|scope| adapter.has_scope(*scope));
        for file in scopes.filter_map(|scope| adapter.settings_path(scope, project).ok()) {
            let source = String::from_utf8(read_regular(&file).unwrap_or_default());
            let source = source.ok().filter(|source| source.contains(key));
            let settings = source.and_then(|it| documents::json(text::without_bom(&it)));
            let settings = settings.unwrap_or_default();
            let listed = documents::strings(&settings[table][key]).into_iter();
            folders.extend(listed.map(|spelled| resolve(project, spelled)));
        }
    }
    folders
}

/// Those on the command line of the client that runs this hook.
pub fn in_arguments(project: &Path) -> Vec<PathBuf> {
    let (mut folders, mut follows_flag) = (Vec::new(), false);
    for argument in platform::arguments_of_caller() {
        let value = match argument.split_once('=').unwrap_or((&argument, "")) {
            (flag, value) if flag.starts_with('-') => {
                follows_flag = text::among(flag, FLAGS);
                value
            }
            _ => &argument,
        };
        let given = value.split(',').filter(|it| follows_flag && !it.is_empty());
        folders.extend(given.map(|spelled| resolve(project, spelled)));
    }
    folders
}
