//! A scratch copy of the index, for a restore that runs in an agent's sandbox, where the store is read-only.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::Store;
use crate::net::model::{ChangeId, Status, Subject};
use crate::secrets::files::NET_INDEX;

/// What is recorded in it lasts only as long as the process.
pub struct StandIn {
    folder: tempfile::TempDir,
    /// The latest ids that the real history has too.
    last_change: ChangeId,
    last_object: i64,
}

impl Store {
    /// From here on, whatever is recorded goes to a copy. Content is still read from the real store.
    pub fn switch_to_stand_in(&mut self) -> Result<()> {
        let folder = tempfile::tempdir()
            .context("neither the history nor the temporary folder can be written")?;
        crate::platform::set_mode(folder.path(), 0o700)?;
        let file = folder.path().join(NET_INDEX);
        self.index.backup(rusqlite::MAIN_DB, &file, None::<fn(_)>)?;
        self.index = Connection::open(file)?;
        self.index.execute_batch("PRAGMA synchronous = off")?;
        self.stand_in = Some(StandIn {
            folder,
            last_change: self.number("SELECT max(id) FROM changes", [])?,
            last_object: self.number("SELECT max(rowid) FROM objects", [])?,
        });
        // A sandbox also hides files, such as `~/.ssh`. They must not pass for losses of the call that is running.
        self.write(|| {
            let open = self.unended(Status::Open)?;
            let mut calls = open
                .iter()
                .filter(|(operation, _)| !operation.kind.restores());
            calls.try_for_each(|(call, _)| self.set_status(call.id, Status::Ended))
        })
    }

    pub fn stand_in(&self) -> Option<&StandIn> {
        self.stand_in.as_ref()
    }

    /// The real history would not know what a restore has written over, if only a stand-in has seen the last change.
    pub fn ensure_its_state_is_recorded(&self, subject: &Subject) -> Result<()> {
        if let Some(stand_in) = &self.stand_in
            && let Some(change) = self.last_change_to(subject)?
        {
            ensure!(
                change.id <= stand_in.last_change
                    || self.operation(change.operation)?.kind.restores(),
                "{} has just changed, and a sandbox keeps that from being recorded; run the restore in a call of its own",
                subject.shown(|path| path.display().to_string())
            );
        }
        Ok(())
    }

    /// An object that only a stand-in has would be gone a moment later, so nothing may be written over on its strength.
    pub fn ensure_it_lasts(&self, object: &str) -> Result<()> {
        if let Some(stand_in) = &self.stand_in {
            let row = self.number("SELECT rowid FROM objects WHERE id = ?", [object])?;
            ensure!(
                row <= stand_in.last_object,
                "no copy can be made from inside a sandbox"
            );
        }
        Ok(())
    }

    pub(super) fn writable_dir(&self) -> &Path {
        self.stand_in
            .as_ref()
            .map_or(&self.dir, |it| it.folder.path())
    }
}
