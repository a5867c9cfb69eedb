//! What a git command would do to a repository.

use std::path::PathBuf;
use std::rc::Rc;

use crate::git::rewrite::Rewrite;
use crate::git::{Change, Repo};
use crate::world::World;

#[derive(Debug)]
pub enum GitEffect {
    /// Throws away these entries of the status.
    Discard(Vec<Change>),
    /// The same, for files that the command names one by one.
    Revert(Vec<Change>),
    /// Replaces files with their versions from another commit.
    Rewrite(Rewrite),
    /// Leaves the edits to this file in the stash when the call ends.
    SetAside(PathBuf),
    /// Drops one entry of the stash list, or all of them.
    DropStash {
        repo: Rc<Repo>,
        position: Option<usize>,
    },
    /// Pops or drops whichever stash is the latest, without naming it.
    TakeLatestStash(Rc<Repo>),
    DeleteBranches {
        repo: Rc<Repo>,
        names: Vec<String>,
    },
    /// `branch` is `None` where it cannot be known.
    Push {
        repo: Option<Rc<Repo>>,
        remote: String,
        /// The revision that is pushed, as the command spells it.
        source: Option<String>,
        branch: Option<String>,
        kind: PushKind,
        /// Flags with which it also overwrites or deletes other refs.
        widened_by: Vec<&'static str>,
    },
    /// Removes what git keeps so that mistakes can be undone.
    RemoveSafetyNet(SafetyNet),
    Stage(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PushKind {
    Plain,
    WithLease,
    Force,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SafetyNet {
    Reflog,
    UnreachableCommits,
    History,
}

impl SafetyNet {
    pub fn describe(self) -> &'static str {
        match self {
            SafetyNet::Reflog => "expire the reflog",
            SafetyNet::UnreachableCommits => "delete unreachable commits at once",
            SafetyNet::History => "rewrite the whole history",
        }
    }
}

impl GitEffect {
    /// The files in the work tree that it changes. This may run git.
    pub fn changed_files(&self) -> Vec<PathBuf> {
        match self {
            GitEffect::Discard(changes) | GitEffect::Revert(changes) => {
                changes.iter().map(|change| change.path.clone()).collect()
            }
            GitEffect::Rewrite(rewrite) => rewrite.files(),
            GitEffect::SetAside(file) => vec![file.clone()],
            _ => Vec::new(),
        }
    }

    pub(super) fn describe(&self, world: &World) -> String {
        match self {
            GitEffect::Discard(changes) | GitEffect::Revert(changes) if changes.is_empty() => {
                "discards nothing".into()
            }
            GitEffect::Discard(changes) | GitEffect::Revert(changes) => format!(
                "discards {}",
                world.show_all(changes.iter().map(|c| &c.path))
            ),
            GitEffect::DropStash {
                position: Some(position),
                ..
            } => format!("drops stash@{{{position}}}"),
            GitEffect::TakeLatestStash(_) => "takes the latest stash".into(),
            GitEffect::DropStash { .. } => "drops every stash".into(),
            GitEffect::DeleteBranches { names, .. } => {
                format!("deletes branch {}", names.join(", "))
            }
            GitEffect::Push {
                remote,
                branch,
                kind,
                ..
            } => {
                let verb = match kind {
                    PushKind::Plain => "pushes",
                    PushKind::WithLease | PushKind::Force => "force-pushes",
                    PushKind::Delete => "deletes",
                };
                format!(
                    "{verb} {} on {remote}",
                    branch.as_deref().unwrap_or("a branch")
                )
            }
            GitEffect::Rewrite(rewrite) => format!("brings back files as {} has them", rewrite.to),
            GitEffect::SetAside(file) => {
                format!("leaves the edits to {} in the stash", world.show(file))
            }
            GitEffect::RemoveSafetyNet(what) => format!("would {}", what.describe()),
            GitEffect::Stage(path) => format!("stages {}", world.show(path)),
        }
    }
}
