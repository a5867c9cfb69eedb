//! Copies of what a command was about to destroy. A snapshot appears by one rename, whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::world::{dirs, text};

const MAX_SNAPSHOT_BYTES: u64 = 100 << 20;
const MAX_FILES: usize = 5_000;
const MAX_STORE_BYTES: u64 = 1 << 30;
const MAX_SNAPSHOTS: usize = 200;
const MAX_AGE: Duration = Duration::from_secs(14 * 86_400);
const MANIFEST: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    pub id: String,
    pub time: jiff::Timestamp,
    pub project: String,
    pub command: String,
    pub bytes: u64,
    /// A regular file's content is beside the manifest, named by its position here.
    pub files: Vec<Saved>,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub path: String,
    pub mode: u32,
    pub link: Option<String>,
}

fn store() -> PathBuf {
    dirs::state().join("snapshots")
}

/// Saves `paths`, and returns those that were too large to save.
pub fn save(project: &Path, command: &str, paths: &BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let dir = super::private_dir("snapshots")?;
    let draft =
        tempfile::Builder::new().prefix(".draft").permissions(PermissionsExt::from_mode(0o700)).tempdir_in(&dir)?;
    let time = super::now();
    let id = text::sha256(format!("{time} {}", std::process::id()))[..8].to_owned();
    let mut snapshot = Snapshot {
        version: 1,
        id,
        time,
        project: text::from_os(project),
        command: command.to_owned(),
        bytes: 0,
        files: Vec::new(),
    };
    let mut too_large = Vec::new();
    for path in paths {
        let Some(metadata) = path.symlink_metadata().ok().filter(|file| file.is_file() || file.is_symlink()) else {
            continue;
        };
        if snapshot.bytes + metadata.len() > MAX_SNAPSHOT_BYTES || snapshot.files.len() == MAX_FILES {
            too_large.push(path.clone());
            continue;
        }
        if metadata.is_file() {
            let copy = draft.path().join(snapshot.files.len().to_string());
            fs::copy(path, &copy).with_context(|| format!("cannot copy {}", path.display()))?;
            fs::set_permissions(&copy, PermissionsExt::from_mode(0o600))?;
        }
        snapshot.bytes += metadata.len();
        snapshot.files.push(Saved {
            path: text::from_os(path),
            mode: metadata.permissions().mode() & 0o7777,
            link: path.read_link().ok().map(text::from_os),
        });
    }
    if !snapshot.files.is_empty() {
        fs::write(draft.path().join(MANIFEST), serde_json::to_vec(&snapshot)?)?;
        fs::rename(draft.path(), dir.join(&snapshot.id))?;
        prune();
    }
    Ok(too_large)
}

fn prune() {
    super::expire(&store(), Duration::from_secs(3600), |name| name.starts_with('.'));
    super::expire(&store(), MAX_AGE, |_| true);
    let mut total = 0;
    for (position, snapshot) in list().iter().enumerate() {
        total += snapshot.bytes;
        if total > MAX_STORE_BYTES || position >= MAX_SNAPSHOTS {
            // Without its manifest a half-removed snapshot is not listed.
            let _ = fs::remove_file(snapshot.dir().join(MANIFEST)).and_then(|()| fs::remove_dir_all(snapshot.dir()));
        }
    }
}

/// Newest first.
pub fn list() -> Vec<Snapshot> {
    let dirs = fs::read_dir(store())
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut snapshots: Vec<Snapshot> =
        dirs.filter_map(|dir| serde_json::from_slice(&fs::read(dir.path().join(MANIFEST)).ok()?).ok()).collect();
    snapshots.sort_by_key(|snapshot| std::cmp::Reverse(snapshot.time));
    snapshots
}

impl Snapshot {
    fn dir(&self) -> PathBuf {
        store().join(&self.id)
    }

    /// The paths that now hold something other than what was saved.
    pub fn changed_since(&self) -> Vec<PathBuf> {
        let differs = |(position, saved): &(usize, &Saved)| {
            let path = text::to_path(&saved.path);
            match (path.symlink_metadata(), &saved.link) {
                (Err(_), _) => false,
                (_, Some(target)) => path.read_link().ok() != Some(text::to_path(target)),
                (Ok(now), None) => {
                    !now.is_file()
                        || (now.len() > 0
                            && fs::read(&path).ok() != fs::read(self.dir().join(position.to_string())).ok())
                }
            }
        };
        self.files.iter().enumerate().filter(differs).map(|(_, saved)| text::to_path(&saved.path)).collect()
    }

    pub fn restore(&self, except: &BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
        let mut restored = Vec::new();
        for (position, saved) in self.files.iter().enumerate() {
            let path = text::to_path(&saved.path);
            let Some(parent) = path.parent().filter(|_| !except.contains(&path)) else { continue };
            let put_back = || {
                fs::create_dir_all(parent)?;
                let draft = tempfile::Builder::new().make_in(parent, |draft| match &saved.link {
                    Some(target) => symlink(text::to_path(target), draft),
                    None => fs::copy(self.dir().join(position.to_string()), draft)
                        .and_then(|_| fs::set_permissions(draft, PermissionsExt::from_mode(saved.mode))),
                })?;
                draft.persist(&path).map_err(|failure| failure.error)
            };
            put_back().with_context(|| format!("cannot restore {}", path.display()))?;
            restored.push(path);
        }
        Ok(restored)
    }
}
