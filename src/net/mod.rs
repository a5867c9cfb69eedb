//! The net: a history of each work tree, from which any change can be taken back. `docs/net.md` describes it.
//!
//! `looking` compares the disk with the latest state in the `store` and records what differs. Everything else is a
//! view of that record. Each kind of subject has one file in `subjects`.

pub mod coverage;
pub mod events;
pub mod foresight;
mod intent;
mod looking;
pub mod migration;
pub mod model;
pub mod ownership;
pub mod preview;
mod receipts;
pub mod restoring;
mod servers;
pub mod store;
mod subjects;
mod survival;
pub mod turns;
pub mod visited;
pub mod weakened_tests;
pub mod wording;

use std::path::{Path, PathBuf};

use crate::base::dirs;
use crate::policy::file::{NetSettings, PolicyFile, Production};
use crate::world::World;
pub use subjects::file::Contents;

/// The net, under one project's policy.
#[derive(Clone, Copy)]
pub struct Net<'a> {
    pub world: &'a World,
    pub limits: &'a NetSettings,
    production: &'a Production,
    /// A session of another project has come to this work tree. The home's settings are in that project's history.
    is_visited: bool,
}

impl<'a> Net<'a> {
    pub fn new(world: &'a World, policy: &'a PolicyFile) -> Self {
        Self {
            world,
            limits: &policy.net,
            production: &policy.production,
            is_visited: false,
        }
    }

    pub fn visited(self, is_visited: bool) -> Self {
        Self { is_visited, ..self }
    }

    pub fn contents(self, store: &'a store::Store) -> Contents<'a> {
        Contents {
            world: self.world,
            store,
        }
    }
}

/// A session that has no project, because it starts in the home or above, records in the home's history.
fn root_of_project(project: &Path) -> PathBuf {
    let home = dirs::real(&dirs::home());
    if home.starts_with(project) {
        home
    } else {
        project.to_owned()
    }
}

/// The work tree whose history a person means who stands in `dir`.
pub fn root_around(dir: &Path) -> PathBuf {
    let (project, home) = (dirs::project_of(dir), dirs::real(&dirs::home()));
    // Without git, only its history tells where a project begins.
    let mut above = project.ancestors().take_while(|dir| !home.starts_with(dir));
    let found = match project.join(".git").exists() {
        true => None,
        false => above.find(|dir| store::exists(dir)),
    };
    root_of_project(found.unwrap_or(project))
}
