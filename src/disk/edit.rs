//! Changes to an overlay. Only `world::Editor` can put the result into a world.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::overlay::Node;
use super::{Disk, Entry, Kind, Overlay, RealDisk, Stream};
use crate::base::file_names;

/// How much of its source a copy is known to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    Whole,
    /// Something may have been left out, so it is no backup.
    Partial,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transfer {
    Move,
    Copy(Fidelity),
    HardLink,
}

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

    fn overlay(&mut self) -> &mut Overlay {
        Rc::make_mut(&mut self.disk.overlay)
    }

    pub fn put(&mut self, path: &Path, entry: Entry) {
        self.overlay().put(path, entry.into());
    }

    /// Notes that the real path `original` is about to go, and that its backups will then be all there is of it.
    pub fn rely_on_backups(&mut self, original: PathBuf) {
        let holders = &self.disk.overlay.holders;
        if holders.nearest(&original).is_some() || !holders.below(&original).is_empty() {
            self.overlay().survivors.insert(original);
        }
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
            self.overlay()
                .uncertain
                .retain(|dir| !path.starts_with(dir));
        }
    }

    pub fn write(&mut self, path: &Path, content: Stream) {
        let is_real = matches!(self.disk.entry(path), None | Some(Entry::Edited(_)))
            && self.disk.kind(path).is_some();
        self.put(
            path,
            if is_real {
                Entry::Edited(content)
            } else {
                Entry::File(content)
            },
        );
    }

    /// `earlier` is what the file held, unless the call has written it. It stays a backup of whatever it was.
    pub fn append(&mut self, path: &Path, earlier: Option<Stream>, more: Stream) {
        if let Some(earlier) = earlier {
            let backs_up = self
                .disk
                .overlay
                .node(path)
                .map_or(Vec::new(), |node| node.backs_up);
            self.write(path, earlier);
            self.add_backups(path, backs_up);
        }
        // Extending in place keeps a long run of appends linear.
        if let Some(Node {
            entry: Entry::File(content) | Entry::Edited(content),
            ..
        }) = self.overlay().nodes.get_mut(path)
        {
            content.append(more);
        }
    }

    /// Makes the file that has just been written at `holder` a backup of all that `members` hold.
    pub fn pack(&mut self, holder: &Path, members: &[PathBuf]) {
        let held = members.iter().flat_map(|member| self.disk.holdings(member));
        let (own, held): (Vec<_>, _) = held.partition(|original| original == holder);
        // It has been restored from its backup.
        if !own.is_empty() {
            self.overlay().survivors.remove(holder);
        }
        self.add_backups(holder, held);
    }

    fn add_backups(&mut self, holder: &Path, originals: Vec<PathBuf>) {
        let overlay = self.overlay();
        for original in &originals {
            overlay.note_holder(original, holder);
        }
        if let Some(node) = overlay.nodes.get_mut(holder) {
            node.backs_up.extend(originals);
        }
    }

    pub fn copy(&mut self, from: &Path, to: &Path, fidelity: Fidelity) {
        self.transfer(from, to, Transfer::Copy(fidelity));
    }

    pub fn hard_link(&mut self, from: &Path, to: &Path) {
        self.transfer(from, to, Transfer::HardLink);
    }

    pub fn rename(&mut self, from: &Path, to: &Path) {
        self.transfer(from, to, Transfer::Move);
        self.put(from, Entry::Gone);
    }

    fn transfer(&mut self, from: &Path, to: &Path, transfer: Transfer) {
        if self.disk.is_dir(to) {
            return self.merge(from, to, transfer);
        }
        let below = self
            .disk
            .entries_below(from)
            .into_iter()
            .map(|(path, _)| path);
        let nodes: Vec<_> = std::iter::once(from.to_owned())
            .chain(below)
            .map(|path| {
                (
                    self.transferred(&path, transfer),
                    self.disk.is_certain(&path),
                    path,
                )
            })
            .collect();
        for (node, is_certain, path) in nodes {
            let place: PathBuf = to
                .iter()
                .chain(path.strip_prefix(from).unwrap_or(&path))
                .collect();
            self.overlay().put(&place, node);
            if !is_certain {
                self.overlay().uncertain.insert(place);
            }
        }
    }

    /// A real file that is overwritten keeps its identity, so each such copy is an effect of its own.
    fn merge(&mut self, from: &Path, to: &Path, transfer: Transfer) {
        if file_names::is_tool_output(from) {
            return;
        }
        for (name, _) in self.disk.children(from) {
            let name = self.disk.real.style.path(&name);
            let (source, place) = (from.join(&name), to.join(&name));
            let is_taken = self.disk.kind(&place).is_some_and(|kind| kind != Kind::Dir);
            if source != to && (!is_taken || transfer == Transfer::Move) {
                self.transfer(&source, &place, transfer);
            }
        }
    }

    fn transferred(&self, path: &Path, transfer: Transfer) -> Node {
        let node = self.disk.overlay.node(path);
        let entry = match (
            node.as_ref().map(|node| &node.entry),
            self.disk.own_origin(path),
            transfer,
        ) {
            (Some(Entry::Edited(content)), ..) => Entry::File(content.clone()),
            (_, Some(real), Transfer::Move) => Entry::Moved(real),
            (_, Some(real), Transfer::HardLink) => Entry::HardLink(real),
            (_, Some(real), Transfer::Copy(_)) => Entry::Copied(real),
            (Some(Entry::HardLink(real)), None, Transfer::Copy(_)) => Entry::Copied(real.clone()),
            (entry, None, _) => entry.cloned().unwrap_or(Entry::Gone),
        };
        let backs_up = match (transfer, &entry) {
            (Transfer::Move, _) => node.map_or(Vec::new(), |node| node.backs_up),
            (Transfer::Copy(Fidelity::Whole), _) | (Transfer::HardLink, Entry::HardLink(_)) => {
                self.disk.own_holdings(path)
            }
            (Transfer::Copy(Fidelity::Partial) | Transfer::HardLink, _) => Vec::new(),
        };
        Node { entry, backs_up }
    }
}
