//! What was lost under a call whose end was never reported, because the agent crashed, or quit or cancelled without
//! waiting for its hook. No look followed, so the journal still has the files as they were.

use std::path::{Path, PathBuf};

use super::before::Pending;
use super::compare::{self, Fate};
use super::look;
use super::snapshots::{Saved, Snapshot, Weight};
use crate::base::stamp::{FileTime, Stamp, last_change};
use crate::base::text;
use crate::world::World;
use crate::worth::journal::{Claim, Journal, Seen};

struct OpenCall {
    note: PathBuf,
    start: FileTime,
}

/// The loss under the last call of the project's latest session, unless the store has it already.
///
/// Nothing is written, since the call may still be running. It may also have been declined, and the changes be the
/// person's: the snapshot does not say how the call left a file, so undo asks before it writes over one.
pub fn loss(world: &World) -> Option<Snapshot> {
    let journal_file = look::latest_journal(world.project.roots().first()?)?;
    let call = last_open_call(&journal_file)?;
    let journal = Journal::load(&journal_file)?;
    let is_overtaken = journal.last_prompt > call.start
        || journal.calls.iter().any(|(start, _)| *start > call.start);
    if is_overtaken {
        return None;
    }
    let pending: Pending = serde_json::from_slice(&std::fs::read(&call.note).ok()?).ok()?;
    let mut snapshot = Snapshot::new(world, pending.command, Weight::Loss);
    snapshot.time = jiff::Timestamp::from_nanosecond(call.start.into()).ok()?;
    // The id that `undo --list` shows must still name it in the next command.
    snapshot.id = format!(
        "{:.8}",
        text::sha256(format!("{} {}", call.note.display(), call.start))
    );
    if snapshot.is_stored() {
        return None;
    }
    for (file, before) in journal.files {
        let path = text::from_os(&file);
        if has_changed_since(call.start, &file, &before)
            && (pending.destroyed.contains(&path) || compare::fate(&file, &before) != Fate::Edited)
            && before.copy.is_held()
            && before.claim != Some(Claim::Made)
        {
            snapshot.bytes += before.stamp.size;
            snapshot.files.push(Saved {
                path,
                copy: before.copy,
                left: None,
            });
        }
    }
    (!snapshot.files.is_empty()).then_some(snapshot)
}

fn has_changed_since(start: FileTime, file: &Path, before: &Seen) -> bool {
    Stamp::at(file) != Some(before.stamp) && last_change(file) >= start
}

/// The hook after a call removes its note, which lies beside the journal and shares its stem.
fn last_open_call(journal_file: &Path) -> Option<OpenCall> {
    let session = journal_file.file_stem()?.to_str()?;
    let mut calls = Vec::new();
    for entry in journal_file.parent()?.read_dir().ok()?.flatten() {
        let name = text::from_os(entry.file_name());
        if name.starts_with(session)
            && name.ends_with(".pending")
            && let Some(stamp) = Stamp::at(&entry.path())
        {
            calls.push(OpenCall {
                note: entry.path(),
                start: stamp.modified,
            });
        }
    }
    calls.into_iter().max_by_key(|call| call.start)
}
