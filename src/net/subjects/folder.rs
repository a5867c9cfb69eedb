//! A folder: whether it exists, and its mode.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Result, bail};

use crate::net::model::{State, Subject};
use crate::net::store::Store;
use crate::platform;

/// For a folder of which no mode is known. A private one must not come back open.
const PRIVATE: u32 = 0o700;

/// Whether `error` says that a path does not exist, as against that it may not be seen.
pub fn says_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Fails if a link or a file stands where a folder above `path` should be, and is not about to go.
pub fn check_way_to(path: &Path, goes: impl Fn(&Path) -> bool) -> Result<()> {
    check_way_into(path.parent().unwrap_or(path), goes)
}

/// The same, for a folder itself too.
pub fn check_way_into(dir: &Path, goes: impl Fn(&Path) -> bool) -> Result<()> {
    let above: Vec<_> = dir.ancestors().collect();
    for dir in above.into_iter().rev() {
        match dir.symlink_metadata() {
            Ok(found) if found.is_dir() => {}
            Ok(_) if goes(dir) => break,
            Ok(found) if found.is_symlink() => bail!("{} has become a link", dir.display()),
            Ok(_) => bail!("{} has become a file", dir.display()),
            Err(_) => break,
        }
    }
    Ok(())
}

/// Makes a folder and those above it, each with the mode that it had last, and open to its owner.
pub fn make(store: &Store, dir: &Path) -> Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    if let Some(parent) = dir.parent() {
        make(store, parent)?;
    }
    let last = store.last_change_to(&Subject::Folder(dir.to_owned()))?;
    let mode = match last.map(|change| (change.before, change.after)) {
        Some((_, State::Folder { mode }) | (State::Folder { mode }, _)) => mode,
        _ => store.folder(dir)?.map_or(PRIVATE, |known| known.mode),
    };
    fs::create_dir(dir)?;
    Ok(platform::set_mode(dir, mode | PRIVATE)?)
}

/// Like `make`, and lets its owner write in a folder that is there already.
pub fn open_up(store: &Store, dir: &Path) -> Result<()> {
    check_way_into(dir, |_| false)?;
    match State::of_folder_at(dir) {
        State::Folder { mode } => Ok(platform::set_mode(dir, mode | PRIVATE)?),
        _ => make(store, dir),
    }
}

pub fn restore(store: &Store, dir: &Path, state: &State) -> Result<()> {
    match state {
        State::Folder { mode } => {
            open_up(store, dir)?;
            Ok(platform::set_mode(dir, *mode)?)
        }
        _ => Ok(fs::remove_dir(dir)?),
    }
}
