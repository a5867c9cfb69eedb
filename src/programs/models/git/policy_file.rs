//! Going back to another commit's hookgate policy is an edit of it. Switching branches and pulling are not.

use super::command::Command;
use crate::base::dirs;
use crate::effects::{Effect, How};
use crate::git::Repo;
use crate::git::pathspec::Pathspec;
use crate::git::steps::Step;
use crate::process::{Follow, Process};

fn has_policy(command: &Command) -> bool {
    command.repo.root.join(dirs::PROJECT_POLICY).exists()
}

fn policy_blob(command: &Command, revision: &str) -> Option<String> {
    let name = format!("{revision}:{}", dirs::PROJECT_POLICY);
    command.repo.object_id(&name)
}

fn edit(process: &mut Process, repo: &Repo) {
    process.emit(Effect::Write {
        path: repo.root.join(dirs::PROJECT_POLICY),
        how: How::Amend,
        content: Default::default(),
    });
}

/// `checkout REVISION -- PATHS` and `restore --source`.
pub fn note_taken_from(process: &mut Process, command: &Command, paths: &Pathspec, revision: &str) {
    if paths.contains(&command.repo.root.join(dirs::PROJECT_POLICY))
        && has_policy(command)
        && policy_blob(command, revision)
            .is_some_and(|other| Some(other) != policy_blob(command, "HEAD"))
    {
        edit(process, &command.repo);
    }
}

/// Whether `earlier` is an ancestor of `later` and has another policy.
fn goes_back(command: &Command, later: &str, earlier: &str) -> bool {
    if earlier.is_empty() || earlier == later || !has_policy(command) {
        return false;
    }
    let repo = &command.repo;
    repo.commit_of(earlier).is_some_and(|commit| {
        policy_blob(command, &commit) != policy_blob(command, later)
            && repo.merge_base(later, &commit) == Some(commit)
    })
}

/// A reset of the current branch and the work tree.
pub fn note_reset_to(process: &mut Process, command: &Command, revision: &str) {
    if goes_back(command, "HEAD", revision) {
        edit(process, &command.repo);
    }
}

/// A reset that leaves the work tree makes the policy an uncommitted edit, which a later step may discard.
pub fn note_uncommitted_by(process: &Process, command: &Command, revision: &str) {
    if goes_back(command, "HEAD", revision) {
        let path = command.repo.root.join(dirs::PROJECT_POLICY);
        command.record(process, Step::Uncommit(path));
    }
}

/// `rebase --onto BASE UPSTREAM` drops the commits between the two.
pub fn rebase(process: &mut Process, command: &Command) {
    let words = process.current_command();
    let mut after = words
        .iter()
        .skip_while(|word| word.text != "--onto")
        .skip(1);
    if let (Some(base), Some(upstream)) = (after.next(), after.next())
        && goes_back(command, upstream, base)
    {
        edit(process, &command.repo);
    }
}

pub fn revert(process: &mut Process, command: &Command) {
    let changed_it = |revision: &str| {
        let (before, after) = match revision.split_once("..") {
            Some((from, "")) => (from.to_owned(), "HEAD"),
            Some((from, to)) => (from.to_owned(), to),
            None => (format!("{revision}^"), revision),
        };
        policy_blob(command, after).is_some_and(|blob| Some(blob) != policy_blob(command, &before))
    };
    let mut revisions = command
        .options
        .from(1)
        .iter()
        .filter(|word| !word.starts_with('-'));
    if has_policy(command) && revisions.any(|revision| changed_it(revision)) {
        edit(process, &command.repo);
    }
}

/// A stash that the call makes and does not apply again keeps an uncommitted policy out of force.
pub fn note_left_in_stash(process: &mut Process) {
    let world = process.world;
    for repo in world.git().repos_stashed_in() {
        let path = repo.root.join(dirs::PROJECT_POLICY);
        if path.exists() && world.git().is_left_in_stash(&repo, &path) {
            process.attributed(vec!["git".into(), "stash".into()], |process| {
                edit(process, &repo)
            });
        }
    }
}
