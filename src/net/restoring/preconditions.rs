//! The states of a repository in which a restore would do more harm than good, and so changes nothing.

use anyhow::{Result, bail, ensure};

use super::selection::Selection;
use super::step::Step;
use crate::git::Repo;
use crate::git::refs::{HEAD, Target};
use crate::net::model::{State, Subject};
use crate::net::store::Store;

pub fn check(
    store: &Store,
    repo: &Repo,
    selection: &Selection,
    steps: &[Step],
    is_forced: bool,
) -> Result<()> {
    let moves_a_ref = steps
        .iter()
        .any(|step| matches!(step.subject, Subject::Ref(_)) && step.is_carried_out());
    let is_of_whole_turns = !selection.is_an_undo() && selection.file.is_none();
    // With the files and refs put back under it, git would finish a merge or a rebase wrongly.
    if let Some((command, mark)) = repo.unfinished_command() {
        let takes_back_its_start = is_of_whole_turns
            && selection
                .sources
                .iter()
                .any(|source| source.time < mark.modified);
        ensure!(
            !moves_a_ref && !takes_back_its_start,
            "a git {command} is under way, so nothing was changed. Finish it or run `git {command} --abort`, and then \
                try again; `--file PATH` works meanwhile"
        );
    }
    let lock = repo.git_dir().join("index.lock");
    ensure!(
        !(lock.exists() && (moves_a_ref || is_of_whole_turns)),
        "git's index is locked, so nothing was changed. Wait for git to finish, or remove {} if none is running",
        lock.display()
    );
    let writes_files = steps
        .iter()
        .any(|step| matches!(step.subject, Subject::File(_)) && step.is_carried_out());
    if (writes_files || moves_a_ref) && selection.file.is_none() && !is_forced {
        check_branch_is_the_same(store, selection)?;
    }
    Ok(())
}

/// What a commit or a switch did to the files means nothing on another branch, or on top of later commits there.
fn check_branch_is_the_same(store: &Store, selection: &Selection) -> Result<()> {
    let last = selection
        .changes
        .iter()
        .map(|change| change.id)
        .max()
        .unwrap_or(0);
    let as_it_was_left = |subject: &Subject| {
        let later = store
            .changes_to(subject)?
            .into_iter()
            .find(|change| change.id > last);
        later.map_or_else(|| store.latest(subject), |change| Ok(change.before))
    };
    let is_selected = |subject: &Subject| {
        selection
            .changes
            .iter()
            .any(|change| change.subject == *subject)
    };
    let head = Subject::Ref(HEAD.to_owned());
    let left_at = as_it_was_left(&head)?;
    let branch = match &left_at {
        State::Ref(Target::Ref(name)) => Subject::Ref(name.clone()),
        _ => head.clone(),
    };
    let name = branch.shown(|_| String::new());
    const WAYS_OUT: &str = "`--file PATH` takes back single files, and `--force` all of it";
    if left_at != store.latest(&head)? && (is_selected(&head) || is_selected(&branch)) {
        bail!(
            "that was done on {name}, and something else is checked out now, so nothing was changed. Switch back first; {WAYS_OUT}"
        );
    }
    ensure!(
        !is_selected(&head) || as_it_was_left(&branch)? == store.latest(&branch)?,
        "that switched to {name}, which has later commits, so nothing was changed. {WAYS_OUT}"
    );
    Ok(())
}
