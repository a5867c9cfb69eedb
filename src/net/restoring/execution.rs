//! Carries out a plan. The restore is recorded, and what it writes over is on the disk, before anything is written. A
//! look then records what it really did, also after a kill.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::plan::Plan;
use super::selection::Selection;
use super::step::{Course, Step};
use crate::base::stamp::Stamp;
use crate::base::text;
use crate::effects::Restore;
use crate::git::Repo;
use crate::git::refs::HEAD;
use crate::net::Net;
use crate::net::intent::{Extent, Intent};
use crate::net::looking::{Look, Occasion};
use crate::net::model::{Kind, Operation, Standing, State, Subject};
use crate::net::store::Store;
use crate::net::store::chain::NewOperation;
use crate::net::subjects::file::Contents;
use crate::net::subjects::{folder, reference};

#[derive(Default)]
pub struct Report {
    /// The steps that were tried and failed, each with its cause.
    pub failures: BTreeMap<Subject, String>,
    /// Why git's index could not be brought in line with the rest.
    pub index_failure: Option<String>,
}

pub fn execute(net: Net, store: &Store, selection: &Selection, plan: &Plan) -> Result<Report> {
    let steps: Vec<_> = plan
        .steps
        .iter()
        .filter(|step| step.is_carried_out())
        .collect();
    let contents = Contents {
        world: net.world,
        store,
    };
    let intent = intent_of(contents, selection, &steps);
    let operation = store
        .write(|| begin(store, selection, &steps, &intent))
        .context("cannot record the restore")?;
    store.flush()?;
    store.write(|| {
        let mut executor = Executor {
            contents,
            report: Report::default(),
        };
        executor.restore_files(&steps);
        if let Some(repo) = net.world.git().repo_of_work(&store.root) {
            executor.restore_refs(&repo, &steps, selection);
        }
        Look::new(
            net,
            store,
            Occasion::Command,
            Some(&(operation.clone(), intent.clone())),
        )?
        .at_tree(&[])?;
        let report = executor.report;
        let is_done = |step: &Step| {
            matches!(step.course, Course::Nothing | Course::NotEmpty)
                || (step.is_carried_out() && !report.failures.contains_key(&step.subject))
        };
        let selected: HashSet<_> = selection.changes.iter().map(|change| change.id).collect();
        for step in &plan.steps {
            let standing = match step.course {
                _ if is_done(step) => Standing::TakenBack,
                // A step that failed for a passing cause is tried again, and so is what a redo had to leave.
                _ if step.is_carried_out() || intent.redoes.is_some() => continue,
                Course::Spare => continue,
                _ => Standing::Left,
            };
            for change in step
                .changes
                .iter()
                .filter(|id| is_done(step) || selected.contains(*id))
            {
                store.set_standing(*change, standing, operation.id)?;
            }
        }
        if let Some(redone) = intent
            .redoes
            .filter(|_| selection.file.is_none() && plan.steps.iter().all(is_done))
        {
            store.reinstate(redone, None)?;
        }
        Ok(report)
    })
}

fn intent_of(contents: Contents, selection: &Selection, steps: &[&Step]) -> Intent {
    let files = steps
        .iter()
        .filter(|step| matches!(step.subject, Subject::File(_)));
    let paths = || steps.iter().filter_map(|step| step.subject.path());
    let is_absent = |path: &&Path| path.symlink_metadata().is_err();
    let outside_folder = |step: &&Step| match (&step.subject, &step.now) {
        (Subject::Folder(dir), State::Folder { mode })
            if contents.world.project.root_of(dir).is_none() =>
        {
            Some((text::from_os(dir), *mode))
        }
        _ => None,
    };
    Intent {
        extent: Extent::Files,
        changed: files.filter_map(|step| step.subject.path()).collect(),
        absent: paths()
            .flat_map(|path| path.ancestors().take_while(is_absent))
            .collect(),
        outside_folders: steps.iter().filter_map(outside_folder).collect(),
        takes_back: steps
            .iter()
            .map(|step| (step.subject.clone(), step.changes.clone()))
            .collect(),
        redoes: selection
            .sources
            .first()
            .filter(|source| source.kind == Kind::Restore)
            .map(|source| source.id),
        ..Intent::default()
    }
}

fn begin(
    store: &Store,
    selection: &Selection,
    steps: &[&Step],
    intent: &Intent,
) -> Result<Operation> {
    for object in steps
        .iter()
        .filter(|step| step.now.file().is_some_and(|it| it.blob.is_none()))
        .filter_map(|step| step.now.object())
    {
        store.make_durable(object)?;
    }
    store.append(NewOperation {
        kind: if intent.redoes.is_some() {
            Kind::Redo
        } else {
            Kind::Restore
        },
        session: "",
        label: match selection.command {
            Restore::Undo { .. } => "hookgate undo",
            Restore::Rewind { .. } => "hookgate rewind",
            Restore::Redo => "hookgate redo",
        },
        turn: store.latest_turn()?,
        intent: Some(intent),
    })
}

struct Executor<'a> {
    contents: Contents<'a>,
    report: Report,
}

impl Executor<'_> {
    /// A step that fails stops no other.
    fn attempt(&mut self, step: &Step, work: impl FnOnce(Contents) -> Result<()>) {
        if let Err(error) = work(self.contents) {
            self.report
                .failures
                .entry(step.subject.clone())
                .or_insert(format!("{error:#}"));
        }
    }

    /// Things go before others take their names, and a folder gets its mode once nothing more is written in it.
    fn restore_files(&mut self, steps: &[&Step]) {
        let of_kind = |is_folder: bool, goes: bool| {
            let is_chosen = move |step: &&Step| {
                matches!(step.subject, Subject::Folder(_)) == is_folder
                    && (step.target == State::Absent) == goes
            };
            steps
                .iter()
                .copied()
                .filter(is_chosen)
                .filter_map(|step| Some((step, step.subject.path()?)))
        };
        for (step, path) in of_kind(false, true) {
            self.attempt(step, |contents| restore_file(contents, step, path));
        }
        for (step, dir) in of_kind(true, true).rev() {
            self.attempt(step, |contents| {
                folder::restore(contents.store, dir, &step.target)
            });
        }
        for (step, dir) in of_kind(true, false) {
            self.attempt(step, |contents| folder::open_up(contents.store, dir));
        }
        for (step, path) in of_kind(false, false) {
            self.attempt(step, |contents| restore_file(contents, step, path));
        }
        for (step, dir) in of_kind(true, false).rev() {
            self.attempt(step, |contents| {
                folder::restore(contents.store, dir, &step.target)
            });
        }
    }

    /// A branch is there before HEAD moves to it, and goes after HEAD has left it. git's index follows.
    fn restore_refs(&mut self, repo: &Repo, steps: &[&Step], selection: &Selection) {
        let mut moves: Vec<_> = steps
            .iter()
            .filter(|step| step.subject.path().is_none())
            .collect();
        let head = Subject::Ref(HEAD.to_owned());
        moves.sort_by_key(|step| (step.target == State::Absent, step.subject == head));
        let old_head = repo.resolve(HEAD);
        for step in moves {
            self.attempt(step, |_| {
                reference::restore(repo, &step.subject, &step.now, &step.target)
            });
        }
        let new_head = repo.resolve(HEAD);
        let follow = || {
            if old_head != new_head {
                repo.move_index(old_head.as_deref(), new_head.as_deref())?;
            }
            self.unstage(repo, steps, selection)
        };
        self.report.index_failure = follow().err().map(|error| format!("{error:#}"));
    }

    /// A change that has been taken back must not wait in the index for the next commit.
    fn unstage(&self, repo: &Repo, steps: &[&Step], selection: &Selection) -> Result<()> {
        let is_restored = |step: &&&Step| {
            matches!(step.subject, Subject::File(_))
                && !self.report.failures.contains_key(&step.subject)
        };
        let restored: HashSet<PathBuf> = steps
            .iter()
            .filter(is_restored)
            .filter_map(|step| step.subject.path().map(Path::to_owned))
            .collect();
        if restored.is_empty() {
            return Ok(());
        }
        let mut taken_back: BTreeMap<&Path, Vec<&State>> = BTreeMap::new();
        for change in &selection.changes {
            if let Some(path) = change
                .subject
                .path()
                .filter(|path| restored.contains(*path))
            {
                taken_back.entry(path).or_default().push(&change.after);
            }
        }
        repo.unstage(|path, staged| {
            let is_staged = |state: &&State| match state {
                State::File(file) => {
                    let blob = self.contents.blob_of(repo, path, file);
                    blob.is_some() && blob.as_deref() == staged
                }
                State::Link(target) => repo.blob_id(target.as_bytes()).as_deref() == staged,
                _ => staged.is_none(),
            };
            taken_back
                .get(path)
                .is_some_and(|states| states.iter().any(is_staged))
        })
    }
}

fn restore_file(contents: Contents, step: &Step, path: &Path) -> Result<()> {
    folder::check_way_to(path, |_| false)?;
    // An empty folder may give way, and a failure shows what else is wrong.
    let is_folder = State::of_folder_at(path) != State::Absent;
    ensure!(
        !is_folder || std::fs::remove_dir(path).is_ok(),
        "a folder stands in its place"
    );
    // Under a program that writes all the time there would never be a right moment.
    let is_a_busy_database =
        step.course == Course::Overwrite && step.now.file().is_some_and(|it| it.database.is_some());
    let is_saved = || {
        contents.store.file(path).is_ok_and(|seen| {
            seen.is_none_or(|seen| seen.state.file().is_none_or(|it| it.is_held()))
        })
    };
    ensure!(
        (Stamp::at(path) == step.stamp || is_a_busy_database) && is_saved(),
        "it has changed just now; try again"
    );
    if let Some(dir) = path.parent().filter(|_| step.target != State::Absent) {
        folder::make(contents.store, dir)?;
    }
    contents.restore(path, &step.target)
}
