//! Which shell reads a command.

use std::path::Path;

/// zsh splits, indexes and globs by rules of its own. Every other POSIX shell is followed as bash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Bash,
    Zsh,
}

impl Dialect {
    /// `program` is a shell's name or path.
    pub fn of_program(program: &str) -> Self {
        match program.rsplit('/').next() {
            Some(name) if name.starts_with("zsh") => Self::Zsh,
            _ => Self::Bash,
        }
    }

    /// The shell that the person's terminal opens.
    pub fn of_user() -> Self {
        Self::of_program(&std::env::var("SHELL").unwrap_or_default())
    }

    /// Claude Code takes the first of two variables that names bash or zsh, and otherwise zsh if it is installed.
    pub fn of_claude_code() -> Self {
        let named = ["CLAUDE_CODE_SHELL", "SHELL"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok())
            .find(|shell| shell.contains("bash") || shell.contains("zsh"));
        match named {
            Some(shell) => Self::of_program(&shell),
            None if is_zsh_installed() => Self::Zsh,
            None => Self::Bash,
        }
    }
}

fn is_zsh_installed() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let has_zsh = |dir: &Path| dir.join("zsh").is_file();
    std::env::split_paths(&path).any(|dir| has_zsh(&dir)) || has_zsh(Path::new("/bin"))
}
