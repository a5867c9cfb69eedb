//! What the net holds and what it cannot, for `doctor`, `explain` and the proposals of `policy init`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::looking::room::Room;
use super::looking::scan::{self, Scan};
use super::looking::sightings::{Sighting, Watch};
use super::looking::{Look, Occasion};
use super::model::{State, Subject};
use super::store::latest::{Holding, Rank};
use super::store::{self, Store};
use super::subjects::file::Found;
use super::{Net, migration, turns, wording};
use crate::base::text;

const TIME_TO_ESTIMATE: Duration = Duration::from_secs(10);
/// A store with less room than this is full.
const PROBE_BYTES: usize = 1 << 20;

/// Fails, with the cause, if nothing could be added to the history of `root` now.
pub fn check_store(root: &Path) -> Result<()> {
    let dir = Store::existing(root)?.map_or_else(store::folder, |store| store.dir);
    let nearest = dir.ancestors().find(|dir| dir.exists()).unwrap_or(&dir);
    let probe = || tempfile::tempfile_in(nearest)?.write_all(&vec![1; PROBE_BYTES]);
    probe().with_context(|| format!("cannot write in {}", nearest.display()))
}

/// A work tree's unsaved files, in the order in which they get a copy. Nothing is written.
pub fn unsaved_files(net: Net, root: &Path) -> Result<Vec<PathBuf>> {
    let store = Store::in_memory(root)?;
    let deadline = Instant::now() + TIME_TO_ESTIMATE;
    store.write(|| Scan::new(net.world, &store, true).tree(|| Some(deadline)))?;
    Ok(store
        .unsaved_with(Holding::Watched)?
        .into_iter()
        .map(|file| file.path)
        .collect())
}

/// Those of `files` that the net could not copy if it were asked to hold just these. Nothing is written.
pub fn beyond(net: Net, files: &[PathBuf]) -> Vec<PathBuf> {
    let Ok(store) = Store::in_memory(net.world.own_tree()) else {
        return files.to_vec();
    };
    let contents = net.contents(&store);
    let mut found: Vec<_> = files
        .iter()
        .filter_map(|file| Some((Found::at(file)?, file)))
        .collect();
    found.sort_by_key(|(found, _)| found.stamp.size);
    let mut room = Room::whole(net.limits);
    found.retain(|(found, file)| {
        let fits = found.is_link
            || (File::open(file).is_ok() && room.take(scan::rank_of(file), found.stamp.size));
        !fits
            && !net.world.session.is_held_by_the_net(file)
            && contents.staged_blob(file, *found).is_none()
    });
    found.into_iter().map(|(_, file)| file.clone()).collect()
}

pub struct Health {
    pub files: usize,
    pub bytes: u64,
    /// Of every work tree's history, without the clones, which have a limit of their own.
    pub store_bytes: u64,
    pub clone_bytes: u64,
    /// Unsaved files that are only watched, the largest first.
    pub unheld: Vec<PathBuf>,
    /// Unsaved files that the history had no copy of, or no whole one, until this check.
    pub copied_just_now: usize,
    /// Whether the work tree had a history at all.
    pub was_empty: bool,
    /// Losses that still stand, and whose copy has gone.
    pub beyond_recall: Vec<String>,
    pub set_aside: Vec<PathBuf>,
    pub databases: Vec<DatabaseHealth>,
}

pub struct DatabaseHealth {
    pub url: String,
    /// Its tables and the size of its dump, or why there is none.
    pub dump: Result<(usize, u64), String>,
}

impl DatabaseHealth {
    fn of(sighting: &Sighting, latest: &State) -> Option<Self> {
        let Subject::Database(url) = &sighting.subject else {
            return None;
        };
        let dump = match (
            sighting.unseen.as_ref().or(sighting.undumped.as_ref()),
            latest.dump(),
        ) {
            _ if sighting.is_a_guess && latest.database().is_none() => return None,
            (Some(cause), _) => Err(format!("{cause:#}")),
            (None, Some(dump)) => Ok((latest.tables().len(), dump.size)),
            (None, None) if *latest == State::Absent => Err("it does not exist yet".to_owned()),
            (None, None) => Err("its dump could not be stored".to_owned()),
        };
        Some(Self {
            url: text::excerpt(url, 200),
            dump,
        })
    }
}

fn of_all_histories(size: fn(&Store) -> Result<i64>) -> u64 {
    store::all()
        .filter_map(|store| size(&store).ok())
        .sum::<i64>() as u64
}

/// Takes a look that has all the time it needs, and reports what the net then holds.
pub fn health(net: Net, root: &Path) -> Result<Health> {
    check_store(root)?;
    migration::run(None);
    let store = &Store::open(root)?;
    store.check_index()?;
    let contents = net.contents(store);
    let (was_empty, broken) = (!store.has_looked(), store.broken_objects()?);
    let mut copied_just_now = 0;
    for file in store.unsaved_with(Holding::Copied)? {
        let seen = store.file(&file.path)?;
        copied_just_now += usize::from(
            seen.is_some_and(|seen| broken.iter().any(|it| Some(&**it) == seen.state.object())),
        );
    }
    let sightings = Watch::new(net, store, Occasion::Command).take(|_| true)?;
    store.write(|| Look::new(net, store, Occasion::Command, None)?.at_tree(&[], &sightings))?;
    let mut databases = Vec::new();
    for sighting in &sightings.all {
        databases.extend(DatabaseHealth::of(
            sighting,
            &store.latest(&sighting.subject)?,
        ));
    }
    let mut beyond_recall = Vec::new();
    for loss in store
        .losses()?
        .iter()
        .filter(|loss| loss.before.object().is_some())
    {
        if !wording::can_be_restored(contents, loss) && turns::still_stands(contents, loss)? {
            beyond_recall.push(wording::name_of(contents, &loss.subject));
        }
    }
    let total = |holding| store.total(holding, Rank::Database..=Rank::Generated);
    let ((copies, copied_bytes), (clones, cloned_bytes)) =
        (total(Holding::Copied)?, total(Holding::Cloned)?);
    let mut unheld = store.unsaved_with(Holding::Watched)?;
    unheld.sort_by_key(|file| std::cmp::Reverse(file.size));
    Ok(Health {
        files: copies + clones,
        bytes: copied_bytes + cloned_bytes,
        store_bytes: of_all_histories(Store::size),
        clone_bytes: of_all_histories(Store::size_of_clones),
        unheld: unheld.into_iter().map(|file| file.path).collect(),
        copied_just_now,
        was_empty,
        beyond_recall,
        set_aside: store::set_aside(),
        databases,
    })
}
