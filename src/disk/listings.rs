//! Listings are kept short, unless a deletion turns out to depend on one.

use std::cell::Cell;

use crate::base::bounds::MAX_SEARCHED;

#[derive(Default)]
pub struct Listings {
    are_whole: Cell<bool>,
    is_one_cut: Cell<bool>,
    is_cut_needed: Cell<bool>,
    is_search_cut: Cell<bool>,
}

impl Listings {
    /// How many entries a listing may visit.
    pub fn budget(&self, usual: usize) -> usize {
        if self.are_whole.get() {
            MAX_SEARCHED
        } else {
            usual
        }
    }

    /// A listing has stopped at its budget, and ends in an unknown name.
    pub fn note_cut(&self) {
        self.is_one_cut.set(true);
    }

    pub fn note_deletion_of_unknown(&self) {
        self.is_cut_needed.set(self.is_one_cut.get());
    }

    /// Whether a deletion may take what a listing has left out.
    pub fn are_too_short(&self) -> bool {
        self.is_cut_needed.get()
    }

    pub fn note_cut_search(&self) {
        self.is_search_cut.set(true);
    }

    /// Whether a search on which the verdict rests has stopped at its bound.
    pub fn is_search_cut(&self) -> bool {
        self.is_search_cut.get()
    }

    pub fn make_whole(&self) {
        self.are_whole.set(true);
        self.is_one_cut.set(false);
        self.is_cut_needed.set(false);
    }
}
