//! The backups, and the copies of secrets, that a session's calls have made. They lie in a file of their own, one JSON
//! value a line, because every read of a file asks about them and must not have to open the history.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::database::LocalDatabase;
use crate::base::stamp::{FileTime, Stamp, TICK};
use crate::base::{dirs, text};
use crate::platform::{self, Opening};

pub const EXTENSION: &str = ".copies";
pub const MAX_AGE: Duration = Duration::from_secs(30 * 86_400);
/// A dump that fails leaves an empty file, or an archive of nothing.
const SMALLEST_DUMP: u64 = 100;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Copied {
    Backup {
        original: String,
        copy: String,
        /// The copy as the call left it. An archive counts only while it stays so.
        #[serde(default)]
        stamp: Option<Stamp>,
    },
    Secret {
        source: String,
        copy: String,
    },
    /// Encoded or packed, so that the secret cannot be recognised in it.
    Scrambled {
        source: String,
        copy: String,
        stamp: Stamp,
    },
    Dump {
        of: LocalDatabase,
        copy: String,
        stamp: Stamp,
    },
}

pub fn folder() -> PathBuf {
    dirs::state().join("net/sessions")
}

fn file_of(session: &str) -> PathBuf {
    folder().join(format!("{:.24}{EXTENSION}", text::sha256(session)))
}

fn files() -> impl Iterator<Item = PathBuf> {
    let entries = folder().read_dir().into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|file| file.to_string_lossy().ends_with(EXTENSION))
}

/// A line that a kill cut short is passed over.
fn read(file: &Path) -> Vec<Copied> {
    let bytes = std::fs::read(file).unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n');
    lines
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}

pub fn of_session(session: &str) -> Vec<Copied> {
    read(&file_of(session))
}

pub fn of_all_sessions() -> Vec<Copied> {
    files().flat_map(|file| read(&file)).collect()
}

/// Records those of the copies that a call was seen to make which it has really made since `start`.
pub fn confirm(session: &str, expected: &[Copied], start: FileTime) -> io::Result<()> {
    let mut lines = Vec::new();
    for mut copied in expected.iter().cloned() {
        let (Copied::Backup { copy, .. }
        | Copied::Secret { copy, .. }
        | Copied::Scrambled { copy, .. }
        | Copied::Dump { copy, .. }) = &copied;
        let Some(now) = Stamp::at(&text::to_path(copy)).filter(|now| now.changed >= start - TICK)
        else {
            continue;
        };
        match &mut copied {
            Copied::Dump { .. } if now.size < SMALLEST_DUMP => continue,
            Copied::Scrambled { stamp, .. } | Copied::Dump { stamp, .. } => *stamp = now,
            Copied::Backup { stamp, .. } => *stamp = Some(now),
            Copied::Secret { .. } => {}
        }
        // The break comes first, in case a kill has left the last line unfinished.
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, &copied)?;
    }
    if lines.is_empty() {
        return Ok(());
    }
    platform::create_private_dirs(&folder())?;
    File::options()
        .append(true)
        .create(true)
        .private()
        .open(file_of(session))?
        .write_all(&lines)
}
