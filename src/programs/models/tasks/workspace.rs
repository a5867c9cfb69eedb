//! The packages of a JavaScript monorepo, and their scripts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::bounds::MAX_WORKSPACE_DEPTH;
use crate::base::{Arg, documents, file_names, text, wildcard};
use crate::disk::Kind;
use crate::process::{Follow, Process, Script};
use crate::world::World;

#[derive(Clone)]
pub struct Package {
    pub dir: PathBuf,
    pub manifest: Value,
}

impl Package {
    pub fn at(world: &World, dir: &Path) -> Self {
        Self {
            dir: dir.to_owned(),
            manifest: world.document(&dir.join("package.json")),
        }
    }

    pub fn nearest(process: &Process) -> Option<Self> {
        Some(Self::at(
            process.world,
            process.find_up("package.json")?.parent()?,
        ))
    }

    pub fn name(&self) -> &str {
        self.manifest["name"]
            .as_str()
            .unwrap_or(file_names::name_of(&self.dir))
    }

    fn depends_on(&self, other: &Package) -> bool {
        ["dependencies", "devDependencies"]
            .iter()
            .any(|kind| self.manifest[kind].get(other.name()).is_some())
    }

    /// Follows a script with its `pre` and `post` scripts; `false` if there is none, or it is running already.
    pub fn run(&self, process: &mut Process, name: &str, arguments: &[Arg]) -> bool {
        let script = |prefix: &str| self.manifest["scripts"][format!("{prefix}{name}")].as_str();
        let Some(main) = script("") else { return false };
        let arguments: Vec<_> = arguments
            .iter()
            .filter(|arg| arg.text != "--")
            .cloned()
            .collect();
        let main = if arguments.is_empty() {
            main.to_owned()
        } else {
            format!("{main} \"$@\"")
        };
        process.once(format!("{} {name}", self.dir.display()), |process| {
            process.isolated(|process| {
                process.work_in(&process.world.style.spell(&self.dir));
                for source in [script("pre"), Some(&main), script("post")]
                    .into_iter()
                    .flatten()
                {
                    process.spawn(&Script {
                        source,
                        name: "sh",
                        arguments: &arguments,
                    });
                }
            });
        })
    }
}

pub struct Workspace {
    pub root: Package,
    /// Without the root.
    pub packages: Vec<Package>,
}

fn member_patterns(world: &World, root: &Package) -> Vec<String> {
    let [pnpm, lerna] =
        ["pnpm-workspace.yaml", "lerna.json"].map(|name| world.document(&root.dir.join(name)));
    let own = &root.manifest["workspaces"];
    let lists = [&pnpm["packages"], own, &own["packages"], &lerna["packages"]];
    lists
        .into_iter()
        .flat_map(documents::strings)
        .map(str::to_owned)
        .collect()
}

/// The directories below `root` that match `glob` and hold `file`, leaving tools' output out.
pub fn directories_with(world: &World, root: &Path, glob: &str, file: &str) -> Vec<PathBuf> {
    let parts: Vec<_> = glob
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    let (mut found, mut waiting) = (Vec::new(), vec![(root.to_owned(), &parts[..], 0)]);
    while let Some((dir, parts, depth)) = waiting.pop() {
        let Some((&part, rest)) = parts.split_first() else {
            found.extend((dir != root && world.kind(&dir.join(file)).is_some()).then_some(dir));
            continue;
        };
        if part == "**" {
            waiting.push((dir.clone(), rest, depth));
        }
        for (name, kind) in world.disk().children(&dir) {
            if kind != Kind::Dir || name == ".git" || file_names::is_tool_output(name.as_ref()) {
                continue;
            }
            if part != "**" && wildcard::matches(part, &name) {
                waiting.push((dir.join(name), rest, depth));
            } else if part == "**"
                && depth < MAX_WORKSPACE_DEPTH
                && world.outputs().at(&dir.join(&name)).is_none()
            {
                waiting.push((dir.join(name), parts, depth + 1));
            }
        }
    }
    found.sort();
    found
}

impl Workspace {
    /// The workspace around the current directory; a lone package is one with no members.
    pub fn find(process: &Process) -> Option<Self> {
        let world = process.world;
        for dir in process.path(".")?.ancestors() {
            let root = Package::at(world, dir);
            let patterns = member_patterns(world, &root);
            if patterns.is_empty() {
                continue;
            }
            let mut dirs: Vec<PathBuf> = Vec::new();
            for glob in &patterns {
                let matched =
                    directories_with(world, dir, glob.trim_start_matches('!'), "package.json");
                dirs.retain(|known| !matched.contains(known));
                if !glob.starts_with('!') {
                    dirs.extend(matched);
                }
            }
            return Some(Self {
                root,
                packages: dirs.iter().map(|dir| Package::at(world, dir)).collect(),
            });
        }
        Package::nearest(process).map(|root| Self {
            root,
            packages: Vec::new(),
        })
    }

    /// The packages that filters pick, as pnpm and turbo write them; all of them when there is no filter.
    pub fn select(&self, filters: &[Arg]) -> Vec<&Package> {
        let (excluding, including): (Vec<_>, Vec<_>) =
            filters.iter().partition(|filter| filter.starts_with('!'));
        let is_picked = |package: &&Package| {
            (including.is_empty() || including.iter().any(|filter| self.picks(filter, package)))
                && !excluding
                    .iter()
                    .any(|filter| self.picks(&filter[1..], package))
        };
        let mut picked: Vec<_> = self.packages.iter().filter(is_picked).collect();
        picked.extend(
            including
                .iter()
                .any(|filter| filter.text == self.root.name() || filter.text == "//")
                .then_some(&self.root),
        );
        picked
    }

    /// `name...` adds what a package depends on, and `...name` what depends on it.
    fn picks(&self, filter: &str, package: &Package) -> bool {
        let base = filter
            .trim_start_matches("...")
            .trim_end_matches("...")
            .trim_matches('^');
        let mut reached: Vec<_> = self
            .packages
            .iter()
            .filter(|candidate| self.is_named(base, candidate))
            .collect();
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            for other in &self.packages {
                let is_linked = (filter.ends_with("...") && from.depends_on(other))
                    || (filter.starts_with("...") && other.depends_on(from));
                if is_linked && !reached.iter().any(|known| known.dir == other.dir) {
                    reached.push(other);
                }
            }
            next += 1;
        }
        reached.iter().any(|known| known.dir == package.dir)
    }

    /// What has changed since a commit, as `[main]` asks, is not worked out: any package may have.
    fn is_named(&self, name: &str, package: &Package) -> bool {
        let name = name.split('[').next().unwrap_or_default();
        let path = name.trim_matches(['{', '}']).trim_start_matches("./");
        let below_root = package.dir.strip_prefix(&self.root.dir);
        let relative = text::verbatim(below_root.unwrap_or(&package.dir)).replace('\\', "/");
        name.is_empty()
            || !text::is_known(name)
            || wildcard::matches(name, package.name())
            || package
                .name()
                .rsplit_once('/')
                .is_some_and(|(_, unscoped)| unscoped == name)
            || wildcard::covers(&format!("/{path}"), &relative)
    }
}
