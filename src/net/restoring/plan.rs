//! What each subject must become for the selected changes to be gone, and all later ones to stay.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::selection::Selection;
use crate::base::stamp::Stamp;
use crate::effects::Restore;
use crate::git::Repo;
use crate::git::refs::{BRANCHES, HEAD, Target};
use crate::net::model::{Change, ChangeId, Commit, Kind, Standing, State, Status, Subject};
use crate::net::subjects::file::Contents;
use crate::net::subjects::{folder, reference};
use crate::net::turns::{self, Run, Thread};

pub struct Plan {
    pub steps: Vec<Step>,
    /// Commits that it takes off their branches, and that a remote has.
    pub pushed: Vec<Commit>,
}

pub struct Step {
    pub subject: Subject,
    pub now: State,
    /// A file's stamp when it was saved.
    pub stamp: Option<Stamp>,
    pub target: State,
    pub course: Course,
    /// The changes that it takes back.
    pub changes: Vec<ChangeId>,
    /// Someone other than the session may have made them.
    pub is_unsure: bool,
}

#[derive(Clone, PartialEq)]
pub enum Course {
    /// It is as it should be already.
    Nothing,
    Restore,
    /// It keeps changes that are not being taken back.
    Merge,
    /// A later change stands in the way. The target would write over that.
    Collides,
    /// The same, for a file that an undo would have put back only because the call changed it besides causing a loss.
    Spare,
    Impossible(String),
}

impl Step {
    pub fn is_carried_out(&self, is_forced: bool) -> bool {
        matches!(self.course, Course::Restore | Course::Merge)
            || (is_forced && self.course == Course::Collides)
    }
}

impl Plan {
    pub fn new(contents: Contents, selection: &Selection) -> Result<Self> {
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
        let repo = contents.world.git().repo_of_work(&contents.store.root);
        if let Some(repo) = &repo {
            planner.check_nothing_is_under_way(repo, &steps)?;
            keep_head_with_its_branch(contents, &mut steps)?;
        }
        let removed = steps
            .iter()
            .filter(|step| step.course == Course::Restore && step.target == State::Absent);
        let removed: HashSet<_> = removed.map(|step| step.subject.clone()).collect();
        for step in steps.iter_mut().filter(|step| step.is_carried_out(true)) {
            if let Err(error) = check(contents, repo.as_deref(), step, &removed) {
                step.course = Course::Impossible(format!("{error:#}"));
            }
        }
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
            |one: &State, other: &State| self.contents.are_same(subject.path(), one, other);
        let mut changes: Vec<_> = thread.changes.iter().map(|change| change.id).collect();
        let (target, course) = match self.reverted(thread, &now) {
            Some(target) if are_same(&target, &now) => (target, Course::Nothing),
            Some(target) if self.may_be_the_persons(thread, &now)? => (target, Course::Collides),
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
            now,
            target,
            course,
            changes,
            is_unsure: thread.is_unsure(),
        })
    }

    /// `now` without the thread's changes. `None` where a later change collides with that.
    fn reverted(&self, thread: &Thread, now: &State) -> Option<State> {
        let are_same =
            |one: &State, other: &State| self.contents.are_same(thread.subject.path(), one, other);
        thread.runs.iter().rev().try_fold(
            now.clone(),
            |state,
             &Run {
                 before,
                 after,
                 ref stages,
             }| {
                match thread.subject {
                    // Someone may have gone part of the way back already.
                    _ if stages.iter().rev().any(|stage| are_same(&state, stage)) => {
                        Some(before.clone())
                    }
                    _ if are_same(&state, before) => Some(state),
                    Subject::File(path) => self.contents.revert(path, before, after, &state),
                    Subject::Folder(_) => Some(state),
                    Subject::Stash => Some(State::Stashes(reference::revert_stash(
                        before.stashes(),
                        after.stashes(),
                        state.stashes(),
                    ))),
                    Subject::Ref(_) => None,
                }
            },
        )
    }

    fn is_an_undo(&self) -> bool {
        matches!(self.selection.command, Restore::Undo { .. })
    }

    /// A call whose end was never reported may never have run. An undo shows nothing first, so it asks.
    fn may_be_the_persons(&self, thread: &Thread, now: &State) -> Result<bool> {
        let operation = self.contents.store.operation(thread.changes[0].operation)?;
        let is_unended = operation.kind == Kind::Call && operation.status != Status::Ended;
        Ok(self.is_an_undo() && is_unended && !self.is_expendable(thread.subject, now))
    }

    /// Whether writing over a subject takes nothing that is newer, and that git does not have.
    fn is_expendable(&self, subject: &Subject, now: &State) -> bool {
        let (Subject::File(path), State::File(file)) = (subject, now) else {
            return true;
        };
        let is_committed = |repo: &Repo| {
            let blob = file
                .blob
                .clone()
                .or_else(|| repo.blob_id(&self.contents.read(path, file)?));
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

    /// To bring back what was lost, an undo also takes back what the same turn did to the wreck.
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
        if !self.is_an_undo() {
            return Ok(Course::Collides);
        }
        if !is_loss && !self.selection.is_by_file {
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
        let is_file = matches!(thread.subject, Subject::File(_)) && !matches!(now, State::Link(_));
        let may_go =
            (is_of_the_turn && !has_rows) || (is_file && self.is_expendable(thread.subject, now));
        Ok(if may_go {
            Course::Restore
        } else {
            Course::Collides
        })
    }

    /// With the files and refs put back under it, git would finish a merge or a rebase wrongly.
    fn check_nothing_is_under_way(&self, repo: &Repo, steps: &[Step]) -> Result<()> {
        let Some((command, mark)) = repo.unfinished_command() else {
            return Ok(());
        };
        let moves_a_ref = steps
            .iter()
            .any(|step| matches!(step.subject, Subject::Ref(_)) && step.is_carried_out(true));
        let takes_back_its_start = !self.is_an_undo()
            && !self.selection.is_by_file
            && self
                .selection
                .sources
                .iter()
                .any(|source| source.time < mark.modified);
        ensure!(
            !moves_a_ref && !takes_back_its_start,
            "a git {command} is under way, so nothing was changed. Finish it or run `git {command} --abort`, and then \
                try again; `--file PATH` works meanwhile"
        );
        Ok(())
    }
}

/// HEAD does not leave a branch that cannot be put back, and the branch that stays checked out is not deleted.
fn keep_head_with_its_branch(contents: Contents, steps: &mut [Step]) -> Result<()> {
    let head = Subject::Ref(HEAD.to_owned());
    let State::Ref(Target::Ref(branch)) = contents.store.latest(&head)? else {
        return Ok(());
    };
    let branch = Subject::Ref(branch);
    let position_of = |subject| {
        steps
            .iter()
            .position(|step| step.subject == subject && step.course != Course::Nothing)
    };
    let (Some(at_branch), at_head) = (position_of(branch.clone()), position_of(head)) else {
        return Ok(());
    };
    let is_another_branch = |subject: &Subject| {
        matches!(subject, Subject::Ref(name) if name.starts_with(BRANCHES)) && *subject != branch
    };
    match at_head {
        Some(at_head) if steps[at_branch].course == Course::Collides => {
            steps[at_head].course = Course::Collides
        }
        Some(at_head) if steps[at_head].course == Course::Restore => {}
        Some(_) if steps[at_branch].target == State::Absent => {
            steps[at_branch].course = Course::Collides
        }
        None if steps[at_branch].target == State::Absent
            && contents.store.refs()?.keys().any(is_another_branch) =>
        {
            steps[at_branch].course = Course::Impossible("it is checked out".to_owned());
        }
        _ => {}
    }
    Ok(())
}

/// Why a step cannot be carried out, if it cannot. `removed` are the subjects that other steps remove first.
fn check(
    contents: Contents,
    repo: Option<&Repo>,
    step: &Step,
    removed: &HashSet<Subject>,
) -> Result<()> {
    let is_removed = |path: &Path| removed.contains(&Subject::File(path.to_owned()));
    match (&step.subject, repo) {
        (Subject::File(path), _) => {
            contents.check(path, &step.target)?;
            ensure!(
                contents.check(path, &step.now).is_ok(),
                "what is there now cannot be saved first"
            );
            folder::check_way_to(path, is_removed)
        }
        (Subject::Folder(_), _) if step.target == State::Absent => Ok(()),
        (Subject::Folder(path), _) => folder::check_way_to(&path.join("any"), is_removed),
        (subject, Some(repo)) => reference::check(repo, subject, &step.target),
        (_, None) => bail!("the repository is gone"),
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
