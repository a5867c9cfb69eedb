//! What has become of the part of a file that git could not give back.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use super::home::is_a_private_key;
use crate::base::file_names;
use crate::base::stamp::{FileTime, SECOND, Stamp, is_before};
use crate::git::refs::{HEAD, Target};
use crate::git::{Repo, jj};
use crate::net::model::{Fate, FileState, Observation, State, Subject};
use crate::net::subjects::file::{self, Contents, MAX_READ_BYTES};
use crate::net::subjects::reference::Moves;
use crate::net::subjects::{sqlite, tables};
use crate::net::survival::{Lines, Survival};
use crate::secrets::files::secrets_in;

/// An edit that names the text which it replaces loses nothing unless it takes more than a few lines.
const MAX_BYTES_LOST_BY_AN_EDIT: usize = 200;
/// So much of the other changed files is searched for lines that have moved there.
const MAX_BYTES_SEARCHED: usize = 4 << 20;
const LONGEST_MERGE: FileTime = 5 * SECOND;

/// The commits of one repository in which a file's earlier content may be.
struct Commits {
    /// The one that was checked out before the change.
    base: Option<String>,
    others: Vec<String>,
    /// The one that was checked out before the present one, if a ref still reaches it.
    previous: OnceCell<Option<String>>,
}

pub struct Fates<'a> {
    contents: Contents<'a>,
    moves: &'a Moves,
    deadline: Option<Instant>,
    /// What the changed files hold now.
    arrived: HashSet<String>,
    seen: &'a [Observation],
    arrived_lines: OnceCell<Lines>,
    /// Where the refs of the repository stand, once this work tree has gone from it.
    tips: OnceCell<Vec<String>>,
    commits: RefCell<HashMap<PathBuf, Rc<Commits>>>,
    /// When a merge or a rebase stopped halfway, in each repository.
    stops: RefCell<HashMap<PathBuf, Option<FileTime>>>,
}

/// What tells a file's content from any other, as far as it is known.
pub fn identities(file: &FileState) -> impl Iterator<Item = String> {
    let trace = file
        .trace
        .iter()
        .map(|trace| format!("{} {}", trace.inode, trace.modified));
    let all = file.object.iter().chain(&file.blob).cloned().chain(trace);
    all.filter(|_| file.size > 0)
}

impl<'a> Fates<'a> {
    pub fn new(
        contents: Contents<'a>,
        moves: &'a Moves,
        seen: &'a [Observation],
        deadline: Option<Instant>,
    ) -> Self {
        Self {
            contents,
            moves,
            deadline,
            arrived: seen
                .iter()
                .filter_map(|it| it.after.file())
                .flat_map(identities)
                .collect(),
            seen,
            arrived_lines: OnceCell::new(),
            tips: OnceCell::new(),
            commits: RefCell::default(),
            stops: RefCell::default(),
        }
    }

    fn has_time(&self) -> bool {
        is_before(self.deadline)
    }

    fn commits_of(&self, repo: &Repo) -> Rc<Commits> {
        let find = || {
            let is_own = repo.root == self.contents.store.root;
            let old_head = self.moves.old_head().filter(|_| is_own).map(str::to_owned);
            let usual = [HEAD, "refs/stash", "refs/stash^3"].iter();
            let mut others: Vec<_> = usual.filter_map(|name| repo.resolve(name)).collect();
            others.extend(
                self.moves
                    .new_tips()
                    .filter(|_| is_own)
                    .take(8)
                    .map(str::to_owned),
            );
            let base = old_head.or_else(|| repo.resolve(HEAD));
            others.retain(|commit| Some(commit) != base.as_ref());
            Rc::new(Commits {
                base,
                others,
                previous: OnceCell::new(),
            })
        };
        self.commits
            .borrow_mut()
            .entry(repo.root.clone())
            .or_insert_with(find)
            .clone()
    }

    /// A file's blob in the commit that was checked out in a work tree that has gone.
    fn blob_in_vanished_tree(&self, path: &Path) -> Option<String> {
        let (store, repo) = (self.contents.store, self.contents.holder_of(path)?);
        let target = |name: &str| {
            store
                .latest(&Subject::Ref(name.to_owned()))
                .ok()?
                .target()
                .cloned()
        };
        let head = match target(HEAD)? {
            Target::Ref(branch) => target(&branch)?,
            detached => detached,
        };
        let Target::Object(commit) = head else {
            return None;
        };
        repo.blob_in(
            &commit,
            &repo.root.join(path.strip_prefix(&store.root).ok()?),
        )
    }

    /// Whether a file was as the commit that was checked out has it.
    pub fn was_committed(&self, path: &Path, file: &FileState) -> bool {
        if !self.has_time() {
            return file.blob.is_some();
        }
        if !self.contents.store.root.exists() {
            return file.blob.is_some() && self.blob_in_vanished_tree(path) == file.blob;
        }
        self.contents.repo_of(path).is_some_and(|repo| {
            let base = self
                .commits_of(&repo)
                .base
                .as_ref()
                .and_then(|base| repo.blob_in(base, path));
            base.is_some() && base == self.contents.blob_of(&repo, path, file)
        })
    }

    /// The fate of a file, with what went from it if it is a database. `is_an_edit` for a call that replaces text
    /// which it quotes.
    pub fn of(
        &self,
        path: &Path,
        before: &FileState,
        after: &State,
        is_an_edit: bool,
    ) -> (Fate, Vec<String>) {
        let is_moved = identities(before).any(|identity| self.arrived.contains(&identity));
        if before.size == 0 || is_moved {
            return (Fate::Edited, Vec::new());
        }
        let surveyed = after.file().and_then(|after| after.database.as_ref());
        let (fate, parts) = match before.database.as_ref().zip(surveyed) {
            Some((before, after)) => match tables::losses(&before.tables, &after.tables) {
                losses if losses.is_empty() => (Fate::Edited, losses),
                losses => (Fate::Replaced, losses),
            },
            None if before.blob.is_some() && self.was_committed(path, before) => {
                (Fate::Edited, Vec::new())
            }
            None => (self.of_content(path, before, after, is_an_edit), Vec::new()),
        };
        // jj takes in a `.env` once no rule ignores it, and nobody would look for it there.
        let is_in_jj = || {
            self.has_time()
                && jj::has_recorded(path, || self.contents.read(path, before))
                && !self.contents.world.project.looks_precious(path)
        };
        match fate == Fate::Edited || self.is_in_git(path, before) || is_in_jj() {
            true => (Fate::Edited, Vec::new()),
            false => (fate, parts),
        }
    }

    /// Whether a commit or the stash holds these very bytes. The index does not count, since the next reset empties it.
    fn is_in_git(&self, path: &Path, file: &FileState) -> bool {
        if self.has_time() && !self.contents.store.root.exists() {
            return self
                .is_committed_in_another_tree(path, file)
                .unwrap_or(false);
        }
        let Some(repo) = self.contents.repo_of(path).filter(|_| self.has_time()) else {
            return false;
        };
        let (commits, blob) = (
            self.commits_of(&repo),
            self.contents.blob_of(&repo, path, file),
        );
        let mut all = commits.base.iter().chain(&commits.others);
        // A switch that changes very many files takes several looks, and only the first sees HEAD move.
        let previous = || {
            let is_reached =
                |commit: &String| repo.unreferenced(&[commit]).is_ok_and(|it| it.is_empty());
            commits
                .previous
                .get_or_init(|| repo.resolve("HEAD@{1}").filter(is_reached))
        };
        let has_it = |commit: &String| repo.blob_in(commit, path) == blob;
        let is_encoded_from = |commit: &String| {
            let encoded = repo
                .blob_in(commit, path)
                .and_then(|blob| repo.in_working_tree_encoding(&blob, path));
            encoded.is_some() && encoded == self.contents.read(path, file)
        };
        blob.is_some()
            && (all.any(has_it)
                || (file.blob.is_some() && previous().iter().any(has_it))
                || commits.base.iter().any(is_encoded_from))
    }

    /// For a file of a linked worktree that has gone.
    fn is_committed_in_another_tree(&self, path: &Path, file: &FileState) -> Option<bool> {
        let repo = self.contents.holder_of(path)?;
        let namesake = repo
            .root
            .join(path.strip_prefix(&self.contents.store.root).ok()?);
        let blob = self.contents.blob_of(&repo, path, file);
        Some(repo.is_committed_in(self.tips.get_or_init(|| repo.tips()), &namesake, blob))
    }

    /// Whether git has just written this file, over nothing that was unsaved. `was_merged` if it wrote `before` too.
    pub fn is_from_a_stopped_merge(&self, path: &Path, before: &State, was_merged: bool) -> bool {
        let Some(repo) = self.contents.repo_of(path).filter(|_| self.has_time()) else {
            return false;
        };
        let find = || repo.unfinished_command().map(|(_, mark)| mark.modified);
        let stopped_at = *self
            .stops
            .borrow_mut()
            .entry(repo.root.clone())
            .or_insert_with(find);
        let is_written_by_git = stopped_at.is_some_and(|stopped_at| {
            let merging = stopped_at - LONGEST_MERGE..=stopped_at;
            Stamp::at(path).is_some_and(|stamp| merging.contains(&stamp.modified))
                && repo.staged_blob(path).is_some()
        });
        is_written_by_git
            && (was_merged || before.file().is_none_or(|file| self.is_in_git(path, file)))
    }

    fn of_content(&self, path: &Path, before: &FileState, after: &State, is_an_edit: bool) -> Fate {
        let drastic = match after {
            State::Absent => Fate::Deleted,
            State::File(file) if file.size == 0 => Fate::Emptied,
            _ => Fate::Replaced,
        };
        let new = match after.file() {
            Some(_) if !self.has_time() || before.database.is_some() => None,
            Some(_) => file::read_live(path),
            None => self.has_time().then(Vec::new),
        };
        let Some((old, new)) = new.and_then(|new| Some((self.contents.read(path, before)?, new)))
        else {
            return match after.file() {
                Some(after) if self.is_much_the_same(path, before, after) => Fate::Edited,
                _ => drastic,
            };
        };
        let is_blank = after.file().is_some() && new.trim_ascii().is_empty();
        let tolerated = if is_an_edit && !is_blank {
            MAX_BYTES_LOST_BY_AN_EDIT
        } else {
            0
        };
        if !is_an_edit && self.has_lost_a_secret(path, &old, &new) {
            return drastic;
        }
        let whole = Survival::of(b"", &old, &new);
        if whole.lost() <= tolerated && after.file().is_some() {
            return Fate::Edited;
        }
        match self.survives(path, &old, &new, tolerated) {
            true => Fate::Edited,
            false if is_blank => Fate::Emptied,
            false => drastic,
        }
    }

    /// Whether most of what git did not have of `old` is in `new`, has been committed or stashed, or has moved to
    /// other files.
    fn survives(&self, path: &Path, old: &[u8], new: &[u8], tolerated: usize) -> bool {
        let repo = self.contents.repo_of(path);
        let commits = repo.as_ref().map(|repo| self.commits_of(repo));
        let text_in = |commit: &String| {
            let repo = repo.as_ref()?;
            repo.blob(&repo.blob_in(commit, path)?, MAX_READ_BYTES)
        };
        let base = commits
            .as_ref()
            .and_then(|commits| text_in(commits.base.as_ref()?));
        let is_kept_in = |new: &[u8]| {
            let survival = Survival::of(base.as_deref().unwrap_or_default(), old, new);
            !survival.is_mostly_lost() || survival.lost() <= tolerated
        };
        let mut others = commits
            .iter()
            .flat_map(|commits| &commits.others)
            .filter_map(text_in);
        let has_moved = || {
            !Survival::among(
                base.as_deref().unwrap_or_default(),
                old,
                self.arrived_lines(),
            )
            .is_mostly_lost()
        };
        is_kept_in(new) || others.any(|text| is_kept_in(&text)) || has_moved()
    }

    /// The lines of the changed files, the new ones first.
    fn arrived_lines(&self) -> &Lines {
        self.arrived_lines.get_or_init(|| {
            let mut changed: Vec<_> = self
                .seen
                .iter()
                .filter(|it| it.after.file().is_some())
                .collect();
            changed.sort_by_key(|it| it.before != State::Absent);
            let (mut lines, mut searched) = (Lines::default(), 0);
            for content in changed
                .into_iter()
                .filter_map(|it| file::read_live(it.subject.path()?))
            {
                searched += content.len();
                lines.add(&content);
                if searched > MAX_BYTES_SEARCHED || !self.has_time() {
                    break;
                }
            }
            lines
        })
    }

    /// However much else of a credential file stays, a secret that has left it may be nowhere else.
    fn has_lost_a_secret(&self, path: &Path, old: &[u8], new: &[u8]) -> bool {
        self.contents
            .world
            .project
            .credential_kind(path)
            .is_some_and(|kind| {
                let [old, new] = [old, new].map(String::from_utf8_lossy);
                let secrets = secrets_in(kind, file_names::name_of(path), &old);
                secrets.iter().any(|secret| !new.contains(secret.as_str()))
            })
    }

    /// For a file that is too large to compare by its words, or that has no copy.
    fn is_much_the_same(&self, path: &Path, before: &FileState, after: &FileState) -> bool {
        let chunks = |file: &FileState| {
            let chunks = self.contents.store.chunks_of(file.object.as_ref()?).ok()?;
            chunks.filter(|chunks| !chunks.is_empty())
        };
        if after.size < before.size / 2 || (before.database.is_some() && !sqlite::is_sqlite(path)) {
            return false;
        }
        // A key that is only watched is worth nothing once any of it has changed.
        if is_a_private_key(self.contents.world, path) {
            return false;
        }
        // Another engine's database, or a text that has been formatted, shares few chunks with what it was.
        if file_names::is_database(path) || before.size <= MAX_READ_BYTES {
            return true;
        }
        if let Some((old, new)) = chunks(before).zip(chunks(after)) {
            let new: HashSet<_> = new.into_iter().collect();
            return 2 * old.iter().filter(|chunk| new.contains(chunk)).count() >= old.len();
        }
        let old = before
            .trace
            .as_ref()
            .map_or(&[][..], |trace| &trace.samples);
        let same = old
            .iter()
            .zip(file::samples(path, before.size))
            .filter(|(old, new)| *old == new);
        2 * same.count() >= old.len()
    }
}
