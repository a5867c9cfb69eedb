//! What each subject must become for the selected changes to be gone, and all later ones to stay.

use anyhow::Result;

use super::selection::Selection;
use super::step::{Course, Step};
use super::{obstacles, preconditions};
use crate::git::Repo;
use crate::git::refs::HEAD;
use crate::net::model::{Change, ChangeId, Commit, Fate, Kind, Standing, State, Status, Subject};
use crate::net::subjects::file::Contents;
use crate::net::subjects::{database, reference, tables};
use crate::net::turns::{self, Run, Thread};

pub struct Plan {
    pub steps: Vec<Step>,
    /// Commits that it takes off their branches, and that a remote has.
    pub pushed: Vec<Commit>,
}

/// Which later changes that collide are written over.
#[derive(Clone, Copy, PartialEq)]
pub enum Force {
    Nothing,
    Databases,
    Everything,
}

impl Plan {
    pub fn new(contents: Contents, selection: &Selection, force: Force) -> Result<Self> {
        let planner = Planner {
            contents,
            selection,
            has_a_loss: selection
                .changes
                .iter()
                .any(|change| change.judgement.loss.is_some()),
        };
        let threads = turns::threads(contents, &selection.changes);
        let mut steps = threads
            .iter()
            .map(|thread| planner.step(thread))
            .collect::<Result<Vec<_>>>()?;
        let is_forced = |subject: &Subject| match force {
            Force::Databases => matches!(subject, Subject::Database(_)),
            _ => force == Force::Everything,
        };
        for step in steps
            .iter_mut()
            .filter(|step| is_forced(&step.subject) && step.course == Course::Collides)
        {
            step.course = Course::Overwrite;
        }
        let repo = contents.world.git().repo_of_work(&contents.store.root);
        if let Some(repo) = &repo {
            preconditions::check(
                contents.store,
                repo,
                selection,
                &steps,
                force == Force::Everything,
            )?;
        }
        obstacles::mark(contents, repo.as_deref(), &mut steps)?;
        let pushed = repo
            .map(|repo| pushed(&repo, &selection.changes))
            .unwrap_or_default();
        Ok(Self { steps, pushed })
    }
}

struct Planner<'a> {
    contents: Contents<'a>,
    selection: &'a Selection,
    has_a_loss: bool,
}

impl Planner<'_> {
    fn step(&self, thread: &Thread) -> Result<Step> {
        let (store, subject) = (self.contents.store, thread.subject);
        let now = store.latest(subject)?;
        let are_same =
            |one: &State, other: &State| self.contents.are_identical(subject.path(), one, other);
        let mut changes: Vec<_> = thread.changes.iter().map(|change| change.id).collect();
        let was_brought_in = thread.changes[0].judgement.fate == Fate::BroughtIn;
        let (target, course) = match self.reverted(thread, &now) {
            Some(target) if are_same(&target, &now) => (target, Course::Nothing),
            Some(State::Absent) if was_brought_in => (State::Absent, Course::Withheld),
            Some(target) if self.may_be_the_persons(thread, &now)? => (target, Course::Collides),
            Some(target) if self.may_have_others_rows(thread, &now) => (target, Course::Collides),
            Some(target) if subject.path().is_none() || are_same(&target, thread.before()) => {
                (target, Course::Restore)
            }
            Some(target) => (target, Course::Merge),
            None if are_same(thread.before(), &now) => (now.clone(), Course::Nothing),
            None => (
                thread.before().clone(),
                self.course_of_collision(thread, &now, &mut changes)?,
            ),
        };
        let seen = subject
            .path()
            .map(|path| store.file(path))
            .transpose()?
            .flatten();
        Ok(Step {
            subject: subject.clone(),
            stamp: seen.map(|seen| seen.stamp),
            target,
            course,
            changes,
            stages: thread
                .changes
                .iter()
                .filter_map(|change| change.after.file().cloned())
                .collect(),
            newer_rows: tables::grown(thread.after().tables(), now.tables()),
            now,
            was_brought_in,
            is_unsure: thread.is_unsure(),
        })
    }

    /// `now` without the thread's changes. `None` where a later change collides with that.
    fn reverted(&self, thread: &Thread, now: &State) -> Option<State> {
        let are_same = |one: &State, other: &State| {
            self.contents
                .are_identical(thread.subject.path(), one, other)
        };
        let revert = |state: State, run: &Run| match thread.subject {
            // Someone may have gone part of the way back already.
            _ if run.stages.iter().rev().any(|stage| are_same(&state, stage)) => {
                Some(run.before.clone())
            }
            _ if are_same(&state, run.before) => Some(state),
            Subject::File(path) => self.contents.revert(path, run.before, run.after, &state),
            Subject::Folder(_) => Some(state),
            Subject::Stash => {
                let [before, after, now] = [run.before, run.after, &state].map(State::stashes);
                Some(State::Stashes(reference::revert_stash(before, after, now)))
            }
            Subject::Database(_) => {
                database::have_same_content(&state, run.after).then(|| run.before.clone())
            }
            Subject::Ref(_) => None,
        };
        thread.runs.iter().rev().try_fold(now.clone(), revert)
    }

    /// A call whose end was never reported may never have run. An undo shows nothing first, so it asks.
    fn may_be_the_persons(&self, thread: &Thread, now: &State) -> Result<bool> {
        let operation = self.contents.store.operation(thread.changes[0].operation)?;
        let is_unended = operation.kind == Kind::Call && operation.status != Status::Ended;
        Ok(self.selection.is_an_undo() && is_unended && !self.is_expendable(thread.subject, now))
    }

    /// Whether a database has rows that may be in no dump before the present one, or be another project's: a new
    /// volume looks like any other server on the same port.
    fn may_have_others_rows(&self, thread: &Thread, now: &State) -> bool {
        let is_in_doubt = |change: &&Change| {
            change.after.follows_a_gap()
                || [&change.before, &change.after]
                    .iter()
                    .any(|it| database::has_moved(it, now))
        };
        thread.changes.iter().any(is_in_doubt) && !self.is_expendable(thread.subject, now)
    }

    /// Whether writing over a subject takes nothing that is newer, and that git does not have.
    fn is_expendable(&self, subject: &Subject, now: &State) -> bool {
        let (Subject::File(path), State::File(file)) = (subject, now) else {
            return now.tables().iter().all(|table| table.rows == 0);
        };
        let is_committed = |repo: &Repo| {
            let blob = self.contents.blob_of(repo, path, file);
            blob.is_some()
                && repo
                    .resolve(HEAD)
                    .and_then(|head| repo.blob_in(&head, path))
                    == blob
        };
        file.size == 0
            || self
                .contents
                .repo_of(path)
                .is_some_and(|repo| is_committed(&repo))
    }

    /// To bring back what was lost, an undo also takes back what the same turn did to that file afterwards.
    fn course_of_collision(
        &self,
        thread: &Thread,
        now: &State,
        changes: &mut Vec<ChangeId>,
    ) -> Result<Course> {
        let (store, first) = (self.contents.store, thread.changes[0]);
        let is_loss = thread
            .changes
            .iter()
            .any(|change| change.judgement.loss.is_some());
        if !self.selection.is_an_undo() {
            return Ok(Course::Collides);
        }
        if !is_loss && self.selection.file.is_none() {
            return Ok(if self.has_a_loss {
                Course::Spare
            } else {
                Course::Collides
            });
        }
        let mut later = store.changes_to(thread.subject)?;
        later.retain(|change| {
            change.id > first.id
                && change.standing != Standing::TakenBack
                && !changes.contains(&change.id)
        });
        let turn = store.operation(first.operation)?.turn;
        let mut is_of_the_turn = !later.is_empty() && matches!(thread.subject, Subject::File(_));
        for change in &later {
            let operation = store.operation(change.operation)?;
            is_of_the_turn &= operation.kind == Kind::Call && operation.turn == turn;
        }
        changes.extend(later.iter().map(|change| change.id));
        // Rows that have been added since are someone's work, whoever ran the program.
        let has_rows = now.file().is_some_and(|file| file.database.is_some());
        let has_content = matches!(thread.subject, Subject::File(_) | Subject::Database(_))
            && !matches!(now, State::Link(_));
        let may_go = (is_of_the_turn && !has_rows)
            || (has_content && self.is_expendable(thread.subject, now));
        Ok(if may_go {
            Course::Restore
        } else {
            Course::Collides
        })
    }
}

fn pushed(repo: &Repo, changes: &[Change]) -> Vec<Commit> {
    let (made, _) = turns::commits(changes);
    let ids: Vec<_> = made.iter().map(|commit| commit.id.as_str()).collect();
    let Ok(unpushed) = repo.log(&ids, &[], &["--remotes"]) else {
        return Vec::new();
    };
    let is_pushed = |commit: &&Commit| {
        unpushed.iter().all(|it| it.id != commit.id) && repo.resolve(&commit.id).is_some()
    };
    made.into_iter().filter(is_pushed).cloned().collect()
}
