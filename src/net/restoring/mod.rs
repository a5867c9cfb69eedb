//! `undo`, `rewind` and `redo`. Each selects changes, plans what it takes to reverse them, and carries that out.

pub mod execution;
mod index;
mod last_holders;
mod obstacles;
pub mod plan;
mod preconditions;
pub mod selection;
pub mod step;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::looking::room::Room;
use super::looking::sightings::Watch;
use super::looking::{Look, Occasion};
use super::model::Subject;
use super::store::latest::Rank;
use super::store::{self, Store};
use super::subjects::file::Contents;
use super::{Net, root_around, turns};
use crate::effects::{Restore, Restoring};
use plan::{Force, Plan};
use selection::Selection;

/// The work trees whose histories a request is about. The first is where it counts as made.
pub fn roots_for(request: &Restoring) -> Vec<PathBuf> {
    let first = root_for(request);
    let others = match &request.command {
        Restore::Undo { id: Some(id) } => {
            let has_a_part = |store: &Store| store.operation_named(id).is_ok_and(|it| it.is_some());
            let others = store::all().filter(|store| store.root != first);
            others.filter(has_a_part).map(|store| store.root).collect()
        }
        Restore::Undo { id: None } if request.file.is_some() => Vec::new(),
        _ => visited_from(&first),
    };
    [vec![first], others].concat()
}

/// The other work trees that the sessions of this one have reached.
pub fn visited_from(root: &Path) -> Vec<PathBuf> {
    let store = Store::existing(root).ok().flatten();
    store
        .and_then(|store| store.visited_since(0).ok())
        .unwrap_or_default()
}

/// An id or a file may name another work tree than the one that the request is made in.
fn root_for(request: &Restoring) -> PathBuf {
    let here = root_around(&request.directory);
    let is_meant = |store: &Store| match (&request.command, &request.file) {
        (Restore::Undo { id: Some(id) }, _) => {
            store.operation_named(id).is_ok_and(|found| found.is_some())
        }
        (Restore::Undo { id: None }, Some(file)) => store.knows(file).unwrap_or(false),
        _ => true,
    };
    let holder = request
        .file
        .iter()
        .map(|file| root_around(file))
        .filter(|_| matches!(request.command, Restore::Undo { .. }));
    let near = holder
        .chain([here.clone()])
        .filter_map(|root| Store::existing(&root).ok()?);
    let far = store::all().filter(|_| matches!(&request.command, Restore::Undo { id } if id.is_some() || request.file.is_some()));
    near.chain(far)
        .find(is_meant)
        .map_or(here, |store| store.root)
}

/// Brings the history up to date for a listing, as far as a hook would.
pub fn glance(net: Net, store: &Store) -> Result<()> {
    let databases = Watch::new(net, store, Occasion::Message).take(|_| true)?;
    store.write(|| {
        Look::new(net, store, Occasion::Message, None)?.at_tree(&[], &databases)?;
        reopen_changes_that_are_back(net.contents(store))
    })
}

/// Brings the history up to date with the disk, and with the files at `path` if that lies outside the work tree.
pub fn look(net: Net, store: &Store, path: Option<&Path>) -> Result<()> {
    let databases = Watch::new(net, store, Occasion::Command).take(|_| true)?;
    store.write(|| {
        let mut besides = Vec::new();
        if let Some(path) = path.filter(|path| {
            !net.is_visited && net.world.project.work_tree_of(path) != Some(&store.root)
        }) {
            besides.push(path.to_owned());
            besides.extend(store.files_below(path)?.into_iter().map(|seen| seen.path));
        }
        Look::new(net, store, Occasion::Command, None)?.at_tree(&besides, &databases)?;
        reopen_changes_that_are_back(net.contents(store))
    })
}

/// A restore finds nothing to do for a change that is in the stash or on another branch, and that may yet come back.
fn reopen_changes_that_are_back(contents: Contents) -> Result<()> {
    let store = contents.store;
    for restore in store.restores_with_changes_found_gone()? {
        for thread in turns::threads(contents, &store.changes_found_gone_by(restore)?) {
            let now = store.latest(thread.subject)?;
            let is_now = |state| contents.are_same(thread.subject.path(), state, &now);
            if is_now(thread.after()) && !is_now(thread.before()) {
                store.reinstate(restore, Some(thread.subject))?;
            }
        }
    }
    Ok(())
}

/// Saves each selected file and database as it is now, and works out what would take the changes back.
pub fn prepare(net: Net, store: &Store, selection: &mut Selection, force: Force) -> Result<Plan> {
    let file = |subject: &Subject| match subject {
        Subject::File(path) => Some(path.clone()),
        _ => None,
    };
    let mut files: Vec<_> = selection
        .changes
        .iter()
        .filter_map(|change| file(&change.subject))
        .collect();
    files.sort();
    files.dedup();
    let saving = Watch {
        room: Room::for_saving(net.limits),
        ..Watch::new(net, store, Occasion::Command)
    };
    let databases =
        saving.take(|subject| selection.changes.iter().any(|it| it.subject == *subject))?;
    store.write(|| {
        let look = Look::new(net, store, Occasion::Command, None)?;
        look.at_files(&files, &databases)?;
        look.hold(&files, Rank::AtRisk, Room::for_saving(net.limits))?;
        // A file that has only now got its copy has that in its latest change too.
        for change in &mut selection.changes {
            *change = store.change(change.id)?;
        }
        Plan::new(net.contents(store), selection, force)
    })
}
