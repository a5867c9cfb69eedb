//! Which snapshot an undo restores.

use std::path::Path;

use anyhow::{Context, Result};

use super::restore::{self, Item, Standing};
use super::snapshots::{self, Snapshot, Weight};
use super::unfinished;
use crate::base::{dirs, text};
use crate::effects::Undo;
use crate::world::World;

fn is_wanted(undo: &Undo, path: &Path) -> bool {
    undo.file.as_ref().is_none_or(|only| path.starts_with(only))
}

/// The snapshots that hold a file which is asked for, newest first.
pub fn candidates(undo: &Undo, world: &World) -> Vec<Snapshot> {
    // In this order, a loss is found even if a hook is recording it just now.
    let mut all: Vec<_> = unfinished::loss(world).into_iter().collect();
    all.extend(snapshots::list());
    all.retain(|snapshot| {
        let mut paths = snapshot
            .files
            .iter()
            .map(|saved| text::to_path(&saved.path));
        paths.any(|path| is_wanted(undo, &path))
    });
    all
}

/// The latest loss that is not undone. Without one, an ordinary change will do, if it is the very latest.
pub fn choose<'a>(undo: &Undo, world: &World, candidates: &'a [Snapshot]) -> Result<&'a Snapshot> {
    if let Some(id) = &undo.id {
        return candidates
            .iter()
            .find(|snapshot| snapshot.id == *id)
            .with_context(|| format!("no snapshot {id}; see `hookgate undo --list`"));
    }
    let project = dirs::project_of(&undo.directory);
    let is_ours = |snapshot: &&Snapshot| {
        let root = text::to_path(&snapshot.project);
        undo.file.is_some()
            || root == project
            || (world.project.root_of(project).is_some() && world.project.roots().contains(&root))
            || (undo.directory.starts_with(&root) && !root.join(".git").exists())
    };
    let mut ours = candidates.iter().filter(is_ours);
    let loss = ours
        .clone()
        .find(|snapshot| snapshot.weight == Weight::Loss && !snapshot.is_undone());
    let is_open = |snapshot: &&Snapshot| {
        undo.file.is_some() || (snapshot.weight != Weight::Persons && !snapshot.is_undone())
    };
    loss.or_else(|| ours.next().filter(is_open))
        .context(match undo.file {
            Some(_) => "no snapshot holds that file",
            None => "this project has no snapshots left to undo; `hookgate undo --list` shows all that is kept",
        })
}

/// The snapshot's files that are asked for and are not as it has them.
pub fn items<'a>(undo: &Undo, world: &World, snapshot: &'a Snapshot) -> Vec<(Item<'a>, Standing)> {
    let wanted = restore::items(snapshot)
        .into_iter()
        .filter(|item| is_wanted(undo, &item.path));
    wanted
        .map(|item| {
            let standing = item.standing(world);
            (item, standing)
        })
        .filter(|(_, standing)| *standing != Standing::Same)
        .collect()
}

/// Whether all of the snapshot is asked for.
pub fn is_whole(undo: &Undo, snapshot: &Snapshot) -> bool {
    restore::items(snapshot)
        .iter()
        .all(|item| is_wanted(undo, &item.path))
}
