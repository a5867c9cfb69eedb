//! What is left of two overlays when either may be the true one: a protection only if both made it, a hazard if
//! either did.

use super::{Entry, Overlay};
use std::collections::BTreeSet;
use std::path::Path;

impl Overlay {
    pub fn join(ours: &Self, theirs: &Self) -> Self {
        let mut joined = Self {
            uncertain: &ours.uncertain | &theirs.uncertain,
            ..Self::default()
        };
        let entries = [ours, theirs].map(|side| side.entries.below(Path::new("")));
        let paths: BTreeSet<_> = entries.iter().flatten().map(|(path, _)| path).collect();
        for path in paths {
            joined.join_entry(path, ours.entries.get(path), theirs.entries.get(path));
        }
        for (original, copy) in &ours.backups {
            let Some(their_copy) = theirs.backups.get(original) else {
                continue;
            };
            joined.backups.insert(original.clone(), copy.clone());
            // Whichever side ran, a copy exists.
            if copy != their_copy
                && !ours.uncertain.contains(copy)
                && !theirs.uncertain.contains(their_copy)
            {
                joined.uncertain.remove(copy);
            }
        }
        joined
    }

    fn join_entry(&mut self, path: &Path, ours: Option<&Entry>, theirs: Option<&Entry>) {
        let (entry, is_certain) = match (ours, theirs) {
            (Some(ours), Some(theirs)) => {
                let graver = if at_stake(theirs) > at_stake(ours) {
                    theirs
                } else {
                    ours
                };
                (
                    Some(graver.clone()),
                    matches!(ours, Entry::Gone) == matches!(theirs, Entry::Gone),
                )
            }
            (Some(only), None) | (None, Some(only)) => (beside_real_disk(path, only), false),
            (None, None) => return,
        };
        let Some(entry) = entry else { return };
        self.entries.insert(path, entry);
        if !is_certain {
            self.uncertain.insert(path.to_owned());
        }
    }
}

/// Orders entries by how much deleting them would lose.
fn at_stake(entry: &Entry) -> u8 {
    match entry {
        Entry::Gone => 0,
        Entry::Dir | Entry::File(_) | Entry::Link(_) | Entry::Copied(_) => 1,
        Entry::Edited(_) => 2,
        Entry::Moved(_) => 3,
    }
}

/// An entry that may not have happened must not hide what is really at `path`.
fn beside_real_disk(path: &Path, entry: &Entry) -> Option<Entry> {
    match entry {
        Entry::Gone => None,
        Entry::Edited(_) | Entry::Moved(_) => Some(entry.clone()),
        _ if path.symlink_metadata().is_err() => Some(entry.clone()),
        Entry::File(content) => Some(Entry::Edited(content.clone())),
        Entry::Dir | Entry::Link(_) | Entry::Copied(_) => None,
    }
}
