//! Earlier git steps of the call, replayed over the real status when a later step needs it.

use std::path::Path;

use super::pathspec::Pathspec;
use super::{Change, Depth, Repo, State};
use crate::world::{Entry, World};

#[derive(Clone, Debug)]
pub enum Step {
    Stage(Pathspec, Depth),
    Unstage(Pathspec),
    Commit,
    Stash(Pathspec, Depth),
    ApplyStash(usize),
    DropStash(usize),
    Discard(Pathspec),
    Switch(String),
    /// This branch's commits now have another reference: it was pushed, merged, tagged or copied.
    Keep(String),
}

/// An entry of the stash list.
#[derive(Clone)]
pub struct Stash {
    /// Its position in the real list, unless this call makes it.
    pub real: Option<usize>,
    pub applied: bool,
    pub changes: Vec<Change>,
}

impl World {
    pub fn record(&self, repo: &Repo, step: Step) {
        self.change(|overlay| overlay.git.entry(repo.root.clone()).or_default().push(step));
    }

    fn with_steps<T>(&self, repo: &Repo, read: impl FnOnce(&[Step]) -> T) -> T {
        read(self.checkpoint().git.get(&repo.root).map_or(&[], Vec::as_slice))
    }

    pub fn current_branch(&self, repo: &Repo) -> Option<String> {
        let switched = self.with_steps(repo, |steps| {
            steps.iter().rev().find_map(|step| if let Step::Switch(name) = step { Some(name.clone()) } else { None })
        });
        switched.or_else(|| Some(repo.symbolic("HEAD")?.strip_prefix("refs/heads/")?.to_owned()))
    }

    pub fn is_kept(&self, repo: &Repo, branch: &str) -> bool {
        let keeps = |step: &Step| matches!(step, Step::Keep(kept) if kept == branch || kept == "*");
        self.with_steps(repo, |steps| steps.iter().any(keeps))
    }

    /// The status at and below `path`, after the call's earlier steps.
    pub fn changes(&self, repo: &Repo, path: &Path, depth: Depth) -> Vec<Change> {
        let mut changes = self.replay(repo, path, depth).0;
        changes.retain(|change| change.path.starts_with(path));
        changes
    }

    pub fn changes_in(&self, repo: &Repo, paths: &Pathspec, depth: Depth) -> Vec<Change> {
        let bases = paths.bases().into_iter().filter(|base| base.starts_with(&repo.root));
        bases.flat_map(|base| self.changes(repo, &base, depth)).filter(|change| paths.contains(&change.path)).collect()
    }

    /// The stash list, newest first, after the call's earlier steps.
    pub fn stashes(&self, repo: &Repo) -> Vec<Stash> {
        self.replay(repo, &repo.root, Depth::Tracked).1.unwrap_or_else(|| self.real_stashes(repo))
    }

    fn real_stashes(&self, repo: &Repo) -> Vec<Stash> {
        let stash = |position| Stash { real: Some(position), applied: false, changes: Vec::new() };
        (0..self.or_report(repo.stash_count())).map(stash).collect()
    }

    fn replay(&self, repo: &Repo, path: &Path, depth: Depth) -> (Vec<Change>, Option<Vec<Stash>>) {
        let steps = self.with_steps(repo, <[Step]>::to_vec);
        let reach = |step: &Step| if let Step::Stage(_, depth) | Step::Stash(_, depth) = step { *depth } else { depth };
        let mut changes = self.or_report(repo.status(path, steps.iter().map(reach).fold(depth, Depth::max)));
        changes.retain(|change| matches!(self.entry(&change.path), None | Some(Entry::Edited(_))));
        let within = |change: &Change, paths: &Pathspec, depth: Depth| {
            paths.contains(&change.path)
                && match change.state {
                    State::Tracked { .. } => true,
                    State::Untracked => depth >= Depth::Untracked,
                    State::Ignored => depth == Depth::Ignored,
                }
        };
        let mut stashes = None;
        let real_stashes = || self.real_stashes(repo);
        for step in &steps {
            match step {
                Step::Stage(paths, depth) => changes
                    .iter_mut()
                    .filter(|change| within(change, paths, *depth))
                    .for_each(|change| change.state = State::Tracked { staged: true, unstaged: false }),
                Step::Unstage(paths) => changes
                    .iter_mut()
                    .filter(|change| within(change, paths, Depth::Tracked))
                    .for_each(|change| change.state = State::Tracked { staged: false, unstaged: true }),
                Step::Commit => {
                    changes.retain(|change| change.state != State::Tracked { staged: true, unstaged: false })
                }
                Step::Discard(paths) => changes.retain(|change| !within(change, paths, Depth::Tracked)),
                Step::Stash(paths, depth) => {
                    let changes: Vec<_> = changes.extract_if(.., |change| within(change, paths, *depth)).collect();
                    if !changes.is_empty() {
                        stashes
                            .get_or_insert_with(real_stashes)
                            .insert(0, Stash { real: None, applied: false, changes });
                    }
                }
                Step::ApplyStash(position) => {
                    let Some(stash) = stashes.get_or_insert_with(real_stashes).get_mut(*position) else { continue };
                    stash.applied = true;
                    changes.extend(stash.changes.clone());
                    let files = stash.real.map(|real| self.or_report(repo.stashed_files(real))).unwrap_or_default();
                    let edited = State::Tracked { staged: false, unstaged: true };
                    changes.extend(files.iter().map(|file| Change::new(&repo.root.join(file), edited)));
                }
                Step::DropStash(position) => {
                    let stashes = stashes.get_or_insert_with(real_stashes);
                    if *position < stashes.len() {
                        stashes.remove(*position);
                    }
                }
                Step::Switch(_) | Step::Keep(_) => {}
            }
        }
        let everything = Pathspec::everything_in(&repo.root);
        changes.retain(|change| within(change, &everything, depth));
        (changes, stashes)
    }
}
