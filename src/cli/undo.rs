use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::agents::Payload;
use crate::hook::judge;
use crate::net::restore::{self, Item, Standing};
use crate::net::snapshots::{self, Snapshot, Weight};
use crate::net::unfinished;
use crate::policy::PolicyFile;
use crate::world::{World, dirs, read_regular, text};

const MAX_DIFFED_BYTES: usize = 1 << 20;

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
        let world = judge::world_of(
            &Payload::outside_session(std::env::current_dir()?),
            &PolicyFile::default(),
        );
        let only = self
            .file
            .as_deref()
            .map(|file| world.resolve(&world.cwd, file, false));
        let is_wanted = |path: &Path| only.as_ref().is_none_or(|only| path.starts_with(only));
        // In this order, a loss is found even if a hook is recording it just now.
        let mut all: Vec<_> = unfinished::loss(&world).into_iter().collect();
        all.extend(snapshots::list());
        all.retain(|snapshot| {
            snapshot
                .files
                .iter()
                .any(|saved| is_wanted(&text::to_path(&saved.path)))
        });
        if self.list {
            return Ok(list(&world, &all));
        }
        let snapshot = self.choose(&world, &all)?;
        let mut items = restore::items(snapshot);
        items.retain(|item| is_wanted(&item.path));
        let is_whole = items.len() == restore::items(snapshot).len();
        let items: Vec<_> = items
            .iter()
            .map(|item| (item, item.standing(&world)))
            .filter(|(_, standing)| *standing != Standing::Same)
            .collect();
        if items.is_empty() {
            println!(
                "Nothing to restore: the files are as they were before `{}`.",
                text::excerpt(&snapshot.command, 80)
            );
        }
        if self.dry_run {
            for (item, standing) in &items {
                preview(&world, item, *standing);
            }
            return Ok(0);
        }
        if !snapshot.is_stored() {
            snapshot.save()?;
        }
        self.restore(&world, snapshot, &items)?;
        if is_whole {
            snapshot.mark_undone()?;
        }
        Ok(0)
    }

    /// The latest loss that is not undone. Without one, an ordinary change will do, if it is the very latest.
    fn choose<'a>(&self, world: &World, all: &'a [Snapshot]) -> Result<&'a Snapshot> {
        if let Some(id) = &self.id {
            return all
                .iter()
                .find(|snapshot| snapshot.id == *id)
                .with_context(|| format!("no snapshot {id}; see `hookgate undo --list`"));
        }
        let project = dirs::project_of(&world.cwd);
        let is_ours = |snapshot: &&Snapshot| {
            let root = text::to_path(&snapshot.project);
            self.file.is_some()
                || root == project
                || world.project_roots().contains(&root)
                || (world.cwd.starts_with(&root) && !root.join(".git").exists())
        };
        let mut ours = all.iter().filter(is_ours);
        let loss = ours
            .clone()
            .find(|snapshot| snapshot.weight == Weight::Loss && !snapshot.is_undone());
        let is_open = |snapshot: &&Snapshot| {
            self.file.is_some() || (snapshot.weight != Weight::Persons && !snapshot.is_undone())
        };
        loss.or_else(|| ours.next().filter(is_open))
            .context(match self.file {
                Some(_) => "no snapshot holds that file",
                None => {
                    "this project has no snapshots left to undo; `hookgate undo --list` shows \
                all that is kept"
                }
            })
    }

    fn restore(
        &self,
        world: &World,
        snapshot: &Snapshot,
        items: &[(&Item, Standing)],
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

/// The agent may run this too, so a credential file's lines stay unshown.
fn preview(world: &World, item: &Item, standing: Standing) {
    let name = text::excerpt(&world.show(&item.path), 400);
    match item.obstacle() {
        Err(error) => return println!("cannot restore {name}: {error:#}"),
        Ok(()) if standing == Standing::Newer => {
            println!("would ask before restoring {name}, which has changed since")
        }
        Ok(()) => println!("would restore {name}"),
    }
    let text_of = |file: &Path| {
        String::from_utf8(read_regular(file).unwrap_or_default())
            .ok()
            .filter(|text| text.len() < MAX_DIFFED_BYTES && !text.contains('\0'))
    };
    if let (Some(now), Some(saved), None) = (
        text_of(&item.path),
        text_of(&item.content),
        world.credential_kind(&item.path),
    ) {
        let diff = similar::TextDiff::from_lines(&now, &saved)
            .unified_diff()
            .header(&name, &name)
            .to_string();
        print!(
            "{}",
            world.redact(&diff).replace(
                |character: char| character.is_control() && !character.is_ascii_whitespace(),
                " "
            )
        );
    }
}
