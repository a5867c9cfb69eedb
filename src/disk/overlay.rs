//! What earlier steps of a call would have done to files by the time a later one runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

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
    /// Another name for this real file, or for each file below this real directory.
    HardLink(PathBuf),
    /// This real path itself, under a new name.
    Moved(PathBuf),
    Gone,
}

impl Entry {
    /// The real path whose content shows here.
    pub fn source(&self) -> Option<&PathBuf> {
        match self {
            Entry::Copied(source) | Entry::HardLink(source) | Entry::Moved(source) => Some(source),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Node {
    pub entry: Entry,
    /// The real paths that could be brought back whole from here. Replacing the node withdraws them.
    pub backs_up: Vec<PathBuf>,
}

impl From<Entry> for Node {
    fn from(entry: Entry) -> Self {
        Self {
            entry,
            backs_up: Vec::new(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Overlay {
    pub(super) nodes: PathTree<Node>,
    /// Nodes that only one side of an undecided condition made.
    pub(super) uncertain: BTreeSet<PathBuf>,
    /// Where to look for each real path's backups. Only the node there says whether one still stands.
    pub(super) holders: PathTree<Vec<PathBuf>>,
    /// Real paths that the call has deleted or overwritten, and that now live on only in their backups.
    pub(super) survivors: BTreeSet<PathBuf>,
    /// Backups that the two sides of a condition made in different places. The first counts only while both are there.
    pub(super) twins: BTreeSet<(PathBuf, PathBuf)>,
}

impl Overlay {
    /// `None` where the real disk still tells.
    pub(super) fn node(&self, path: &Path) -> Option<Node> {
        let (node, below) = self.nodes.nearest(path)?;
        if below.as_os_str().is_empty() {
            return Some(node.clone());
        }
        let entry = match &node.entry {
            Entry::Copied(source) => Entry::Copied(source.join(below)),
            Entry::HardLink(source) => Entry::HardLink(source.join(below)),
            Entry::Moved(source) => Entry::Moved(source.join(below)),
            _ => return Some(Entry::Gone.into()),
        };
        let backs_up = node
            .backs_up
            .iter()
            .map(|original| original.join(below))
            .collect();
        Some(Node { entry, backs_up })
    }

    /// Puts `node` at `path`, in place of all that was there and below.
    pub(super) fn put(&mut self, path: &Path, node: Node) {
        for original in &node.backs_up {
            self.note_holder(original, path);
        }
        self.uncertain.remove(path);
        self.nodes.replace(path, node);
    }

    pub(super) fn note_holder(&mut self, original: &Path, holder: &Path) {
        match self.holders.get_mut(original) {
            Some(known) if known.iter().any(|path| path == holder) => {}
            Some(known) => known.push(holder.to_owned()),
            None => self.holders.insert(original, vec![holder.to_owned()]),
        }
    }

    /// Whether the call is sure to have left `path` as the overlay shows it.
    pub(super) fn is_certain(&self, path: &Path) -> bool {
        self.uncertain.is_empty() || !path.ancestors().any(|above| self.uncertain.contains(above))
    }

    /// The places that are sure to hold a backup of the real path `original`, each with its entry.
    pub(super) fn backups_of<'a>(
        &'a self,
        original: &'a Path,
    ) -> impl Iterator<Item = (PathBuf, Entry)> + 'a {
        let places = original.ancestors().flat_map(move |above| {
            let below = original.strip_prefix(above).unwrap_or(original);
            let holders = self.holders.get(above).into_iter().flatten();
            holders.filter_map(move |holder| match self.nodes.get(holder)?.entry {
                // A part of a copied folder may have been changed since.
                Entry::Copied(_) | Entry::HardLink(_) => Some(holder.iter().chain(below).collect()),
                _ => Some(holder.clone()),
            })
        });
        places.filter_map(move |place: PathBuf| {
            let node = self.node(&place)?;
            let holds_it = node.backs_up.iter().any(|held| original.starts_with(held));
            (holds_it && self.is_certain(&place)).then_some((place, node.entry))
        })
    }
}
