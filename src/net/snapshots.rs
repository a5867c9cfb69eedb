//! What one call took, as a manifest under `snapshots/`. It appears by one rename, whole or not at all.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::store;
use crate::base::stamp::Stamp;
use crate::base::{dirs, text};
use crate::state::{self, private_dir};
use crate::world::World;
use crate::worth::journal::Copy;

pub const SNAPSHOTS: &str = "snapshots";
pub const MANIFEST: &str = "manifest.json";
/// Version 1 has each file's content beside the manifest, named by its position. Version 2 names objects.
const FORMAT_VERSION: u32 = 2;
const UNDONE: &str = "undone";

/// From the first to be evicted to the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    /// Ordinary edits, and the session's own output.
    Churn,
    /// Changes between calls, and what an undo wrote over.
    Persons,
    #[default]
    Loss,
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    pub id: String,
    pub time: jiff::Timestamp,
    pub project: String,
    pub command: String,
    pub bytes: u64,
    #[serde(default)]
    pub weight: Weight,
    pub files: Vec<Saved>,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub path: String,
    #[serde(flatten)]
    pub copy: Copy,
    /// `None` where no event followed the call.
    pub left: Option<Left>,
}

/// A file as the call left it.
#[derive(Serialize, Deserialize)]
pub struct Left {
    pub stamp: Option<Stamp>,
    pub object: Option<String>,
}

impl Snapshot {
    pub fn new(world: &World, command: String, weight: Weight) -> Self {
        let time = state::now();
        let id = text::sha256(format!("{time} {} {weight:?}", std::process::id()))[..8].to_owned();
        let project = text::from_os(world.project.roots().first().unwrap_or(&world.cwd));
        Self {
            version: FORMAT_VERSION,
            id,
            time,
            project,
            command,
            bytes: 0,
            weight,
            files: Vec::new(),
        }
    }

    pub fn dir(&self) -> PathBuf {
        dirs::state().join(SNAPSHOTS).join(&self.id)
    }

    pub fn save(&self) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let dir = private_dir(SNAPSHOTS)?;
        let draft = tempfile::Builder::new().prefix(".draft").tempdir_in(dir)?;
        crate::platform::set_mode(draft.path(), 0o700)?;
        super::look::append(&draft.path().join(MANIFEST), &serde_json::to_vec(self)?)?;
        Ok(fs::rename(draft.path(), self.dir())?)
    }

    /// Where the content of the file at `position` is.
    pub fn content(&self, position: usize) -> PathBuf {
        self.files[position]
            .copy
            .object
            .as_deref()
            .map_or_else(|| self.dir().join(position.to_string()), store::path_of)
    }

    pub fn is_stored(&self) -> bool {
        self.dir().exists()
    }

    pub fn is_undone(&self) -> bool {
        self.dir().join(UNDONE).exists()
    }

    pub fn mark_undone(&self) -> std::io::Result<()> {
        super::look::append(&self.dir().join(UNDONE), b"")
    }
}

/// Newest first.
pub fn list() -> Vec<Snapshot> {
    let entries = fs::read_dir(dirs::state().join(SNAPSHOTS))
        .into_iter()
        .flatten()
        .flatten();
    let dirs = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut snapshots: Vec<Snapshot> = dirs
        .filter_map(|dir| serde_json::from_slice(&fs::read(dir.path().join(MANIFEST)).ok()?).ok())
        .collect();
    snapshots.retain(|snapshot| snapshot.version <= FORMAT_VERSION);
    snapshots.sort_by_key(|snapshot| std::cmp::Reverse(snapshot.time));
    snapshots
}
