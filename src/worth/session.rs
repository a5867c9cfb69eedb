//! What the session's earlier calls have made, changed and copied.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use once_cell::unsync::{Lazy, OnceCell};

use super::Project;
use super::copies::{self, Copied};
use crate::base::bounds::MAX_TEXT;
use crate::base::stamp::{FileTime, Stamp, file_time};
use crate::base::text;
use crate::disk::{Disk, read_regular};

/// Finds when the session began. That takes a read of its transcript.
pub type FindStart = Box<dyn FnOnce() -> Option<SystemTime>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Whose {
    MadeBySession,
    /// It was as git has it until the session changed it.
    EditedBySession,
    Others,
}

/// What the net has recorded of this session, in the work tree `tree`.
pub trait History {
    /// Whether the client reports the session's messages, and so the ends of its calls too.
    fn follows_session(&self, tree: &Path) -> bool;
    /// Whose a file's unsaved content is. `None` for a file that the net does not watch.
    fn whose(&self, tree: &Path, file: &Path) -> Option<Whose>;
    fn has_made_folder(&self, tree: &Path, dir: &Path) -> bool;
    fn was_a_call_running(&self, tree: &Path, time: FileTime) -> bool;
    /// Whether there is a copy of a file as it is now.
    fn holds(&self, tree: &Path, file: &Path) -> bool;
    fn commits_made(&self, tree: &Path) -> HashSet<String>;
}

pub struct Session {
    pub id: Option<String>,
    start: Lazy<Option<SystemTime>, FindStart>,
    project: Rc<Project>,
    cwd: PathBuf,
    history: Option<Box<dyn History>>,
    copies: OnceCell<Vec<Copied>>,
}

fn birth(path: &Path) -> Option<std::time::SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    metadata.created().or_else(|_| metadata.modified()).ok()
}

impl Session {
    pub fn new(
        id: Option<String>,
        find_start: FindStart,
        history: Option<Box<dyn History>>,
        project: Rc<Project>,
        cwd: &Path,
    ) -> Self {
        Self {
            id,
            start: Lazy::new(find_start),
            project,
            cwd: cwd.to_owned(),
            history,
            copies: OnceCell::new(),
        }
    }

    pub fn start(&self) -> Option<SystemTime> {
        *self.start
    }

    /// The work trees whose histories may know of `path`. A repository that the session has made outside the project
    /// began in the history of the call's own tree.
    fn trees_of<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let is_outside = self.project.work_tree_of(path).is_none();
        let own = is_outside.then(|| self.project.own_tree(&self.cwd));
        self.project.tree_around(path).into_iter().chain(own)
    }

    /// Each history that may know of `path`, with its work tree. There is none where the client reports too little.
    fn histories_of<'a>(
        &'a self,
        path: &'a Path,
    ) -> impl Iterator<Item = (&'a dyn History, &'a Path)> {
        self.trees_of(path).filter_map(|tree| {
            let history = self.history.as_deref()?;
            history.follows_session(tree).then_some((history, tree))
        })
    }

    pub fn copies(&self) -> &[Copied] {
        self.copies.get_or_init(|| {
            self.id
                .as_deref()
                .map(copies::of_session)
                .unwrap_or_default()
        })
    }

    pub fn is_held_by_the_net(&self, file: &Path) -> bool {
        let history = self.history.as_ref();
        history.is_some_and(|history| self.trees_of(file).any(|tree| history.holds(tree, file)))
    }

    /// The commits that the session's calls have made in the work tree at `root`, if that is known.
    pub fn commits_made_in(&self, root: &Path) -> Option<HashSet<String>> {
        let (history, tree) = self.histories_of(root).find(|(_, tree)| *tree == root)?;
        Some(history.commits_made(tree))
    }

    /// Whether all that is unsaved in a tracked file came from the session.
    pub fn has_edited_alone(&self, file: &Path) -> bool {
        let whose = self
            .histories_of(file)
            .find_map(|(history, tree)| history.whose(tree, file));
        whose.is_some_and(|whose| whose != Whose::Others)
    }

    /// Whether the session made this file or folder, and the person has not changed it since.
    pub fn has_made(&self, path: &Path) -> bool {
        let mut histories = self.histories_of(path).peekable();
        if histories.peek().is_none() {
            return self.project.root_of(path).is_some()
                && birth(path)
                    .zip(self.start())
                    .is_some_and(|(born, start)| born > start);
        }
        histories.any(|(history, tree)| self.has_made_by(history, tree, path))
    }

    fn has_made_by(&self, history: &dyn History, tree: &Path, path: &Path) -> bool {
        let is_in_project = self.project.root_of(path).is_some();
        if let Some(whose) = history.whose(tree, path) {
            return whose == Whose::MadeBySession;
        }
        // No look has listed it: it is a folder, lies outside the project, or is build output.
        let is_in_made_folder = || {
            path.ancestors()
                .any(|dir| history.has_made_folder(tree, dir))
        };
        let is_new =
            birth(path).is_some_and(|born| history.was_a_call_running(tree, file_time(born)));
        let is_untouched = || {
            path.is_dir()
                || Stamp::at(path).is_some_and(|it| history.was_a_call_running(tree, it.changed))
        };
        is_new
            && is_untouched()
            && ((is_in_project && !self.project.looks_precious(path)) || is_in_made_folder())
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
