//! The one value that holds all that a branch can change, and how two of them join.

use super::Process;
use super::context::{Context, Directory};
use crate::world::{Overlay, World};

#[derive(Clone)]
pub struct Snapshot {
    pub context: Context,
    pub overlay: Overlay,
}

impl Snapshot {
    pub fn join(mut self, other: &Snapshot) -> Self {
        self.context.join(&other.context);
        self.overlay = self.overlay.join(&other.overlay);
        self
    }
}

fn may_hold_something(world: &World, directory: &Directory) -> bool {
    directory.real.as_ref().is_none_or(|dir| world.is_dir(dir))
}

impl Process<'_> {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            context: self.context.clone(),
            overlay: self.world.checkpoint(),
        }
    }

    pub fn resume(&mut self, snapshot: Snapshot) {
        self.context = snapshot.context;
        self.editor.rewind(snapshot.overlay);
        if !self.context.directory.is_settled() && self.is_local() {
            self.context
                .directory
                .prefer(|directory| may_hold_something(self.world, directory));
        }
    }

    /// Whether a variable, the directory or a tool's setting may have more than one value.
    pub fn has_alternatives(&self) -> bool {
        !self.context.is_settled() || self.world.has_unsettled_setting()
    }
}
