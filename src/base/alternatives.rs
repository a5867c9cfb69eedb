//! The values that something may have after a condition that could not be decided.

use std::cell::Cell;

use super::bounds::MAX_ALTERNATIVES;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alternatives<T> {
    first: T,
    others: Vec<T>,
}

impl<T> From<T> for Alternatives<T> {
    fn from(first: T) -> Self {
        Self {
            first,
            others: Vec::new(),
        }
    }
}

impl<T: Clone + PartialEq> Alternatives<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.first).chain(&self.others)
    }

    pub fn is_settled(&self) -> bool {
        self.others.is_empty()
    }

    pub fn include(&mut self, other: &Self) {
        for value in other.iter() {
            let is_new = !self.iter().any(|known| known == value);
            if is_new && self.others.len() + 1 < MAX_ALTERNATIVES {
                self.others.push(value.clone());
            }
        }
    }

    /// Keeps those that `keep` accepts, unless that would be none.
    pub fn prefer(&mut self, keep: impl Fn(&T) -> bool) {
        let mut kept: Vec<T> = self.iter().filter(|value| keep(value)).cloned().collect();
        if !kept.is_empty() {
            self.first = kept.remove(0);
            self.others = kept;
        }
    }

    /// The value for the pass that `choice` is on.
    pub fn pick(&self, choice: &Choice) -> &T {
        choice
            .last_pass
            .set(choice.last_pass.get().max(self.others.len()));
        match choice.pass.checked_sub(1) {
            Some(position) => self.others.get(position).unwrap_or(&self.first),
            None => &self.first,
        }
    }
}

/// A command is followed once for each alternative of the values that it looks at.
#[derive(Default)]
pub struct Choice {
    pass: usize,
    last_pass: Cell<usize>,
}

impl Choice {
    /// Moves to the next pass; `false` when every alternative has had one.
    pub fn advance(&mut self) -> bool {
        self.pass += 1;
        self.pass <= self.last_pass.get()
    }
}
