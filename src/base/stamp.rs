//! What tells, without reading a file, that it has not changed.

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::platform;

/// Nanoseconds since 1970, by the file system's clock, which lags the real one by up to a tick.
pub type FileTime = i64;
pub const SECOND: FileTime = 1_000_000_000;
/// File times advance in ticks of up to 16 ms, except on disks that keep only seconds.
pub const TICK: FileTime = 16_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

    pub fn at(path: &Path) -> Option<Self> {
        Some(Self::of(&path.symlink_metadata().ok()?).with_log_of(path))
    }

    /// A database and its write-ahead log have one stamp between them.
    pub fn with_log_of(mut self, path: &Path) -> Self {
        if super::file_names::is_database(path)
            && let Ok(log) = beside(path, "-wal").symlink_metadata()
            && log.len() > 0
        {
            let log = Self::of(&log);
            self.size += log.size;
            self.modified = self.modified.max(log.modified);
            // Merely opening a database can touch its log's owner, and with that its change time.
            self.changed = self.changed.max(log.modified);
        }
        self
    }

    /// What a change of mode, owner or links leaves as it was.
    pub fn without_change_time(self) -> Self {
        Self { changed: 0, ..self }
    }

    /// Whether the last change is so recent that another one might leave the same stamp.
    pub fn is_racy(self) -> bool {
        let tick = if self.changed % SECOND == 0 {
            2 * SECOND
        } else {
            TICK
        };
        (now() - self.changed).abs() < tick
    }
}

/// When a file last changed. Deleting it changes the time of the nearest folder that is left.
pub fn last_change(file: &Path) -> FileTime {
    file.ancestors()
        .find_map(Stamp::at)
        .map_or(0, |stamp| stamp.changed)
}

/// When a file was created, where that is known.
pub fn birth(file: &Path) -> Option<FileTime> {
    let metadata = file.symlink_metadata().ok()?;
    let born = metadata.created().ok()?;
    // Giving a file an older time, as unpacking does, moves its birth back to that time there.
    let is_backdated = cfg!(target_os = "macos") && metadata.modified().ok() == Some(born);
    (!is_backdated).then(|| file_time(born))
}

pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Tells whether something is as it was. It may differ between releases, which costs one closer look.
pub fn digest(value: impl Hash) -> i64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value) as i64
}

pub fn now() -> FileTime {
    file_time(SystemTime::now())
}

/// Whether there is time left. Without a deadline there always is.
pub fn is_before(deadline: Option<Instant>) -> bool {
    deadline.is_none_or(|deadline| Instant::now() < deadline)
}

pub fn system_time(time: FileTime) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_nanos(time as u64)
}

pub fn file_time(time: SystemTime) -> FileTime {
    time.duration_since(std::time::UNIX_EPOCH)
        .map_or(0, |since| since.as_nanos() as FileTime)
}
