//! What earlier git commands of the call would have done to a repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::pathspec::Pathspec;
use super::{Depth, Repo};

#[derive(Clone, Debug)]
pub enum Step {
    Stage(Pathspec, Depth),
    Unstage(Pathspec),
    Commit,
    /// This file now holds an edit that is not committed: HEAD went back past it, or it moved here.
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
    fn join(left: &[Rc<Step>], right: &[Rc<Step>]) -> Vec<Rc<Step>> {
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

    pub(super) fn depth(&self) -> Depth {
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

    pub(super) fn keeps(&self, branch: &str) -> bool {
        match self {
            Step::Keep(kept) => kept == branch || kept == "*",
            Step::Either(sides) => sides
                .iter()
                .all(|side| side.iter().any(|step| step.keeps(branch))),
            _ => false,
        }
    }
}

/// The branches that `steps` may switch to; `None` stands for the one that is really checked out.
pub(super) fn branches_after(
    steps: &[Rc<Step>],
    mut branches: Vec<Option<String>>,
) -> Vec<Option<String>> {
    for step in steps {
        match &**step {
            Step::Switch(name) => branches = vec![Some(name.clone())],
            Step::Either([left, right]) => {
                let mut others = branches_after(right, branches.clone());
                branches = branches_after(left, branches);
                others.retain(|other| !branches.contains(other));
                branches.append(&mut others);
            }
            _ => {}
        }
    }
    branches
}

/// The steps in each repository, under its root.
#[derive(Clone, Default)]
pub struct Steps(BTreeMap<PathBuf, Vec<Rc<Step>>>);

impl Steps {
    pub fn push(&mut self, repo: &Repo, step: Step) {
        self.0
            .entry(repo.root.clone())
            .or_default()
            .push(Rc::new(step));
    }

    pub(super) fn of(&self, repo: &Repo) -> &[Rc<Step>] {
        self.at(&repo.root)
    }

    fn at(&self, root: &Path) -> &[Rc<Step>] {
        self.0.get(root).map_or(&[], Vec::as_slice)
    }

    pub(super) fn roots_stashed_in(&self) -> impl Iterator<Item = &PathBuf> {
        self.0
            .keys()
            .filter(|root| self.at(root).iter().any(|step| step.stashes()))
    }

    pub fn join(&self, other: &Self) -> Self {
        let roots = self.0.keys().chain(other.0.keys());
        Self(
            roots
                .map(|root| (root.clone(), Step::join(self.at(root), other.at(root))))
                .collect(),
        )
    }
}
