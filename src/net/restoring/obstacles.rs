//! Finds the steps that cannot be carried out, and those that then must not be.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::last_holders;
use super::step::{Course, Step};
use crate::git::Repo;
use crate::git::refs::{BRANCHES, HEAD, Target};
use crate::net::model::{FileState, State, Subject};
use crate::net::subjects::file::Contents;
use crate::net::subjects::{database, folder, reference};

pub fn mark(contents: Contents, repo: Option<&Repo>, steps: &mut [Step]) -> Result<()> {
    take_content_from_where_it_moved(steps);
    let removed: HashSet<_> = steps
        .iter()
        .filter(|step| step.removes())
        .map(|step| step.subject.clone())
        .collect();
    for step in steps.iter_mut().filter(|step| step.is_carried_out()) {
        if let Err(error) = check(contents, repo, step, &removed) {
            step.course = Course::Impossible(format!("{error:#}"));
        }
    }
    last_holders::withhold(contents, steps);
    keep_the_branch_that_stays_checked_out(contents, steps)?;
    keep_folders_that_hold_something(steps);
    Ok(())
}

/// A file that had no copy when it was moved has one now, under its new name.
fn take_content_from_where_it_moved(steps: &mut [Step]) {
    let saved = |step: &Step| {
        let (stamp, file) = (
            step.stamp?,
            step.now.file().filter(|file| file.object.is_some())?,
        );
        Some(((stamp.inode, stamp.modified, stamp.size), file.clone()))
    };
    let saved: HashMap<_, _> = steps.iter().filter_map(saved).collect();
    for step in steps {
        if let State::File(wanted) = &mut step.target
            && let Some(trace) = wanted.trace.as_ref().filter(|_| !wanted.is_held())
            && let Some(moved) = saved.get(&(trace.inode, trace.modified, wanted.size))
        {
            *wanted = FileState {
                mode: wanted.mode,
                ..moved.clone()
            };
        }
    }
}

/// Why a step cannot be carried out, if it cannot. `removed` are the subjects that other steps remove first.
fn check(
    contents: Contents,
    repo: Option<&Repo>,
    step: &Step,
    removed: &HashSet<Subject>,
) -> Result<()> {
    let is_removed = |path: &Path| removed.contains(&Subject::File(path.to_owned()));
    match (&step.subject, repo) {
        (Subject::File(path), _) => {
            contents.check(path, &step.target)?;
            ensure!(
                contents.check(path, &step.now).is_ok(),
                "what is there now cannot be saved first"
            );
            folder::check_way_to(path, is_removed)
        }
        (Subject::Folder(_), _) if step.target == State::Absent => Ok(()),
        (Subject::Folder(path), _) => folder::check_way_into(path, is_removed),
        (Subject::Database(_), _) => {
            database::check(contents.store, &step.target)?;
            ensure!(
                database::check(contents.store, &step.now).is_ok(),
                "what it has now cannot be dumped first; `hookgate doctor` says why"
            );
            Ok(())
        }
        (subject, Some(repo)) => reference::check(repo, subject, &step.target),
        (_, None) => bail!("the repository is gone"),
    }
}

/// Only a repository's first branch may go from under HEAD, since it had none before.
fn keep_the_branch_that_stays_checked_out(contents: Contents, steps: &mut [Step]) -> Result<()> {
    let head = Subject::Ref(HEAD.to_owned());
    let moved = steps
        .iter()
        .find(|step| step.subject == head && step.is_carried_out());
    let State::Ref(Target::Ref(name)) = moved.map_or_else(
        || contents.store.latest(&head),
        |step| Ok(step.target.clone()),
    )?
    else {
        return Ok(());
    };
    let branch = Subject::Ref(name);
    let is_another = |subject: &Subject| {
        matches!(subject, Subject::Ref(name) if name.starts_with(BRANCHES)) && *subject != branch
    };
    let removed: Vec<_> = steps
        .iter()
        .filter(|step| step.removes())
        .map(|step| step.subject.clone())
        .collect();
    if removed.contains(&branch)
        && contents
            .store
            .refs()?
            .keys()
            .any(|it| is_another(it) && !removed.contains(it))
    {
        for step in steps.iter_mut().filter(|step| step.subject == branch) {
            step.course = Course::Impossible("it is checked out".to_owned());
        }
    }
    Ok(())
}

fn keep_folders_that_hold_something(steps: &mut [Step]) {
    let mut going: HashSet<_> = steps
        .iter()
        .filter(|step| step.removes())
        .filter_map(|step| Some(step.subject.path()?.to_owned()))
        .collect();
    let coming = steps
        .iter()
        .filter(|step| step.is_carried_out() && !step.removes())
        .filter_map(|step| step.subject.path());
    let mut needed: HashSet<_> = coming
        .flat_map(|path| path.ancestors().skip(1))
        .map(Path::to_owned)
        .collect();
    // The steps are in the order of their subjects, so from the end each folder comes before the one that holds it.
    for step in steps.iter_mut().rev().filter(|step| step.removes()) {
        let Subject::Folder(dir) = &step.subject else {
            continue;
        };
        let mut entries = dir.read_dir().into_iter().flatten().flatten();
        let stays = |path: &Path| {
            !going.contains(path) && !going.contains(&crate::net::subjects::sqlite::main_file(path))
        };
        if needed.remove(dir) || entries.any(|entry| stays(&entry.path())) {
            going.remove(dir);
            step.course = Course::NotEmpty;
        }
    }
}
