//! The log: JSON Lines, in two files of bounded size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};

use serde::{Deserialize, Serialize};

use crate::world::dirs;

const MAX_BYTES: u64 = 4 << 20;
const CURRENT: &str = "log.jsonl";
const PREVIOUS: &str = "log.1.jsonl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Block,
    Ask,
    Warn,
    Approved,
    Error,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub time: jiff::Timestamp,
    pub outcome: Outcome,
    pub rule: String,
    pub reason: String,
    pub call: String,
    pub code: String,
    pub cwd: String,
    pub session: String,
}

pub fn append(record: &Record) -> io::Result<()> {
    let path = dirs::state().join(CURRENT);
    let open =
        || File::options().read(true).append(true).create(true).mode(0o600).custom_flags(libc::O_NONBLOCK).open(&path);
    let mut file = open().or_else(|_| super::private_dir("").and_then(|_| open()))?;
    let metadata = file.metadata()?;
    // One write to a file opened for appending is never interleaved with another, so only rotation takes the lock.
    if metadata.len() > MAX_BYTES && file.try_lock().is_ok() && path.metadata()?.ino() == metadata.ino() {
        fs::rename(&path, path.with_file_name(PREVIOUS))?;
    }
    let mut last = [b'\n'];
    file.read_at(&mut last, metadata.len().saturating_sub(1))?;
    // A writer that was killed may have left half a line.
    let mut line = if last == [b'\n'] { Vec::new() } else { vec![b'\n'] };
    serde_json::to_writer(&mut line, record)?;
    line.push(b'\n');
    file.write_all(&line)
}

/// Every whole record, oldest first.
pub fn read() -> io::Result<Vec<Record>> {
    let mut records = Vec::new();
    for name in [PREVIOUS, CURRENT] {
        match fs::read(dirs::state().join(name)) {
            Ok(bytes) => {
                records.extend(bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(records)
}
