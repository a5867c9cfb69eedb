//! Keeps the store within its limits. Churn goes first, then the person's own changes, and a loss last.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::look::SESSIONS;
use super::snapshots::{self, MANIFEST, SNAPSHOTS, Snapshot, Weight};
use super::store::{self, GROWTH, OBJECTS};
use crate::base::dirs;
use crate::policy::file::NetSettings;
use crate::state::{expire, write_atomically};
use crate::worth::journal::{Copy, Journal};

const INTERVAL: Duration = Duration::from_secs(600);
const MAX_GROWTH_MIB: u64 = 128;
/// Another hook may be about to refer to a newer object or draft.
const GRACE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(86_400);
const MAX_LOSSES: usize = 1000;
const MAX_OTHERS: usize = 200;

/// Pruning reads every manifest, so it waits for time to pass or the store to grow.
pub fn if_due(limits: &NetSettings) {
    let growth = dirs::state().join(GROWTH);
    let is_recent = |marker: fs::Metadata| {
        let age = marker
            .created()
            .or_else(|_| marker.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        marker.len() < MAX_GROWTH_MIB && age.is_some_and(|age| age < INTERVAL)
    };
    if !growth.metadata().is_ok_and(is_recent) && write_atomically(&growth, b"", 0o600).is_ok() {
        prune(limits);
    }
}

fn objects_of(copy: &Copy) -> impl Iterator<Item = &String> {
    copy.object
        .iter()
        .chain(copy.sides.iter().map(|(_, object)| object))
}

/// Adds to `needed`, and returns the size of what was not there yet.
fn need<'a>(needed: &mut HashSet<String>, copies: impl Iterator<Item = &'a Copy>) -> u64 {
    let new = copies
        .flat_map(objects_of)
        .filter(|object| needed.insert((*object).clone()));
    new.filter_map(|object| store::path_of(object).metadata().ok())
        .map(|stored| stored.len())
        .sum()
}

fn prune(limits: &NetSettings) {
    let state = dirs::state();
    let age = DAY.saturating_mul(limits.days().try_into().unwrap_or(u32::MAX));
    expire(&state.join(SNAPSHOTS), GRACE, |name| name.starts_with('.'));
    expire(&state.join(SNAPSHOTS), age, |_| true);
    expire(&state.join(SESSIONS), age, |_| true);
    expire(&state.join(SESSIONS), DAY, |name| {
        name.ends_with(".pending")
    });

    let (mut needed, mut bytes) = (HashSet::new(), 0);
    let mut journals: Vec<_> = entries(&state.join(SESSIONS))
        .filter(|file| file.extension() == Some("journal".as_ref()))
        .collect();
    journals.sort_by_key(|file| {
        std::cmp::Reverse(
            file.metadata()
                .and_then(|metadata| metadata.modified())
                .ok(),
        )
    });
    for file in journals {
        let is_idle = file
            .metadata()
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > DAY));
        if is_idle && bytes > limits.store_bytes() / 2 {
            let _ = fs::remove_file(file);
        } else if let Some(journal) = Journal::load(&file) {
            bytes += need(&mut needed, journal.files.values().map(|seen| &seen.copy));
        }
    }

    let mut all = snapshots::list();
    all.sort_by_key(|snapshot| std::cmp::Reverse(snapshot.weight));
    for group in all.chunk_by(|a, b| a.weight == b.weight) {
        for (position, snapshot) in group.iter().enumerate() {
            let is_loss = snapshot.weight == Weight::Loss;
            let has_room = bytes < limits.store_bytes()
                && position < if is_loss { MAX_LOSSES } else { MAX_OTHERS };
            if has_room || (is_loss && position == 0) {
                let own = if snapshot.version == 1 {
                    snapshot.bytes
                } else {
                    0
                };
                bytes += own + need(&mut needed, snapshot.files.iter().map(|saved| &saved.copy));
            } else {
                remove(snapshot);
            }
        }
    }
    expire(&state.join(OBJECTS), GRACE, |name| !needed.contains(name));
}

/// Without its manifest, a half-removed snapshot is not listed.
fn remove(snapshot: &Snapshot) {
    let _ = fs::remove_file(snapshot.dir().join(MANIFEST))
        .and_then(|()| fs::remove_dir_all(snapshot.dir()));
}

fn entries(dir: &Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// The bytes of all copies, for every project.
pub fn disk_use() -> u64 {
    let in_snapshots = entries(&dirs::state().join(SNAPSHOTS)).flat_map(|dir| entries(&dir));
    let files = entries(&dirs::state().join(OBJECTS)).chain(in_snapshots);
    files
        .filter_map(|file| file.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}
