//! Nx, whose targets are package scripts or commands in `project.json`.

use std::path::Path;

use serde_json::Value;

use super::workspace::{Package, Workspace, directories_with};
use crate::base::{documents, wildcard};
use crate::effects::{Coverage, Effect, Gap, Target, TargetKind};
use crate::process::{Follow, Process};
use crate::programs::call::Call;

struct Project {
    package: Package,
    settings: Value,
}

impl Project {
    fn is_called(&self, glob: &str) -> bool {
        let name = self.settings["name"]
            .as_str()
            .unwrap_or(self.package.name());
        wildcard::matches(glob, name)
            || name.rsplit('/').next() == Some(glob)
            || glob.starts_with("tag:")
    }

    fn run(&self, process: &mut Process, root: &Path, name: &str, configuration: &str) {
        let target = &self.settings["targets"][name];
        process.once(
            format!("nx {} {name}", self.package.dir.display()),
            |process| {
                for needed in documents::strings(&target["dependsOn"])
                    .into_iter()
                    .filter(|needed| !needed.starts_with('^'))
                {
                    self.run(process, root, needed, configuration);
                }
                let chosen = if configuration.is_empty() {
                    target["defaultConfiguration"].as_str()
                } else {
                    Some(configuration)
                };
                let configured = &target["configurations"][chosen.unwrap_or_default()];
                let option = |key: &str| {
                    configured
                        .get(key)
                        .or(target["options"].get(key))
                        .unwrap_or(&target[key])
                };
                let listed = documents::items(option("commands"))
                    .iter()
                    .filter_map(|entry| entry.as_str().or(entry["command"].as_str()));
                let commands: Vec<_> = option("command")
                    .as_str()
                    .into_iter()
                    .chain(listed)
                    .collect();
                if commands.is_empty() {
                    self.package
                        .run(process, option("script").as_str().unwrap_or(name), &[]);
                }
                let fill = |line: &str| {
                    line.replace(
                        "{projectRoot}",
                        &process.world.style.spell(&self.package.dir),
                    )
                    .replace("{workspaceRoot}", &process.world.style.spell(root))
                };
                process.isolated(|process| {
                    process.work_in(
                        &process
                            .world
                            .style
                            .spell(root.join(fill(option("cwd").as_str().unwrap_or(".")))),
                    );
                    for command in commands {
                        process.spawn_line(&fill(command));
                    }
                });
            },
        );
    }
}

fn projects(process: &Process, workspace: &Workspace) -> Vec<Project> {
    let world = process.world;
    let mut dirs = directories_with(world, &workspace.root.dir, "**", "project.json");
    dirs.extend(workspace.packages.iter().map(|package| package.dir.clone()));
    dirs.sort();
    dirs.dedup();
    if dirs.is_empty() {
        dirs.push(workspace.root.dir.clone());
    }
    let project = |dir: &std::path::PathBuf| {
        let package = Package::at(world, dir);
        let own = world.document(&dir.join("project.json"));
        Project {
            settings: if own.is_null() {
                package.manifest["nx"].clone()
            } else {
                own
            },
            package,
        }
    };
    dirs.iter().map(project).collect()
}

pub fn nx(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let listed = |flags| {
        options
            .values(flags)
            .flat_map(|list| list.split(','))
            .collect::<Vec<_>>()
    };
    let mut configuration = if options.has("--prod") {
        "production"
    } else {
        options.value("--configuration").unwrap_or_default()
    };
    let (targets, names) = match options.word(0) {
        "run-many" | "affected" => (
            listed("--targets")
                .into_iter()
                .chain(options.from(1).iter().map(|more| &**more))
                .collect(),
            listed("--projects"),
        ),
        "run" => {
            let mut parts = options.word(1).splitn(3, ':');
            let (name, target) = (parts.next(), parts.next());
            configuration = parts.next().unwrap_or(configuration);
            (Vec::from_iter(target), Vec::from_iter(name))
        }
        target => (
            vec![target],
            options.from(1).iter().take(1).map(|name| &**name).collect(),
        ),
    };
    // A plugin's executor cannot be followed, but a target's name may say enough.
    if targets.iter().any(|target| target.contains("deploy")) && !configuration.is_empty() {
        process.emit(Effect::Deploy(vec![Target::named(
            TargetKind::Environment,
            configuration,
        )]));
    }
    let Some(workspace) = Workspace::find(process) else {
        return Coverage::Partial(Gap::Code);
    };
    for project in projects(process, &workspace) {
        let is_excluded = listed("--exclude")
            .iter()
            .any(|name| project.is_called(name));
        if !is_excluded && (names.is_empty() || names.iter().any(|name| project.is_called(name))) {
            for target in &targets {
                project.run(process, &workspace.root.dir, target, configuration);
            }
        }
    }
    Coverage::Partial(Gap::Code)
}
