//! The files that a command destroys and git cannot give back, for `hookgate undo`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::effects::{Effect, GitEffect, How, Impact, Location};
use crate::world::git::Change;
use crate::world::{Place, World, kinds};

/// Past this many paths, one status is cheaper than a look at each.
const FEW: usize = 16;

#[derive(Default)]
pub struct AtRisk {
    paths: Vec<PathBuf>,
    changes: Vec<Change>,
    databases: Vec<PathBuf>,
}

impl AtRisk {
    /// Only takes note, since a call that ends up blocked needs no snapshot.
    pub fn note(&mut self, effect: &Effect, world: &World) {
        match effect {
            Effect::Delete { path, .. } | Effect::Write { path, how: How::Replace, .. } => {
                self.paths.extend(world.origins(path))
            }
            Effect::Git(GitEffect::Discard(changes)) => self.changes.extend(changes.iter().cloned()),
            Effect::Data { impact, database, .. } if impact.loses_data() || *impact == Impact::Overwrite => {
                if let Location::File(path) = &database.location {
                    self.databases.extend([path.clone(), format!("{}-wal", path.display()).into()]);
                }
            }
            _ => {}
        }
    }

    pub fn files(self, world: &World) -> BTreeSet<PathBuf> {
        world.rewind(Default::default());
        let mut files: BTreeSet<_> =
            self.changes.iter().flat_map(|change| world.unsaved_in(change)).map(|lost| lost.path).collect();
        files.extend(self.databases.into_iter().filter(|file| file.is_file()));
        for path in &self.paths {
            match world.place(path) {
                Place::Scratch => {}
                Place::Elsewhere if world.is_dir(path) => {
                    files.extend(world.files_below(path, 20_000, |dir| !kinds::is_tool_output(dir)))
                }
                Place::Elsewhere => files.extend([path.clone()]),
                Place::Project => {
                    let lost = if self.paths.len() <= FEW { world.likely_loss(path) } else { world.loss(path, path) };
                    files.extend(lost.into_iter().map(|lost| lost.path))
                }
            }
        }
        files.retain(|file| world.place(file) != Place::Scratch);
        files
    }
}
