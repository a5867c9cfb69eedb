//! Lists a project's unsaved files: edits, untracked files and ignored data, in nested repositories too.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::store;
use crate::policy::file::NetSettings;
use crate::world::git::{Depth, Repo, State};
use crate::world::{World, kinds};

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
    folders: VecDeque<PathBuf>,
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
    let (repositories, folders) = roots(world)
        .into_iter()
        .partition(|root| root.join(".git").exists());
    let mut surveyor = Surveyor {
        world,
        survey: Survey::default(),
        repositories,
        folders,
        max_files: limits.max_files(),
    };
    while surveyor.survey.files.len() < surveyor.max_files && Instant::now() < deadline {
        if let Some(root) = surveyor.repositories.pop_front() {
            surveyor.repository(&root);
        } else if let Some(dir) = surveyor.folders.pop_front() {
            surveyor.folder(&dir);
        } else {
            break;
        }
    }
    surveyor
        .survey
        .unfinished
        .extend(surveyor.repositories.into_iter().chain(surveyor.folders));
    surveyor.survey
}

/// Whether a file that git does not hold is worth a copy, by its name and the policy.
pub fn is_worth_keeping(world: &World, file: &Path) -> bool {
    let is_litter = kinds::is_litter(file) && !world.looks_precious(file);
    !is_litter && !store::is_side_file(file) && !world.is_listed(&world.rules.disposable, file)
}

impl Surveyor<'_> {
    fn repository(&mut self, root: &Path) {
        let repo = Repo::new(root);
        let Ok(mut changes) = repo.status(root, Depth::Ignored) else {
            return self.folders.push_back(root.to_owned());
        };
        changes.sort_by_key(|change| !Depth::Tracked.lists(change.state));
        for change in changes {
            if matches!(change.state, State::Tracked { .. } | State::Concealed(_)) {
                self.add(change.path, Tracking::Tracked);
            } else if !self
                .world
                .is_in_build_output(change.path.parent().unwrap_or(root))
            {
                let is_dir = change
                    .path
                    .symlink_metadata()
                    .is_ok_and(|metadata| metadata.is_dir());
                if is_dir {
                    self.enter(change.path)
                } else {
                    self.add_untracked(change.path)
                }
            }
        }
        self.repositories.extend(
            repo.submodules()
                .into_iter()
                .filter(|dir| dir.join(".git").exists()),
        );
    }

    fn folder(&mut self, dir: &Path) {
        for entry in dir.read_dir().into_iter().flatten().flatten() {
            if self.survey.files.len() >= self.max_files {
                return self.survey.unfinished.push(dir.to_owned());
            }
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => self.enter(entry.path()),
                Ok(kind) if kind.is_file() || kind.is_symlink() => self.add_untracked(entry.path()),
                _ => {}
            }
        }
    }

    fn enter(&mut self, dir: PathBuf) {
        let world = self.world;
        let is_ours = dir == crate::world::dirs::state();
        if is_ours
            || dir.ends_with(".git")
            || world.is_build_output(&dir)
            || world.is_listed(&world.rules.disposable, &dir)
        {
            return;
        }
        if !dir.join(".git").exists() {
            self.folders.push_back(dir);
        } else if !roots(world).contains(&dir) {
            self.repositories.push_back(dir);
        }
    }

    fn add_untracked(&mut self, file: PathBuf) {
        if is_worth_keeping(self.world, &file) {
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
