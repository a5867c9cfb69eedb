//! Where hookgate's own files and the client's are.

use std::env;
use std::path::{Path, PathBuf};

use super::{PathStyle, text};

pub const PROJECT_POLICY: &str = ".claude/hookgate.toml";

pub fn home() -> PathBuf {
    let home = if PathStyle::native().is_windows() {
        from_env("USERPROFILE")
    } else {
        env::home_dir()
    };
    home.unwrap_or_else(|| "/".into())
}

/// Where an administrator keeps the machine's policy.
pub fn system() -> PathBuf {
    text::to_path(if PathStyle::native().is_windows() {
        "/c/Program Files/hookgate"
    } else {
        "/etc/hookgate"
    })
}

pub fn system_policy() -> PathBuf {
    system().join("policy.toml")
}

pub fn from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(|value| text::to_path(&text::verbatim(value)))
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
        .map(plain)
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

/// Without the `\\?\` that Windows puts before a path that it has resolved.
pub fn plain(path: PathBuf) -> PathBuf {
    if PathStyle::native().is_windows() {
        text::to_path(&text::from_os(path))
    } else {
        path
    }
}

/// `Path::starts_with`, but several times as fast where the answer is no. Both paths must be real.
pub fn is_within(path: &Path, dir: &Path) -> bool {
    let [bytes, start] = [path, dir].map(|path| path.as_os_str().as_encoded_bytes());
    (cfg!(windows) || bytes.starts_with(start)) && path.starts_with(dir)
}
