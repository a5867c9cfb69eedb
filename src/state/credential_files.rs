//! Where a project's credential files lie, as of the latest message. The hook after a read has no time to search for them.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::{dirs, text};

const FOLDER: &str = "credential-files";
const MAX_AGE: Duration = Duration::from_secs(30 * 86_400);

fn file_of(project: &Path) -> PathBuf {
    let name = text::sha256(format!("1 {}", text::from_os(project)));
    dirs::state().join(FOLDER).join(name)
}

pub fn put(project: &Path, files: &[PathBuf]) -> io::Result<()> {
    super::expire(&super::private_dir(FOLDER)?, MAX_AGE, |_| true);
    let listed = text::from_paths(files);
    super::write_atomically(&file_of(project), listed.as_bytes(), 0o600)
}

/// `None` where no message has been reported yet.
pub fn of(project: &Path) -> Option<Vec<PathBuf>> {
    let listed = std::fs::read_to_string(file_of(project)).ok()?;
    Some(text::to_paths(&listed))
}
