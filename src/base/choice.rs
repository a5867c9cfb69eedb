//! Which side of each undecided condition is being followed.

use std::cell::{Cell, RefCell};

use super::Truth;

/// Names one undecided condition. All values that it left in doubt go the same way, and other conditions combine with
/// it freely. A later one is greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fork(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

/// The place where the two sides of a condition meet again.
#[derive(Clone, Copy)]
pub struct Junction<'c> {
    pub(super) fork: Fork,
    pub(super) choice: &'c Choice,
}

#[derive(Default)]
pub struct Choice {
    next: Cell<Fork>,
    has_alternatives: Cell<bool>,
    /// The sides taken by the statements that are being followed, in the order that they were asked for.
    trail: RefCell<Vec<(Fork, Side)>>,
    /// The first fork that is younger than the innermost statement.
    statement_start: Fork,
    /// Older forks are left to an enclosing statement, which is waiting for a value.
    floor: Fork,
}

impl Choice {
    pub fn junction(&self) -> Junction<'_> {
        let fork = self.next.get();
        self.next.set(Fork(fork.0 + 1));
        self.junction_of(fork)
    }

    pub fn junction_of(&self, fork: Fork) -> Junction<'_> {
        Junction { fork, choice: self }
    }

    /// Until something has more than one value, no statement needs to be ready for a second pass.
    pub fn has_alternatives(&self) -> bool {
        self.has_alternatives.get()
    }

    pub fn expect_alternatives(&self) {
        self.has_alternatives.set(true);
    }

    /// The side that this pass takes. One that is new is the first, and the statement will be followed again.
    pub(super) fn side(&self, fork: Fork) -> Side {
        self.taken(fork).unwrap_or_else(|| {
            self.trail.borrow_mut().push((fork, Side::First));
            Side::First
        })
    }

    /// Decides a condition in the middle of an expression: the statement is followed once for each possible answer.
    pub fn decide(&self, truth: Truth) -> bool {
        match truth {
            Truth::Maybe => self.side(self.junction().fork) == Side::First,
            known => known == Truth::Yes,
        }
    }

    pub(super) fn taken(&self, fork: Fork) -> Option<Side> {
        let trail = self.trail.borrow();
        let (_, side) = trail.iter().find(|(known, _)| *known == fork)?;
        Some(*side)
    }

    /// How many sides have been taken.
    pub fn depth(&self) -> usize {
        self.trail.borrow().len()
    }

    /// Takes back the latest side past `depth` that is the current statement's to decide.
    pub fn backtrack(&mut self, depth: usize) -> Option<Fork> {
        let trail = self.trail.get_mut();
        let own = trail[depth..]
            .iter()
            .rposition(|(fork, _)| *fork >= self.floor)?;
        Some(trail.remove(depth + own).0)
    }

    /// Starts the statement again, on the other side of `fork`. Its own forks get the same names as before, and the
    /// first name that is unused so far is returned for `end_second_pass`.
    pub fn begin_second_pass(&mut self, fork: Fork) -> Fork {
        self.trail.get_mut().push((fork, Side::Second));
        self.next.replace(self.statement_start)
    }

    pub fn end_second_pass(&mut self, fork: Fork, unused: Fork) {
        self.trail.get_mut().retain(|(known, _)| *known != fork);
        self.next.set(self.next.get().max(unused));
    }

    /// Returns what `end_statement` needs.
    pub fn begin_statement(&mut self) -> Fork {
        std::mem::replace(&mut self.statement_start, self.next.get())
    }

    pub fn end_statement(&mut self, outer_start: Fork) {
        self.statement_start = outer_start;
    }

    /// The statements that follow compute a value for the current one. Returns what `end_value` needs.
    pub fn begin_value(&mut self) -> Fork {
        std::mem::replace(&mut self.floor, self.statement_start)
    }

    pub fn end_value(&mut self, outer_floor: Fork) {
        self.floor = outer_floor;
    }
}
