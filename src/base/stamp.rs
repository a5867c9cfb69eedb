//! What tells, without reading a file, that it has not changed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::platform;

/// Nanoseconds since 1970, by the file system's clock, which lags the real one by up to a tick.
pub type FileTime = i64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub modified: FileTime,
    pub changed: FileTime,
    pub inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().map_or(0, file_time),
            changed: platform::change_time(metadata),
            inode: platform::identity(metadata),
        }
    }

    /// A database and its write-ahead log have one stamp between them.
    pub fn at(path: &Path) -> Option<Self> {
        let mut stamp = Self::of(&path.symlink_metadata().ok()?);
        if super::file_names::is_database(path)
            && let Ok(log) = beside(path, "-wal").symlink_metadata()
            && log.len() > 0
        {
            let log = Self::of(&log);
            stamp.size += log.size;
            stamp.changed = stamp.changed.max(log.changed);
        }
        Some(stamp)
    }
}

/// When a file last changed. Deleting it changes the time of the nearest folder that is left.
pub fn last_change(file: &Path) -> FileTime {
    file.ancestors()
        .find_map(Stamp::at)
        .map_or(0, |stamp| stamp.changed)
}

pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn file_time(time: std::time::SystemTime) -> FileTime {
    time.duration_since(std::time::UNIX_EPOCH)
        .map_or(0, |since| since.as_nanos() as FileTime)
}
