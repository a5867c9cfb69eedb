//! Which changes a request takes back.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::stamp::{self, FileTime, SECOND};
use crate::base::text;
use crate::effects::{Restore, Restoring};
use crate::net::model::{Author, Change, Kind, Operation, Standing, State, Status};
use crate::net::subjects::file::Contents;
use crate::net::{turns, wording};

pub struct Selection {
    pub command: Restore,
    /// The file or folder to which the request keeps, as against taking all that an operation changed.
    pub file: Option<PathBuf>,
    /// The turns or the operations that the changes come from, newest first.
    pub sources: Vec<Operation>,
    pub changes: Vec<Change>,
}

impl Selection {
    pub fn is_an_undo(&self) -> bool {
        matches!(self.command, Restore::Undo { .. })
    }
}

/// How far a rewind goes.
enum Reach {
    Turns(usize),
    Since(FileTime),
    /// The turn that began at this time, and those after it.
    From(FileTime),
}

pub fn select(contents: Contents, request: &Restoring) -> Result<Selection> {
    let selector = Selector {
        contents,
        file: request.file.as_deref(),
        is_forced: request.is_forced,
    };
    let (sources, changes) = match &request.command {
        Restore::Undo { id: Some(id) } => selector.of_operation(selector.named(id)?)?,
        Restore::Undo { id: None } => match selector.file {
            Some(path) => selector.of_files(path)?,
            None => selector.of_latest_loss()?,
        },
        Restore::Rewind { reach, session } => {
            selector.of_turns(selector.reach(reach.as_deref())?, session.as_deref())?
        }
        Restore::Redo => {
            let restore = contents.store.latest_restore()?;
            let (sources, mut changes) = selector
                .of_operation(restore.context("there is no rewind or undo to take back")?)?;
            changes.retain(|change| change.standing != Standing::TakenBack);
            (sources, changes)
        }
    };
    Ok(Selection {
        command: request.command.clone(),
        file: request.file.clone(),
        sources,
        changes,
    })
}

type Selected = (Vec<Operation>, Vec<Change>);

struct Selector<'a> {
    contents: Contents<'a>,
    file: Option<&'a Path>,
    is_forced: bool,
}

impl Selector<'_> {
    fn is_wanted(&self, change: &Change) -> bool {
        self.file.is_none_or(|only| {
            change
                .subject
                .path()
                .is_some_and(|path| path.starts_with(only))
        })
    }

    /// A change that a restore has had to leave is passed over once that cannot help, so that the next goes further.
    fn is_open(&self, change: &Change) -> bool {
        change.standing == Standing::Stands
            || (change.standing == Standing::Left
                && wording::can_be_restored(self.contents, change))
    }

    fn named(&self, id: &str) -> Result<Operation> {
        let found = self.contents.store.operation_named(id)?;
        found.with_context(|| {
            format!(
                "the history has no {}; see `hookgate history`",
                text::excerpt(id, 40)
            )
        })
    }

    fn of_operation(&self, operation: Operation) -> Result<Selected> {
        let name = &operation.name;
        ensure!(
            !operation.kind.starts_a_turn(),
            "{name} is a message; `hookgate rewind {name}` takes back what followed it"
        );
        let mut changes = self.contents.store.changes_of(operation.id)?;
        changes.retain(|change| self.is_wanted(change));
        ensure!(
            !changes.is_empty(),
            "{name} changed {}",
            if self.file.is_some() {
                "no such file"
            } else {
                "nothing"
            }
        );
        Ok((vec![operation], changes))
    }

    /// All that the call did, since half of a command is seldom a state that anyone wants.
    fn of_latest_loss(&self) -> Result<Selected> {
        for loss in self.contents.store.losses()? {
            if self.is_open(&loss) && turns::still_stands(self.contents, &loss)? {
                let (call, mut changes) =
                    self.of_operation(self.contents.store.operation(loss.operation)?)?;
                changes.retain(|change| change.standing != Standing::TakenBack);
                return Ok((call, changes));
            }
        }
        bail!(
            "no call has caused a loss here that still stands, so nothing was changed. `hookgate history` shows what \
                has changed; `hookgate rewind` and `hookgate undo --file PATH` take that back"
        )
    }

    /// For each file, its latest loss, or else its latest change.
    fn of_files(&self, path: &Path) -> Result<Selected> {
        let (store, mut selected) = (self.contents.store, Vec::new());
        for subject in store.changed_files(path)? {
            let (mut changes, mut of_earlier_releases) = (Vec::new(), Vec::new());
            for change in store
                .changes_to(&subject)?
                .into_iter()
                .rev()
                .filter(|change| self.is_open(change))
            {
                match store.operation(change.operation)? {
                    operation if operation.kind.restores() => {}
                    operation if operation.turn == operation.id => of_earlier_releases.push(change),
                    _ => changes.push(change),
                }
            }
            changes.extend(of_earlier_releases);
            let mut chosen = None;
            for (position, loss) in changes
                .iter()
                .enumerate()
                .filter(|(_, it)| it.judgement.loss.is_some())
            {
                if turns::still_stands(self.contents, loss)? {
                    chosen = Some(position);
                    break;
                }
            }
            // Someone who names a folder does not mean their own edits and new files in it.
            let is_meant = |change: &Change| {
                subject.path() == Some(path)
                    || change.author != Author::Person
                    || change.after == State::Absent
            };
            let chosen = chosen.or(changes.first().filter(|change| is_meant(change)).map(|_| 0));
            selected.extend(chosen.map(|position| changes.swap_remove(position)));
        }
        ensure!(
            !selected.is_empty(),
            "the history has no change to {} that is left to undo",
            self.contents.world.show(path)
        );
        let mut calls: Vec<_> = selected.iter().map(|change| change.operation).collect();
        calls.sort();
        calls.dedup();
        let calls = calls.into_iter().rev().map(|id| store.operation(id));
        Ok((calls.collect::<Result<_>>()?, selected))
    }

    fn reach(&self, given: Option<&str>) -> Result<Reach> {
        let given = given.unwrap_or("1");
        if given.len() == 8 && given.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(Reach::From(
                self.contents.store.operation(self.named(given)?.turn)?.time,
            ));
        }
        match (given.parse(), text::seconds(given)) {
            (Ok(count @ 1..), _) => Ok(Reach::Turns(count)),
            (_, Some(seconds)) => Ok(Reach::Since(
                stamp::now().saturating_sub(seconds.saturating_mul(SECOND)),
            )),
            _ => bail!(
                "cannot rewind to `{}`: give a number of turns, a time such as 20m, or an id from `hookgate history`",
                text::excerpt(given, 40)
            ),
        }
    }

    fn of_turns(&self, reach: Reach, session: Option<&str>) -> Result<Selected> {
        let store = self.contents.store;
        let (mut sources, mut selected) = (Vec::new(), Vec::new());
        let is_asked_for = |turn: &Operation| {
            turn.kind.starts_a_turn() && session.is_none_or(|it| turn.session.starts_with(it))
        };
        for turn in store.turns()?.into_iter().filter(is_asked_for) {
            let is_recent = |time| {
                anyhow::Ok(
                    store
                        .operations_in(turn.id)?
                        .iter()
                        .any(|it| it.kind == Kind::Call && it.time >= time),
                )
            };
            match reach {
                Reach::Turns(count) if sources.len() == count => break,
                Reach::From(time) if turn.time < time => break,
                Reach::Since(time) if !is_recent(time)? => continue,
                _ => {}
            }
            ensure!(
                turn.status != Status::Thinned,
                "the store ran out of room, and keeps only the losses of turn {}, so nothing was changed. A rewind \
                    can go as far as the turn after it, and `hookgate history` shows how to undo each loss",
                turn.name
            );
            let mut changes = store.changes_by_calls_in(turn.id)?;
            // A rewind that is forced, or told from when to go back, tries again what an earlier one had to leave.
            let is_open = |change: &Change| match change.standing {
                Standing::Stands => true,
                Standing::Left => self.is_forced || !matches!(reach, Reach::Turns(_)),
                Standing::TakenBack => false,
            };
            changes.retain(|change| is_open(change) && self.is_wanted(change));
            if turns::threads(self.contents, &changes)
                .iter()
                .any(|thread| !thread.runs.is_empty())
            {
                sources.push(turn);
                selected.extend(changes);
            }
        }
        ensure!(
            !sources.is_empty(),
            "there is nothing to rewind: no turn within reach has changes that still stand. See `hookgate history`"
        );
        Ok((sources, selected))
    }
}
