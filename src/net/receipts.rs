//! What a restore has come to. One that runs in an agent's sandbox cannot write the history. It leaves this in the work
//! tree, the one place that it can write and that every hook knows, and the next look takes it in.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::intent::Intent;
use super::model::{ChangeId, Kind, Operation, OperationId, Standing, Subject};
use super::store::Store;
use super::store::chain::NewOperation;
use super::store::content::open_regular;
use crate::base::file_names::{RECEIPTS, name_of};
use crate::base::stamp::Stamp;
use crate::platform::Opening;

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
    /// How it left each file that it wrote or removed.
    stamps: BTreeMap<Subject, Option<Stamp>>,
}

/// Named after the history, so that one which came with a copy of the project means nothing.
fn file_of(store: &Store) -> PathBuf {
    store.root.join(RECEIPTS).join(name_of(&store.dir))
}

impl Receipt {
    pub fn new(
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
            stamps: BTreeMap::new(),
        }
    }

    /// Marks the changes that the restore took back, or had to leave.
    pub fn settle(&self, store: &Store, restore: OperationId) -> Result<()> {
        for (change, standing) in &self.standings {
            store.set_standing(*change, *standing, restore)?;
        }
        match self.intent.redoes.filter(|_| self.is_whole) {
            Some(redone) => store.reinstate(redone, None),
            None => Ok(()),
        }
    }

    /// Does nothing outside a sandbox.
    pub fn leave_for_the_next_look(mut self, store: &Store) -> Result<()> {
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
        let files = self.intent.changed.0.iter();
        self.stamps = files
            .map(|file| (Subject::File(file.clone()), Stamp::at(file)))
            .collect();

        let folder = store.root.join(RECEIPTS);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(".gitignore"), "*\n")?;
        let mut file = File::options()
            .append(true)
            .create(true)
            .never_following()
            .open(file_of(store))?;
        Ok(file.write_all(format!("{}\n", serde_json::to_string(&self)?).as_bytes())?)
    }

    /// What has become of a file that has changed again is no longer the restore's doing.
    fn disown_files_changed_since(&mut self) {
        for (subject, stamp) in &self.stamps {
            if let Some(file) = subject.path().filter(|file| Stamp::at(file) != *stamp) {
                let changes = self.intent.takes_back.remove(subject).unwrap_or_default();
                self.standings
                    .retain(|(change, _)| !changes.contains(change));
                self.intent.changed.0.remove(file);
                self.intent.absent.0.remove(file);
                self.is_whole = false;
            }
        }
    }
}

/// Opens each restore that has left a receipt. The look that follows records what it did, as after a kill.
pub fn take_in(store: &Store) -> Result<()> {
    let Ok(lines) = open_regular(&file_of(store)).and_then(io::read_to_string) else {
        return Ok(());
    };
    // A later restore in the same sandbox reads them too, and must leave them for the real history.
    if store.stand_in().is_none() {
        let folder = store.root.join(RECEIPTS);
        let _ = fs::remove_file(file_of(store));
        let _ = fs::remove_file(folder.join(".gitignore")).and_then(|()| fs::remove_dir(folder));
    }
    for mut receipt in lines
        .lines()
        .filter_map(|line| serde_json::from_str::<Receipt>(line).ok())
    {
        if receipt.version != VERSION
            || !receipt.kind.restores()
            || store.operation_named(&receipt.name)?.is_some()
        {
            continue;
        }
        receipt.disown_files_changed_since();
        let restore = store.append(NewOperation {
            name: &receipt.name,
            kind: receipt.kind,
            session: "",
            label: &receipt.label,
            turn: store.latest_turn()?,
            intent: Some(&receipt.intent),
        })?;
        receipt.settle(store, restore.id)?;
    }
    Ok(())
}
