//! How this machine spells paths. Models see every path as a POSIX one: on Windows, the way Git Bash shows it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::os_text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PathStyle {
    #[default]
    Posix,
    /// POSIX paths, on a disk that takes a name in any letter case and in either form of Unicode.
    Mac(Folding),
    Windows(Drives),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    ByTheDisk,
    /// So that a Mac's ways can be tested anywhere.
    Imitated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drives {
    Real,
    /// Folders named `c`, `d` and `unc` in this one, so that Windows' ways can be tested anywhere.
    Below(&'static Path),
}

/// Under this variable no path means what it says, so a release must not heed it.
static TEST_DRIVES: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = std::env::var_os("HOOKGATE_TEST_DRIVES");
    folder.filter(|_| cfg!(debug_assertions)).map(PathBuf::from)
});

static TESTS_MAC: LazyLock<bool> =
    LazyLock::new(|| cfg!(debug_assertions) && std::env::var_os("HOOKGATE_TEST_MAC").is_some());

impl PathStyle {
    /// The style of the machine that we run on. What follows or judges a call takes its world's style instead.
    pub fn native() -> Self {
        match &*TEST_DRIVES {
            _ if cfg!(windows) => Self::Windows(Drives::Real),
            Some(folder) => Self::Windows(Drives::Below(folder)),
            None if cfg!(target_os = "macos") => Self::Mac(Folding::ByTheDisk),
            None if *TESTS_MAC => Self::Mac(Folding::Imitated),
            None => Self::Posix,
        }
    }

    pub fn is_windows(self) -> bool {
        matches!(self, Self::Windows(_))
    }

    pub fn is_mac(self) -> bool {
        matches!(self, Self::Mac(_))
    }

    /// Whether the disk that holds `dir` may take names in any letter case. Under WSL, Windows' drives do.
    pub fn may_ignore_case(self, dir: &Path) -> bool {
        self != Self::Posix || dir.starts_with("/mnt")
    }

    /// A path or a name, as models see it.
    pub fn spell(self, path: impl AsRef<OsStr>) -> String {
        match self {
            Self::Posix | Self::Mac(_) => os_text::verbatim(path),
            Self::Windows(drives) => drives.spelling(&os_text::verbatim(path)),
        }
    }

    /// The reverse of `spell`.
    pub fn path(self, spelled: &str) -> PathBuf {
        match self {
            Self::Posix | Self::Mac(_) => os_text::to_posix_path(spelled),
            Self::Windows(drives) => drives.path(spelled),
        }
    }
}

/// The drive and the rest, of `C:\x` or `C:/x`.
pub fn split_drive(spelled: &str) -> Option<(char, &str)> {
    match spelled.as_bytes() {
        [drive, b':', ..] if drive.is_ascii_alphabetic() => {
            Some((char::from(drive.to_ascii_lowercase()), &spelled[2..]))
        }
        _ => None,
    }
}

/// The drive and the rest, of `/c/x`.
pub fn split_mounted_drive(path: &str) -> Option<(char, &str)> {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some((char::from(drive.to_ascii_lowercase()), &path[2..]))
        }
        _ => None,
    }
}

/// Any of Windows' spellings of a path, as Git Bash shows it.
pub fn in_git_bash(spelled: &str) -> String {
    let mut path = spelled.replace('\\', "/");
    for (start, plain) in [
        ("//?/UNC/", "//"),
        ("//?/", ""),
        ("//./", ""),
        ("/cygdrive/", "/"),
    ] {
        if let Some(rest) = path.strip_prefix(start) {
            path = format!("{plain}{rest}");
        }
    }
    if let Some(share) = path.strip_prefix("//localhost/")
        && share.get(1..2) == Some("$")
    {
        path = share.replacen('$', ":", 1);
    }
    // Editors write `/c:/x`.
    match split_drive(path.strip_prefix('/').unwrap_or(&path)) {
        Some((drive, "")) => format!("/{drive}"),
        Some((drive, rest)) => format!("/{drive}/{}", rest.trim_start_matches('/')),
        None => path,
    }
}

/// A path that Git Bash shows so, as Windows' own programs do.
pub fn in_windows(path: &str) -> String {
    let spelled = match split_mounted_drive(path) {
        Some((drive, rest)) => format!(
            "{}:/{}",
            drive.to_ascii_uppercase(),
            rest.trim_start_matches('/')
        ),
        None => path.to_owned(),
    };
    spelled.replace('/', "\\")
}

/// Windows drops the dots and spaces that end a name, and `::$DATA` names a file's own content.
fn without_padding(path: &str) -> String {
    let names = path
        .trim_end_matches("::$DATA")
        .split('/')
        .map(|name| match name {
            "." | ".." => name,
            _ => name.trim_end_matches(['.', ' ']),
        });
    names.collect::<Vec<_>>().join("/")
}

/// Git Bash mounts the user's temporary folder at `/tmp`. What else starts at its root is taken to be on `C:`.
fn on_a_drive(path: String) -> String {
    if !path.starts_with('/') || path.starts_with("//") || split_mounted_drive(&path).is_some() {
        return path;
    }
    let in_temp = path
        .strip_prefix("/tmp")
        .filter(|rest| rest.is_empty() || rest.starts_with('/'));
    match (in_temp, std::env::var("TEMP")) {
        (Some(rest), Ok(temp)) => in_git_bash(&temp) + rest,
        _ => format!("/c{path}"),
    }
}

impl Drives {
    /// The path that this machine's system calls take for `spelled`.
    pub fn path(&self, spelled: &str) -> PathBuf {
        let path = on_a_drive(without_padding(&in_git_bash(spelled)));
        match self {
            Drives::Real => in_windows(&path).into(),
            Drives::Below(folder) => match (path.strip_prefix("//"), split_mounted_drive(&path)) {
                (Some(share), _) => folder.join("unc").join(share),
                (None, Some((drive, rest))) => folder.join(format!("{drive}{rest}")),
                (None, None) => path.into(),
            },
        }
    }

    /// The reverse of `path`.
    pub fn spelling(&self, path: &str) -> String {
        let Drives::Below(folder) = self else {
            return in_git_bash(path);
        };
        let mounted = path
            .strip_prefix(&*folder.to_string_lossy())
            .unwrap_or(path);
        match mounted.strip_prefix("/unc/") {
            Some(share) => format!("//{share}"),
            None => mounted.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_path_comes_to_one() {
        let spellings = [
            r"C:\Users\dev",
            "c:/Users/dev",
            "/c/Users/dev",
            "/C/Users/dev",
            "/c:/Users/dev",
            "/cygdrive/c/Users/dev",
            r"\\?\C:\Users\dev",
            r"\\.\C:\Users\dev",
            r"\\localhost\c$\Users\dev",
            r"\Users\dev",
            r"C:\Users.\dev ",
            r"C:\Users\dev::$DATA",
        ];
        for spelled in spellings {
            assert_eq!(
                Drives::Real.path(spelled),
                Path::new(r"C:\Users\dev"),
                "{spelled}"
            );
        }
    }

    #[test]
    fn shares_and_relative_paths_keep_their_kind() {
        for spelled in [r"\\nas\team\a", "//nas/team/a", r"\\?\UNC\nas\team\a"] {
            assert_eq!(Drives::Real.path(spelled), Path::new(r"\\nas\team\a"));
        }
        assert_eq!(Drives::Real.path("../c/x"), Path::new(r"..\c\x"));
        assert_eq!(Drives::Real.path("/d"), Path::new(r"D:\"));
        assert_eq!(Drives::Real.spelling(r"\\?\D:\data"), "/d/data");
    }
}
