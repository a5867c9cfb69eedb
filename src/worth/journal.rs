//! A session's journal: the unsaved files as last seen, and whose change each holds. It has paths and hashes, never
//! content, and a fact counts only while the disk agrees with it. The net writes it; one JSON fact a line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::stamp::{FileTime, Stamp};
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
}

pub fn path(session: &str, extension: &str) -> PathBuf {
    dirs::state()
        .join("net/sessions")
        .join(format!("{:.24}.{extension}", text::sha256(session)))
}

/// A line that a kill cut short is passed over.
pub(super) fn read_lines<T: DeserializeOwned>(file: &Path) -> Option<Vec<T>> {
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

    pub(super) fn is_during_a_call(&self, time: FileTime) -> bool {
        self.calls
            .iter()
            .any(|(start, end)| (*start..=*end).contains(&time))
    }
}
