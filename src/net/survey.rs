//! Lists a project's unsaved files: edits, untracked files and ignored data, in nested repositories too.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::store;
use crate::bounds::MAX_OUTPUT_ENTRIES;
use crate::policy::file::NetSettings;
use crate::world::git::{Depth, Repo, State};
use crate::world::{World, dirs};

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
    output_entries_left: usize,
    max_files: usize,
}

/// The work trees that a session may change: its project's, and the linked one that it has moved into.
pub fn roots(world: &World) -> Vec<PathBuf> {
    let mut roots: Vec<_> = world
        .project_roots()
        .first()
        .into_iter()
        .chain(world.project_root_of(&world.cwd))
        .cloned()
        .collect();
    roots.dedup();
    roots
}

/// Repositories come before plain folders, and near folders before deep ones, so that data is what a limit cuts off.
pub fn survey(world: &World, limits: &NetSettings, deadline: Instant) -> Survey {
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
        output_entries_left: MAX_OUTPUT_ENTRIES,
        max_files: limits.max_files(),
    };
    while surveyor.survey.files.len() < surveyor.max_files && Instant::now() < deadline {
        if let Some(root) = surveyor.repositories.pop_front() {
            surveyor.repository(&root);
        } else if let Some((dir, state)) = surveyor.folders.pop_front() {
            surveyor.folder(&dir, state);
        } else if surveyor.output_entries_left > 0
            && let Some((dir, state)) = surveyor.outputs.pop_front()
        {
            let entries = surveyor.folder(&dir, state);
            surveyor.output_entries_left = surveyor.output_entries_left.saturating_sub(entries);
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
    !world.is_build_output(file, state) && !store::is_side_file(file) && !world.is_disposable(file)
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

    /// Returns how many entries it looked at.
    fn folder(&mut self, dir: &Path, state: State) -> usize {
        let mut entries = 0;
        for entry in dir.read_dir().into_iter().flatten().flatten() {
            if self.survey.files.len() >= self.max_files {
                self.survey.unfinished.push(dir.to_owned());
                break;
            }
            entries += 1;
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => self.enter(entry.path(), state),
                Ok(kind) if kind.is_file() || kind.is_symlink() => {
                    self.add_untracked(entry.path(), state)
                }
                _ => {}
            }
        }
        entries
    }

    fn enter(&mut self, dir: PathBuf, state: State) {
        let world = self.world;
        if dir.ends_with(".git") || !world.may_hold_unsaved(&dir) || dir == dirs::state() {
            return;
        }
        let is_disposable = world.is_disposable(&dir);
        if !is_disposable && world.is_nested_repository(&dir) {
            if !roots(world).contains(&dir) {
                self.repositories.push_back(dir);
            }
        } else if is_disposable || world.output_at(&dir).is_some() {
            self.outputs.push_back((dir, state));
        } else {
            self.folders.push_back((dir, state));
        }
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
