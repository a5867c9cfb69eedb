//! A session's journal: the unsaved files as last seen, and whose change each holds. It has paths and hashes, never
//! content, and a fact counts only while the disk agrees with it. The net writes it; one JSON fact a line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::World;
use crate::base::bounds::MAX_TEXT;
use crate::base::stamp::{FileTime, Stamp, file_time};
use crate::base::{dirs, text};

pub const FORMAT_VERSION: u32 = 1;

/// How a file's unsaved content came from the session's calls alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    /// A program that the agent ran made the file.
    Made,
    /// The agent wrote the file with its own tools.
    Written,
    /// The file was as git has it until the session changed it.
    Edited,
}

/// What it takes to put a file back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Copy {
    pub mode: u32,
    pub link: Option<String>,
    /// The hash that names its content in the store.
    pub object: Option<String>,
    /// A database's side files: each one's suffix and object.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sides: Vec<(String, String)>,
    /// The modes of the folders above it, nearest first.
    pub folders: Vec<u32>,
}

impl Copy {
    pub fn is_held(&self) -> bool {
        self.object.is_some() || self.link.is_some()
    }

    pub fn has_same_content(&self, other: &Copy) -> bool {
        self.is_held()
            && (&self.object, &self.link, &self.sides) == (&other.object, &other.link, &other.sides)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub stamp: Stamp,
    pub copy: Copy,
    pub claim: Option<Claim>,
    /// It was copied within a tick of its last change, so another change might leave the same stamp.
    pub is_racy: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fact {
    Version(u32),
    File(String, Seen),
    Gone(String),
    /// A call that may have changed files ran between these times.
    Call(FileTime, FileTime),
    /// The person's content, which stays theirs wherever it turns up again.
    Theirs(String),
    MadeFolder(String),
    /// The person sent a message at this time.
    Prompt(FileTime),
}

#[derive(Default)]
pub struct Journal {
    pub files: BTreeMap<PathBuf, Seen>,
    pub calls: Vec<(FileTime, FileTime)>,
    pub theirs: BTreeSet<String>,
    pub made_folders: BTreeSet<PathBuf>,
    pub last_prompt: FileTime,
    /// How many facts it was read from.
    pub length: usize,
}

/// What a call copied. These have a file of their own, since every read of a file asks about them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Copied {
    Backup {
        original: String,
        copy: String,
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
}

pub fn path(session: &str, extension: &str) -> PathBuf {
    dirs::state()
        .join("net/sessions")
        .join(format!("{:.24}.{extension}", text::sha256(session)))
}

/// A line that a kill cut short is passed over.
fn read_lines<T: DeserializeOwned>(file: &Path) -> Option<Vec<T>> {
    let bytes = std::fs::read(file).ok()?;
    Some(
        bytes
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect(),
    )
}

/// What the calls of every session have copied.
pub fn all_copies() -> Vec<Copied> {
    let entries = dirs::state()
        .join("net/sessions")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let files = entries
        .map(|entry| entry.path())
        .filter(|file| file.extension() == Some("copies".as_ref()));
    files
        .flat_map(|file| read_lines(&file).unwrap_or_default())
        .collect()
}

impl Journal {
    pub fn load(file: &Path) -> Option<Self> {
        let mut journal = Self::default();
        for fact in read_lines(file)? {
            if matches!(fact, Fact::Version(version) if version > FORMAT_VERSION) {
                return None;
            }
            journal.apply(fact);
        }
        Some(journal)
    }

    pub fn apply(&mut self, fact: Fact) {
        self.length += 1;
        match fact {
            Fact::Version(_) => {}
            Fact::File(path, seen) => drop(self.files.insert(text::to_path(&path), seen)),
            Fact::Gone(path) => drop(self.files.remove(&text::to_path(&path))),
            Fact::Call(start, end) => self.calls.push((start, end)),
            Fact::Prompt(time) => self.last_prompt = time,
            Fact::Theirs(object) => drop(self.theirs.insert(object)),
            Fact::MadeFolder(path) => drop(self.made_folders.insert(text::to_path(&path))),
        }
    }

    fn is_during_a_call(&self, time: FileTime) -> bool {
        self.calls
            .iter()
            .any(|(start, end)| (*start..=*end).contains(&time))
    }
}

fn birth(path: &Path) -> Option<std::time::SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    metadata.created().or_else(|_| metadata.modified()).ok()
}

impl World {
    /// `None` where the client does not report the end of a call.
    fn journal(&self) -> Option<&Journal> {
        self.journal
            .get_or_init(|| Journal::load(&path(self.session.as_ref()?, "journal")))
            .as_ref()
    }

    pub(super) fn copies(&self) -> &[Copied] {
        self.copies.get_or_init(|| {
            self.session
                .as_ref()
                .and_then(|id| read_lines(&path(id, "copies")))
                .unwrap_or_default()
        })
    }

    /// Whether all that is unsaved in a tracked file came from the session.
    pub fn is_sessions_edit(&self, file: &Path) -> bool {
        let seen = self.journal().and_then(|journal| journal.files.get(file));
        seen.is_some_and(|seen| seen.claim.is_some() && Some(seen.stamp) == Stamp::at(file))
    }

    /// Whether the session made this file or folder, and the person has not changed it since.
    pub fn is_made_by_session(&self, path: &Path) -> bool {
        let is_in_project = self.project_root_of(path).is_some();
        let Some(journal) = self.journal() else {
            return is_in_project
                && birth(path)
                    .zip(self.session_start())
                    .is_some_and(|(born, start)| born > start);
        };
        if let Some(seen) = journal.files.get(path) {
            return matches!(seen.claim, Some(Claim::Made | Claim::Written))
                && Some(seen.stamp) == Stamp::at(path);
        }
        // No look has listed it: it lies outside the project, or past the net's limits.
        let is_in_made_folder = path
            .ancestors()
            .any(|dir| journal.made_folders.contains(dir));
        let is_new = birth(path).is_some_and(|born| journal.is_during_a_call(file_time(born)));
        let is_untouched = path.is_dir()
            || Stamp::at(path).is_some_and(|stamp| journal.is_during_a_call(stamp.changed));
        (is_in_made_folder || (is_in_project && !self.looks_precious(path)))
            && is_new
            && is_untouched
    }

    /// Whether an earlier call copied `file` to a place that outlives the loss of `doomed`, and the copy is still good.
    pub(super) fn has_earlier_backup(&self, file: &Path, doomed: &Path) -> bool {
        self.copies().iter().any(|copied| {
            let Copied::Backup { original, copy } = copied else {
                return false;
            };
            let (copy, Ok(below)) = (
                text::to_path(copy),
                file.strip_prefix(text::to_path(original)),
            ) else {
                return false;
            };
            !copy.starts_with(doomed) && self.entry(&copy).is_none() && holds(&copy, below, file)
        })
    }
}

/// Whether `copy`, a file, a folder or an archive, holds `file` as it is now.
fn holds(copy: &Path, below: &Path, file: &Path) -> bool {
    if crate::base::wildcard::any_of(
        "*.tar *.tar.* *.tgz *.zip",
        crate::base::file_names::name_of(copy),
    ) {
        return Stamp::at(copy)
            .zip(Stamp::at(file))
            .is_some_and(|(archive, file)| archive.size > 0 && archive.modified >= file.changed);
    }
    let twin: PathBuf = copy.join(below).components().collect();
    let [ours, theirs] = [file, &twin].map(Stamp::at);
    let is_whole = |stamp: Stamp| stamp.size <= MAX_TEXT as u64;
    ours.zip(theirs).is_some_and(|(ours, theirs)| {
        ours.size == theirs.size && (is_whole(ours) || theirs.changed >= ours.changed)
    }) && super::read_regular(file).ok() == super::read_regular(&twin).ok()
}
