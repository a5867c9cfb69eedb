use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::state::snapshots;
use crate::world::git::{Depth, Repo};
use crate::world::{dirs, text};

#[derive(clap::Args)]
pub struct Undo {
    /// Default: this project's latest snapshot
    id: Option<String>,
    /// List the snapshots
    #[arg(long)]
    list: bool,
    /// Overwrite files that have changed since, after saving them in a new snapshot
    #[arg(long)]
    force: bool,
}

impl Undo {
    pub fn run(self) -> Result<u8> {
        let project = dirs::current_project()?;
        let all = snapshots::list();
        if self.list {
            if all.is_empty() {
                eprintln!("No snapshots.");
            }
            for snapshot in &all {
                println!(
                    "{}  {:.0}  {}  {}  {}",
                    snapshot.id,
                    snapshot.time,
                    text::count(snapshot.files.len(), "file"),
                    snapshot.project,
                    snapshot.command
                );
            }
            return Ok(0);
        }
        let snapshot = match &self.id {
            Some(id) => all
                .iter()
                .find(|snapshot| snapshot.id == *id)
                .with_context(|| format!("no snapshot {id}; see `hookgate undo --list`"))?,
            None => all
                .iter()
                .find(|snapshot| text::to_path(&snapshot.project) == project)
                .context("this project has no snapshots")?,
        };
        let mut newer: BTreeSet<PathBuf> =
            snapshot.changed_since().into_iter().filter(|path| !is_committed(path)).collect();
        let names = text::list(newer.iter().map(|path| path.display().to_string()));
        if !newer.is_empty() && (self.force || super::confirm(&format!("{names} changed since. Overwrite?"))?) {
            let unsaved = snapshots::save(&project, "hookgate undo", &newer)?;
            ensure!(
                unsaved.is_empty(),
                "{} is too large to save before overwriting it; move it aside",
                unsaved[0].display()
            );
            newer.clear();
        }
        for path in snapshot.restore(&newer)?.iter() {
            println!("restored {}", path.display());
        }
        ensure!(newer.is_empty(), "kept the newer {names}; `hookgate undo {} --force` overwrites it", snapshot.id);
        Ok(0)
    }
}

/// What git holds can be overwritten without loss.
fn is_committed(path: &Path) -> bool {
    let is_clean = |repo: Repo| {
        repo.status(path, Depth::Ignored).is_ok_and(|changes| changes.is_empty())
            && repo.tracked(path).is_ok_and(|files| files == [path])
    };
    dirs::work_tree(path).map(Repo::new).is_some_and(is_clean)
}
