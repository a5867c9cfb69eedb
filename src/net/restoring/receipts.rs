//! What a restore has come to. One that ran in an agent's sandbox cannot write the history, so it leaves this in the
//! temporary folder, and the hook, which runs outside, records it when the call ends.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::dirs;
use crate::net::Net;
use crate::net::intent::Intent;
use crate::net::looking::sightings::Sightings;
use crate::net::looking::{Look, Occasion};
use crate::net::model::{ChangeId, Kind, Operation, OperationId, Standing, Status};
use crate::net::store::Store;
use crate::net::store::chain::NewOperation;
use crate::net::store::content::open_regular;
use crate::platform::{self, Opening};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    name: String,
    kind: Kind,
    label: String,
    intent: Intent,
    standings: Vec<(ChangeId, Standing)>,
    /// It did all that it set out to do, to all that its sources changed.
    is_whole: bool,
}

impl Receipt {
    pub(super) fn new(
        restore: &Operation,
        intent: Intent,
        standings: Vec<(ChangeId, Standing)>,
        is_whole: bool,
    ) -> Self {
        Self {
            version: VERSION,
            name: restore.name.clone(),
            kind: restore.kind,
            label: restore.label.clone(),
            intent,
            standings,
            is_whole,
        }
    }

    /// Marks the changes that the restore took back, or had to leave.
    pub(super) fn settle(&self, store: &Store, restore: OperationId) -> Result<()> {
        for (change, standing) in &self.standings {
            store.set_standing(*change, *standing, restore)?;
        }
        match self.intent.redoes.filter(|_| self.is_whole) {
            Some(redone) => store.reinstate(redone, None),
            None => Ok(()),
        }
    }

    /// Does nothing outside a sandbox.
    pub(super) fn leave_for_the_hook(mut self, store: &Store) -> Result<()> {
        let Some(stand_in) = store.stand_in() else {
            return Ok(());
        };
        // Later ids mean something else in the real history.
        self.standings
            .retain(|(change, _)| *change <= stand_in.last_change);
        for changes in self.intent.takes_back.values_mut() {
            changes.retain(|change| *change <= stand_in.last_change);
        }
        self.intent
            .redoes
            .take_if(|redone| *redone > stand_in.last_operation);
        let mut options = File::options();
        options
            .append(true)
            .create(true)
            .private()
            .never_following();
        let mut file = options.open(std::env::temp_dir().join(store.receipts_name()))?;
        Ok(file.write_all(format!("{}\n", serde_json::to_string(&self)?).as_bytes())?)
    }

    fn begin(&self, store: &Store) -> Result<Operation> {
        store.append(NewOperation {
            name: &self.name,
            kind: self.kind,
            session: "",
            label: &self.label,
            turn: store.latest_turn()?,
            intent: Some(&self.intent),
        })
    }
}

/// Claude Code gives a command in its sandbox a temporary folder of its own, and names that to the hook.
fn files_for(store: &Store) -> impl Iterator<Item = PathBuf> {
    let folders = dirs::from_env("CLAUDE_TMPDIR")
        .into_iter()
        .chain([std::env::temp_dir()]);
    folders.map(|folder| folder.join(store.receipts_name()))
}

fn read(store: &Store, path: &Path) -> Option<Vec<Receipt>> {
    let file = open_regular(path).ok()?;
    let lines =
        platform::is_ours(&file.metadata().ok()?).then(|| io::read_to_string(file).ok())??;
    // A later restore in the same call reads them too, and must leave them for the hook.
    if store.stand_in().is_none() {
        let _ = fs::remove_file(path);
    }
    let receipts = lines
        .lines()
        .filter_map(|line| serde_json::from_str::<Receipt>(line).ok());
    Some(
        receipts
            .filter(|it| it.version == VERSION && it.kind.restores())
            .collect(),
    )
}

/// Records the restores that have left a receipt. It must be called within one of the store's writes.
pub fn collect(net: Net, store: &Store) -> Result<()> {
    let receipts: Vec<_> = files_for(store)
        .filter_map(|path| read(store, &path))
        .flatten()
        .collect();
    let mut begun = Vec::new();
    for receipt in receipts {
        if store.operation_named(&receipt.name)?.is_none() {
            begun.push((receipt.begin(store)?.id, receipt));
        }
    }
    if !begun.is_empty() {
        // It gives each change to the restore that meant to make it, as after a restore that was killed.
        Look::new(net, store, Occasion::Call, None)?.at_tree(&[], &Sightings::default())?;
    }
    for (restore, receipt) in begun {
        store.set_status(restore, Status::Ended)?;
        receipt.settle(store, restore)?;
    }
    Ok(())
}
