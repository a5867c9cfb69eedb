//! After a call, or as a message is typed: sees what really changed, whose change it was, and what was lost.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::before::{Pending, pending_path};
use super::compare::{self, Fate};
use super::foresight::{self, Extent};
use super::look::{self, Look, TICK};
use super::snapshots::{Left, Saved, Snapshot, Weight};
use super::survey::{self, Tracking};
use super::{Net, prune, store, unfinished};
use crate::action::ToolCall;
use crate::base::bounds::{OUTPUT_SEARCH_AFTER_CALL, OUTPUT_SEARCH_AT_PROMPT};
use crate::base::stamp::{FileTime, Stamp, file_time, last_change};
use crate::base::text;
use crate::world::World;
use crate::worth::journal::{self, Claim, Copied, Fact, Seen};

/// A shorter file of the agent's own is a probe or a note to itself, and its loss not worth a word.
const MIN_AUTHORED_BYTES: u64 = 512;

/// An earlier state of a file, which the disk no longer has.
struct Departure {
    file: PathBuf,
    before: Seen,
    is_by_call: bool,
}

struct Diff<'a> {
    look: Look<'a>,
    net: Net<'a>,
    pending: Pending,
    /// Changes before this are the person's.
    start: FileTime,
}

/// Whatever has changed since the last look is the person's doing, unless a call that never ended lost it.
pub fn at_prompt(net: Net) -> Result<()> {
    if let Some(loss) = unfinished::loss(net.world) {
        let _ = loss.save();
    }
    let mut look = Look::open(net)?;
    look.note_prompt()?;
    let pending = Pending {
        extent: Extent::Tree,
        ..Pending::default()
    };
    Diff {
        look,
        net,
        pending,
        start: FileTime::MAX,
    }
    .run()
    .map(drop)
}

/// What to tell the agent and the person, if anything.
pub fn after_call(net: Net, call: &ToolCall) -> Result<Option<String>> {
    let file = pending_path(net.session, call);
    let Some(stamp) = Stamp::at(&file) else {
        if !journal::path(net.session, "journal").exists() {
            at_prompt(net)?;
        }
        return Ok(None);
    };
    let pending: Pending = serde_json::from_slice(&std::fs::read(&file)?)?;
    let notice = Diff {
        look: Look::open(net)?,
        net,
        pending,
        start: stamp.modified,
    }
    .run();
    let _ = std::fs::remove_file(file);
    notice
}

fn paths(spelled: &[String]) -> HashSet<PathBuf> {
    spelled.iter().map(|path| text::to_path(path)).collect()
}

impl Diff<'_> {
    fn run(mut self) -> Result<Option<String>> {
        let (listed, earlier) = self.in_view();
        let tracked: HashSet<_> = listed
            .iter()
            .filter(|(_, tracking)| *tracking == Tracking::Tracked)
            .map(|(file, _)| file.clone())
            .collect();
        let now: BTreeMap<_, _> = self
            .look
            .copy(listed.into_iter().map(|(file, _)| file))
            .into_iter()
            .collect();
        let departures = self.departures(earlier, &now);
        self.claim(now, &tracked, &departures);
        let notice = self.record(departures);
        self.remember_call()?;
        self.look.save()?;
        prune::if_due(self.net.limits);
        notice
    }

    /// The unsaved files now, and the journal's files about which this look can speak.
    fn in_view(&self) -> (Vec<(PathBuf, Tracking)>, Vec<PathBuf>) {
        let world = self.net.world;
        let changed: Vec<_> = paths(&self.pending.changed)
            .union(&paths(&self.pending.destroyed))
            .cloned()
            .collect();
        let known = &self.look.journal.files;
        let (mut listed, mut earlier) = (Vec::new(), Vec::new());
        let mut roots = Vec::new();
        if self.pending.extent == Extent::Tree {
            roots = survey::roots(world);
            let search = match self.start {
                FileTime::MAX => OUTPUT_SEARCH_AT_PROMPT,
                _ => OUTPUT_SEARCH_AFTER_CALL,
            };
            let found = survey::survey(world, self.net.limits, search, self.look.deadline);
            let unfinished: HashSet<_> = found.unfinished.iter().map(PathBuf::as_path).collect();
            let surveyed: HashSet<_> = found.files.iter().map(|(file, _)| file).collect();
            let in_project = |file: &&PathBuf| roots.iter().any(|root| file.starts_with(root));
            for file in known.keys().filter(in_project) {
                let was_skipped = !surveyed.contains(file)
                    && file.ancestors().any(|dir| unfinished.contains(dir));
                if was_skipped && Stamp::at(file) == Some(known[file].stamp) {
                    continue;
                }
                earlier.push(file.clone());
                if was_skipped && file.is_file() {
                    listed.push((file.clone(), Tracking::Untracked));
                }
            }
            listed.extend(found.files);
        }
        let absent = paths(&self.pending.absent);
        for file in changed
            .iter()
            .filter(|file| !file.is_dir() && !roots.iter().any(|root| file.starts_with(root)))
        {
            earlier.extend(known.contains_key(file).then(|| file.clone()));
            let tracking = if absent.contains(file) {
                Tracking::Untracked
            } else {
                Tracking::Tracked
            };
            listed.extend(
                foresight::unsaved(world, file, changed.len())
                    .into_iter()
                    .map(|lost| (lost.path, tracking)),
            );
        }
        (listed, earlier)
    }

    fn departures(
        &mut self,
        earlier: Vec<PathBuf>,
        now: &BTreeMap<PathBuf, Seen>,
    ) -> Vec<Departure> {
        let mut departures = Vec::new();
        for file in earlier {
            let before = self.look.journal.files[&file].clone();
            let stamp = Stamp::at(&file);
            let is_same = match now.get(&file) {
                Some(seen) if seen.copy.is_held() && before.copy.is_held() => {
                    seen.copy.has_same_content(&before.copy)
                }
                _ => stamp == Some(before.stamp),
            };
            if !now.contains_key(&file) {
                self.look.note(Fact::Gone(text::from_os(&file)));
            }
            if !is_same {
                departures.push(Departure {
                    is_by_call: last_change(&file) >= self.start,
                    file,
                    before,
                });
            }
        }
        departures
    }

    fn claim(
        &mut self,
        now: BTreeMap<PathBuf, Seen>,
        tracked: &HashSet<PathBuf>,
        departures: &[Departure],
    ) {
        let of_person = departures
            .iter()
            .filter(|departure| departure.before.claim.is_none());
        let moved: HashSet<_> = of_person
            .clone()
            .map(|gone| (gone.before.stamp.inode, gone.before.stamp.modified))
            .collect();
        for object in of_person.filter_map(|departure| departure.before.copy.object.clone()) {
            self.look.note(Fact::Theirs(object));
        }
        for (file, seen) in now {
            let journal = &self.look.journal;
            let is_persons_content =
                moved.contains(&(seen.stamp.inode, seen.stamp.modified))
                    || seen.copy.object.as_ref().is_some_and(|object| {
                        journal.theirs.contains(object) && seen.stamp.size > 0
                    });
            let claim = match journal.files.get(&file) {
                Some(known) if known.stamp == seen.stamp => known.claim,
                _ if seen.stamp.changed < self.start || is_persons_content => None,
                Some(known) => known.claim,
                None if tracked.contains(&file) => Some(Claim::Edited),
                // It was there before, out of the net's sight.
                None if is_older(&file, self.start) => None,
                None => Some(if self.pending.is_authoring {
                    Claim::Written
                } else {
                    Claim::Made
                }),
            };
            self.look.update(&file, Seen { claim, ..seen });
        }
    }

    /// Writes a snapshot for each weight of change, and words the notice.
    fn record(&self, mut departures: Vec<Departure>) -> Result<Option<String>> {
        let world = self.net.world;
        departures.retain(|departure| departure.before.copy.is_held());
        let elsewhere = self.kept_elsewhere(&departures);
        let (named, destroyed) = (paths(&self.pending.named), paths(&self.pending.destroyed));
        let mut snapshots: BTreeMap<Weight, Snapshot> = BTreeMap::new();
        let mut told: BTreeMap<Fate, Vec<&PathBuf>> = BTreeMap::new();
        for Departure {
            file,
            before,
            is_by_call,
        } in &departures
        {
            let fate = compare::fate(file, before);
            let is_lost = (fate != Fate::Edited || destroyed.contains(file))
                && before.claim != Some(Claim::Made);
            let weight = match (is_by_call, is_lost && !elsewhere.contains(file)) {
                (false, _) => Weight::Persons,
                (true, true) => Weight::Loss,
                (true, false) => Weight::Churn,
            };
            let is_probe =
                before.claim == Some(Claim::Written) && before.stamp.size < MIN_AUTHORED_BYTES;
            let is_named = file.ancestors().any(|path| named.contains(path));
            let is_news =
                !is_named || (world.project.looks_precious(file) && before.claim.is_none());
            if weight == Weight::Loss
                && fate != Fate::Edited
                && is_news
                && !is_probe
                && before.copy.link.is_none()
            {
                told.entry(fate).or_default().push(file);
            }
            let command = if *is_by_call {
                &self.pending.command
            } else {
                "(outside any call)"
            };
            let snapshot = snapshots
                .entry(weight)
                .or_insert_with(|| Snapshot::new(world, command.to_owned(), weight));
            let left = Left {
                stamp: Stamp::at(file),
                object: self
                    .look
                    .journal
                    .files
                    .get(file)
                    .and_then(|seen| seen.copy.object.clone()),
            };
            snapshot.bytes += before.stamp.size;
            snapshot.files.push(Saved {
                path: text::from_os(file),
                copy: before.copy.clone(),
                left: Some(left),
            });
        }
        for snapshot in snapshots.values() {
            snapshot.save()?;
        }
        Ok(snapshots
            .get(&Weight::Loss)
            .and_then(|loss| notice(world, &told, &loss.id)))
    }

    /// The files whose old content was moved, copied, committed or stashed.
    fn kept_elsewhere(&self, departures: &[Departure]) -> HashSet<PathBuf> {
        let (world, files) = (self.net.world, &self.look.journal.files);
        let recent = files
            .values()
            .filter(|seen| seen.stamp.changed >= self.start);
        let arrived: HashSet<_> = recent
            .filter_map(|seen| seen.copy.object.as_ref())
            .collect();
        let mut kept = HashSet::new();
        let mut for_git: HashMap<PathBuf, Vec<(PathBuf, String)>> = HashMap::new();
        for Departure {
            file,
            before,
            is_by_call,
        } in departures
        {
            let Some(object) = &before.copy.object else {
                continue;
            };
            if arrived.contains(object) && before.stamp.size > 0 {
                kept.insert(file.clone());
            } else if *is_by_call
                && self.pending.extent == Extent::Tree
                && !files.contains_key(file)
                && let Some(repo) = world.git().repo_of_work(file)
                && let Ok(id) = git2::Oid::hash_file(git2::ObjectType::Blob, store::path_of(object))
            {
                for_git
                    .entry(repo.root.clone())
                    .or_default()
                    .push((file.clone(), id.to_string()));
            }
        }
        for (root, files) in for_git {
            let answers = crate::git::Repo::new(&root)
                .holds(&files)
                .unwrap_or_default();
            kept.extend(
                files
                    .into_iter()
                    .zip(answers)
                    .filter(|(_, is_held)| *is_held)
                    .map(|((file, _), _)| file),
            );
        }
        kept
    }

    fn remember_call(&mut self) -> Result<()> {
        if self.start == FileTime::MAX {
            return Ok(());
        }
        self.look
            .note(Fact::Call(self.start, file_time(SystemTime::now())));
        for folder in std::mem::take(&mut self.pending.new_folders) {
            self.look.note(Fact::MadeFolder(folder));
        }
        let mut lines = Vec::new();
        for mut copied in std::mem::take(&mut self.pending.copies) {
            let (Copied::Backup { copy, .. }
            | Copied::Secret { copy, .. }
            | Copied::Scrambled { copy, .. }) = &copied;
            let Some(now) =
                Stamp::at(&text::to_path(copy)).filter(|now| now.changed >= self.start - TICK)
            else {
                continue;
            };
            match &mut copied {
                Copied::Scrambled { stamp, .. } => *stamp = now,
                Copied::Backup { stamp, .. } => *stamp = Some(now),
                Copied::Secret { .. } => {}
            }
            lines.extend(look::line(&copied));
        }
        if !lines.is_empty() {
            look::append(&journal::path(self.net.session, "copies"), &lines)?;
        }
        Ok(())
    }
}

fn is_older(file: &Path, time: FileTime) -> bool {
    file.symlink_metadata()
        .and_then(|metadata| metadata.created())
        .is_ok_and(|born| file_time(born) < time)
}

fn notice(world: &World, told: &BTreeMap<Fate, Vec<&PathBuf>>, id: &str) -> Option<String> {
    if told.is_empty() {
        return None;
    }
    let losses: Vec<_> = told
        .iter()
        .map(|(fate, files)| format!("{} {}", fate.verb(), world.show_all(files.iter().copied())))
        .collect();
    Some(format!(
        "hookgate: this call {}, which git cannot give back. If that was not meant, `hookgate \
            undo {id}` restores it.",
        text::excerpt(&losses.join(", and "), 600)
    ))
}
