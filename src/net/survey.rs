//! Lists a project's unsaved files: edits, untracked files and ignored data, in nested repositories too.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::store;
use crate::base::bounds::OutputSearch;
use crate::base::dirs;
use crate::git::{Depth, Repo, State};
use crate::policy::file::NetSettings;
use crate::world::World;

#[derive(Default)]
pub struct Survey {
    /// Each with whether git tracks it.
    pub files: Vec<(PathBuf, Tracking)>,
    /// Folders and repositories that were not looked through to their end.
    pub unfinished: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tracking {
    Tracked,
    Untracked,
}

struct Surveyor<'a> {
    world: &'a World,
    survey: Survey,
    repositories: VecDeque<PathBuf>,
    /// Each with the state in which git has all that it holds.
    folders: VecDeque<(PathBuf, State)>,
    /// Build output, in which only precious files are looked for.
    outputs: VecDeque<(PathBuf, State)>,
    max_files: usize,
}

/// The work trees that a session may change: its project's, and the linked one that it has moved into.
pub fn roots(world: &World) -> Vec<PathBuf> {
    let mut roots: Vec<_> = world
        .project
        .roots()
        .first()
        .into_iter()
        .chain(world.project.root_of(&world.cwd))
        .cloned()
        .collect();
    roots.dedup();
    roots
}

/// Repositories come before plain folders, and near folders before deep ones, so that data is what a limit cuts off.
pub fn survey(
    world: &World,
    limits: &NetSettings,
    search: OutputSearch,
    deadline: Instant,
) -> Survey {
    let (repositories, folders): (_, VecDeque<_>) = roots(world)
        .into_iter()
        .partition(|root| root.join(".git").exists());
    let mut surveyor = Surveyor {
        world,
        survey: Survey::default(),
        repositories,
        folders: folders
            .into_iter()
            .map(|dir| (dir, State::Untracked))
            .collect(),
        outputs: VecDeque::new(),
        max_files: limits.max_files(),
    };
    let mut output_folders_left = search.folders;
    while surveyor.survey.files.len() < surveyor.max_files && Instant::now() < deadline {
        if let Some(root) = surveyor.repositories.pop_front() {
            surveyor.repository(&root);
        } else if let Some((dir, state)) = surveyor.folders.pop_front() {
            surveyor.folder(&dir, state, usize::MAX, Surveyor::enter);
        } else if output_folders_left > 0
            && let Some((dir, state)) = surveyor.outputs.pop_front()
        {
            output_folders_left -= 1;
            surveyor.output(dir, state, search.entries_per_folder);
        } else {
            break;
        }
    }
    let unfinished = &mut surveyor.survey.unfinished;
    unfinished.extend(surveyor.repositories);
    let folders = surveyor.folders.into_iter().chain(surveyor.outputs);
    unfinished.extend(folders.map(|(dir, _)| dir));
    surveyor.survey
}

/// Whether a file that git does not hold is worth a copy. `state` says whether git ignores it.
pub fn is_worth_keeping(world: &World, file: &Path, state: State) -> bool {
    !world.outputs().is_build_output(file, state)
        && !store::is_side_file(file)
        && !world.outputs().is_disposable(file)
}

impl Surveyor<'_> {
    fn repository(&mut self, root: &Path) {
        let repo = Repo::new(root);
        let Ok(mut changes) = repo.status(root, Depth::Ignored) else {
            return self.folders.push_back((root.to_owned(), State::Untracked));
        };
        changes.sort_by_key(|change| !Depth::Tracked.lists(change.state));
        for change in changes {
            if matches!(change.state, State::Tracked { .. } | State::Concealed(_)) {
                self.add(change.path, Tracking::Tracked);
            } else if change.path.is_dir() && !change.path.is_symlink() {
                self.enter(change.path, change.state);
            } else {
                self.add_untracked(change.path, change.state);
            }
        }
        self.repositories.extend(
            repo.submodules()
                .into_iter()
                .filter(|dir| dir.join(".git").exists()),
        );
    }

    fn folder(
        &mut self,
        dir: &Path,
        state: State,
        max_entries: usize,
        on_folder: fn(&mut Self, PathBuf, State),
    ) {
        let entries = dir.read_dir().into_iter().flatten().flatten();
        for (count, entry) in entries.enumerate() {
            if count >= max_entries || self.survey.files.len() >= self.max_files {
                return self.survey.unfinished.push(dir.to_owned());
            }
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => on_folder(self, entry.path(), state),
                Ok(kind) if kind.is_file() || kind.is_symlink() => {
                    self.add_untracked(entry.path(), state)
                }
                _ => {}
            }
        }
    }

    /// Asking what a folder is costs system calls, so those within output are asked about only in their turn.
    fn output(&mut self, dir: PathBuf, state: State, max_entries: usize) {
        if !self.is_worth_entering(&dir) {
            return;
        }
        if self.is_output(&dir) {
            let postpone = |it: &mut Self, dir, state| it.outputs.push_back((dir, state));
            self.folder(&dir, state, max_entries, postpone);
        } else {
            self.queue_work(dir, state);
        }
    }

    fn enter(&mut self, dir: PathBuf, state: State) {
        if !self.is_worth_entering(&dir) {
            return;
        }
        if self.is_output(&dir) {
            self.outputs.push_back((dir, state));
        } else {
            self.queue_work(dir, state);
        }
    }

    /// For a folder that is not output.
    fn queue_work(&mut self, dir: PathBuf, state: State) {
        if !self.world.losses().is_nested_repository(&dir) {
            self.folders.push_back((dir, state));
        } else if !roots(self.world).contains(&dir) {
            self.repositories.push_back(dir);
        }
    }

    fn is_worth_entering(&self, dir: &Path) -> bool {
        !dir.ends_with(".git") && self.world.outputs().may_hold_unsaved(dir) && dir != dirs::state()
    }

    fn is_output(&self, dir: &Path) -> bool {
        let world = self.world;
        world.outputs().is_disposable(dir)
            || (world.outputs().at(dir).is_some() && !world.losses().is_nested_repository(dir))
    }

    fn add_untracked(&mut self, file: PathBuf, state: State) {
        if is_worth_keeping(self.world, &file, state) {
            self.add(file, Tracking::Untracked);
        }
    }

    fn add(&mut self, file: PathBuf, tracking: Tracking) {
        if self.survey.files.len() < self.max_files {
            self.survey.files.push((file, tracking));
        } else if let Some(dir) = file
            .parent()
            .filter(|dir| self.survey.unfinished.last().is_none_or(|last| last != dir))
        {
            self.survey.unfinished.push(dir.to_owned());
        }
    }
}
