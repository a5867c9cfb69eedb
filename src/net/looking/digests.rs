//! Finds the folders in which something has changed, from stamps alone and on every core.
//!
//! This is nearly all that a look costs in a large tree. Only a folder whose digest differs is compared with the store.

use std::fs::Metadata;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use crate::base::stamp::{self, is_before};
use crate::net::store::latest::Folder;
use crate::platform::{self, Fingerprint};

/// Starting a thread costs about as much as checking this many folders.
const FOLDERS_PER_THREAD: usize = 32;
const MAX_THREADS: usize = 8;

/// A folder's own stamp covers the names in it, and each file's stamp covers its content and its mode.
#[derive(Clone, Copy)]
pub struct Digest(i64);

impl Digest {
    pub fn of_folder(own: &Metadata) -> Self {
        Self(stamp::digest(platform::fingerprint(own)))
    }

    /// The order of the files does not matter.
    pub fn with_file(self, file: Fingerprint) -> Self {
        Self(self.0.wrapping_add(stamp::digest(file)))
    }

    pub fn value(self) -> i64 {
        self.0
    }
}

fn digest_now(folder: &Folder) -> Option<i64> {
    let mut digest = Digest::of_folder(&folder.path.symlink_metadata().ok()?);
    if let Some(names) = &folder.checked_files {
        platform::visit_files(&folder.path, names, |file| digest = digest.with_file(file)).ok()?;
    }
    Some(digest.value())
}

/// The positions of the folders that have changed, and how many folders were checked by the deadline.
pub fn changed(folders: &[Folder], deadline: Option<Instant>) -> (Vec<usize>, usize) {
    let next = AtomicUsize::new(0);
    let check = || {
        let mut changed = Vec::new();
        while is_before(deadline) {
            let position = next.fetch_add(1, Relaxed);
            let Some(folder) = folders.get(position) else {
                break;
            };
            if folder.digest.is_none() || digest_now(folder) != folder.digest {
                changed.push(position);
            }
        }
        changed
    };
    // One helper for every core, this thread's too: a new thread often waits behind its parent while a core is idle.
    let helper_count = match folders.len() / FOLDERS_PER_THREAD {
        0 | 1 => 0,
        wanted => std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(wanted)
            .min(MAX_THREADS),
    };
    let changed = std::thread::scope(|scope| {
        // Where no thread can be started, this one does all the work.
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, check).ok();
        let helpers: Vec<_> = (0..helper_count).filter_map(start).collect();
        let mut changed = check();
        for helper in helpers {
            changed.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        changed
    });
    (changed, next.into_inner().min(folders.len()))
}
