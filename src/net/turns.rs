//! Changes, seen by subject: what a turn or a call did to each in all.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::model::{Author, Change, Commit, Operation, Standing, State, Subject};
use super::subjects::database;
use super::subjects::file::Contents;

/// Some changes to one subject, oldest first.
pub struct Thread<'a> {
    pub subject: &'a Subject,
    pub changes: Vec<&'a Change>,
    /// A run that ends where it began is left out.
    pub runs: Vec<Run<'a>>,
}

/// Changes to one subject that no other change interrupts.
pub struct Run<'a> {
    pub before: &'a State,
    pub after: &'a State,
    /// The state after each of them.
    pub stages: Vec<&'a State>,
}

impl<'a> Thread<'a> {
    pub fn new(contents: Contents, changes: Vec<&'a Change>) -> Self {
        let subject = &changes[0].subject;
        let are_same = |one, other| contents.are_same(subject.path(), one, other);
        let runs = changes.chunk_by(|earlier, later| {
            earlier.after == later.before || are_same(&earlier.after, &later.before)
        });
        let runs = runs.map(|run| Run {
            before: &run[0].before,
            after: &run[run.len() - 1].after,
            stages: run.iter().map(|change| &change.after).collect(),
        });
        Self {
            subject,
            runs: runs
                .filter(|run| !are_same(run.before, run.after))
                .collect(),
            changes,
        }
    }

    pub fn before(&self) -> &'a State {
        &self.changes[0].before
    }

    pub fn after(&self) -> &'a State {
        &self.changes[self.changes.len() - 1].after
    }

    pub fn is_unsure(&self) -> bool {
        self.changes
            .iter()
            .any(|change| change.author == Author::Unsure)
    }

    pub fn is_taken_back(&self) -> bool {
        self.changes
            .iter()
            .all(|change| change.standing == Standing::TakenBack)
    }
}

/// In the order of their subjects.
pub fn threads<'a>(
    contents: Contents,
    changes: impl IntoIterator<Item = &'a Change>,
) -> Vec<Thread<'a>> {
    let mut by_subject: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in changes {
        by_subject.entry(&change.subject).or_default().push(change);
    }
    let thread = |mut changes: Vec<&'a Change>| {
        changes.sort_by_key(|change| change.id);
        Thread::new(contents, changes)
    };
    by_subject.into_values().map(thread).collect()
}

/// A turn of the first of `trees`, and its namesake in each other that it has reached, with their positions.
pub fn parts_of(trees: &[Contents], turn: &Operation) -> Result<Vec<(usize, Operation)>> {
    let mut parts = vec![(0, turn.clone())];
    for (position, tree) in trees.iter().enumerate().skip(1) {
        parts.extend(
            tree.store
                .operation_named(&turn.name)?
                .map(|part| (position, part)),
        );
    }
    Ok(parts)
}

/// The commits that these changes made and dropped, oldest first. One that was both is in neither.
pub fn commits(changes: &[Change]) -> (Vec<&Commit>, Vec<&Commit>) {
    let all = |of: fn(&Change) -> &Vec<Commit>| -> Vec<_> {
        let mut seen = HashSet::new();
        let commits = changes.iter().flat_map(|change| of(change).iter().rev());
        commits.filter(|commit| seen.insert(&commit.id)).collect()
    };
    let made = all(|change| &change.judgement.commits_made);
    let dropped = all(|change| &change.judgement.commits_dropped);
    (without(&made, &dropped), without(&dropped, &made))
}

fn without<'a>(commits: &[&'a Commit], others: &[&Commit]) -> Vec<&'a Commit> {
    commits
        .iter()
        .copied()
        .filter(|commit| !others.contains(commit))
        .collect()
}

/// Whether a loss has been neither taken back nor mended in some other way.
pub fn still_stands(contents: Contents, loss: &Change) -> Result<bool> {
    if loss.standing == Standing::TakenBack {
        return Ok(false);
    }
    let now = contents.store.latest(&loss.subject)?;
    let is_back = match (&loss.subject, &loss.before, &now) {
        (Subject::File(path), State::File(before), State::File(now)) => {
            contents.have_same_content(path, before, now)
        }
        (Subject::Stash, ..) => loss
            .before
            .stashes()
            .iter()
            .all(|it| now.stashes().contains(it) || loss.after.stashes().contains(it)),
        (Subject::Database(_), ..) => database::have_same_content(&loss.before, &now),
        _ => now == loss.before,
    };
    Ok(!is_back)
}
