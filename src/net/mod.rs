//! The net: a copy of the project's unsaved work, whatever runs. `docs/net.md` describes it.

mod after;
mod before;
pub mod choice;
mod compare;
pub mod fit;
pub mod foresight;
mod look;
pub mod preview;
mod prune;
pub mod restore;
pub mod snapshots;
pub mod store;
pub mod survey;
pub mod unfinished;

pub use after::{after_call, at_prompt};
pub use before::{Unheld, before_call};
pub use prune::disk_use;

use crate::policy::file::NetSettings;
use crate::world::World;

/// One session's net, over one project.
#[derive(Clone, Copy)]
pub struct Net<'a> {
    pub world: &'a World,
    pub limits: &'a NetSettings,
    pub session: &'a str,
}
