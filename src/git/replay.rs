//! Plays a call's git steps over the real status, when a later step needs it.

use std::collections::HashSet;
use std::rc::Rc;

use super::pathspec::Pathspec;
use super::steps::Step;
use super::{Change, Depth, Repo, State};
use crate::base::Errors;

const STAGED: State = State::Tracked {
    staged: true,
    unstaged: false,
};
const UNSTAGED: State = State::Tracked {
    staged: false,
    unstaged: true,
};

/// An entry of the stash list.
#[derive(Clone)]
pub struct Stash {
    /// Its position in the real list, unless this call makes it.
    pub real: Option<usize>,
    pub applied: bool,
    pub changes: Vec<Change>,
}

fn is_within(change: &Change, paths: &Pathspec, depth: Depth) -> bool {
    !matches!(change.state, State::Concealed(_))
        && depth.lists(change.state)
        && paths.contains(&change.path)
}

#[derive(Clone)]
pub(super) struct Replay<'a> {
    errors: &'a Errors,
    repo: &'a Repo,
    pub changes: Vec<Change>,
    /// Fetched when a step first touches the stash list.
    stashes: Option<Vec<Stash>>,
}

impl<'a> Replay<'a> {
    pub fn new(errors: &'a Errors, repo: &'a Repo, changes: Vec<Change>) -> Self {
        Self {
            errors,
            repo,
            changes,
            stashes: None,
        }
    }

    pub fn stashes(&mut self) -> &mut Vec<Stash> {
        self.stashes.get_or_insert_with(|| {
            let count = self.errors.or_report(self.repo.stash_count());
            (0..count)
                .map(|position| Stash {
                    real: Some(position),
                    applied: false,
                    changes: Vec::new(),
                })
                .collect()
        })
    }

    fn mark(&mut self, paths: &Pathspec, depth: Depth, state: State) {
        for change in &mut self.changes {
            if is_within(change, paths, depth) {
                change.state = state;
            }
        }
    }

    pub fn play(&mut self, steps: &[Rc<Step>]) {
        for step in steps {
            match &**step {
                Step::Stage(paths, depth) => self.mark(paths, *depth, STAGED),
                Step::Unstage(paths) => self.mark(paths, Depth::Tracked, UNSTAGED),
                Step::Commit => self.changes.retain(|change| change.state != STAGED),
                Step::Uncommit(file) => self.changes.push(Change::new(file, UNSTAGED)),
                Step::Discard(paths) => self
                    .changes
                    .retain(|change| !is_within(change, paths, Depth::Tracked)),
                Step::Stash(paths, depth) => self.stash(paths, *depth),
                Step::ApplyStash(position) => self.apply_stash(*position),
                Step::DropStash(position) => {
                    if *position < self.stashes().len() {
                        self.stashes().remove(*position);
                    }
                }
                Step::Either([left, right]) => {
                    let mut other = self.clone();
                    other.play(right);
                    self.play(left);
                    self.join(other);
                }
                Step::Switch(_) | Step::Keep(_) => {}
            }
        }
    }

    fn stash(&mut self, paths: &Pathspec, depth: Depth) {
        let changes: Vec<_> = self
            .changes
            .extract_if(.., |change| is_within(change, paths, depth))
            .collect();
        if !changes.is_empty() {
            self.stashes().insert(
                0,
                Stash {
                    real: None,
                    applied: false,
                    changes,
                },
            );
        }
    }

    fn apply_stash(&mut self, position: usize) {
        let Some(stash) = self.stashes().get_mut(position) else {
            return;
        };
        stash.applied = true;
        let stash = stash.clone();
        self.changes.extend(stash.changes);
        if let Some(real) = stash.real {
            for file in self.errors.or_report(self.repo.stashed_files(real)) {
                self.changes
                    .push(Change::new(&self.repo.root.join(file), UNSTAGED));
            }
        }
    }

    /// A file that is in a different state on each side is listed in both.
    fn join(&mut self, mut other: Self) {
        let known: HashSet<_> = self.changes.iter().cloned().collect();
        self.changes.extend(
            other
                .changes
                .drain(..)
                .filter(|change| !known.contains(change)),
        );
        if self.stashes.is_none() && other.stashes.is_none() {
            return;
        }
        if other.stashes().len() > self.stashes().len() {
            std::mem::swap(&mut self.stashes, &mut other.stashes);
        }
        for (ours, theirs) in self.stashes().iter_mut().zip(other.stashes()) {
            ours.applied &= theirs.applied;
        }
    }
}
