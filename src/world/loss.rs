//! What would be gone for good if a path were deleted.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::git::{Change, Depth, Repo, State};
use super::{Entry, Kind, World, dirs, kinds};

/// Entries looked at in one untracked or ignored directory.
const MAX_WALK: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    Precious,
    Uncommitted,
    /// Worth a snapshot but no refusal: a link, or an untracked file made during this session.
    Slight,
}

#[derive(Clone, Debug)]
pub struct Lost {
    pub path: PathBuf,
    pub worth: Worth,
}

pub fn paths_worth(lost: &[Lost], worth: Worth) -> Vec<&PathBuf> {
    lost.iter().filter(|lost| lost.worth == worth).map(|lost| &lost.path).collect()
}

impl World {
    /// The real paths whose content is at or below `path` once earlier steps have moved things about.
    pub fn origins(&self, path: &Path) -> Vec<PathBuf> {
        let own = match self.entry(path) {
            None | Some(Entry::Edited(_)) => Some(path.to_owned()),
            Some(Entry::Moved(source)) => Some(source),
            Some(_) => None,
        };
        let moved_in = self.entries_below(path).into_iter().filter_map(|(_, entry)| match entry {
            Entry::Moved(source) => Some(source),
            _ => None,
        });
        own.into_iter().chain(moved_in).filter(|origin| origin.symlink_metadata().is_ok()).collect()
    }

    /// What git could not give back of the real path `origin`, which goes as part of `doomed`.
    pub fn loss(&self, origin: &Path, doomed: &Path) -> Vec<Lost> {
        let lost = match self.entry(origin) {
            Some(Entry::Gone) => self.on_real_disk(|| self.unsaved_at(origin)),
            _ => self.unsaved_at(origin),
        };
        self.without_backups(lost, doomed)
    }

    /// `loss`, at a cost that does not grow with the repository. It may list a file too many, so no refusal rests on it.
    pub fn likely_loss(&self, path: &Path) -> Vec<Lost> {
        match self.repo_of_work(path).and_then(|repo| repo.glance_at(path)) {
            Some(changes) => self.without_backups(changes.iter().flat_map(|it| self.unsaved_in(it)).collect(), path),
            None => self.loss(path, path),
        }
    }

    /// A repository of the whole home directory says nothing about a project in it.
    fn repo_of_work(&self, path: &Path) -> Option<Rc<Repo>> {
        self.repo_at(path).filter(|repo| !self.home.starts_with(&repo.root))
    }

    pub fn without_backups(&self, mut lost: Vec<Lost>, doomed: &Path) -> Vec<Lost> {
        lost.retain(|lost| {
            !self.is_backed_up(&lost.path, doomed) && !self.is_listed(&self.rules.disposable, &lost.path)
        });
        lost
    }

    /// The precious file that overwriting `path` would destroy.
    pub fn precious_at(&self, path: &Path) -> Option<PathBuf> {
        let candidate = match self.entry(path) {
            Some(Entry::Moved(source)) => source,
            None | Some(Entry::Edited(_)) => path.to_owned(),
            Some(_) => return None,
        };
        let has_content = || candidate.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        let is_lost = || self.loss(&candidate, path).iter().any(|lost| lost.worth == Worth::Precious);
        (self.looks_precious(&candidate) && has_content() && is_lost()).then_some(candidate)
    }

    fn on_real_disk<T>(&self, ask: impl FnOnce() -> T) -> T {
        let checkpoint = self.checkpoint();
        self.rewind(Default::default());
        let answer = ask();
        self.rewind(checkpoint);
        answer
    }

    fn unsaved_at(&self, path: &Path) -> Vec<Lost> {
        let Some(repo) = self.repo_of_work(path) else { return self.unsaved_in(&Change::new(path, State::Untracked)) };
        let mut above = path.ancestors().take_while(|dir| *dir != repo.root);
        if above.any(|dir| kinds::is_tool_output(dir) && self.or_report(repo.is_ignored(dir))) {
            return Vec::new();
        }
        let mut lost: Vec<_> =
            self.changes(&repo, path, Depth::Ignored).iter().flat_map(|change| self.unsaved_in(change)).collect();
        for submodule in repo.submodules().iter().filter(|dir| dir.starts_with(path) && dir.join(".git").exists()) {
            lost.extend(self.unsaved_at(submodule));
        }
        lost
    }

    /// The files of one status entry that are worth something.
    pub fn unsaved_in(&self, change: &Change) -> Vec<Lost> {
        let path = &change.path;
        if let State::Tracked { .. } = change.state {
            let exists = self.kind(path) == Some(Kind::File);
            return exists.then(|| Lost { path: path.clone(), worth: Worth::Uncommitted }).into_iter().collect();
        }
        let is_ignored = change.state == State::Ignored;
        let top = dirs::work_tree(path).or(self.project_root_of(path).map(PathBuf::as_path));
        let is_rebuildable =
            |dir: &Path| kinds::is_tool_output(dir) || (kinds::is_output_dir(dir) && !holds_sources(self, dir));
        if top.is_some_and(|top| {
            path.ancestors().take_while(|dir| *dir != top).any(|dir| dir.is_dir() && is_rebuildable(dir))
        }) {
            return Vec::new();
        }
        let files = match self.kind(path) {
            Some(Kind::Dir) if is_ignored && path.join(".git").exists() => return self.unsaved_at(path),
            Some(Kind::Dir) => self.files_below(path, MAX_WALK, |dir| !is_rebuildable(dir) && !dir.ends_with(".git")),
            Some(_) => vec![path.clone()],
            None => Vec::new(),
        };
        let worth = |file: PathBuf| {
            let is_precious = self.looks_precious(&file);
            if !is_precious && (is_ignored || kinds::is_litter(&file)) {
                return None;
            }
            let metadata = file.symlink_metadata().ok()?;
            let born = metadata.created().or_else(|_| metadata.modified()).ok();
            let worth = match born.zip(self.session_start()) {
                _ if !metadata.is_file() => Worth::Slight,
                Some((born, start)) if born > start && self.project_root_of(&file).is_some() => Worth::Slight,
                _ if is_precious => Worth::Precious,
                _ => Worth::Uncommitted,
            };
            Some(Lost { path: file, worth })
        };
        files.into_iter().filter_map(worth).collect()
    }
}

/// A directory called `build` or `out` holds sources if git tracks something in it.
fn holds_sources(world: &World, dir: &Path) -> bool {
    world
        .repo_at(dir)
        .is_some_and(|repo| !world.or_report(repo.is_ignored(dir)) && !world.or_report(repo.tracked(dir)).is_empty())
}
