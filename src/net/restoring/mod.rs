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
use super::looking::{Look, Occasion};
use super::model::Subject;
use super::store::{self, Store};
use super::subjects::file::Contents;
use super::{Net, root_around, turns};
use crate::effects::{Restore, Restoring};
use plan::Plan;
use selection::Selection;

/// The work tree whose history a request is about. An id or a file may name another than the one it is made in.
pub fn root_for(request: &Restoring) -> PathBuf {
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
    store.write(|| {
        Look::new(net, store, Occasion::Message, None)?.at_tree(&[])?;
        reopen_changes_that_are_back(net.contents(store))
    })
}

/// Brings the history up to date with the disk, and with the files at `path` if that lies outside the work tree.
pub fn look(net: Net, store: &Store, path: Option<&Path>) -> Result<()> {
    store.write(|| {
        let mut besides = Vec::new();
        if let Some(path) = path.filter(|path| net.world.project.root_of(path) != Some(&store.root))
        {
            besides.push(path.to_owned());
            besides.extend(store.files_below(path)?.into_iter().map(|seen| seen.path));
        }
        Look::new(net, store, Occasion::Command, None)?.at_tree(&besides)?;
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

/// Saves each selected file as it is now, and works out what would take the changes back.
pub fn prepare(
    net: Net,
    store: &Store,
    selection: &mut Selection,
    is_forced: bool,
) -> Result<Plan> {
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
    store.write(|| {
        let look = Look::new(net, store, Occasion::Command, None)?;
        look.at_files(&files)?;
        look.hold(&files, Room::for_saving(net.limits))?;
        // A file that has only now got its copy has that in its latest change too.
        for change in &mut selection.changes {
            *change = store.change(change.id)?;
        }
        Plan::new(net.contents(store), selection, is_forced)
    })
}
