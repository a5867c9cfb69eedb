//! What hookgate keeps on disk. All of it is private to the user, and written so that a kill leaves it usable.

pub mod agents;
pub mod approvals;
pub mod credential_files;
pub mod folders;
pub mod log;
pub mod pause;
pub mod plans;
pub mod reported;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::dirs;
use crate::platform;

/// A directory of the state, created if need be.
pub fn private_dir(name: &str) -> io::Result<PathBuf> {
    let dir = dirs::state().join(name);
    platform::create_private_dirs(&dir).map(|()| dir)
}

/// Replaces a file in one step, keeping its mode and any symlink that leads to it.
pub fn write_atomically(path: &Path, bytes: &[u8], default_mode: u32) -> io::Result<()> {
    let path = dirs::real(&std::path::absolute(path)?);
    let dir = path.parent().unwrap_or(Path::new("/"));
    std::fs::create_dir_all(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(bytes)?;
    let mode = path
        .metadata()
        .map_or(default_mode, |old| platform::mode_of(&old));
    platform::set_mode(file.path(), mode)?;
    file.persist(&path)
        .map(drop)
        .map_err(|failure| failure.error)
}

/// Writes a file that belongs to the user, such as their settings, and keeps its links and its owner.
pub fn write_users_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;

    // Replacing it would cut a hard link, or take the place of a symlink whose target is missing.
    if platform::has_hard_links(&path) || (path.is_symlink() && !path.exists()) {
        return std::fs::write(path, bytes);
    }
    let new_folders: Vec<_> = path
        .ancestors()
        .skip(1)
        .take_while(|dir| !dir.exists())
        .collect();
    let owner = path.ancestors().find_map(|nearest| nearest.metadata().ok());
    write_atomically(&path, bytes, 0o644)?;
    if let Some(owner) = owner {
        for written in new_folders.into_iter().chain([path.as_path()]) {
            platform::give_to_owner_of(written, &owner);
        }
    }
    Ok(())
}

/// Locks `file`; `false` if another process kept it locked for all of `wait`.
pub fn lock_within(file: &std::fs::File, wait: Duration) -> bool {
    let started = std::time::Instant::now();
    while matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
        if started.elapsed() > wait {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

/// Removes the entries of `dir` that nothing has touched for `age`.
pub fn expire(dir: &Path, age: Duration, is_candidate: impl Fn(&str) -> bool) {
    for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
        let is_old = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age));
        if is_old && is_candidate(&entry.file_name().to_string_lossy()) {
            let _ = std::fs::remove_dir_all(entry.path())
                .or_else(|_| std::fs::remove_file(entry.path()));
        }
    }
}

pub fn now() -> jiff::Timestamp {
    jiff::Timestamp::now()
}
