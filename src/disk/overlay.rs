//! What earlier steps of a call would have changed by the time a later one runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::Stream;
use crate::base::path_tree::PathTree;

#[derive(Clone)]
pub enum Entry {
    Dir,
    File(Stream),
    Link(PathBuf),
    /// A file on the real disk, with new content.
    Edited(Stream),
    /// A copy of this real path.
    Copied(PathBuf),
    /// This real path itself, under a new name.
    Moved(PathBuf),
    Gone,
}

#[derive(Clone, Default)]
pub struct Overlay {
    pub(super) entries: PathTree<Entry>,
    /// Entries that only one side of an undecided condition made.
    pub(super) uncertain: BTreeSet<PathBuf>,
    /// Real paths, each with the place that holds its copy.
    pub(super) backups: BTreeMap<PathBuf, PathBuf>,
}
