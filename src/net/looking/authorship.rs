//! Whose change it is.

use std::path::Path;

use anyhow::Result;

use crate::agents::{claude, transcript};
use crate::base::stamp::{self, FileTime, SECOND, TICK};
use crate::base::text;
use crate::net::intent::{Extent, Intent};
use crate::net::model::{Author, Observation, Operation, State, Status, Subject};
use crate::net::store::Store;
use crate::world::World;

/// A call whose end has not been reported for this long has died with its session.
const LONGEST_CALL: FileTime = 3600 * SECOND;

/// A call or a restore that may have made the changes which a look finds.
pub struct Suspect {
    pub operation: Operation,
    pub intent: Intent,
    /// This look is the one at its end.
    pub is_ending: bool,
    /// When it is known to have ended, or to have been declined or interrupted.
    pub stopped_at: Option<FileTime>,
}

impl Suspect {
    fn was_running(&self, changed_at: impl Fn() -> FileTime) -> bool {
        let is_too_early = || changed_at() < self.operation.time - TICK;
        let is_too_late = |stop| changed_at() > stop;
        let starts_clean = self.intent.follows_whole_look || self.intent.extent == Extent::Files;
        (starts_clean || !is_too_early()) && !self.stopped_at.is_some_and(is_too_late)
    }
}

pub struct Suspects {
    /// The one that is ending comes last, and otherwise the latest.
    pub all: Vec<Suspect>,
    /// Sessions with a call that an earlier look has closed, and that may be running still.
    busy_sessions: Vec<String>,
    /// A call that no event follows may have been declined. While its session goes on with calls, it has likely run.
    trusts_unended: bool,
}

impl Suspects {
    pub fn load(
        store: &Store,
        ending: Option<&(Operation, Intent)>,
        trusts_unended: bool,
    ) -> Result<Self> {
        let ending_id = ending.map(|(operation, _)| operation.id);
        let mut open = store.unended(Status::Open)?;
        open.retain(|(operation, _)| Some(operation.id) != ending_id);
        let suspect = |(operation, intent): (Operation, Intent)| {
            let is_ending = Some(operation.id) == ending_id;
            let result_time = |(file, call): &(String, String)| {
                transcript::result_time(
                    &text::to_path(file),
                    call,
                    stamp::system_time(operation.time),
                )
            };
            let stopped_at = intent
                .transcript
                .as_ref()
                .filter(|_| !is_ending)
                .and_then(result_time);
            Suspect {
                stopped_at: intent.ended_at.or(stopped_at.map(stamp::file_time)),
                operation,
                intent,
                is_ending,
            }
        };
        Ok(Self {
            all: open
                .into_iter()
                .chain(ending.cloned())
                .map(suspect)
                .collect(),
            busy_sessions: store.sessions_busy_since(stamp::now() - LONGEST_CALL)?,
            trusts_unended,
        })
    }

    /// Whether the session of `suspect` may treat what it changed as its own.
    pub fn grants_claims(&self, suspect: &Suspect) -> bool {
        (suspect.is_ending || self.trusts_unended) && !suspect.operation.kind.restores()
    }

    /// The operation that made a change, and how sure that is. `None` where it was made between calls.
    pub fn author_of(
        &self,
        world: &World,
        seen: &Observation,
        refs_changed: FileTime,
    ) -> Option<(&Suspect, Author)> {
        let time = once_cell::unsync::Lazy::new(|| {
            match &seen.subject {
                Subject::File(path) | Subject::Folder(path) => stamp::last_change(path),
                Subject::Ref(_) | Subject::Stash => refs_changed,
                // A server does not say when it changed.
                Subject::Database(_) => stamp::now(),
            }
        });
        let running = || self.all.iter().rev().filter(|it| it.was_running(|| *time));
        let may_change_anything = |suspect: &&Suspect| suspect.intent.extent == Extent::Tree;
        let seen_to = running().filter(|suspect| suspect.intent.is_seen_to_change(&seen.subject));
        if let Some(suspect) = seen_to.min_by_key(|suspect| !suspect.operation.kind.restores()) {
            let author = match suspect.operation.kind.restores() {
                true => Author::Person,
                false if self.grants_claims(suspect) => Author::Session,
                false => Author::Unsure,
            };
            return Some((suspect, author));
        }
        let size = |state: &State| state.file().map(|file| file.size);
        let has_grown = size(&seen.after) > size(&seen.before);
        if has_grown
            && seen
                .subject
                .path()
                .is_some_and(claude::has_added_its_ignore_rule)
        {
            return None;
        }
        let suspect = running().find(may_change_anything)?;
        let sessions = running()
            .filter(may_change_anything)
            .map(|it| &it.operation.session);
        let is_alone = sessions
            .chain(&self.busy_sessions)
            .all(|it| *it == suspect.operation.session);
        let is_ordinary = |path: &Path| !world.project.looks_precious(path);
        let is_new = match &seen.subject {
            Subject::File(path) | Subject::Folder(path) => {
                seen.before == State::Absent && is_ordinary(path)
            }
            Subject::Ref(_) | Subject::Stash | Subject::Database(_) => false,
        };
        let is_sure = is_new && is_alone && self.grants_claims(suspect);
        Some((
            suspect,
            if is_sure {
                Author::Session
            } else {
                Author::Unsure
            },
        ))
    }
}
