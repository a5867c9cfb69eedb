//! What a repository's work trees share: its stash, and its commits.

use std::path::Path;

use super::refs::{HEAD, Target};
use super::{Repo, other_work_trees};
use crate::disk::read_regular;

const DETACHED: &str = "(no branch)";
const MAX_TIPS: usize = 200;

impl Repo {
    pub fn shares_its_stash(&self) -> bool {
        !other_work_trees(&self.root).is_empty()
    }

    /// The branch on which the stash at `position` was made, if that happened in another work tree. git records only
    /// the branch, so it counts as another's if that tree has the branch now, or if this one never had it.
    pub fn stash_of_another_tree(&self, position: usize) -> Option<String> {
        let others = other_work_trees(&self.root);
        let stashes = (!others.is_empty()).then(|| self.stashes().ok())??;
        let stash = stashes.iter().rev().nth(position)?;
        let named = stash
            .message
            .strip_prefix("WIP on ")
            .or(stash.message.strip_prefix("On "))?;
        let branch = named.split_once(": ")?.0;
        let visits = read_regular(&self.git_dir().join("logs/HEAD"))
            .map(|log| String::from_utf8_lossy(&log).into_owned());
        let has_never_been_at =
            |mark: &dyn Fn(&str) -> bool| visits.as_ref().is_ok_and(|log| !log.lines().any(mark));
        let is_anothers = if branch == DETACHED {
            let base = self.resolve(&format!("{}^", stash.id))?;
            let has_never_detached = self.symbolic(HEAD).is_some()
                && others
                    .iter()
                    .any(|tree| Repo::new(tree).symbolic(HEAD).is_none());
            has_never_detached || has_never_been_at(&|line| line.contains(&base))
        } else {
            let full_name = format!("refs/heads/{branch}");
            let has_left_it = |line: &str| {
                line.contains(&format!("moving from {branch} to"))
                    || line.contains(&format!("{full_name} to"))
            };
            self.symbolic(HEAD).as_ref() != Some(&full_name)
                && (self.branches_in_use_elsewhere().contains(&full_name)
                    || has_never_been_at(&has_left_it))
        };
        is_anothers.then(|| branch.to_owned())
    }

    /// The commits that the other work trees, the local branches and the tags stand at.
    pub fn tips(&self) -> Vec<String> {
        let heads = other_work_trees(&self.root)
            .into_iter()
            .filter_map(|tree| Repo::new(&tree).resolve(HEAD));
        let refs =
            self.refs()
                .unwrap_or_default()
                .into_values()
                .filter_map(|target| match target {
                    Target::Object(id) => Some(id),
                    Target::Ref(_) => None,
                });
        heads.chain(refs).take(MAX_TIPS).collect()
    }

    /// Whether one of `commits` has this blob under the name of `file`.
    pub fn is_committed_in(&self, commits: &[String], file: &Path, blob: Option<String>) -> bool {
        blob.is_some()
            && commits
                .iter()
                .any(|commit| self.blob_in(commit, file) == blob)
    }
}
