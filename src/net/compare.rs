//! Tells a loss from an ordinary change.

use std::collections::HashMap;
use std::path::Path;

use super::store;
use crate::base::file_names;
use crate::disk::read_regular;
use crate::worth::journal::Seen;

/// Larger files are compared by their size alone.
const MAX_COMPARED_BYTES: u64 = 4 << 20;
const BLOCK_BYTES: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Deleted,
    Emptied,
    Replaced,
    Edited,
}

impl Fate {
    pub fn verb(self) -> &'static str {
        match self {
            Fate::Deleted => "deleted",
            Fate::Emptied => "emptied",
            Fate::Replaced => "replaced most of",
            Fate::Edited => "edited",
        }
    }
}

/// What has become of a file that was as `before` has it.
pub fn fate(file: &Path, before: &Seen) -> Fate {
    let Some(now) = file.symlink_metadata().ok().filter(|now| !now.is_dir()) else {
        return Fate::Deleted;
    };
    let (Some(object), true) = (&before.copy.object, now.is_file()) else {
        return Fate::Replaced;
    };
    let old_size = store::path_of(object).metadata().map_or(0, |old| old.len());
    if now.len() == 0 && old_size > 0 {
        return Fate::Emptied;
    }
    if file_names::is_database(file) || old_size.max(now.len()) > MAX_COMPARED_BYTES {
        return if now.len() < old_size / 2 {
            Fate::Replaced
        } else {
            Fate::Edited
        };
    }
    let [old, new] =
        [&store::path_of(object), file].map(|path| read_regular(path).unwrap_or_default());
    if new.trim_ascii().is_empty() && !old.trim_ascii().is_empty() {
        Fate::Emptied
    } else if mostly_survives(&old, &new) {
        Fate::Edited
    } else {
        Fate::Replaced
    }
}

/// Text is compared by its words, so that layout, quoting and order do not count.
fn mostly_survives(old: &[u8], new: &[u8]) -> bool {
    let is_binary = old.contains(&0);
    let mut remaining: HashMap<&[u8], usize> = HashMap::new();
    for piece in pieces(new, is_binary) {
        *remaining.entry(piece).or_default() += 1;
    }
    let (mut total, mut kept) = (0, 0);
    for piece in pieces(old, is_binary) {
        total += piece.len();
        if let Some(count @ 1..) = remaining.get_mut(piece) {
            *count -= 1;
            kept += piece.len();
        }
    }
    2 * kept >= total
}

fn pieces(content: &[u8], is_binary: bool) -> Box<dyn Iterator<Item = &[u8]> + '_> {
    if is_binary {
        return Box::new(content.chunks(BLOCK_BYTES));
    }
    Box::new(content.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()))
}
