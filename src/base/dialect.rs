//! Which shell reads a command.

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
}
