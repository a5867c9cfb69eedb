//! What a call is seen to change, noted as it is judged.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::survey::is_worth_keeping;
use crate::base::bounds::MAX_OUTSIDE_FILES;
use crate::base::file_names;
use crate::base::text::SECRET;
use crate::disk::{Backup, Kind};
use crate::effects::{Effect, GitEffect, How, Impact, Location, Written};
use crate::git::{Change, State};
use crate::secrets::Source;
use crate::world::World;
use crate::worth::Place;
use crate::worth::loss::{Lost, Worth};

/// Past this many paths, one status is cheaper than a look at each.
const FEW: usize = 16;

/// How far a call's changes may reach.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Extent {
    #[default]
    Nothing,
    /// Only the files that it is seen to change.
    Files,
    Tree,
}

pub struct SecretCopy {
    pub source: PathBuf,
    pub copy: PathBuf,
    pub is_scrambled: bool,
}

#[derive(Default)]
pub struct Foresight {
    pub extent: Extent,
    /// Every path that it writes or deletes.
    pub changed: BTreeSet<PathBuf>,
    pub new_folders: Vec<PathBuf>,
    pub secrets: Vec<SecretCopy>,
    pub backups: Vec<Backup>,
    /// Real paths whose content it deletes or replaces whole.
    destroyed: Vec<PathBuf>,
    discarded: Vec<Change>,
    /// Databases that it drops from or writes over.
    databases: Vec<PathBuf>,
}

impl Foresight {
    /// Only takes note, since a call that ends up refused needs no copies.
    pub fn note(&mut self, effect: &Effect, world: &World) {
        if !effect.changes_something() {
            return;
        }
        if self.destroyed.len() > FEW
            && let Effect::Delete { path, .. } = effect
            && is_swept_litter(world, path)
        {
            self.extent = Extent::Tree;
            return;
        }
        let paths = effect.changed_paths();
        let is_on_files = !paths.is_empty() && !paths.iter().any(|path| world.is_dir(path));
        self.extent = self.extent.max(if is_on_files {
            Extent::Files
        } else {
            Extent::Tree
        });
        self.changed.extend(paths.into_iter().cloned());
        match effect {
            Effect::Delete { path, .. } => self.destroyed.extend(world.disk().origins(path)),
            Effect::Git(GitEffect::Discard(changes) | GitEffect::Revert(changes)) => {
                self.discarded.extend(changes.iter().cloned())
            }
            Effect::Data {
                impact, database, ..
            } if impact.loses_data() || *impact == Impact::Overwrite => {
                if let Location::File(path) = &database.location {
                    self.databases.push(path.clone());
                }
            }
            _ => {}
        }
        let Some(Written { path, how, content }) = effect.written() else {
            return;
        };
        match how {
            How::Replace => self.destroyed.extend(world.disk().origins(path)),
            How::MakeDir | How::Fill => {
                let missing = path.ancestors().take_while(|dir| world.kind(dir).is_none());
                self.new_folders.extend(missing.last().map(Path::to_owned));
            }
            _ => {}
        }
        if let Some(Source::File(source)) = content.secret()
            && source != *path
        {
            self.secrets.push(SecretCopy {
                source,
                copy: path.clone(),
                is_scrambled: content.text().contains(SECRET),
            });
        }
    }

    /// The unsaved files that it destroys. `world` must show the disk before the call.
    pub fn at_risk(&self, world: &World) -> Vec<Lost> {
        let mut lost: Vec<_> = self
            .discarded
            .iter()
            .flat_map(|change| world.losses().unsaved_in(change))
            .collect();
        lost.extend(
            self.databases
                .iter()
                .filter(|file| file.is_file())
                .map(|file| Lost {
                    path: file.clone(),
                    worth: Worth::Precious,
                }),
        );
        for path in &self.destroyed {
            lost.extend(unsaved(world, path, self.destroyed.len()));
        }
        lost.retain(|lost| {
            lost.worth != Worth::History && world.place(&lost.path) != Place::Scratch
        });
        lost.sort_by(|a, b| a.path.cmp(&b.path));
        lost.dedup_by(|a, b| a.path == b.path);
        lost
    }

    /// The unsaved files that it changes in part.
    pub fn edited(&self, world: &World) -> Vec<PathBuf> {
        let destroyed: HashSet<_> = self.destroyed.iter().collect();
        let files = self
            .changed
            .iter()
            .filter(|path| !destroyed.contains(path) && path.is_file());
        files
            .flat_map(|file| unsaved(world, file, self.changed.len()))
            .map(|lost| lost.path)
            .collect()
    }
}

/// A sweep that took an edit or an untracked file would have been refused, so git need not be asked about its litter.
fn is_swept_litter(world: &World, path: &Path) -> bool {
    world.kind(path) == Some(Kind::File) && !is_worth_keeping(world, path, State::Ignored)
}

/// What git could not give back at `path`, which is one of `count` that are asked about.
pub fn unsaved(world: &World, path: &Path, count: usize) -> Vec<Lost> {
    let slight = |path| Lost {
        path,
        worth: Worth::Slight,
    };
    match world.place(path) {
        Place::Scratch => Vec::new(),
        Place::Elsewhere if path.is_dir() && !path.is_symlink() => {
            let files = world.disk().files_below(path, MAX_OUTSIDE_FILES, |dir| {
                !file_names::is_tool_output(dir)
            });
            files
                .into_iter()
                .filter(|file| is_worth_keeping(world, file, State::Untracked))
                .map(slight)
                .collect()
        }
        Place::Elsewhere => vec![slight(path.to_owned())],
        Place::Project if count <= FEW => world.losses().likely_at(path),
        Place::Project if is_swept_litter(world, path) => Vec::new(),
        Place::Project => world.losses().at(path, path),
    }
}
