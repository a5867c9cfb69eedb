//! Where a file cannot be put back, its content may have gone to another name, into the stash or onto a branch. Then
//! that must stay.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;

use super::step::{Course, Step};
use crate::net::model::{FileState, State, Subject};
use crate::net::subjects::file::Contents;

/// The contents that will be nowhere, by their size.
struct Missing<'a> {
    contents: Contents<'a>,
    by_size: HashMap<u64, Vec<Content>>,
}

struct Content {
    path: PathBuf,
    file: FileState,
    /// Only a file of the same size is worth reading it for.
    hash: OnceCell<Option<String>>,
}

impl Missing<'_> {
    fn add(&mut self, step: &Step, file: &FileState) {
        let content = step.subject.path().map(|path| Content {
            path: path.to_owned(),
            file: file.clone(),
            hash: OnceCell::new(),
        });
        self.by_size.entry(file.size).or_default().extend(content);
    }

    fn add_stages(&mut self, step: &Step) {
        step.stages.iter().for_each(|stage| self.add(step, stage));
    }

    /// Whether a step's file has held any of them, whatever was done to it since.
    fn may_have_been_in(&self, step: &Step) -> bool {
        let may_be_missing = |file: &FileState| {
            let of_that_size = self.by_size.get(&file.size).filter(|_| file.size > 0);
            of_that_size
                .zip(step.subject.path())
                .is_some_and(|(missing, path)| {
                    let hash = self.contents.hash(path, file);
                    let may_be_it = |it: &Content| {
                        let wanted = it
                            .hash
                            .get_or_init(|| self.contents.hash(&it.path, &it.file));
                        wanted.is_none() || *wanted == hash
                    };
                    hash.is_none() || missing.iter().any(may_be_it)
                })
        };
        step.stages
            .iter()
            .chain(step.now.file())
            .any(may_be_missing)
    }
}

pub fn withhold(contents: Contents, steps: &mut [Step]) {
    let mut missing = Missing {
        contents,
        by_size: HashMap::new(),
    };
    let is_blocked = |step: &&Step| {
        matches!(
            step.course,
            Course::Collides | Course::Spare | Course::Impossible(_)
        )
    };
    for step in steps.iter().filter(is_blocked) {
        step.target
            .file()
            .into_iter()
            .for_each(|file| missing.add(step, file));
    }
    // A name that came and went may have been a stop on the way.
    let is_a_stop = |step: &&Step| step.course == Course::Nothing && step.now == State::Absent;
    let mut stops: Vec<_> = steps.iter().filter(is_a_stop).collect();
    while let Some(next) = stops
        .iter()
        .position(|step| step.was_brought_in || missing.may_have_been_in(step))
    {
        missing.add_stages(stops.swap_remove(next));
    }
    if missing.by_size.is_empty() {
        return;
    }
    for step in steps.iter_mut().filter(|step| step.is_carried_out()) {
        let is_a_holder = match (&step.subject, &step.now) {
            (Subject::File(_), State::File(_)) => missing.may_have_been_in(step),
            (Subject::Ref(_), _) => step.removes(),
            (Subject::Stash, now) => now
                .stashes()
                .iter()
                .any(|stash| !step.target.stashes().contains(stash)),
            _ => false,
        };
        if is_a_holder {
            step.course = Course::Withheld;
        }
    }
}
