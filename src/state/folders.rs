//! The folders that the person has given to a session while it ran.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::{dirs, text};
use crate::platform::Opening;

const FOLDER: &str = "folders";
const MAX_AGE: Duration = Duration::from_secs(30 * 86_400);

fn name_of(session: &str) -> String {
    text::sha256(format!("1 {session}"))
}

pub fn add(session: &str, folder: &Path) -> io::Result<()> {
    let dir = super::private_dir(FOLDER)?;
    super::expire(&dir, MAX_AGE, |_| true);
    let mut options = File::options();
    let mut file = options
        .append(true)
        .create(true)
        .private()
        .open(dir.join(name_of(session)))?;
    file.write_all(format!("{}\0", text::from_os(dirs::real(folder))).as_bytes())
}

pub fn of_session(session: &str) -> Vec<PathBuf> {
    let file = dirs::state().join(FOLDER).join(name_of(session));
    let listed = std::fs::read_to_string(file).unwrap_or_default();
    text::to_paths(&listed)
}
