//! Compares files and folders with their latest state, without reading any content.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::digests::{self, Digest};
use super::scope::{Role, Scope};
use crate::base::bounds::{OUTPUT_SEARCH_AROUND_CALL, OUTPUT_SEARCH_AT_PROMPT, OutputSearch};
use crate::base::stamp::{self, Stamp};
use crate::base::{file_names, text};
use crate::net::intent::Paths;
use crate::net::model::{Observation, State, Subject};
use crate::net::store::latest::{Folder, Holding, Listing, Rank, Seen};
use crate::net::store::{Fact, Store};
use crate::net::subjects::file::{self, Found};
use crate::net::subjects::{database, folder};
use crate::platform;
use crate::world::World;

/// In a folder with more files than this, none of which the net can hold, only a thorough look checks each file.
const MAX_CHECKED_UNHELD: usize = 100;

const GIT: &str = ".git";

/// A file whose stamp is not the one that was last seen.
pub struct Difference {
    pub path: PathBuf,
    pub before: Option<Seen>,
    pub now: Option<Found>,
    /// It has come to count as build output, so this is the last change to it that is recorded.
    pub is_last: bool,
}

pub struct Scan<'a> {
    world: &'a World,
    store: &'a Store,
    /// It asks again what is build output, and searches much more of that.
    is_thorough: bool,
    work: VecDeque<Folder>,
    outputs: VecDeque<Folder>,
    compared: HashSet<PathBuf>,
    pub files: Vec<Difference>,
    pub folders: Vec<Observation>,
    /// The folders whose `.git` has gone.
    pub lost_repositories: Vec<PathBuf>,
    /// It has come upon files that were there before the net saw them, and that have no copy yet.
    pub has_found_old_files: bool,
}

/// What a listing of one folder has shown so far.
#[derive(Default)]
struct Tally {
    left_out: Vec<String>,
    file_names: Vec<u8>,
    held: usize,
    unheld: usize,
}

pub fn rank_of(file: &Path) -> Rank {
    match file_names::is_database(file) {
        true => Rank::Database,
        false => Rank::Ordinary,
    }
}

impl<'a> Scan<'a> {
    pub fn new(world: &'a World, store: &'a Store, is_thorough: bool) -> Self {
        Self {
            world,
            store,
            is_thorough,
            work: VecDeque::new(),
            outputs: VecDeque::new(),
            compared: HashSet::new(),
            files: Vec::new(),
            folders: Vec::new(),
            lost_repositories: Vec::new(),
            has_found_old_files: false,
        }
    }

    fn search(&self) -> OutputSearch {
        match self.is_thorough {
            true => OUTPUT_SEARCH_AT_PROMPT,
            false => OUTPUT_SEARCH_AROUND_CALL,
        }
    }

    /// Goes through the work tree, and says whether there was time for all of it. Checking the known folders and
    /// comparing those that differ each have until their own deadline.
    pub fn tree(&mut self, deadline: impl Fn() -> Option<Instant>) -> Result<bool> {
        let store = self.store;
        if self.world.project.root_of(&store.root).is_none() {
            return Ok(true);
        }
        let has_checked_all = self.queue_changed_folders(deadline())?;
        let (deadline, mut outputs_left) = (deadline(), self.search().folders);
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let next = self.work.pop_front().or_else(|| {
                outputs_left = outputs_left.checked_sub(1)?;
                self.outputs.pop_front()
            });
            match next {
                Some(folder) => self.compare(folder)?,
                None => break,
            }
        }
        for waiting in &self.work {
            store.distrust(&waiting.path)?;
        }
        Ok(has_checked_all && self.work.is_empty())
    }

    fn queue_changed_folders(&mut self, deadline: Option<Instant>) -> Result<bool> {
        let store = self.store;
        let rules = stamp::digest(&self.world.project.rules);
        if store.fact(Fact::RulesDigest)? != Some(rules) {
            self.is_thorough = true;
            store.distrust_all()?;
            store.set_fact(Fact::RulesDigest, rules)?;
        }
        if store.folder(&store.root)?.is_none() {
            store.put_folder(&unlisted(&store.root, Listing::Old, Role::Work), &[])?;
        }
        let (mut outputs, mut folders): (Vec<_>, Vec<_>) = store
            .folders()?
            .into_iter()
            .partition(Folder::is_plain_output);
        let resumed_at = store.count(Fact::ResumeAt)? as usize % folders.len().max(1);
        folders.rotate_left(resumed_at);
        let work = folders.len();
        outputs.sort_by_cached_key(|folder| folder.path.iter().count());
        folders.extend(outputs.into_iter().take(self.search().folders));
        if self.is_thorough {
            for folder in folders
                .iter_mut()
                .filter(|folder| self.may_have_changed_unseen(folder))
            {
                folder.digest = None;
            }
        }
        let (changed, checked) = digests::changed(&folders, deadline);
        let resume_at = if checked < work {
            resumed_at + checked
        } else {
            0
        };
        store.set_fact(Fact::ResumeAt, resume_at as i64)?;
        let mut changed: Vec<_> = changed.into_iter().map(|at| folders[at].clone()).collect();
        // What the net knows already comes first, since only there can something have been lost.
        changed.sort_by_cached_key(|folder| {
            (folder.listing != Listing::Done, folder.path.iter().count())
        });
        changed.into_iter().for_each(|folder| self.queue(folder));
        Ok(checked >= work)
    }

    /// A digest shows no change to what git ignores, nor to a file that it does not cover.
    fn may_have_changed_unseen(&self, folder: &Folder) -> bool {
        match folder.is_output {
            true => self.world.outputs().at(&folder.path).is_none(),
            false => folder.leaves_some_out || folder.checked_files.is_none(),
        }
    }

    fn queue(&mut self, folder: Folder) {
        match folder.is_plain_output() {
            true => self.outputs.push_back(folder),
            false => self.work.push_back(folder),
        }
    }

    fn compare(&mut self, mut folder: Folder) -> Result<()> {
        let dir = folder.path.clone();
        // It may have gone with a folder above it.
        if self.store.folder(&dir)?.is_none() {
            return Ok(());
        }
        let own = match dir.symlink_metadata() {
            Ok(own) if own.is_dir() => own,
            Err(error) if !folder::says_absent(&error) => return Ok(()),
            _ => return self.folder_has_gone(folder),
        };
        let (mode, was_left_out) = (platform::mode_of(&own), self.store.left_out(&dir)?);
        if folder.listing == Listing::Done && folder.mode != mode {
            self.observe_folder(
                &folder,
                State::Folder { mode: folder.mode },
                State::Folder { mode },
            );
        }
        folder.mode = mode;
        if folder.is_output && self.is_thorough {
            folder.is_output =
                Scope::of(self.world, dir.parent().unwrap_or(&dir)).role_of(&dir) != Role::Work;
        }
        let Some(entries) = self.entries_of(&folder) else {
            return self.store.put_folder(
                &Folder {
                    digest: None,
                    ..folder
                },
                &was_left_out,
            );
        };

        let (scope, was_left_out) = (
            Scope::of(self.world, &dir),
            HashSet::<_>::from_iter(was_left_out),
        );
        let rows = self.store.files_in(&dir)?.into_iter();
        let mut known: HashMap<_, _> = rows.map(|seen| (seen.path.clone(), seen)).collect();
        let (mut tally, mut digest) = (Tally::default(), Digest::of_folder(&own));
        let (is_own_stamp_racy, mut has_racy_files) = (Stamp::of(&own).is_racy(), false);
        for entry in entries {
            let (path, name) = (entry.path(), text::verbatim(entry.file_name()));
            let was_left_out = was_left_out.contains(&name);
            let stays_out = was_left_out && !self.is_thorough;
            let is_old = was_left_out || folder.listing == Listing::Old;
            let metadata = match entry.metadata() {
                Ok(metadata) => metadata,
                Err(error) if folder::says_absent(&error) => continue,
                Err(_) => {
                    known.remove(&path);
                    continue;
                }
            };
            let is_watched = if metadata.is_dir() {
                !stays_out && self.enter(&scope, path, is_old)?
            } else {
                digest = digest.with_file(platform::fingerprint(&metadata));
                tally
                    .file_names
                    .extend(entry.file_name().as_encoded_bytes().iter().chain(b"\0"));
                has_racy_files |= Stamp::of(&metadata).is_racy();
                let before = known.remove(&path);
                let now = Found::of(&path, &metadata).filter(|_| before.is_some() || !stays_out);
                let holding = self.compare_file(&scope, path, before, now, is_old)?;
                tally.held += usize::from(holding.is_some_and(|it| it != Holding::Watched));
                tally.unheld += usize::from(holding == Some(Holding::Watched));
                holding.is_some()
            };
            if !is_watched {
                tally.left_out.push(name);
            }
        }
        known
            .into_values()
            .for_each(|seen| self.file_has_gone(seen));

        self.compare_git_folder(&folder, was_left_out.contains(GIT), &tally);
        let checks_files = tally.held > 0 || (1..=MAX_CHECKED_UNHELD).contains(&tally.unheld);
        folder.checked_files = checks_files.then_some(tally.file_names);
        let digest = match checks_files {
            true => (!has_racy_files).then_some(digest),
            false => Some(Digest::of_folder(&own)),
        };
        folder.digest = digest.filter(|_| !is_own_stamp_racy).map(Digest::value);
        folder.listing = Listing::Done;
        self.store.put_folder(&folder, &tally.left_out)
    }

    /// The net leaves a repository's own folder out, and notes only that it comes or goes.
    fn compare_git_folder(&mut self, folder: &Folder, was_there: bool, tally: &Tally) {
        let (path, is_there) = (
            folder.path.join(GIT),
            tally.left_out.iter().any(|name| name == GIT),
        );
        if was_there && !is_there && !folder.is_output {
            self.lost_repositories.push(folder.path.clone());
        } else if is_there && !was_there && folder.listing != Listing::Old && path.is_dir() {
            let made = unlisted(
                &path,
                Listing::New,
                if folder.is_output {
                    Role::Output
                } else {
                    Role::Work
                },
            );
            self.observe_folder(&made, State::Absent, State::Folder { mode: made.mode });
        }
    }

    /// `None` where the folder cannot be listed, or is too large to search now.
    fn entries_of(&self, folder: &Folder) -> Option<Vec<DirEntry>> {
        let limit = match folder.is_plain_output() {
            true => self.search().entries_per_folder,
            false => usize::MAX,
        };
        let entries = folder.path.read_dir().ok()?.take(limit);
        let entries: Vec<_> = entries.collect::<Result<_, _>>().ok()?;
        (entries.len() < limit || self.is_thorough).then_some(entries)
    }

    /// Makes sure that a subfolder is known, and says whether the net watches it.
    fn enter(&mut self, scope: &Scope, dir: PathBuf, is_old: bool) -> Result<bool> {
        if self.store.folder(&dir)?.is_some() {
            return Ok(true);
        }
        let role = scope.role_of(&dir);
        if role == Role::LeftOut {
            return Ok(false);
        }
        let folder = unlisted(&dir, if is_old { Listing::Old } else { Listing::New }, role);
        if !is_old {
            self.observe_folder(&folder, State::Absent, State::Folder { mode: folder.mode });
        }
        self.store.put_folder(&folder, &[])?;
        self.queue(folder);
        Ok(true)
    }

    /// How the file is held so far, or `None` if the net does not watch it.
    fn compare_file(
        &mut self,
        scope: &Scope,
        path: PathBuf,
        before: Option<Seen>,
        now: Option<Found>,
        is_old: bool,
    ) -> Result<Option<Holding>> {
        let Some(found) = now else {
            before.into_iter().for_each(|seen| self.file_has_gone(seen));
            return Ok(None);
        };
        let is_unchanged = |seen: &&Seen| {
            !seen.is_racy
                && seen.stamp == found.stamp
                && seen.state.file().is_none_or(|it| it.mode == found.mode)
        };
        if let Some(seen) = before.as_ref().filter(is_unchanged) {
            return Ok(Some(seen.holding()));
        }
        if before.is_none() && is_old {
            return self.first_sight(scope, path, found);
        }
        let is_last = !scope.watches(&path);
        if (before.is_some() || !is_last) && self.compared.insert(path.clone()) {
            self.files.push(Difference {
                path,
                before,
                now,
                is_last,
            });
        }
        Ok((!is_last).then_some(Holding::Copied))
    }

    /// A file that was there before the net saw it is no change. Where git's index vouches for it, it needs no copy.
    fn first_sight(
        &mut self,
        scope: &Scope,
        path: PathBuf,
        found: Found,
    ) -> Result<Option<Holding>> {
        let rank = rank_of(&path);
        let repo = scope
            .repo()
            .filter(|_| !found.is_link && rank != Rank::Database);
        let state = match repo.and_then(|repo| repo.blob_holding(&path, found.stamp)) {
            Some(blob) => file::in_git(found, blob),
            None if !scope.watches(&path) => return Ok(None),
            None => file::watched(&path, found),
        };
        let seen = Seen {
            path,
            stamp: found.stamp,
            is_racy: found.stamp.is_racy(),
            rank,
            state,
        };
        self.has_found_old_files |= seen.holding() == Holding::Watched;
        self.store.put_file(&seen)?;
        Ok(Some(seen.holding()))
    }

    fn file_has_gone(&mut self, seen: Seen) {
        if self.compared.insert(seen.path.clone()) {
            self.files.push(Difference {
                path: seen.path.clone(),
                before: Some(seen),
                now: None,
                is_last: false,
            });
        }
    }

    fn folder_has_gone(&mut self, folder: Folder) -> Result<()> {
        for gone in self.store.forget_folders(&folder.path)? {
            if gone.listing != Listing::Old {
                self.observe_folder(&gone, State::Folder { mode: gone.mode }, State::Absent);
            }
        }
        // Whatever appears in a work tree that has been removed is new.
        if folder.path == self.store.root {
            let listing = Listing::Done;
            self.store.put_folder(
                &Folder {
                    digest: None,
                    listing,
                    ..folder.clone()
                },
                &[],
            )?;
        }
        let files = self.store.files_below(&folder.path)?;
        files.into_iter().for_each(|seen| self.file_has_gone(seen));
        Ok(())
    }

    fn observe_folder(&mut self, folder: &Folder, before: State, after: State) {
        if !folder.is_plain_output() && folder.path != self.store.root {
            let subject = Subject::Folder(folder.path.clone());
            self.folders.push(Observation {
                subject,
                before,
                after,
            });
        }
    }

    /// Compares one file, in the work tree or outside it. `absent` are paths that are known not to have existed.
    pub fn file(&mut self, path: &Path, absent: &Paths) -> Result<()> {
        let path = database::main_file(path);
        if self.compared.contains(&path) {
            return Ok(());
        }
        let now = match path.symlink_metadata() {
            Ok(metadata) => Found::of(&path, &metadata),
            Err(error) if folder::says_absent(&error) => None,
            Err(_) => return Ok(()),
        };
        let (before, dir) = (self.store.file(&path)?, path.parent().unwrap_or(&path));
        let is_old = before.is_none() && now.is_some() && !self.has_appeared(&path, absent)?;
        self.compare_file(
            &Scope::of(self.world, dir),
            path.clone(),
            before,
            now,
            is_old,
        )
        .map(drop)
    }

    /// Whether a path that the store does not know is new. If so, the new folders above it are noted too.
    fn has_appeared(&mut self, path: &Path, absent: &Paths) -> Result<bool> {
        let Some(dir) = path.parent().filter(|dir| self.is_in_tree(dir)) else {
            return Ok(absent.contains(path));
        };
        let name = text::verbatim(path.file_name().unwrap_or_default());
        let is_new = match self.store.folder(dir)?.map(|folder| folder.listing) {
            Some(Listing::Done) => !self.store.left_out(dir)?.contains(&name),
            Some(listing) => listing == Listing::New,
            None if dir != self.store.root && self.has_appeared(dir, absent)? => self.enter(
                &Scope::of(self.world, dir.parent().unwrap_or(dir)),
                dir.to_owned(),
                false,
            )?,
            None => false,
        };
        Ok(is_new || absent.contains(path))
    }

    pub fn is_in_tree(&self, path: &Path) -> bool {
        self.world.project.root_of(path) == Some(&self.store.root)
    }

    /// Compares a folder outside the work tree with the state that it had before a call.
    pub fn outside_folder(&mut self, dir: &Path, before: State) -> Result<()> {
        let (subject, after) = (Subject::Folder(dir.to_owned()), State::of_folder_at(dir));
        let is_recorded = self
            .store
            .last_change_to(&subject)?
            .is_some_and(|last| last.after == after);
        if after != before && !is_recorded {
            self.folders.push(Observation {
                subject,
                before,
                after,
            });
        }
        Ok(())
    }
}

fn unlisted(dir: &Path, listing: Listing, role: Role) -> Folder {
    Folder {
        path: dir.to_owned(),
        mode: dir
            .symlink_metadata()
            .map_or(0o700, |found| platform::mode_of(&found)),
        listing,
        digest: None,
        checked_files: None,
        is_output: role == Role::Output,
        leaves_some_out: false,
    }
}
