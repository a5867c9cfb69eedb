//! Which changes a request takes back, in the work tree where it is made and in those that its sessions have reached.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::stamp::{self, FileTime, SECOND};
use crate::base::text;
use crate::effects::{Restore, Restoring};
use crate::net::model::{Author, Change, Kind, Operation, Standing, State, Status};
use crate::net::subjects::file::Contents;
use crate::net::{turns, wording};

/// What is taken back in one work tree.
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

/// One selection for each of `trees`, of which some may be empty. The request is made in the first.
pub fn select(trees: &[Contents], request: &Restoring) -> Result<Vec<Selection>> {
    let selector = Selector {
        trees,
        file: request.file.as_deref(),
        is_forced: request.is_forced,
    };
    let selected = match &request.command {
        Restore::Undo { id: Some(id) } => selector.of_operation(&selector.named(id)?)?,
        Restore::Undo { id: None } => match selector.file {
            Some(path) => vec![of_files(trees[0], path)?],
            None => selector.of_standing(&selector.latest_loss()?)?,
        },
        Restore::Rewind { reach, session } => {
            selector.of_turns(selector.reach(reach.as_deref())?, session.as_deref())?
        }
        Restore::Redo => {
            let restore = selector.latest(|tree| tree.store.latest_restore())?;
            selector.of_standing(&restore.context("there is no rewind or undo to take back")?)?
        }
    };
    let selection = |(sources, changes)| Selection {
        command: request.command.clone(),
        file: request.file.clone(),
        sources,
        changes,
    };
    Ok(selected.into_iter().map(selection).collect())
}

type Selected = (Vec<Operation>, Vec<Change>);

struct Selector<'a> {
    trees: &'a [Contents<'a>],
    file: Option<&'a Path>,
    is_forced: bool,
}

/// A change that a restore has had to leave is passed over once that cannot help, so that the next goes further.
fn is_open(contents: Contents, change: &Change) -> bool {
    change.standing == Standing::Stands
        || (change.standing == Standing::Left && wording::can_be_restored(contents, change))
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

    fn named(&self, id: &str) -> Result<Operation> {
        let found = self.trees[0].store.operation_named(id)?;
        found.with_context(|| {
            format!(
                "the history has no {}; see `hookgate history`",
                text::excerpt(id, 40)
            )
        })
    }

    /// Whether an operation in one of the trees belongs to a turn of the first. The others have sessions of their own too.
    fn is_ours(&self, tree: Contents, operation: &Operation) -> Result<bool> {
        let turn = tree.store.operation(operation.turn)?;
        Ok(self.trees[0].store.operation_named(&turn.name)?.is_some())
    }

    /// The latest of the operations that `find` gives for each tree.
    fn latest(
        &self,
        find: impl Fn(Contents) -> Result<Option<Operation>>,
    ) -> Result<Option<Operation>> {
        let mut found = Vec::from_iter(find(self.trees[0])?);
        for tree in &self.trees[1..] {
            if let Some(operation) = find(*tree)?
                && self.is_ours(*tree, &operation)?
            {
                found.push(operation);
            }
        }
        Ok(found.into_iter().max_by_key(|operation| operation.time))
    }

    fn of_operation(&self, operation: &Operation) -> Result<Vec<Selected>> {
        let name = &operation.name;
        ensure!(
            !operation.kind.starts_a_turn(),
            "{name} is a message; `hookgate rewind {name}` takes back what followed it"
        );
        let part_in = |tree: &Contents| {
            let Some(part) = tree.store.operation_named(name)? else {
                return anyhow::Ok(Selected::default());
            };
            let mut changes = tree.store.changes_of(part.id)?;
            changes.retain(|change| self.is_wanted(change));
            Ok((vec![part], changes))
        };
        let parts = self.trees.iter().map(part_in).collect::<Result<Vec<_>>>()?;
        ensure!(
            parts.iter().any(|(_, changes)| !changes.is_empty()),
            "{name} changed {}",
            if self.file.is_some() {
                "no such file"
            } else {
                "nothing"
            }
        );
        Ok(parts)
    }

    /// All of an operation that has not been taken back, since half of a command is seldom a state that anyone wants.
    fn of_standing(&self, operation: &Operation) -> Result<Vec<Selected>> {
        let mut parts = self.of_operation(operation)?;
        for (_, changes) in &mut parts {
            changes.retain(|change| change.standing != Standing::TakenBack);
        }
        Ok(parts)
    }

    /// The call that has caused it.
    fn latest_loss(&self) -> Result<Operation> {
        let cause_in = |tree: Contents| {
            for loss in tree.store.losses()? {
                let call = tree.store.operation(loss.operation)?;
                if is_open(tree, &loss)
                    && self.is_ours(tree, &call)?
                    && turns::still_stands(tree, &loss)?
                {
                    return Ok(Some(call));
                }
            }
            Ok(None)
        };
        self.latest(cause_in)?.context(
            "no call has caused a loss here that still stands, so nothing was changed. `hookgate history` shows what \
                has changed; `hookgate rewind` and `hookgate undo --file PATH` take that back",
        )
    }

    fn reach(&self, given: Option<&str>) -> Result<Reach> {
        let given = given.unwrap_or("1");
        if given.len() == 8 && given.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let turn = self.trees[0].store.operation(self.named(given)?.turn)?;
            return Ok(Reach::From(turn.time));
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

    fn of_turns(&self, reach: Reach, session: Option<&str>) -> Result<Vec<Selected>> {
        let (mut selected, mut count) = (vec![Selected::default(); self.trees.len()], 0);
        let is_asked_for = |turn: &Operation| {
            turn.kind.starts_a_turn() && session.is_none_or(|it| turn.session.starts_with(it))
        };
        for turn in self.trees[0]
            .store
            .turns()?
            .into_iter()
            .filter(is_asked_for)
        {
            let parts = turns::parts_of(self.trees, &turn)?;
            match reach {
                Reach::Turns(wanted) if count == wanted => break,
                Reach::From(time) if turn.time < time => break,
                Reach::Since(time) if !self.has_a_call_since(&parts, time)? => continue,
                _ => {}
            }
            let mut counts = false;
            for (position, part) in parts {
                let changes = self.open_changes_in(self.trees[position], &part, &reach)?;
                let threads = turns::threads(self.trees[position], &changes);
                if threads.iter().any(|thread| !thread.runs.is_empty()) {
                    selected[position].0.push(part);
                    selected[position].1.extend(changes);
                    counts = true;
                }
            }
            count += usize::from(counts);
        }
        ensure!(
            count > 0,
            "there is nothing to rewind: no turn within reach has changes that still stand. See `hookgate history`"
        );
        Ok(selected)
    }

    fn has_a_call_since(&self, parts: &[(usize, Operation)], time: FileTime) -> Result<bool> {
        for (position, turn) in parts {
            let operations = self.trees[*position].store.operations_in(turn.id)?;
            if operations
                .iter()
                .any(|it| it.kind == Kind::Call && it.time >= time)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn open_changes_in(
        &self,
        tree: Contents,
        turn: &Operation,
        reach: &Reach,
    ) -> Result<Vec<Change>> {
        ensure!(
            turn.status != Status::Thinned,
            "the store ran out of room, and keeps only the losses of turn {}, so nothing was changed. A rewind \
                can go as far as the turn after it, and `hookgate history` shows how to undo each loss",
            turn.name
        );
        let mut changes = tree.store.changes_by_calls_in(turn.id)?;
        // A rewind that is forced, or told from when to go back, tries again what an earlier one had to leave.
        let is_open = |change: &Change| match change.standing {
            Standing::Stands => true,
            Standing::Left => self.is_forced || !matches!(reach, Reach::Turns(_)),
            Standing::TakenBack => false,
        };
        changes.retain(|change| is_open(change) && self.is_wanted(change));
        Ok(changes)
    }
}

/// For each file, its latest loss, or else its latest change.
fn of_files(contents: Contents, path: &Path) -> Result<Selected> {
    let (store, mut selected) = (contents.store, Vec::new());
    for subject in store.changed_files(path)? {
        let (mut changes, mut of_earlier_releases) = (Vec::new(), Vec::new());
        for change in store
            .changes_to(&subject)?
            .into_iter()
            .rev()
            .filter(|change| is_open(contents, change))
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
            if turns::still_stands(contents, loss)? {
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
        contents.world.show(path)
    );
    let mut calls: Vec<_> = selected.iter().map(|change| change.operation).collect();
    calls.sort();
    calls.dedup();
    let calls = calls.into_iter().rev().map(|id| store.operation(id));
    Ok((calls.collect::<Result<_>>()?, selected))
}
