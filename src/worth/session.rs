//! What the session's earlier calls have made, changed and copied.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use once_cell::unsync::{Lazy, OnceCell};

use super::Project;
use super::journal::{Claim, Copied, Journal, path, read_lines};
use crate::base::bounds::MAX_TEXT;
use crate::base::stamp::{Stamp, file_time};
use crate::base::text;
use crate::disk::{Disk, read_regular};

/// Finds when the session began. That takes a read of its transcript.
pub type FindStart = Box<dyn FnOnce() -> Option<SystemTime>>;

pub struct Session {
    pub id: Option<String>,
    start: Lazy<Option<SystemTime>, FindStart>,
    project: Rc<Project>,
    journal: OnceCell<Option<Journal>>,
    copies: OnceCell<Vec<Copied>>,
}

fn birth(path: &Path) -> Option<std::time::SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    metadata.created().or_else(|_| metadata.modified()).ok()
}

impl Session {
    pub fn new(id: Option<String>, find_start: FindStart, project: Rc<Project>) -> Self {
        Self {
            id,
            start: Lazy::new(find_start),
            project,
            journal: OnceCell::new(),
            copies: OnceCell::new(),
        }
    }

    pub fn start(&self) -> Option<SystemTime> {
        *self.start
    }

    /// `None` where the client does not report the end of a call.
    fn journal(&self) -> Option<&Journal> {
        self.journal
            .get_or_init(|| Journal::load(&path(self.id.as_ref()?, "journal")))
            .as_ref()
    }

    pub fn copies(&self) -> &[Copied] {
        self.copies.get_or_init(|| {
            self.id
                .as_ref()
                .and_then(|id| read_lines(&path(id, "copies")))
                .unwrap_or_default()
        })
    }

    /// Whether all that is unsaved in a tracked file came from the session.
    pub fn has_edited_alone(&self, file: &Path) -> bool {
        let seen = self.journal().and_then(|journal| journal.files.get(file));
        seen.is_some_and(|seen| seen.claim.is_some() && Some(seen.stamp) == Stamp::at(file))
    }

    /// Whether the session made this file or folder, and the person has not changed it since.
    pub fn has_made(&self, path: &Path) -> bool {
        let is_in_project = self.project.root_of(path).is_some();
        let Some(journal) = self.journal() else {
            return is_in_project
                && birth(path)
                    .zip(self.start())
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
        (is_in_made_folder || (is_in_project && !self.project.looks_precious(path)))
            && is_new
            && is_untouched
    }

    /// Whether an earlier call copied `file` to a place that outlives the loss of `doomed`, and the copy is still good.
    pub(super) fn has_backup(&self, disk: &Disk, file: &Path, doomed: &Path) -> bool {
        self.copies().iter().any(|copied| {
            let Copied::Backup {
                original,
                copy,
                stamp,
            } = copied
            else {
                return false;
            };
            let (copy, Ok(below)) = (
                text::to_path(copy),
                file.strip_prefix(text::to_path(original)),
            ) else {
                return false;
            };
            !copy.starts_with(doomed)
                && disk.entry(&copy).is_none()
                && holds(&copy, *stamp, below, file)
        })
    }
}

/// Whether `copy`, a file, a folder or an archive, holds `file` as it is now.
fn holds(copy: &Path, as_made: Option<Stamp>, below: &Path, file: &Path) -> bool {
    if crate::base::wildcard::any_of(
        "*.tar *.tar.* *.tgz *.zip",
        crate::base::file_names::name_of(copy),
    ) {
        return Stamp::at(copy)
            .zip(Stamp::at(file))
            .is_some_and(|(archive, file)| {
                archive.size > 0
                    && as_made.is_none_or(|made| made == archive)
                    && archive.modified >= file.changed
            });
    }
    let twin: PathBuf = copy.join(below).components().collect();
    let [ours, theirs] = [file, &twin].map(Stamp::at);
    let is_whole = |stamp: Stamp| stamp.size <= MAX_TEXT as u64;
    ours.zip(theirs).is_some_and(|(ours, theirs)| {
        ours.size == theirs.size && (is_whole(ours) || theirs.changed >= ours.changed)
    }) && read_regular(file).ok() == read_regular(&twin).ok()
}
