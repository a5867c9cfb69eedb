//! Whether a path is in the project, in scratch or elsewhere.

use std::path::{Path, PathBuf};

use super::{World, dirs, git};

pub const TEMP_ROOTS: &str = "/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm";
const SYSTEM_DIRS: &str = "/bin /boot /boot/* /dev /etc /etc/ssh /etc/sudoers.d /etc/pam.d \
    /etc/ssl /home /lib /lib32 /lib64 /opt /root /run /sbin /srv /tmp /usr /usr/bin /usr/lib \
    /usr/lib64 /usr/libexec /usr/local /usr/local/bin /usr/sbin /usr/share /var /var/lib \
    /var/log /Applications /Library /System /System/* /Users /private /private/etc /private/var";
/// Below home: directories that hold other programs' caches.
const CACHE_ROOTS: &str = ".cache Library/Caches";
/// Below home: caches that their tool rebuilds, which may go whole.
const TOOL_CACHES: &str = ".npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache \
    .cargo/registry .cargo/git .gradle/caches .gradle/daemon .m2/repository .ivy2/cache \
    .nuget/packages .node-gyp .composer/cache .pub-cache .cocoapods/repos .ccache .conda/pkgs \
    .deno/gen .turbo .rustup/downloads .rustup/tmp .terraform.d/plugin-cache .kube/cache go/pkg \
    .local/share/pnpm/store Library/pnpm/store Library/Developer/Xcode/DerivedData";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Project,
    Scratch,
    Elsewhere,
}

/// The team's own path patterns.
#[derive(Clone, Default)]
pub struct PathRules {
    pub precious: Vec<String>,
    pub disposable: Vec<String>,
    pub secret: Vec<String>,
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
            let mut scratch_roots: Vec<PathBuf> =
                TEMP_ROOTS.split(' ').map(PathBuf::from).collect();
            scratch_roots.extend(CACHE_ROOTS.split(' ').map(|cache| self.home.join(cache)));
            let named = ["TMPDIR", "XDG_CACHE_HOME", "RUNNER_TEMP"]
                .into_iter()
                .filter_map(dirs::from_env);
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
            .filter(|root| path.starts_with(root))
            .max_by_key(|root| root.as_os_str().len())
    }

    /// The root, a home, or a directory of the operating system's.
    pub fn is_system_or_home(&self, path: &Path) -> bool {
        let is_system = super::pattern::any_of(SYSTEM_DIRS, &path.to_string_lossy())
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
            .filter(|root| path.starts_with(root) && path != *root);
        let caches = TOOL_CACHES.split_ascii_whitespace();
        let in_cache = path
            .strip_prefix(&self.home)
            .is_ok_and(|below| caches.clone().any(|dir| below.starts_with(dir)));
        let candidates = scratch
            .map(|root| (root.as_path(), Place::Scratch))
            .chain(
                path.starts_with(&self.home)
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
            Place::Elsewhere if in_cache || self.is_listed(&self.rules.disposable, path) => {
                Place::Scratch
            }
            place => place,
        }
    }
}
