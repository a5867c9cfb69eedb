//! git's index, read for one purpose: to tell from a file's size and times alone which blob it holds.
//!
//! libgit2 and `git ls-files` both take several times the memory and the time for that in a large repository.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::{Repo, git_dirs};
use crate::base::stamp::{FileTime, SECOND, Stamp, digest};
use crate::base::{dirs, text};

const STAT_BYTES: usize = 40;
const EXTENDED: u16 = 0x4000;

/// Paths and times are kept as hashes, which take a fifth of the room.
#[derive(Default)]
pub(super) struct StatCache {
    /// Sorted by path.
    entries: Vec<Entry>,
    folders: HashSet<i64>,
    id_bytes: usize,
    has_attributes: bool,
}

struct Entry {
    path: i64,
    /// `None` if the file was no older than the index, and so may have changed again unseen.
    stat: Option<i64>,
    id: [u8; 32],
}

/// On Windows, git notes a file's creation where other systems have its last change.
fn stat_digest(size: u32, modified: FileTime, changed: FileTime) -> i64 {
    digest((size, modified, cfg!(unix).then_some(changed)))
}

impl StatCache {
    /// An index that cannot be read holds nothing, so the files are copied instead.
    fn of(repo: &Repo) -> Self {
        let mut cache = Self {
            id_bytes: repo.id_bytes(),
            ..Self::default()
        };
        let files = repo.git_dir().read_dir().into_iter().flatten().flatten();
        for file in files {
            let name = file.file_name().to_string_lossy().into_owned();
            if name == "index" || name.starts_with("sharedindex.") {
                let _ = cache.read(&file.path());
            }
        }
        cache.entries.sort_unstable_by_key(|entry| entry.path);
        cache
    }

    fn read(&mut self, file: &Path) -> io::Result<()> {
        let file = File::open(file)?;
        let written = Stamp::of(&file.metadata()?).modified;
        let mut reader = BufReader::with_capacity(64 << 10, file);
        let header: [u8; 12] = take(&mut reader)?;
        let (version, count) = (word(&header, 1), word(&header, 2));
        if !header.starts_with(b"DIRC") || !(2..=4).contains(&version) {
            return Ok(());
        }
        let mut path = Vec::new();
        for _ in 0..count {
            let stat: [u8; STAT_BYTES] = take(&mut reader)?;
            let mut id = [0; 32];
            reader.read_exact(&mut id[..self.id_bytes])?;
            let mut length = STAT_BYTES + self.id_bytes + 2;
            if u16::from_be_bytes(take(&mut reader)?) & EXTENDED != 0 {
                length += take::<2>(&mut reader)?.len();
            }
            // Version 4 spells only what differs from the path before.
            let dropped = match version {
                4 => varint(&mut reader)?,
                _ => path.len(),
            };
            path.truncate(path.len().saturating_sub(dropped));
            length += reader.read_until(0, &mut path)?;
            path.pop();
            if version < 4 {
                reader.seek_relative((length.next_multiple_of(8) - length) as i64)?;
            }
            self.add(&path, &stat, id, written);
        }
        Ok(())
    }

    fn add(&mut self, path: &[u8], stat: &[u8], id: [u8; 32], written: FileTime) {
        let time =
            |at| FileTime::from(word(stat, at)) * SECOND + FileTime::from(word(stat, at + 1));
        let (changed, modified) = (time(0), time(2));
        self.entries.push(Entry {
            path: digest(path),
            stat: (modified < written).then(|| stat_digest(word(stat, 9), modified, changed)),
            id,
        });
        self.has_attributes |= path.ends_with(b".gitattributes");
        for end in memchr::memrchr_iter(b'/', path) {
            if !self.folders.insert(digest(&path[..end])) {
                break;
            }
        }
    }
}

fn take<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn word(bytes: &[u8], position: usize) -> u32 {
    u32::from_be_bytes(bytes.as_chunks().0[position])
}

fn varint(reader: &mut impl Read) -> io::Result<usize> {
    let mut value = 0usize;
    loop {
        let [byte] = take(reader)?;
        value = value.saturating_add(usize::from(byte & 0x7f));
        if byte & 0x80 == 0 {
            return Ok(value);
        }
        value = value.saturating_add(1).saturating_mul(0x80);
    }
}

impl Repo {
    fn stat_cache(&self) -> &StatCache {
        self.stat_cache.get_or_init(|| StatCache::of(self))
    }

    /// A split index, or a conflict, has several entries for one path.
    fn entries_for(&self, file: &Path) -> impl Iterator<Item = (&Entry, String)> {
        let (cache, path) = (self.stat_cache(), digest(&self.name_in_git(file)[..]));
        let first = cache.entries.partition_point(|entry| entry.path < path);
        let entries = cache.entries[first..]
            .iter()
            .take_while(move |entry| entry.path == path);
        entries.map(|entry| (entry, text::hexadecimal(&entry.id[..cache.id_bytes])))
    }

    /// The blob that the index has for `file`, whatever the file holds now.
    pub fn staged_blob(&self, file: &Path) -> Option<String> {
        self.entries_for(file).next().map(|(_, blob)| blob)
    }

    /// The blob from which git can make the file that now has this stamp again, byte for byte.
    pub fn blob_holding(&self, file: &Path, stamp: Stamp) -> Option<String> {
        let stat = Some(stat_digest(
            stamp.size as u32,
            stamp.modified,
            stamp.changed,
        ));
        let (_, blob) = self
            .entries_for(file)
            .find(|(entry, _)| entry.stat == stat)?;
        (!self.may_convert() || self.gives_back_exactly(&blob, stamp.size)).then_some(blob)
    }

    /// Whether attributes or settings may make a file differ from its blob.
    fn may_convert(&self) -> bool {
        *self.may_convert.get_or_init(|| {
            let configs = dirs::config();
            let files = [
                self.root.join(".gitattributes"),
                git_dirs(&self.root).1.join("info/attributes"),
                configs.with_file_name("git/attributes"),
            ];
            self.stat_cache().has_attributes
                || files.iter().any(|file| file.exists())
                || self
                    .config("core.autocrlf")
                    .is_some_and(|value| value != "false")
                || self.config("core.attributesfile").is_some()
        })
    }

    pub fn has_staged_files_in(&self, dir: &Path) -> bool {
        let folder = digest(&self.name_in_git(dir)[..]);
        self.stat_cache().folders.contains(&folder)
    }
}
