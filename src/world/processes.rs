//! The processes that a call could kill.

use std::cell::Cell;

use once_cell::unsync::OnceCell;

use crate::base::text;
pub use crate::platform::Running;

/// Every process but this hook and the shell that started it, which end before the call runs.
pub fn table() -> Vec<Running> {
    let mut table = crate::platform::processes();
    let hook = table
        .iter()
        .find(|process| process.id == std::process::id());
    let parent = hook.map_or(0, |hook| hook.parent);
    let mut ancestor = parent;
    while let Some(found) = table
        .iter_mut()
        .find(|process| process.id == ancestor && !process.is_above_us)
    {
        found.is_above_us = true;
        ancestor = found.parent;
    }
    let is_our_shell =
        |process: &Running| process.id == parent && text::among(&process.name, "sh bash dash zsh");
    table.retain(|process| process.id != std::process::id() && !is_our_shell(process));
    table
}

#[derive(Default)]
pub struct Processes {
    table: OnceCell<Vec<Running>>,
    has_listing: Cell<bool>,
}

impl Processes {
    pub fn all(&self) -> &[Running] {
        self.table.get_or_init(table)
    }

    /// A program in the call prints from the table.
    pub fn note_listing(&self) {
        self.has_listing.set(true);
    }

    /// The process with this id, if the call may have come by it through a listing.
    pub fn listed(&self, id: u32) -> Option<&Running> {
        let table = self.has_listing.get().then(|| self.all())?;
        table.iter().find(|process| process.id == id)
    }
}
