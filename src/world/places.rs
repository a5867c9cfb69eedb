//! Whether a path is in the project, in scratch or elsewhere.

use std::path::{Path, PathBuf};

use super::path_list::Lists;
use super::{World, git};
use crate::base::{dirs, path_style, text, wildcard};

pub const TEMP_ROOTS: &str = "/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm";
const SYSTEM_DIRS: &str = "/bin /boot /boot/* /dev /etc /etc/ssh /etc/sudoers.d /etc/pam.d \
    /etc/ssl /home /lib /lib32 /lib64 /opt /root /run /sbin /srv /tmp /usr /usr/bin /usr/lib \
    /usr/lib64 /usr/libexec /usr/local /usr/local/bin /usr/sbin /usr/share /var /var/lib \
    /var/log /Applications /Library /System /System/* /Users /private /private/etc /private/var";
const WINDOWS_SYSTEM_DIRS: &str = "/? /?/ /c/Windows /c/Windows/System32 /c/Program?Files \
    /c/Program?Files??x86? /c/ProgramData /c/Users";
/// Below home: directories that hold other programs' caches.
const CACHE_ROOTS: &str = ".cache Library/Caches";
/// Below home: caches that their tool rebuilds, which may go whole.
const TOOL_CACHES: &str = ".npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache \
    .cargo/registry .cargo/git .gradle/caches .gradle/daemon .m2/repository .ivy2/cache \
    .nuget/packages .node-gyp .composer/cache .pub-cache .cocoapods/repos .ccache .conda/pkgs \
    .deno/gen .turbo .rustup/downloads .rustup/tmp .terraform.d/plugin-cache .kube/cache go/pkg \
    .local/share/pnpm/store Library/pnpm/store Library/Developer/Xcode/DerivedData \
    AppData/Local/npm-cache AppData/Roaming/npm-cache AppData/Local/pnpm/store AppData/Local/pnpm-cache \
    AppData/Local/Yarn/Cache AppData/Local/pip/cache AppData/Local/pip/Cache AppData/Local/uv/cache \
    AppData/Local/go-build AppData/Local/NuGet/v3-cache AppData/Local/ms-playwright AppData/Local/node-gyp";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Project,
    Scratch,
    Elsewhere,
}

/// The team's own path patterns.
#[derive(Clone, Default)]
pub struct PathRules {
    pub precious: Lists,
    pub protected: Lists,
    pub add_only: Lists,
    pub secret: Lists,
    pub disposable: Vec<String>,
}

pub(super) struct Layout {
    /// The project's work trees, the one in use first.
    project: Vec<PathBuf>,
    scratch_roots: Vec<PathBuf>,
}

impl World {
    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let dir = if self.project_dir == self.cwd {
                self.cwd.clone()
            } else {
                dirs::real(&self.project_dir)
            };
            let top = dirs::project_of(&dir);
            let mut project = vec![top.to_owned()];
            project.extend(git::other_work_trees(top));
            project.retain(|root| !self.home.starts_with(root));
            let (usual, variables) = if path_style::is_windows() {
                (
                    "/c/Windows/Temp",
                    "TEMP TMP TMPDIR XDG_CACHE_HOME RUNNER_TEMP",
                )
            } else {
                (TEMP_ROOTS, "TMPDIR XDG_CACHE_HOME RUNNER_TEMP")
            };
            let mut scratch_roots: Vec<PathBuf> = usual.split(' ').map(text::to_path).collect();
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

    pub fn project_roots(&self) -> &[PathBuf] {
        &self.layout().project
    }

    pub fn project_root_of(&self, path: &Path) -> Option<&PathBuf> {
        self.project_roots()
            .iter()
            .filter(|root| dirs::is_within(path, root))
            .max_by_key(|root| root.as_os_str().len())
    }

    /// The root, a home, or a directory of the operating system's.
    pub fn is_system_or_home(&self, path: &Path) -> bool {
        let spelled = text::from_os(path);
        let is_windows_own =
            path_style::is_windows() && wildcard::any_of(WINDOWS_SYSTEM_DIRS, &spelled);
        let is_system =
            (is_windows_own || spelled == "/" || wildcard::any_of(SYSTEM_DIRS, &spelled))
                && !path.starts_with(&self.home);
        self.home.starts_with(path) || (is_system && self.place(path) == Place::Elsewhere)
    }

    pub fn is_scratch_root(&self, path: &Path) -> bool {
        self.layout().scratch_roots.iter().any(|root| root == path)
    }

    /// The most specific place wins: a project or a home inside `/tmp` is not scratch.
    pub fn place(&self, path: &Path) -> Place {
        let scratch = self
            .layout()
            .scratch_roots
            .iter()
            .filter(|root| dirs::is_within(path, root) && path != *root);
        let is_in_cache = || {
            let below_home = path.strip_prefix(&self.home);
            below_home.is_ok_and(|below| {
                TOOL_CACHES
                    .split_ascii_whitespace()
                    .any(|dir| below.starts_with(dir))
            })
        };
        let candidates = scratch
            .map(|root| (root.as_path(), Place::Scratch))
            .chain(
                dirs::is_within(path, &self.home)
                    .then_some((self.home.as_path(), Place::Elsewhere)),
            )
            .chain(
                self.project_root_of(path)
                    .map(|root| (root.as_path(), Place::Project)),
            );
        match candidates
            .max_by_key(|(root, _)| root.as_os_str().len())
            .map_or(Place::Elsewhere, |(_, place)| place)
        {
            Place::Elsewhere if is_in_cache() || self.is_disposable(path) => Place::Scratch,
            place => place,
        }
    }
}
