//! Where hookgate's own files and the client's are.

use std::env;
use std::path::{Path, PathBuf};

pub const SYSTEM_POLICY: &str = "/etc/hookgate/policy.toml";
pub const PROJECT_POLICY: &str = ".claude/hookgate.toml";

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_else(|| "/".into())
}

pub fn from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

pub fn config() -> PathBuf {
    from_env("XDG_CONFIG_HOME")
        .unwrap_or_else(|| home().join(".config"))
        .join("hookgate")
}

pub fn user_policy() -> PathBuf {
    config().join("policy.toml")
}

pub fn state() -> PathBuf {
    from_env("XDG_STATE_HOME")
        .unwrap_or_else(|| home().join(".local/state"))
        .join("hookgate")
}

pub fn claude() -> PathBuf {
    from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home().join(".claude"))
}

/// The path with its symlinks resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|_| match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => real(parent).join(name),
            _ => path.to_owned(),
        })
}

/// The top of the git work tree that holds `dir`.
pub fn work_tree(dir: &Path) -> Option<&Path> {
    dir.ancestors()
        .find(|ancestor| ancestor.join(".git").exists())
}

/// The project that holds `dir`: its work tree, or `dir` itself where that would be home or `/`.
pub fn project_of(dir: &Path) -> &Path {
    work_tree(dir)
        .filter(|top| !home().starts_with(top))
        .unwrap_or(dir)
}

/// The project of a command that a person runs.
pub fn current_project() -> std::io::Result<PathBuf> {
    Ok(project_of(&env::current_dir()?).to_owned())
}
