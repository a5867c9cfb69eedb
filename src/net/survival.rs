//! How much of what was added to a file is still there in another version of it.

use std::collections::HashMap;

use crate::base::stamp::digest;

const BLOCK_BYTES: usize = 512;

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Survival {
    pub kept: usize,
    pub added: usize,
}

impl Survival {
    /// Compares what `old` adds to `base` with what `new` adds to it. Text is compared by its words, so that layout,
    /// quoting and order do not count.
    pub fn of(base: &[u8], old: &[u8], new: &[u8]) -> Self {
        let is_binary = old.contains(&0);
        let added = |content| without(units(content, is_binary), units(base, is_binary));
        let words = |units: Vec<_>| {
            units
                .into_iter()
                .flat_map(move |unit| words(unit, is_binary))
        };
        let (old, new) = (added(old), added(new));
        let added = words(old.clone()).map(<[u8]>::len).sum();
        let lost: usize = without(words(old), words(new))
            .into_iter()
            .map(<[u8]>::len)
            .sum();
        Self {
            kept: added - lost,
            added,
        }
    }

    /// Like `of`, but by whole lines, which may be in any of several files.
    pub fn among(base: &[u8], old: &[u8], lines: &Lines) -> Self {
        let added = without(units(old, false), units(base, false));
        let mut used: HashMap<i64, u32> = HashMap::new();
        let kept = added.iter().filter(|line| {
            let line = digest(line.trim_ascii());
            let times = used.entry(line).or_default();
            *times += 1;
            lines.0.get(&line).is_some_and(|count| count >= times)
        });
        Self {
            kept: kept.map(|line| line.len()).sum(),
            added: added.iter().map(|line| line.len()).sum(),
        }
    }

    pub fn lost(self) -> usize {
        self.added - self.kept
    }

    pub fn is_mostly_lost(self) -> bool {
        self.lost() > self.kept
    }
}

/// How often each line stands in some files, without its indentation.
#[derive(Default)]
pub struct Lines(HashMap<i64, u32>);

impl Lines {
    pub fn add(&mut self, content: &[u8]) {
        for line in units(content, false) {
            *self.0.entry(digest(line.trim_ascii())).or_default() += 1;
        }
    }
}

impl std::iter::Sum for Survival {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            kept: sum.kept + part.kept,
            added: sum.added + part.added,
        })
    }
}

/// Lines, or blocks.
fn units(content: &[u8], is_binary: bool) -> Box<dyn Iterator<Item = &[u8]> + '_> {
    match is_binary {
        true => Box::new(content.chunks(BLOCK_BYTES)),
        false => Box::new(
            content
                .split(|&byte| byte == b'\n')
                .map(<[u8]>::trim_ascii_end),
        ),
    }
}

/// A line of nothing but punctuation is one word.
fn words(unit: &[u8], is_binary: bool) -> impl Iterator<Item = &[u8]> {
    let is_between_words = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let is_whole = is_binary || unit.iter().all(is_between_words);
    let unit = if is_binary { unit } else { unit.trim_ascii() };
    unit.split(move |byte| !is_whole && is_between_words(byte))
}

/// `pieces`, less one for each of `others` that is equal to it.
fn without<'a>(
    pieces: impl Iterator<Item = &'a [u8]>,
    others: impl Iterator<Item = &'a [u8]>,
) -> Vec<&'a [u8]> {
    let mut counts: HashMap<&[u8], u32> = HashMap::new();
    for other in others.filter(|other| !other.is_empty()) {
        *counts.entry(other).or_default() += 1;
    }
    let is_left = |piece: &&'a [u8]| match counts.get_mut(piece) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => !piece.is_empty(),
    };
    pieces.filter(is_left).collect()
}

#[cfg(test)]
mod tests {
    use super::Survival;

    #[test]
    fn only_what_was_added_to_the_base_counts() {
        let base = "committed line\n".repeat(100);
        let old = format!("{base}my own line\n");
        let is_lost = |new: &str| {
            Survival::of(base.as_bytes(), old.as_bytes(), new.as_bytes()).is_mostly_lost()
        };
        assert!(is_lost(&base) && is_lost(&format!("{base}other words\n")));
        assert!(!is_lost("my own line\n") && !is_lost(&old.replace(' ', "\t")));
    }
}
