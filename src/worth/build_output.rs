//! What a tool made and can make again, and the precious files that lie among it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Project;
use super::path_list::Lists;
use crate::base::{dirs, file_names, text, wildcard};
use crate::disk::read_regular;
use crate::git::{Repositories, State};
use crate::secrets::tokens;

/// All that Python's tools put at the top of a virtual environment.
const VENV_ENTRIES: &str = "pyvenv.cfg .gitignore .lock CACHEDIR.TAG bin lib lib64 include share etc man \
    Scripts Lib Include";
/// Composer, Go and Bundler leave one of these in the `vendor` folder that they fill.
const VENDOR_MARKERS: [&str; 3] = ["autoload.php", "modules.txt", "bundle"];
/// Nobody keeps a file in these. Terraform's state and Vercel's env files there are fetched again.
const NEVER_SHARED: &str = "__pycache__ .terraform .vercel";

/// Why a folder is build output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Maker {
    /// It has a usual name, such as `tmp`, and git ignores it. People and programs keep files there too.
    Convention,
    Tool,
    PackageManager,
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub maker: Maker,
    /// Whether a file with a precious name is precious here. Deep in a tool's folder it is the tool's own, as a
    /// package's test key is.
    trusts_names: bool,
}

/// What has been found out about each directory.
#[derive(Default)]
pub struct KnownOutputs(RefCell<HashMap<PathBuf, Option<Output>>>);

pub struct Outputs<'a> {
    pub git: Repositories<'a>,
    pub project: &'a Project,
    pub known: &'a KnownOutputs,
}

impl Outputs<'_> {
    /// The build output that `dir` is or lies in.
    pub fn at(&self, dir: &Path) -> Option<Output> {
        if let Some(known) = self.known.0.borrow().get(dir) {
            return *known;
        }
        let top = match self.project.root_of(dir) {
            Some(root) => Some(root.as_path()),
            None => dirs::work_tree(dir),
        };
        let output = top
            .filter(|top| *top != dir)
            .and_then(|_| self.output_below(dir.parent()?, dir));
        self.known.0.borrow_mut().insert(dir.to_owned(), output);
        output
    }

    fn output_below(&self, parent: &Path, dir: &Path) -> Option<Output> {
        let around = self.at(parent);
        if let Some(Output { maker, .. }) = around
            && maker >= Maker::Tool
        {
            let maker = if file_names::holds_packages(dir) {
                Maker::PackageManager
            } else {
                maker
            };
            return Some(Output {
                maker,
                trusts_names: false,
            });
        }
        let own = self.maker_of(dir).map(|maker| Output {
            maker,
            trusts_names: !text::among(file_names::name_of(dir), NEVER_SHARED),
        });
        // A repository that someone cloned into `tmp` has its own sources.
        own.or(around.filter(|_| !dir.join(".git").exists()))
    }

    fn maker_of(&self, dir: &Path) -> Option<Maker> {
        let holds = |name: &&str| dir.join(name).exists();
        // CMake leaves its cache among the sources too.
        let is_cmakes = || holds(&"CMakeCache.txt") && !holds(&"CMakeLists.txt");
        if file_names::holds_packages(dir) || (dir.ends_with("Pods") && holds(&"Manifest.lock")) {
            Some(Maker::PackageManager)
        } else if file_names::is_tool_output(dir) || self.is_marked(dir) {
            (!self.holds_sources(dir)).then_some(Maker::Tool)
        } else if is_cmakes() && self.is_left_to_tools(dir) {
            // What was built there is run there too, and keeps its data beside itself.
            Some(Maker::Convention)
        } else if is_cmakes() {
            (holds(&"CMakeFiles") && !self.holds_sources(dir)).then_some(Maker::Tool)
        } else if !file_names::is_named_like_output(dir) || !self.is_left_to_tools(dir) {
            None
        } else if file_names::is_likely_tool_output(dir) {
            Some(Maker::Tool)
        } else if dir.ends_with("vendor") && VENDOR_MARKERS.iter().any(holds) {
            Some(Maker::PackageManager)
        } else {
            Some(Maker::Convention)
        }
    }

    /// `python -m venv .` marks a folder of sources too, and then only the environment's own parts are output.
    fn is_marked(&self, dir: &Path) -> bool {
        let is_a_venv = |dir: &Path| dir.join("pyvenv.cfg").exists();
        let is_a_part = |name: &str| text::among(name, VENV_ENTRIES);
        if is_a_venv(dir) {
            return self
                .git
                .disk
                .children(dir)
                .iter()
                .all(|(name, _)| is_a_part(name));
        }
        dir.join("CACHEDIR.TAG").exists()
            || (is_a_part(file_names::name_of(dir)) && dir.parent().is_some_and(is_a_venv))
    }

    /// Whether people commit what they put into `dir`, whatever its name or marker says.
    fn holds_sources(&self, dir: &Path) -> bool {
        self.git
            .repo_of_work(dir)
            .is_some_and(|repo| !self.is_left_to_tools(dir) && repo.tracks_anything_in(dir))
    }

    /// Whether git ignores what is put into `dir`, or there is no git and `dir` is at the top of the project.
    fn is_left_to_tools(&self, dir: &Path) -> bool {
        match dir
            .parent()
            .and_then(|parent| self.git.repo_of_work(parent))
        {
            Some(repo) => self.git.errors.or_report(repo.is_ignored(&dir.join("any"))),
            None => self.is_at_top_without_git(dir),
        }
    }

    fn is_at_top_without_git(&self, path: &Path) -> bool {
        path.parent().is_some_and(|parent| {
            self.project.roots().iter().any(|root| root == parent)
                && self.git.repo_of_work(parent).is_none()
        })
    }

    /// Whether anything in `dir` or below it can be other than build output.
    pub fn may_hold_unsaved(&self, dir: &Path) -> bool {
        self.at(dir).is_none_or(|output| {
            output.trusts_names || self.may_be_listed_in(&self.project.rules.precious, dir)
        })
    }

    /// Whether a list of the policy's can mean something in `dir`. A bare `data` does not mean a package's `data`.
    pub fn may_be_listed_in(&self, lists: &Lists, dir: &Path) -> bool {
        let is_a_package = || {
            self.at(dir)
                .is_some_and(|output| output.maker == Maker::PackageManager && !output.trusts_names)
        };
        (lists.have_a_bare_name() && !is_a_package()) || self.project.is_led_into(lists, dir)
    }

    /// Whether a file that git does not hold can be made again. `state` says whether git ignores it.
    pub fn is_build_output(&self, file: &Path, state: State) -> bool {
        let dir = file.parent().unwrap_or(file);
        let is_excepted_from_ignoring =
            || state == State::Untracked && self.git.repo_of_work(dir).is_some();
        let output = self
            .at(dir)
            .filter(|output| output.maker >= Maker::Tool || !is_excepted_from_ignoring());
        let Some(output) = output else {
            let is_litter = file_names::is_litter(file)
                || (file_names::is_log(file)
                    && (state == State::Ignored || self.is_at_top_without_git(file)));
            return (is_litter && !self.project.looks_precious(file))
                || self.is_a_mount_point(file);
        };
        let precious = &self.project.rules.precious;
        if self.project.is_covered(precious, file) {
            return !self.may_be_listed_in(precious, dir);
        }
        !(output.trusts_names && self.project.looks_precious(file))
            || self.is_put_there_by_a_build(file)
    }

    /// While a command runs in bubblewrap, an empty read-only file stands at each name that it may not create.
    fn is_a_mount_point(&self, file: &Path) -> bool {
        let is_near_the_top = |dir: &Path| {
            dir.ends_with(".claude") || self.project.roots().iter().any(|root| root == dir)
        };
        let is_blank = |found: std::fs::Metadata| {
            found.is_file() && found.len() == 0 && found.permissions().readonly()
        };
        file.parent().is_some_and(is_near_the_top) && file.symlink_metadata().is_ok_and(is_blank)
    }

    /// Whether a file with a precious name is part of a package or of a tool's cache.
    pub fn is_brought_by_a_tool(&self, file: &Path) -> bool {
        let Some(root) = self.project.root_of(file) else {
            return false;
        };
        let folders = || file.ancestors().skip(1).take_while(|dir| dir != root);
        // LMDB gives every cache's files these names.
        let is_a_cache = text::among(file_names::name_of(file), "data.mdb lock.mdb")
            && folders().any(|dir| file_names::name_of(dir).ends_with("cache"));
        let is_a_public_certificate = || {
            let content = read_regular(file).unwrap_or_default();
            tokens::is_public_pem(&String::from_utf8_lossy(&content))
        };
        is_a_cache
            || folders()
                .skip(1)
                .any(|dir| self.is_installed_by_pip(file, dir))
            || (!file_names::is_database(file) && is_a_public_certificate())
    }

    /// `pip install --target` puts packages into any folder, each with a `RECORD` of its files.
    fn is_installed_by_pip(&self, file: &Path, target: &Path) -> bool {
        let relative = self
            .project
            .style
            .spell(file.strip_prefix(target).unwrap_or(file));
        let package = relative.split('/').next().unwrap_or_default();
        let children = self.git.disk.children(target);
        let mut installed: Vec<_> = children
            .iter()
            .map(|(name, _)| name)
            .filter(|name| name.ends_with(".dist-info"))
            .collect();
        // Records are long, and the right one usually bears the package's name.
        installed.sort_by_key(|name| !name.starts_with(package));
        let entry = format!("{relative},");
        installed.into_iter().any(|name| {
            let record = target.join(self.project.style.path(name)).join("RECORD");
            let record = read_regular(&record).unwrap_or_default();
            String::from_utf8_lossy(&record)
                .lines()
                .any(|line| line.starts_with(&entry))
        })
    }

    /// Builds also copy the project's own settings and keys.
    fn is_put_there_by_a_build(&self, file: &Path) -> bool {
        let (Some(name), Some(root)) = (file.file_name(), self.project.root_of(file)) else {
            return false;
        };
        let content = once_cell::unsync::Lazy::new(|| read_regular(file).unwrap_or_default());
        let size = |path: &Path| path.metadata().map(|found| found.len()).ok();
        let is_original = |other: &Path| {
            other != file
                && other.parent().is_some_and(|dir| self.at(dir).is_none())
                && size(other) == size(file)
                && read_regular(other).is_ok_and(|original| original == *content)
        };
        let mut above = file.ancestors().take_while(|dir| dir.starts_with(root));
        let is_copy_of_tracked = || {
            self.git
                .repo_of_work(root)
                .is_some_and(|repo| repo.tracked_named(name).iter().any(|it| is_original(it)))
        };
        self.is_brought_by_a_tool(file)
            || above.any(|dir| is_original(&dir.join(name)))
            || is_copy_of_tracked()
    }

    /// Whether the policy lets `path` go. A disposable folder takes its databases with it, but no other precious file.
    pub fn is_disposable(&self, path: &Path) -> bool {
        let is_listed = |path| self.project.is_listed(&self.project.rules.disposable, path);
        let names_it = |listed: &String| {
            let last = listed.rsplit('/').next().unwrap_or_default();
            !text::among(last, "* **")
                && wildcard::matches(last, file_names::name_of(path))
                && self.project.is_listed(std::slice::from_ref(listed), path)
        };
        let is_only_beside = || {
            path.parent().is_some_and(is_listed)
                && !self.project.rules.disposable.iter().any(names_it)
                && !file_names::is_database(path)
                && self.project.looks_precious(path)
                && !self.is_put_there_by_a_build(path)
        };
        is_listed(path)
            && !self.project.is_covered(&self.project.rules.precious, path)
            && !is_only_beside()
    }
}
