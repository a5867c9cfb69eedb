//! Whether a path is in the project, in scratch or elsewhere.

use std::path::Path;

use super::Project;
use super::build_output::Outputs;
use crate::base::{dirs, wildcard};

const SYSTEM_DIRS: &str = "/bin /boot /boot/* /dev /etc /etc/ssh /etc/sudoers.d /etc/pam.d \
    /etc/ssl /home /lib /lib32 /lib64 /opt /root /run /sbin /srv /tmp /usr /usr/bin /usr/lib \
    /usr/lib64 /usr/libexec /usr/local /usr/local/bin /usr/sbin /usr/share /var /var/lib \
    /var/log /Applications /Library /System /System/* /Users /Volumes /private /opt/homebrew /var/db /var/root /var/folders";
const WINDOWS_SYSTEM_DIRS: &str = "/? /?/ /c/Windows /c/Windows/System32 /c/Program?Files \
    /c/Program?Files??x86? /c/ProgramData /c/Users";
/// Below home: caches that their tool rebuilds, which may go whole.
const TOOL_CACHES: &str = ".npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache \
    .cargo/registry .cargo/git .gradle/caches .gradle/daemon .m2/repository .ivy2/cache \
    .nuget/packages .node-gyp .composer/cache .pub-cache .cocoapods/repos .ccache .conda/pkgs \
    .deno/gen .turbo .rustup/downloads .rustup/tmp .terraform.d/plugin-cache .kube/cache go/pkg \
    .local/share/pnpm/store Library/pnpm/store Library/Developer/Xcode/DerivedData \
    Library/Developer/CoreSimulator/Caches \
    AppData/Local/npm-cache AppData/Roaming/npm-cache AppData/Local/pnpm/store AppData/Local/pnpm-cache \
    AppData/Local/Yarn/Cache AppData/Local/pip/cache AppData/Local/pip/Cache AppData/Local/uv/cache \
    AppData/Local/go-build AppData/Local/NuGet/v3-cache AppData/Local/ms-playwright AppData/Local/node-gyp";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Project,
    Scratch,
    Elsewhere,
}

pub struct Places<'a> {
    pub project: &'a Project,
    /// What the policy calls disposable is scratch, unless it holds something precious.
    pub outputs: Outputs<'a>,
}

impl Places<'_> {
    /// The root, a home, or a directory of the operating system's.
    pub fn is_system_or_home(&self, path: &Path) -> bool {
        let spelled = self.project.style.spell(path);
        let is_windows_own =
            self.project.style.is_windows() && wildcard::any_of(WINDOWS_SYSTEM_DIRS, &spelled);
        // On a Mac `/etc`, `/var` and `/tmp` are links into `/private`.
        let linked = spelled
            .strip_prefix("/private")
            .filter(|below| below.starts_with('/'));
        let is_system = (is_windows_own
            || spelled == "/"
            || wildcard::any_of(SYSTEM_DIRS, linked.unwrap_or(&spelled)))
            && !path.starts_with(&self.project.home);
        self.project.home.starts_with(path) || (is_system && self.of(path) == Place::Elsewhere)
    }

    /// The most specific place wins: a project or a home inside `/tmp` is not scratch.
    pub fn of(&self, path: &Path) -> Place {
        let scratch = self
            .project
            .scratch_roots()
            .iter()
            .filter(|root| dirs::is_within(path, root) && path != *root);
        let is_in_cache = || {
            let below_home = path.strip_prefix(&self.project.home);
            below_home.is_ok_and(|below| {
                TOOL_CACHES
                    .split_ascii_whitespace()
                    .any(|dir| below.starts_with(dir))
            })
        };
        let candidates = scratch
            .map(|root| (root.as_path(), Place::Scratch))
            .chain(
                dirs::is_within(path, &self.project.home)
                    .then_some((self.project.home.as_path(), Place::Elsewhere)),
            )
            .chain(
                self.project
                    .root_of(path)
                    .map(|root| (root.as_path(), Place::Project)),
            );
        match candidates
            .max_by_key(|(root, _)| root.as_os_str().len())
            .map_or(Place::Elsewhere, |(_, place)| place)
        {
            Place::Elsewhere if is_in_cache() || self.outputs.is_disposable(path) => Place::Scratch,
            place => place,
        }
    }
}
