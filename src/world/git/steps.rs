//! Earlier git steps of the call, replayed over the real status when a later step needs it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::pathspec::Pathspec;
use super::{Change, Depth, Repo, State};
use crate::base::Alternatives;
use crate::world::{Entry, World};

const STAGED: State = State::Tracked {
    staged: true,
    unstaged: false,
};
const UNSTAGED: State = State::Tracked {
    staged: false,
    unstaged: true,
};

#[derive(Clone, Debug)]
pub enum Step {
    Stage(Pathspec, Depth),
    Unstage(Pathspec),
    Commit,
    /// HEAD went back to before this file's latest change.
    Uncommit(PathBuf),
    Stash(Pathspec, Depth),
    ApplyStash(usize),
    DropStash(usize),
    Discard(Pathspec),
    Switch(String),
    /// This branch's commits now have another reference: it was pushed, merged, tagged or copied.
    Keep(String),
    /// One of these two runs of steps happened.
    Either([Vec<Rc<Step>>; 2]),
}

impl Step {
    /// The steps that both runs start with, and then the choice between the rest.
    pub(in crate::world) fn join(left: &[Rc<Step>], right: &[Rc<Step>]) -> Vec<Rc<Step>> {
        let shared = left
            .iter()
            .zip(right)
            .take_while(|(left, right)| Rc::ptr_eq(left, right))
            .count();
        let mut joined = left[..shared].to_vec();
        if shared < left.len().max(right.len()) {
            joined.push(Rc::new(Step::Either([
                left[shared..].to_vec(),
                right[shared..].to_vec(),
            ])));
        }
        joined
    }

    fn depth(&self) -> Depth {
        match self {
            Step::Stage(_, depth) | Step::Stash(_, depth) => *depth,
            Step::Either(sides) => sides
                .iter()
                .flatten()
                .map(|step| step.depth())
                .fold(Depth::Tracked, Depth::max),
            _ => Depth::Tracked,
        }
    }

    fn stashes(&self) -> bool {
        match self {
            Step::Stash(..) => true,
            Step::Either(sides) => sides.iter().flatten().any(|step| step.stashes()),
            _ => false,
        }
    }

    fn keeps(&self, branch: &str) -> bool {
        match self {
            Step::Keep(kept) => kept == branch || kept == "*",
            Step::Either(sides) => sides
                .iter()
                .all(|side| side.iter().any(|step| step.keeps(branch))),
            _ => false,
        }
    }
}

/// The branch that `steps` switch to; `None` stands for the one that is really checked out.
fn branch_after(
    steps: &[Rc<Step>],
    mut branch: Alternatives<Option<String>>,
) -> Alternatives<Option<String>> {
    for step in steps {
        match &**step {
            Step::Switch(name) => branch = Some(name.clone()).into(),
            Step::Either([left, right]) => {
                let other = branch_after(right, branch.clone());
                branch = branch_after(left, branch);
                branch.include(&other);
            }
            _ => {}
        }
    }
    branch
}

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
struct Replay<'a> {
    world: &'a World,
    repo: &'a Repo,
    changes: Vec<Change>,
    /// Fetched when a step first touches the stash list.
    stashes: Option<Vec<Stash>>,
}

impl Replay<'_> {
    fn stashes(&mut self) -> &mut Vec<Stash> {
        self.stashes.get_or_insert_with(|| {
            let count = self.world.or_report(self.repo.stash_count());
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

    fn play(&mut self, steps: &[Rc<Step>]) {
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
            for file in self.world.or_report(self.repo.stashed_files(real)) {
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

impl World {
    pub fn record(&self, repo: &Repo, step: Step) {
        self.change(|overlay| {
            overlay
                .git
                .entry(repo.root.clone())
                .or_default()
                .push(Rc::new(step))
        });
    }

    fn steps(&self, repo: &Repo) -> Vec<Rc<Step>> {
        self.checkpoint()
            .git
            .get(&repo.root)
            .cloned()
            .unwrap_or_default()
    }

    /// Every branch that may be checked out by now.
    pub fn current_branches(&self, repo: &Repo) -> Vec<String> {
        let checked_out = || {
            Some(
                repo.symbolic("HEAD")?
                    .strip_prefix("refs/heads/")?
                    .to_owned(),
            )
        };
        let switched = branch_after(&self.steps(repo), None.into());
        switched
            .iter()
            .filter_map(|branch| branch.clone().or_else(checked_out))
            .collect()
    }

    pub fn current_branch(&self, repo: &Repo) -> Option<String> {
        self.current_branches(repo).into_iter().next()
    }

    pub fn is_kept(&self, repo: &Repo, branch: &str) -> bool {
        self.steps(repo).iter().any(|step| step.keeps(branch))
    }

    /// The status at and below `path`, after the call's earlier steps.
    pub fn changes(&self, repo: &Repo, path: &Path, depth: Depth) -> Vec<Change> {
        let mut changes = self.replay(repo, path, depth).changes;
        changes.retain(|change| depth.lists(change.state) && change.path.starts_with(path));
        changes
    }

    pub fn changes_in(&self, repo: &Repo, paths: &Pathspec, depth: Depth) -> Vec<Change> {
        let bases = paths
            .bases()
            .into_iter()
            .filter(|base| base.starts_with(&repo.root));
        bases
            .flat_map(|base| self.changes(repo, &base, depth))
            .filter(|change| paths.contains(&change.path))
            .collect()
    }

    /// The stash list, newest first, after the call's earlier steps.
    pub fn stashes(&self, repo: &Repo) -> Vec<Stash> {
        self.replay(repo, &repo.root, Depth::Tracked)
            .stashes()
            .clone()
    }

    /// The repositories in which the call may have made a stash.
    pub fn repos_stashed_in(&self) -> Vec<Rc<Repo>> {
        let overlay = self.checkpoint();
        let stashed = overlay
            .git
            .iter()
            .filter(|(_, steps)| steps.iter().any(|step| step.stashes()));
        stashed.filter_map(|(root, _)| self.repo_at(root)).collect()
    }

    /// Whether the call has stashed a change to `file` and not applied it again.
    pub fn is_left_in_stash(&self, repo: &Repo, file: &Path) -> bool {
        let mut replay = self.replay(repo, file, Depth::Tracked);
        let mut waiting = replay.stashes().iter().filter(|stash| !stash.applied);
        waiting.any(|stash| {
            stash
                .changes
                .iter()
                .any(|change| file.starts_with(&change.path))
        })
    }

    fn replay<'a>(&'a self, repo: &'a Repo, path: &Path, depth: Depth) -> Replay<'a> {
        let steps = self.steps(repo);
        let deepest = steps
            .iter()
            .map(|step| step.depth())
            .fold(depth, Depth::max);
        let mut changes = self.or_report(repo.status(path, deepest));
        changes.retain(|change| matches!(self.entry(&change.path), None | Some(Entry::Edited(_))));
        repo.drop_touched(&mut changes);
        let mut replay = Replay {
            world: self,
            repo,
            changes,
            stashes: None,
        };
        replay.play(&steps);
        replay
    }
}
