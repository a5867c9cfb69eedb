//! Where the project and the scratch folders are, and what the team has said of their paths.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use once_cell::unsync::OnceCell;

use super::path_list::{Compiled, Lists};
use crate::base::{Errors, PathStyle, dirs};
use crate::git;

pub const TEMP_ROOTS: &str = "/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm";
/// Below home: directories that hold other programs' caches.
const CACHE_ROOTS: &str = ".cache Library/Caches";

/// The team's own path patterns.
#[derive(Clone, Default, Hash)]
pub struct PathRules {
    pub precious: Lists,
    pub protected: Lists,
    pub add_only: Lists,
    pub secret: Lists,
    pub disposable: Vec<String>,
}

struct Layout {
    /// The project's work trees, the one in use first.
    project: Vec<PathBuf>,
    scratch_roots: Vec<PathBuf>,
}

pub struct Project {
    pub rules: PathRules,
    lists: Compiled,
    pub(super) style: PathStyle,
    pub(super) home: PathBuf,
    dir: PathBuf,
    layout: OnceCell<Layout>,
}

impl Project {
    /// `dir` is any real directory of the project.
    pub fn new(
        dir: PathBuf,
        rules: PathRules,
        style: PathStyle,
        home: &Path,
        errors: Rc<Errors>,
    ) -> Self {
        Self {
            rules,
            lists: Compiled::new(style, home, errors),
            style,
            home: home.to_owned(),
            dir,
            layout: OnceCell::new(),
        }
    }

    /// Matches policy patterns, which are absolute, start with `~/`, or are relative to the project.
    pub fn is_listed(&self, patterns: &[String], path: &Path) -> bool {
        self.lists.cover(patterns, path, || self.root_of(path))
    }

    pub fn is_covered(&self, lists: &Lists, path: &Path) -> bool {
        lists.0.iter().any(|list| self.is_listed(list, path))
    }

    /// Whether a pattern spells out a way through `dir`, or names a folder that holds it.
    pub fn is_led_into(&self, lists: &Lists, dir: &Path) -> bool {
        self.lists.lead_into(lists, dir, || self.root_of(dir))
    }

    pub(super) fn scratch_roots(&self) -> &[PathBuf] {
        &self.layout().scratch_roots
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let top = dirs::project_of(&self.dir);
            let mut project = vec![top.to_owned()];
            project.extend(git::other_work_trees(top));
            project.retain(|root| !self.home.starts_with(root));
            let (usual, variables) = if self.style.is_windows() {
                (
                    "/c/Windows/Temp",
                    "TEMP TMP TMPDIR XDG_CACHE_HOME RUNNER_TEMP",
                )
            } else {
                (TEMP_ROOTS, "TMPDIR XDG_CACHE_HOME RUNNER_TEMP")
            };
            let mut scratch_roots: Vec<PathBuf> =
                usual.split(' ').map(|root| self.style.path(root)).collect();
            scratch_roots.extend(CACHE_ROOTS.split(' ').map(|cache| self.home.join(cache)));
            let named = variables.split(' ').filter_map(dirs::from_env);
            scratch_roots.extend(
                named
                    .map(|root| dirs::real(&root))
                    .filter(|root| !self.home.starts_with(root)),
            );
            Layout {
                project,
                scratch_roots,
            }
        })
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.layout().project
    }

    pub fn root_of(&self, path: &Path) -> Option<&PathBuf> {
        self.roots()
            .iter()
            .filter(|root| dirs::is_within(path, root))
            .max_by_key(|root| root.as_os_str().len())
    }

    /// The work tree whose history records a change to `path`. What lies outside them all is recorded where the call is
    /// made, in `cwd`.
    pub fn tree_of(&self, path: &Path, cwd: &Path) -> &Path {
        let root = self.root_of(path).or_else(|| self.root_of(cwd));
        root.or(self.roots().first()).unwrap_or(&self.home)
    }

    pub fn is_scratch_root(&self, path: &Path) -> bool {
        self.layout().scratch_roots.iter().any(|root| root == path)
    }
}
