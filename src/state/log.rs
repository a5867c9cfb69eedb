//! The log: JSON Lines, in two files of bounded size.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

use crate::base::dirs;
use crate::platform::{Opening, identity};

const MAX_BYTES: u64 = 4 << 20;
/// How far back a hook looks for earlier records of a code: some fifty records.
const RECENT_BYTES: u64 = 32 << 10;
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
    /// The client's id for the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// A hash of the commands that had the findings, by which a second try is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command_id: Option<String>,
    /// What an exemption for this finding would have to name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub path: Option<String>,
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub database: Option<String>,
    pub command: Option<String>,
}

/// The log, locked, so that hooks which judge the same call see each other's records.
pub struct Log {
    file: File,
    recent: Vec<u8>,
}

impl Log {
    pub fn open() -> io::Result<Self> {
        let path = dirs::state().join(CURRENT);
        let open = || {
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .private()
                .never_waiting()
                .open(&path)
        };
        let mut file = open().or_else(|_| super::private_dir("").and_then(|_| open()))?;
        // A hook that is stuck must not hold up the others, and a single write is whole even without the lock.
        super::lock_within(&file, std::time::Duration::from_millis(200));
        let metadata = file.metadata()?;
        if metadata.len() > MAX_BYTES
            && path
                .metadata()
                .is_ok_and(|current| identity(&current) == identity(&metadata))
        {
            fs::rename(&path, path.with_file_name(PREVIOUS))?;
        }
        let start = metadata.len().saturating_sub(RECENT_BYTES);
        let mut recent = vec![0; (metadata.len() - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut recent)?;
        Ok(Self { file, recent })
    }

    /// The recent records with this code, newest first.
    pub fn with_code<'a>(&'a self, code: &'a str) -> impl Iterator<Item = Record> + 'a {
        self.mentioning(code)
            .filter(move |record| record.code == code)
    }

    /// The recent records that have `text` anywhere in them, newest first.
    pub fn mentioning<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Record> + 'a {
        let lines = memchr::memmem::rfind_iter(&self.recent, text.as_bytes()).filter_map(|at| {
            let start = memchr::memrchr(b'\n', &self.recent[..at]).map_or(0, |end| end + 1);
            self.recent
                .get(start..at + memchr::memchr(b'\n', &self.recent[at..])?)
        });
        lines.filter_map(|line| serde_json::from_slice(line).ok())
    }

    pub fn append(&mut self, records: &[Record]) -> io::Result<()> {
        // A writer that was killed may have left half a line.
        let mut lines = if self.recent.last().is_none_or(|last| *last == b'\n') {
            Vec::new()
        } else {
            vec![b'\n']
        };
        for record in records {
            serde_json::to_writer(&mut lines, record)?;
            lines.push(b'\n');
        }
        self.file.write_all(&lines)
    }
}

/// The records of the latest call that was given this code.
pub fn latest_with_code(code: &str) -> io::Result<Vec<Record>> {
    let mut records = read()?;
    records.retain(|record| record.code == code);
    let latest = records.last().map(|record| record.time);
    records.retain(|record| Some(record.time) == latest);
    Ok(records)
}

/// Every whole record, oldest first.
pub fn read() -> io::Result<Vec<Record>> {
    let mut records = Vec::new();
    for name in [PREVIOUS, CURRENT] {
        match fs::read(dirs::state().join(name)) {
            Ok(bytes) => records.extend(
                bytes
                    .split(|&byte| byte == b'\n')
                    .filter_map(|line| serde_json::from_slice(line).ok()),
            ),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(records)
}
