//! The one value that holds all of a process that a branch can change.

use super::Process;
use super::context::{Context, Directory};
use crate::base::{Choice, Join, Junction};
use crate::world::{Overlay, World};

#[derive(Clone)]
pub(super) struct Snapshot {
    pub context: Context,
    pub overlay: Overlay,
}

impl Join for Snapshot {
    fn join(&mut self, other: &Self, at: Junction) {
        self.context.join(&other.context, at);
        self.overlay.join(&other.overlay, at);
    }

    fn narrow(&mut self, choice: &Choice) {
        self.context.narrow(choice);
        self.overlay.narrow(choice);
    }
}

fn may_hold_something(world: &World, directory: &Directory) -> bool {
    directory.real.as_ref().is_none_or(|dir| world.is_dir(dir))
}

impl Process<'_> {
    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            context: self.context.clone(),
            overlay: self.world.checkpoint(),
        }
    }

    pub(super) fn resume(&mut self, snapshot: Snapshot) {
        self.context = snapshot.context;
        self.editor.rewind(snapshot.overlay);
        if !self.context.directory.is_settled() && self.is_local() {
            self.context
                .directory
                .prefer(|directory| may_hold_something(self.world, directory));
        }
    }

    /// What has been followed since `before` may not run, so it protects nothing.
    pub fn doubt_all_since(&mut self, before: &Overlay) {
        let mut overlay = self.world.checkpoint();
        overlay.join(before, self.choice.junction());
        self.editor.rewind(overlay);
    }
}
