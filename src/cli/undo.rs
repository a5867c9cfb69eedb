use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::agents::Payload;
use crate::base::{dirs, text};
use crate::effects;
use crate::judge::{self, undoing};
use crate::net::choice;
use crate::net::preview::Preview;
use crate::net::restore::{self, Item, Standing};
use crate::net::snapshots::{self, Snapshot, Weight};
use crate::policy::PolicyFile;
use crate::policy::layers::{self, Stack};
use crate::world::World;

#[derive(clap::Args)]
pub struct Undo {
    /// Default: this project's latest loss
    id: Option<String>,
    /// Restore only this file or folder, from its latest loss
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// List the snapshots, with their files and calls
    #[arg(long)]
    list: bool,
    /// Overwrite files that have changed since, after saving them in a new snapshot
    #[arg(long)]
    force: bool,
}

impl Undo {
    pub fn run(self) -> Result<u8> {
        let payload = Payload::outside_session(std::env::current_dir()?);
        let policy = Stack::load(&payload.project_dir).merged;
        let world = judge::world_of(&payload, &policy);
        let undo = effects::Undo {
            directory: world.cwd.clone(),
            id: self.id.clone(),
            file: self
                .file
                .as_deref()
                .map(|file| world.disk().resolve(&world.cwd, file, false)),
        };
        let candidates = choice::candidates(&undo, &world);
        if self.list {
            return Ok(list(&world, &candidates));
        }
        let snapshot = choice::choose(&undo, &world, &candidates)?;
        let items = choice::items(&undo, &world, snapshot);
        if items.is_empty() {
            println!(
                "Nothing to restore: the files are as they were before `{}`.",
                text::excerpt(&snapshot.command, 80)
            );
        }
        if self.dry_run {
            preview(&world, snapshot, &items);
            return Ok(0);
        }
        if super::is_run_by_an_agent() {
            refuse_guarded(&world, &policy, &items)?;
        }
        if !snapshot.is_stored() {
            snapshot.save()?;
        }
        self.restore(&world, snapshot, &items)?;
        if choice::is_whole(&undo, snapshot) {
            snapshot.mark_undone()?;
        }
        Ok(0)
    }

    fn restore(
        &self,
        world: &World,
        snapshot: &Snapshot,
        items: &[(Item, Standing)],
    ) -> Result<()> {
        let newer: Vec<_> = items
            .iter()
            .filter(|(_, standing)| *standing == Standing::Newer)
            .map(|(item, _)| &item.path)
            .collect();
        let names = text::excerpt(&world.show_all(newer.clone()), 400);
        let overwrites = newer.is_empty()
            || self.force
            || super::confirm(&format!("{names} changed since. Overwrite?"))?;
        let mut overwritten = restore::record_of_undo(world);
        let mut failures = 0;
        for (item, _) in items
            .iter()
            .filter(|(_, standing)| overwrites || *standing != Standing::Newer)
        {
            match item.restore(&mut overwritten) {
                // A closed pipe must not stop it halfway.
                Ok(()) => drop(writeln!(
                    std::io::stdout(),
                    "restored {}",
                    shown(&item.path)
                )),
                Err(error) => {
                    eprintln!(
                        "hookgate: cannot restore {}: {}",
                        shown(&item.path),
                        text::excerpt(&format!("{error:#}"), 400)
                    );
                    failures += 1;
                }
            }
        }
        overwritten.save()?;
        ensure!(
            overwrites,
            "kept the newer {names}; `hookgate undo {} --force` overwrites it",
            snapshot.id
        );
        ensure!(
            failures == 0,
            "{} could not be restored",
            text::count(failures, "file")
        );
        Ok(())
    }
}

fn shown(path: &Path) -> String {
    text::excerpt(&path.display().to_string(), 4096)
}

fn list(world: &World, all: &[Snapshot]) -> u8 {
    if all.is_empty() {
        eprintln!("No snapshots.");
    }
    for snapshot in all {
        let count = text::count(snapshot.files.len(), "file");
        println!(
            "{}  {:.0}  {count}  {}  {}",
            snapshot.id,
            snapshot.time,
            text::excerpt(&snapshot.project, 4096),
            text::excerpt(&snapshot.command, 200)
        );
        let kind = match snapshot.weight {
            Weight::Loss if snapshot.is_undone() => "undone",
            Weight::Loss => "lost",
            Weight::Churn | Weight::Persons => "changed",
        };
        let files: Vec<_> = snapshot
            .files
            .iter()
            .map(|saved| text::to_path(&saved.path))
            .collect();
        println!(
            "    {kind}: {}",
            text::excerpt(&world.show_all(&files), 400)
        );
    }
    0
}

fn refuse_guarded(world: &World, policy: &PolicyFile, items: &[(Item, Standing)]) -> Result<()> {
    let guarded = items
        .iter()
        .filter(|(item, _)| undoing::is_guarded(item, world, policy));
    let guarded: Vec<_> = guarded.map(|(item, _)| &item.path).collect();
    ensure!(
        guarded.is_empty(),
        "only a person can restore {}, in a terminal of their own; `--file PATH` restores the other files",
        text::excerpt(&world.show_all(guarded), 400)
    );
    Ok(())
}

/// The world of the snapshot's own project, in which a file is secret if any policy that it has had says so.
fn world_of_snapshot(snapshot: &Snapshot) -> World {
    let project = text::to_path(&snapshot.project);
    let mut policy = Stack::load(&project).merged;
    let own = project.join(dirs::PROJECT_POLICY);
    let saved = restore::items(snapshot)
        .into_iter()
        .find(|item| item.path == own);
    for file in saved.map(|item| item.content).into_iter().chain([own]) {
        if let Some(Ok(layer)) = layers::read(&file) {
            policy.standalone_paths.push(layer.file.paths);
        }
    }
    judge::world_of(&Payload::outside_session(project), &policy)
}

fn preview(world: &World, snapshot: &Snapshot, items: &[(Item, Standing)]) {
    let own_world = world_of_snapshot(snapshot);
    let mut of_project = snapshots::list();
    of_project.retain(|other| other.project == snapshot.project);
    let preview = Preview::new(&own_world, snapshot, &of_project);
    for (item, standing) in items {
        let name = text::excerpt(&world.show(&item.path), 400);
        match item.obstacle() {
            Err(error) => {
                println!("cannot restore {name}: {error:#}");
                continue;
            }
            Ok(()) if *standing == Standing::Newer => {
                println!("would ask before restoring {name}, which has changed since")
            }
            Ok(()) => println!("would restore {name}"),
        }
        print!("{}", preview.diff(item, &name).unwrap_or_default());
    }
}
