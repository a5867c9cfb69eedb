//! A scratch copy of the index, for a restore that runs in an agent's sandbox, where the store is read-only.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::Store;
use crate::net::model::{ChangeId, OperationId};
use crate::secrets::files::NET_INDEX;

/// What is recorded in it lasts only as long as the process.
pub struct StandIn {
    folder: tempfile::TempDir,
    /// The latest ids that the real history has too.
    pub last_change: ChangeId,
    pub last_operation: OperationId,
}

impl Store {
    pub fn is_writable(&self) -> bool {
        tempfile::tempfile_in(&self.dir).is_ok()
    }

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
        });
        Ok(())
    }

    pub fn stand_in(&self) -> Option<&StandIn> {
        self.stand_in.as_ref()
    }

    /// A copy in a stand-in would be gone a moment later, so nothing may be written over on the strength of one.
    pub fn ensure_copies_last(&self) -> Result<()> {
        ensure!(
            self.stand_in.is_none(),
            "no copy can be made from inside a sandbox"
        );
        Ok(())
    }

    pub(super) fn writable_dir(&self) -> &Path {
        self.stand_in
            .as_ref()
            .map_or(&self.dir, |it| it.folder.path())
    }

    /// The name under which restores in a sandbox leave their receipts for this history.
    pub fn receipts_name(&self) -> PathBuf {
        format!(
            "hookgate-receipts-{}",
            crate::base::file_names::name_of(&self.dir)
        )
        .into()
    }
}
