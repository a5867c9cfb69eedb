//! Compares one folder with its latest state, entry by entry.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::digests::Digest;
use super::scan::{Scan, unlisted};
use super::scope::{Role, Scope};
use crate::base::stamp::Stamp;
use crate::base::text;
use crate::net::model::{Observation, State, Subject};
use crate::net::store::latest::{Folder, Holding, Listing, Seen};
use crate::net::subjects::file::Found;
use crate::net::subjects::folder;
use crate::platform;

/// Of a folder with more entries, the net watches those that it came upon first. All would not fit into one look.
const MAX_ENTRIES: usize = 50_000;
/// In a folder with more files than this, none of which the net can hold, only a thorough look checks each file.
const MAX_CHECKED_UNHELD: usize = 100;
const GIT: &str = ".git";

struct Entries {
    found: Box<dyn Iterator<Item = (OsString, io::Result<Metadata>)>>,
    are_all: bool,
}

/// What a listing has shown so far.
#[derive(Default)]
struct Tally {
    left_out: Vec<String>,
    file_names: Vec<u8>,
    held: usize,
    unheld: usize,
    has_racy_files: bool,
}

impl Scan<'_> {
    pub(super) fn compare_folder(&mut self, mut folder: Folder) -> Result<()> {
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
            let [before, after] = [folder.mode, mode].map(|mode| State::Folder { mode });
            self.observe_folder(&folder, before, after);
        }
        (folder.mode, folder.digest) = (mode, None);
        if folder.is_output && self.is_thorough {
            folder.is_output =
                Scope::of(self.world, dir.parent().unwrap_or(&dir)).role_of(&dir) != Role::Work;
        }
        let known = self.store.files_in(&dir)?;
        let Some(entries) = self.entries_of(&folder, &known) else {
            return self.store.put_folder(&folder, &was_left_out);
        };

        let (is_own_stamp_racy, are_all) = (Stamp::of(&own).is_racy(), entries.are_all);
        let was_left_out = HashSet::from_iter(was_left_out);
        let mut digest = Digest::of_folder(&own);
        let tally = self.compare_entries(&folder, entries, known, &was_left_out, &mut digest)?;
        if are_all {
            self.compare_git_folder(&folder, was_left_out.contains(GIT), &tally);
        }
        let checks_files = tally.held > 0 || (1..=MAX_CHECKED_UNHELD).contains(&tally.unheld);
        let digest = match checks_files {
            true => (!tally.has_racy_files).then_some(digest),
            false => Some(Digest::of_folder(&own)),
        };
        folder.checked_files = checks_files.then_some(tally.file_names);
        folder.digest = digest.filter(|_| !is_own_stamp_racy).map(Digest::value);
        // What a listing has not come to is not new when a later one does.
        folder.listing = if are_all { Listing::Done } else { Listing::Old };
        self.store.put_folder(&folder, &tally.left_out)
    }

    /// `None` where the folder cannot be listed, or is output that is too large to search now.
    fn entries_of(&self, folder: &Folder, known: &[Seen]) -> Option<Entries> {
        let limit = match folder.is_plain_output() {
            true => self.search().entries_per_folder,
            false => MAX_ENTRIES,
        };
        let listed = folder.path.read_dir().ok()?.take(limit);
        let listed: Vec<_> = listed.collect::<Result<_, _>>().ok()?;
        let are_all = listed.len() < limit;
        if !are_all && folder.is_plain_output() && !self.is_thorough {
            return None;
        }
        let found: Box<dyn Iterator<Item = _>> = if are_all || known.is_empty() {
            Box::new(
                listed
                    .into_iter()
                    .map(|entry| (entry.file_name(), entry.metadata())),
            )
        } else {
            let paths: Vec<_> = known.iter().map(|seen| seen.path.clone()).collect();
            let entry =
                |path: PathBuf| Some((path.file_name()?.to_owned(), path.symlink_metadata()));
            Box::new(paths.into_iter().filter_map(entry))
        };
        Some(Entries { found, are_all })
    }

    fn compare_entries(
        &mut self,
        folder: &Folder,
        entries: Entries,
        known: Vec<Seen>,
        was_left_out: &HashSet<String>,
        digest: &mut Digest,
    ) -> Result<Tally> {
        let mut known: HashMap<_, _> = known
            .into_iter()
            .map(|seen| (seen.path.clone(), seen))
            .collect();
        let (scope, mut tally) = (Scope::of(self.world, &folder.path), Tally::default());
        for (name, metadata) in entries.found {
            let (path, spelled) = (folder.path.join(&name), text::verbatim(&name));
            let was_left_out = was_left_out.contains(&spelled);
            let stays_out = was_left_out && !self.is_thorough;
            let is_old = was_left_out || folder.listing == Listing::Old;
            let is_watched = match metadata {
                Err(error) if folder::says_absent(&error) => continue,
                Err(_) => known.remove(&path).is_some(),
                Ok(metadata) if metadata.is_dir() => {
                    !stays_out && self.enter(&scope, path, is_old)?
                }
                Ok(metadata) => {
                    *digest = digest.with_file(platform::fingerprint(&metadata));
                    tally
                        .file_names
                        .extend(name.as_encoded_bytes().iter().chain(b"\0"));
                    tally.has_racy_files |= Stamp::of(&metadata).is_racy();
                    let before = known.remove(&path);
                    let now =
                        Found::of(&path, &metadata).filter(|_| before.is_some() || !stays_out);
                    let holding = self.compare_file(&scope, path, before, now, is_old)?;
                    tally.held += usize::from(holding.is_some_and(|it| it != Holding::Watched));
                    tally.unheld += usize::from(holding == Some(Holding::Watched));
                    holding.is_some()
                }
            };
            if !is_watched {
                tally.left_out.push(spelled);
            }
        }
        known
            .into_values()
            .for_each(|seen| self.file_has_gone(seen));
        Ok(tally)
    }

    /// The deepest folders go first, so that a look which is full leaves the top one for the next to find.
    fn folder_has_gone(&mut self, folder: Folder) -> Result<()> {
        let store = self.store;
        for gone in store.folders_from(&folder.path)?.into_iter().rev() {
            if self.is_full() {
                self.queue(Folder {
                    is_output: false,
                    ..folder
                });
                return Ok(());
            }
            store
                .files_in(&gone.path)?
                .into_iter()
                .for_each(|seen| self.file_has_gone(seen));
            store.forget_folder(&gone.path)?;
            if gone.listing != Listing::Old {
                self.observe_folder(&gone, State::Folder { mode: gone.mode }, State::Absent);
            }
        }
        // A file that a call has named may lie in a folder that no look has entered.
        store
            .files_below(&folder.path)?
            .into_iter()
            .for_each(|seen| self.file_has_gone(seen));
        if folder.path != store.root {
            return Ok(());
        }
        // Whatever appears in a work tree that has been removed is new.
        store.put_folder(
            &Folder {
                digest: None,
                listing: Listing::Done,
                ..folder
            },
            &[],
        )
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

    /// Makes sure that a subfolder is known, and says whether the net watches it.
    pub(super) fn enter(&mut self, scope: &Scope, dir: PathBuf, is_old: bool) -> Result<bool> {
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
