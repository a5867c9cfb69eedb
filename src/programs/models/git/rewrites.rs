//! git subcommands that bring back other versions of files. Switching branches and pulling are not among them.

use super::command::Command;
use crate::base::{dirs, text};
use crate::effects::{Cause, Effect, GitEffect};
use crate::git::pathspec::Pathspec;
use crate::git::rewrite::{Extent, Rewrite};
use crate::git::steps::Step;
use crate::process::{Follow, Process};

fn between(
    command: &Command,
    [from, to]: [&str; 2],
    paths: Pathspec,
    extent: Extent,
) -> Option<Rewrite> {
    let is_a_revision =
        |name: &str| !name.is_empty() && !name.starts_with('-') && text::is_known(name);
    (from != to && is_a_revision(from) && is_a_revision(to)).then(|| Rewrite {
        repo: command.repo.clone(),
        from: from.to_owned(),
        to: to.to_owned(),
        paths,
        extent,
    })
}

fn going_back(command: &Command, revisions: [&str; 2]) -> Option<Rewrite> {
    between(
        command,
        revisions,
        command.everything(),
        Extent::OnlyBackwards,
    )
}

fn emit(process: &mut Process, rewrite: Option<Rewrite>) {
    if let Some(rewrite) = rewrite {
        process.emit(Effect::Git(GitEffect::Rewrite(rewrite)));
    }
}

/// `checkout REVISION -- PATHS` and `restore --source`.
pub fn take_from(
    process: &mut Process,
    command: &Command,
    paths: &Pathspec,
    revision: &str,
    extent: Extent,
) {
    emit(
        process,
        between(command, ["HEAD", revision], paths.clone(), extent),
    );
}

/// A reset of the current branch and the work tree.
pub fn reset_to(process: &mut Process, command: &Command, revision: &str) {
    emit(process, going_back(command, ["HEAD", revision]));
}

/// A reset that leaves the work tree makes the policy an uncommitted edit, which a later step may discard.
pub fn uncommit(process: &mut Process, command: &Command, revision: &str) {
    let policy = command.repo.root.join(dirs::PROJECT_POLICY);
    if going_back(command, ["HEAD", revision]).is_some_and(|rewrite| rewrite.changes(&policy)) {
        command.record(process, Step::Uncommit(policy));
    }
}

/// `rebase --onto BASE UPSTREAM` drops the commits between the two.
pub fn rebase(process: &mut Process, command: &Command) {
    let mut after = command
        .options
        .operands
        .iter()
        .skip_while(|word| word.text != "--onto")
        .skip(1);
    if let (Some(base), Some(upstream)) = (after.next(), after.next()) {
        emit(process, going_back(command, [upstream, base]));
    }
}

pub fn revert(process: &mut Process, command: &Command) {
    for revision in command.options.from(1) {
        let (before, after) = match revision.split_once("..") {
            Some((from, "")) => (from.to_owned(), "HEAD"),
            Some((from, to)) => (from.to_owned(), to),
            None => (format!("{}^", revision.text), &**revision),
        };
        emit(
            process,
            between(command, [after, &before], command.everything(), Extent::All),
        );
    }
}

/// A stash that the call makes and does not apply again keeps an uncommitted policy out of force.
pub fn note_left_in_stash(process: &mut Process) {
    let world = process.world;
    for repo in world.git().repos_stashed_in() {
        let policy = repo.root.join(dirs::PROJECT_POLICY);
        if policy.exists() && world.git().is_left_in_stash(&repo, &policy) {
            process.attributed(
                Cause::Program,
                vec!["git".into(), "stash".into()],
                |process| process.emit(Effect::Git(GitEffect::SetAside(policy))),
            );
        }
    }
}
