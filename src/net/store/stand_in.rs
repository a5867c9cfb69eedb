//! A scratch copy of the index, for a restore that runs in an agent's sandbox, where the store is read-only.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::Store;
use crate::net::model::{ChangeId, OperationId, Status};
use crate::secrets::files::NET_INDEX;

/// What is recorded in it lasts only as long as the process.
pub struct StandIn {
    folder: tempfile::TempDir,
    /// The latest ids that the real history has too.
    pub last_change: ChangeId,
    pub last_operation: OperationId,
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
            last_operation: self.latest_operation()?,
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
