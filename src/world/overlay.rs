//! What earlier steps of a call would have changed by the time a later one runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::git::steps::Step;
use super::{Kind, Stream, World};
use crate::base::Alternatives;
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
    pub(super) git: BTreeMap<PathBuf, Vec<Rc<Step>>>,
    /// What tools would remember, such as the current kube context; `None` where the tool's own file still tells.
    pub(super) settings: BTreeMap<String, Alternatives<Option<String>>>,
}

impl World {
    pub fn checkpoint(&self) -> Rc<Overlay> {
        self.overlay.borrow().clone()
    }

    pub fn rewind(&self, checkpoint: Rc<Overlay>) {
        self.overlay.replace(checkpoint);
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Overlay) -> T) -> T {
        change(Rc::make_mut(&mut self.overlay.borrow_mut()))
    }

    pub fn setting(&self, name: &str) -> Alternatives<Option<String>> {
        self.overlay
            .borrow()
            .settings
            .get(name)
            .cloned()
            .unwrap_or_default()
    }

    pub fn has_unsettled_setting(&self) -> bool {
        self.overlay
            .borrow()
            .settings
            .values()
            .any(|values| !values.is_settled())
    }

    /// Whether the call is sure to have left `path` as the overlay shows it.
    pub fn is_certain(&self, path: &Path) -> bool {
        let overlay = self.overlay.borrow();
        overlay.uncertain.is_empty()
            || !path
                .ancestors()
                .any(|above| overlay.uncertain.contains(above))
    }

    pub fn remember(&self, name: &str, value: &str) {
        self.change(|overlay| {
            overlay
                .settings
                .insert(name.to_owned(), Some(value.to_owned()).into())
        });
    }

    /// What the call has made of `path`; `None` where the real disk still tells.
    pub fn entry(&self, path: &Path) -> Option<Entry> {
        let overlay = self.overlay.borrow();
        let (entry, below) = overlay.entries.nearest(path)?;
        Some(match entry {
            _ if below.as_os_str().is_empty() => entry.clone(),
            Entry::Copied(source) => Entry::Copied(source.join(below)),
            Entry::Moved(source) => Entry::Moved(source.join(below)),
            _ => Entry::Gone,
        })
    }

    pub fn entries_below(&self, dir: &Path) -> Vec<(PathBuf, Entry)> {
        self.overlay.borrow().entries.below(dir)
    }

    pub fn put(&self, path: &Path, entry: Entry) {
        self.change(|overlay| {
            overlay.uncertain.remove(path);
            overlay.entries.replace(path, entry);
        });
    }

    pub fn make_dirs(&self, path: &Path) {
        let missing: Vec<_> = path
            .ancestors()
            .take_while(|dir| self.kind(dir).is_none())
            .collect();
        for dir in missing.into_iter().rev() {
            self.put(dir, Entry::Dir);
        }
        if !self.is_certain(path) {
            self.change(|overlay| overlay.uncertain.retain(|dir| !path.starts_with(dir)));
        }
    }

    pub fn write(&self, path: &Path, content: Stream) {
        let on_disk =
            matches!(self.entry(path), None | Some(Entry::Edited(_))) && self.kind(path).is_some();
        self.put(
            path,
            if on_disk {
                Entry::Edited(content)
            } else {
                Entry::File(content)
            },
        );
    }

    pub fn append(&self, path: &Path, more: Stream) {
        // Extending in place keeps a long run of appends linear.
        let more = self.change(|overlay| match overlay.entries.get_mut(path) {
            Some(Entry::File(content) | Entry::Edited(content)) => {
                content.append(more);
                None
            }
            _ => Some(more),
        });
        if let Some(more) = more {
            self.write(path, [self.content(path), more].into_iter().collect());
        }
    }

    pub fn copy(&self, from: &Path, to: &Path) {
        self.transfer(from, to, Entry::Copied);
        self.note_backup(from, to);
    }

    pub fn rename(&self, from: &Path, to: &Path) {
        self.transfer(from, to, Entry::Moved);
        self.put(from, Entry::Gone);
    }

    fn transfer(&self, from: &Path, to: &Path, of_real: fn(PathBuf) -> Entry) {
        let transferred = |path: &Path, entry| match entry {
            None => of_real(path.to_owned()),
            Some(Entry::Moved(source)) => of_real(source),
            Some(Entry::Edited(content)) => Entry::File(content),
            Some(entry) => entry,
        };
        let below = self.entries_below(from);
        // A copy into an existing directory merges with what is there.
        if self.kind(to) != Some(Kind::Dir) {
            self.put(to, transferred(from, self.entry(from)));
        }
        for (path, entry) in below {
            let Ok(relative) = path.strip_prefix(from) else {
                continue;
            };
            self.put(&to.join(relative), transferred(&path, Some(entry)));
        }
    }

    pub fn backups(&self) -> BTreeMap<PathBuf, PathBuf> {
        self.overlay.borrow().backups.clone()
    }

    pub fn note_backup(&self, original: &Path, copy: &Path) {
        self.change(|overlay| overlay.backups.insert(original.to_owned(), copy.to_owned()));
    }

    /// Whether the call has copied `path` to a place that outlives the loss of `doomed`.
    pub fn is_backed_up(&self, path: &Path, doomed: &Path) -> bool {
        let overlay = self.checkpoint();
        let mut copies = path
            .ancestors()
            .filter_map(|original| overlay.backups.get(original));
        copies.any(|copy| {
            !copy.starts_with(doomed) && self.kind(copy).is_some() && self.is_certain(copy)
        }) || self.has_earlier_backup(path, doomed)
    }
}
