//! What the guards ask the history: which files and commits are the session's.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::model::{Author, Kind, Origin, State, Subject};
use super::store::Store;
use super::store::latest::Holding;
use crate::base::stamp::{FileTime, Stamp};
use crate::worth::{History, Whose};

/// Opens each work tree's history when it is first asked about. One that cannot be read knows nothing.
pub struct Recorded {
    session: String,
    stores: RefCell<HashMap<PathBuf, Option<Rc<Store>>>>,
}

impl Recorded {
    pub fn of(session: &str) -> Self {
        Self {
            session: session.to_owned(),
            stores: RefCell::default(),
        }
    }

    fn ask<T>(&self, tree: &Path, question: impl FnOnce(&Store) -> anyhow::Result<T>) -> Option<T> {
        let open = || Store::existing(tree).ok()?.map(Rc::new);
        let store = self
            .stores
            .borrow_mut()
            .entry(tree.to_owned())
            .or_insert_with(open)
            .clone();
        question(&*store?).ok()
    }
}

impl History for Recorded {
    fn follows_session(&self, tree: &Path) -> bool {
        let turn = self
            .ask(tree, |store| store.turn_of(&self.session))
            .flatten();
        turn.is_some_and(|turn| turn.kind == Kind::Message)
    }

    fn whose(&self, tree: &Path, file: &Path) -> Option<Whose> {
        let seen = self.ask(tree, |store| store.file(file))??;
        let last = self.ask(tree, |store| {
            store.last_change_to(&Subject::File(file.to_owned()))
        })?;
        let claim = last.and_then(|change| change.judgement.claim);
        let claim = claim
            .filter(|claim| claim.session == self.session && Stamp::at(file) == Some(seen.stamp));
        Some(match claim.map(|claim| claim.origin) {
            Some(Origin::Made | Origin::Written) => Whose::MadeBySession,
            Some(Origin::Edited) => Whose::EditedBySession,
            None => Whose::Others,
        })
    }

    fn has_made_folder(&self, tree: &Path, dir: &Path) -> bool {
        let answer = self.ask(tree, |store| {
            let last = store.last_change_to(&Subject::Folder(dir.to_owned()))?;
            let made = last
                .filter(|change| change.before == State::Absent && change.author != Author::Person);
            made.map_or(Ok(false), |made| {
                Ok(store.operation(made.operation)?.session == self.session)
            })
        });
        answer.unwrap_or(false)
    }

    fn was_a_call_running(&self, tree: &Path, time: FileTime) -> bool {
        self.ask(tree, |store| store.was_a_call_running(&self.session, time))
            .unwrap_or(false)
    }

    fn holds(&self, tree: &Path, file: &Path) -> bool {
        let seen = self.ask(tree, |store| store.file(file)).flatten();
        seen.is_some_and(|seen| {
            seen.holding() != Holding::Watched && Stamp::at(file) == Some(seen.stamp)
        })
    }

    fn commits_made(&self, tree: &Path) -> HashSet<String> {
        let moves = self.ask(tree, |store| {
            store.changes_by_calls_of(&self.session, "ref:*")
        });
        let commits = moves
            .into_iter()
            .flatten()
            .flat_map(|change| change.judgement.commits_made);
        commits.map(|commit| commit.id).collect()
    }
}
