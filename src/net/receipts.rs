//! What a restore in an agent's sandbox has done. It cannot write the history, so it leaves this in the work tree, the one
//! place that it can write and that every hook knows, and the next look takes it in.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::intent::{Extent, Intent};
use super::model::{
    Author, Change, ChangeId, Judgement, Kind, Operation, OperationId, Standing, State, Subject,
};
use super::store::chain::{NewOperation, Retention};
use super::store::content::open_regular;
use super::store::latest::{Rank, Seen};
use super::store::{Fact, Store};
use crate::base::file_names::{RECEIPTS, name_of};
use crate::base::stamp::{self, Stamp};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;
const IGNORE_ALL: &str = "*\n";

/// It knows operations by their names, since an id means something else in each copy of the index.
#[derive(Serialize, Deserialize)]
struct Receipt {
    version: u32,
    name: String,
    label: String,
    /// The restore that it takes back.
    redoes: Option<String>,
    /// What has become of each operation's change to a subject.
    standings: Vec<(String, Subject, Standing)>,
    writes: Vec<Written>,
}

#[derive(Serialize, Deserialize)]
struct Written {
    subject: Subject,
    was_absent: bool,
    after: State,
    stamp: Option<Stamp>,
}

/// Each is named after its history, so that one which came with a copy of the project means nothing.
fn files_of(store: &Store) -> Vec<PathBuf> {
    let folder = store.root.join(RECEIPTS);
    if !is_real_folder(&folder) {
        return Vec::new();
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| name_of(file).starts_with(name_of(&store.dir)));
    files.sort();
    files
}

fn is_real_folder(path: &Path) -> bool {
    State::of_folder_at(path) != State::Absent
}

/// For a restore that has ended in a stand-in.
pub fn leave(
    store: &Store,
    restore: &Operation,
    redoes: Option<OperationId>,
    standings: &[(ChangeId, Standing)],
) -> Result<()> {
    let operation_name = |id| anyhow::Ok(store.operation(id)?.name);
    let by_name = |(id, standing): &(ChangeId, Standing)| {
        let change = store.change(*id)?;
        Ok((operation_name(change.operation)?, change.subject, *standing))
    };
    let written = |change: Change| Written {
        stamp: change.subject.path().and_then(Stamp::at),
        was_absent: change.before == State::Absent,
        subject: change.subject,
        after: change.after,
    };
    let receipt = Receipt {
        version: VERSION,
        name: restore.name.clone(),
        label: restore.label.clone(),
        redoes: redoes.map(operation_name).transpose()?,
        standings: standings.iter().map(by_name).collect::<Result<_>>()?,
        writes: Vec::from_iter(store.changes_of(restore.id)?.into_iter().map(written)),
    };
    if receipt.writes.is_empty() && receipt.standings.is_empty() {
        return Ok(());
    }
    let folder = store.root.join(RECEIPTS);
    fs::create_dir_all(&folder)?;
    ensure!(is_real_folder(&folder), "{RECEIPTS} is a link");
    if let Ok(mut rules) = File::create_new(folder.join(".gitignore")) {
        rules.write_all(IGNORE_ALL.as_bytes())?;
    }
    let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
    draft.write_all(&serde_json::to_vec(&receipt)?)?;
    draft.persist(folder.join(format!("{}-{}", name_of(&store.dir), stamp::now())))?;
    Ok(())
}

/// Opens each restore that has left a receipt. The look that follows records what it did, as after a kill.
pub fn take_in(store: &Store) -> Result<()> {
    let files = files_of(store);
    let read = |file: &PathBuf| {
        let content = BufReader::new(open_regular(file).ok()?.take(MAX_BYTES));
        serde_json::from_reader::<_, Receipt>(content).ok()
    };
    for receipt in files.iter().filter_map(read) {
        if receipt.version == VERSION && store.operation_named(&receipt.name)?.is_none() {
            receipt.enter_in(store)?;
        }
    }
    // A later restore in the same sandbox reads them too, and must leave them for the real history.
    if !files.is_empty() && store.stand_in().is_none() {
        for file in &files {
            let _ = fs::remove_file(file);
        }
        remove_if_empty(&store.root.join(RECEIPTS));
    }
    Ok(())
}

fn remove_if_empty(folder: &Path) {
    if folder.read_dir().is_ok_and(|entries| entries.count() <= 1) {
        let _ = fs::remove_file(folder.join(".gitignore"));
        let _ = fs::remove_dir(folder);
    }
}

/// How the history learns of one thing that a restore wrote.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// It is still as the restore left it, so the look finds it.
    Disk,
    /// It may have changed again. The look then records that as a change of its own.
    Receipt,
    /// It has changed again, and what lay between is nowhere. All of it counts as the later change.
    None,
}

impl Written {
    fn evidence(&self, store: &Store) -> Result<Evidence> {
        let file = match &self.subject {
            Subject::File(file) if Stamp::at(file) != self.stamp => file,
            Subject::Ref(_) | Subject::Stash => return Ok(Evidence::Receipt),
            _ => return Ok(Evidence::Disk),
        };
        let is_held = match self.after.file() {
            Some(state) if state.blob.is_some() => true,
            Some(state) => (state.object.as_deref()).map_or(Ok(false), |it| store.has(it))?,
            None => true,
        };
        let folder = file.parent().unwrap_or(file);
        let will_be_seen = store.folder(folder)?.is_some() || Stamp::at(file).is_some();
        Ok(match is_held && will_be_seen {
            true => Evidence::Receipt,
            false => Evidence::None,
        })
    }

    fn record(&self, store: &Store, restore: OperationId) -> Result<()> {
        let change = Change {
            id: 0,
            operation: restore,
            subject: self.subject.clone(),
            before: store.latest(&self.subject)?,
            after: self.after.clone(),
            author: Author::Person,
            judgement: Judgement::default(),
            standing: Standing::Stands,
        };
        store.add_change(&change, Retention::LastCopy, None)?;
        let Some(file) = self.subject.path() else {
            store.set_fact(Fact::RefsDigest, 0)?;
            return store.put_ref(&self.subject, &self.after);
        };
        store.distrust(file.parent().unwrap_or(file))?;
        match self.stamp {
            Some(stamp) => store.put_file(&Seen {
                path: file.to_owned(),
                stamp,
                is_racy: true,
                rank: Rank::Ordinary,
                state: change.after,
            }),
            None => store.forget_file(file),
        }
    }
}

impl Receipt {
    fn enter_in(&self, store: &Store) -> Result<()> {
        let evidence = self.writes.iter().map(|written| written.evidence(store));
        let evidence = evidence.collect::<Result<Vec<_>>>()?;
        let shown_by = |wanted: Evidence| {
            let all = self.writes.iter().zip(&evidence);
            all.filter_map(move |(written, evidence)| (*evidence == wanted).then_some(written))
        };
        let redone = self.redoes.as_ref().map(|name| store.operation_named(name));
        let redone = redone.transpose()?.flatten().map(|restore| restore.id);
        let restore = store.append(NewOperation {
            name: &self.name,
            kind: self.redoes.as_ref().map_or(Kind::Restore, |_| Kind::Redo),
            session: "",
            label: &self.label,
            turn: store.latest_turn()?,
            intent: Some(&intent_to_write(shown_by(Evidence::Disk).collect())),
        })?;
        for written in shown_by(Evidence::Receipt) {
            written.record(store, restore.id)?;
        }
        let disowned: HashSet<_> = shown_by(Evidence::None).map(|it| &it.subject).collect();
        for (name, subject, standing) in &self.standings {
            if disowned.contains(subject) {
                continue;
            }
            let operation = store.operation_named(name)?.map(|operation| operation.id);
            for change in store.changes_to(subject)? {
                if Some(change.operation) == operation {
                    store.set_standing(change.id, *standing, restore.id)?;
                }
            }
            if let Some(redone) = redone {
                store.reinstate(redone, Some(subject))?;
            }
        }
        Ok(())
    }
}

fn intent_to_write(writes: Vec<&Written>) -> Intent {
    let paths_where = |holds: fn(&Written) -> bool| {
        let chosen = writes.iter().filter(|written| holds(written));
        chosen.filter_map(|it| it.subject.path()).collect()
    };
    let subjects = writes.iter().map(|written| written.subject.clone());
    Intent {
        extent: Extent::Files,
        changed: paths_where(|written| matches!(written.subject, Subject::File(_))),
        absent: paths_where(|written| written.was_absent),
        takes_back: subjects.map(|subject| (subject, Vec::new())).collect(),
        ..Intent::default()
    }
}
