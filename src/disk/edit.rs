//! Changes to an overlay. Only `world::Editor` can put the result into a world.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Disk, Entry, Kind, Overlay, RealDisk, Stream};

pub struct Edit<'a> {
    disk: Disk<'a>,
}

impl<'a> Edit<'a> {
    pub fn new(real: &'a RealDisk, overlay: Rc<Overlay>) -> Self {
        Self {
            disk: Disk::new(real, overlay),
        }
    }

    pub fn finish(self) -> Rc<Overlay> {
        self.disk.overlay
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut Overlay) -> T) -> T {
        change(Rc::make_mut(&mut self.disk.overlay))
    }

    /// Adds to a file that the call has written. Doing so in place keeps a long run of appends linear.
    pub fn extend(&mut self, path: &Path, more: Stream) {
        self.change(|overlay| {
            if let Some(Entry::File(content) | Entry::Edited(content)) =
                overlay.entries.get_mut(path)
            {
                content.append(more);
            }
        });
    }

    pub fn put(&mut self, path: &Path, entry: Entry) {
        self.change(|overlay| {
            overlay.uncertain.remove(path);
            overlay.entries.replace(path, entry);
        });
    }

    pub fn make_dirs(&mut self, path: &Path) {
        let missing: Vec<_> = path
            .ancestors()
            .take_while(|dir| self.disk.kind(dir).is_none())
            .collect();
        for dir in missing.into_iter().rev() {
            self.put(dir, Entry::Dir);
        }
        if !self.disk.is_certain(path) {
            self.change(|overlay| overlay.uncertain.retain(|dir| !path.starts_with(dir)));
        }
    }

    pub fn write(&mut self, path: &Path, content: Stream) {
        let on_disk = matches!(self.disk.entry(path), None | Some(Entry::Edited(_)))
            && self.disk.kind(path).is_some();
        self.put(
            path,
            if on_disk {
                Entry::Edited(content)
            } else {
                Entry::File(content)
            },
        );
    }

    pub fn copy(&mut self, from: &Path, to: &Path) {
        self.transfer(from, to, Entry::Copied);
        self.note_backup(from, to);
    }

    pub fn rename(&mut self, from: &Path, to: &Path) {
        self.transfer(from, to, Entry::Moved);
        self.put(from, Entry::Gone);
    }

    fn transfer(&mut self, from: &Path, to: &Path, of_real: fn(PathBuf) -> Entry) {
        let transferred = |path: &Path, entry| match entry {
            None => of_real(path.to_owned()),
            Some(Entry::Moved(source)) => of_real(source),
            Some(Entry::Edited(content)) => Entry::File(content),
            Some(entry) => entry,
        };
        let below = self.disk.entries_below(from);
        // A copy into an existing directory merges with what is there.
        if self.disk.kind(to) != Some(Kind::Dir) {
            self.put(to, transferred(from, self.disk.entry(from)));
        }
        for (path, entry) in below {
            let Ok(relative) = path.strip_prefix(from) else {
                continue;
            };
            self.put(&to.join(relative), transferred(&path, Some(entry)));
        }
    }

    pub fn note_backup(&mut self, original: &Path, copy: &Path) {
        self.change(|overlay| overlay.backups.insert(original.to_owned(), copy.to_owned()));
    }
}
