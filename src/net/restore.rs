//! Puts a snapshot's files back without making anything worse: what is written over is saved first, and a file that
//! cannot be restored stops no other.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::snapshots::{Saved, Snapshot, Weight};
use super::store;
use crate::base::stamp::{Stamp, beside};
use crate::base::{file_names, text};
use crate::platform;
use crate::world::World;
use crate::worth::journal::Copy;

/// How a file stands to its saved state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Same,
    /// Absent, as the call left it, or as git has it: nothing newer would be written over.
    Restorable,
    Newer,
}

pub struct Item<'a> {
    pub path: PathBuf,
    saved: &'a Saved,
    pub content: PathBuf,
    /// A database's side files: each one's suffix, and where its content is.
    sides: Vec<(String, PathBuf)>,
}

/// Version 1 saved a database's log as a file of its own.
pub fn items(snapshot: &Snapshot) -> Vec<Item<'_>> {
    let position_of = |path: String| snapshot.files.iter().position(|saved| saved.path == path);
    let mut items = Vec::new();
    for (position, saved) in snapshot.files.iter().enumerate() {
        let main = store::SIDES
            .iter()
            .chain(&["-shm"])
            .find_map(|suffix| saved.path.strip_suffix(suffix));
        if main.is_some_and(|main| {
            file_names::is_database(main.as_ref()) && position_of(main.to_owned()).is_some()
        }) {
            continue;
        }
        let path = text::to_path(&saved.path);
        let mut sides: Vec<_> = saved
            .copy
            .sides
            .iter()
            .map(|(suffix, object)| (suffix.clone(), store::path_of(object)))
            .collect();
        if file_names::is_database(&path) {
            let separate = store::SIDES.iter().filter_map(|suffix| {
                Some((suffix, position_of(format!("{}{suffix}", saved.path))?))
            });
            sides.extend(
                separate
                    .map(|(suffix, position)| ((*suffix).to_owned(), snapshot.content(position))),
            );
        }
        items.push(Item {
            path,
            saved,
            content: snapshot.content(position),
            sides,
        });
    }
    items
}

impl Item<'_> {
    pub fn standing(&self, world: &World) -> Standing {
        let Some(stamp) = Stamp::at(&self.path) else {
            return Standing::Restorable;
        };
        let hash = store::hash(&self.path).ok();
        let is_same = match &self.saved.copy.link {
            Some(target) => self.path.read_link().ok() == Some(text::to_path(target)),
            None => {
                hash.is_some() && hash == store::hash(&self.content).ok() && self.has_same_log()
            }
        };
        let has_log = stamp.size != self.path.symlink_metadata().map_or(0, |file| file.len());
        let is_as_left = self.saved.left.as_ref().is_some_and(|left| {
            left.stamp == Some(stamp) || (hash.is_some() && left.object == hash && !has_log)
        });
        if is_same {
            Standing::Same
        } else if is_as_left || stamp.size == 0 || is_committed(world, &self.path) {
            Standing::Restorable
        } else {
            Standing::Newer
        }
    }

    fn has_same_log(&self) -> bool {
        let hash = |file: &Path| {
            file.metadata()
                .is_ok_and(|log| log.len() > 0)
                .then(|| store::hash(file).ok())
        };
        let saved = self
            .sides
            .iter()
            .find(|(suffix, _)| suffix == "-wal")
            .and_then(|(_, content)| hash(content));
        !file_names::is_database(&self.path) || saved == hash(&beside(&self.path, "-wal"))
    }

    /// Why the file cannot be put back where it was.
    pub fn obstacle(&self) -> Result<()> {
        for dir in self.path.ancestors().skip(1) {
            match dir.symlink_metadata() {
                Ok(found) if found.is_symlink() => bail!("{} has become a link", dir.display()),
                Ok(found) if !found.is_dir() => bail!("{} has become a file", dir.display()),
                _ => {}
            }
        }
        let is_filled_folder = !self.path.is_symlink()
            && self
                .path
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_some());
        ensure!(!is_filled_folder, "a folder stands in its place");
        ensure!(
            self.saved.copy.link.is_some() || self.content.is_file(),
            "its copy is gone from the store"
        );
        ensure!(
            !is_open_database(&self.path),
            "a program has the database open; stop it first"
        );
        Ok(())
    }

    /// Saves the file as it is now, and then puts the old one in its place.
    pub fn restore(&self, overwritten: &mut Snapshot) -> Result<()> {
        self.obstacle()?;
        let _ = fs::remove_dir(&self.path);
        if let Some(stamp) = Stamp::at(&self.path) {
            let copy = store::keep(&self.path, Path::new("/"))
                .context("what is there now cannot be saved first")?;
            overwritten.bytes += stamp.size;
            overwritten.files.push(Saved {
                path: self.saved.path.clone(),
                copy,
                left: None,
            });
        }
        self.make_folders()?;
        let copy = &self.saved.copy;
        let main = draft(&self.path, &self.content, copy)?;
        let sides: Result<Vec<_>> = self
            .sides
            .iter()
            .map(|(suffix, content)| Ok((suffix, draft(&self.path, content, copy)?)))
            .collect();
        let sides = sides?;
        if file_names::is_database(&self.path) {
            // A log of another generation would be replayed into the restored database.
            for suffix in store::SIDES.iter().chain(&["-shm"]) {
                let _ = fs::remove_file(beside(&self.path, suffix));
            }
        }
        main.persist(&self.path)?;
        for (suffix, side) in sides {
            side.persist(beside(&self.path, suffix))?;
        }
        Ok(())
    }

    fn make_folders(&self) -> Result<()> {
        let missing: Vec<_> = self
            .path
            .ancestors()
            .skip(1)
            .take_while(|dir| !dir.exists())
            .enumerate()
            .collect();
        for (height, dir) in missing.into_iter().rev() {
            fs::create_dir(dir)?;
            // Version 1 kept no modes, and a private folder must not come back open.
            let mode = self
                .saved
                .copy
                .folders
                .get(height)
                .copied()
                .unwrap_or(0o700);
            platform::set_mode(dir, mode | 0o700)?;
        }
        Ok(())
    }
}

fn draft(path: &Path, content: &Path, copy: &Copy) -> Result<tempfile::TempPath> {
    let made =
        tempfile::Builder::new().make_in(path.parent().context("no folder holds it")?, |draft| {
            match &copy.link {
                Some(target) => platform::symlink(text::to_path(target), draft),
                None => fs::copy(content, draft).and_then(|_| platform::set_mode(draft, copy.mode)),
            }
        });
    Ok(made?.into_temp_path())
}

/// What git holds can be written over without loss.
fn is_committed(world: &World, path: &Path) -> bool {
    world
        .git()
        .repo_of_work(path)
        .and_then(|repo| repo.glance_at(path))
        .is_some_and(|changes| changes.is_empty())
}

/// SQLite keeps a lock on the `-shm` file for as long as it has a database in WAL mode open.
fn is_open_database(path: &Path) -> bool {
    platform::is_held(&beside(path, "-shm"))
}

pub fn record_of_undo(world: &World) -> Snapshot {
    Snapshot::new(world, "hookgate undo".into(), Weight::Persons)
}
