//! turbo and Lerna, which run a script in each package that has it.

use std::collections::HashSet;

use serde_json::Value;

use super::workspace::{Package, Workspace};
use crate::base::{Arg, documents};
use crate::effects::{Coverage, Gap};
use crate::process::Process;
use crate::programs::call::Call;

/// Turbo's name for the root package.
const ROOT: &str = "//";

pub fn turbo(process: &mut Process, call: &Call) -> Coverage {
    let Some(workspace) = Workspace::find(process) else {
        return Coverage::Partial(Gap::Code);
    };
    let settings = ["turbo.json", "turbo.jsonc"]
        .map(|name| process.world.document(&workspace.root.dir.join(name)));
    let definitions = settings
        .iter()
        .find_map(|file| file.get("tasks").or(file.get("pipeline")))
        .unwrap_or(&Value::Null);
    let arguments = call.options.after_separator().unwrap_or_default();
    let tasks = &call.rest()[..call.rest().len().saturating_sub(arguments.len())];
    let filters: Vec<_> = call.options.values("--filter --scope").cloned().collect();

    let mut waiting: Vec<(&Package, &str)> = Vec::new();
    for task in tasks {
        if workspace.packages.is_empty()
            || definitions.get(format!("{ROOT}#{}", task.text)).is_some()
        {
            waiting.push((&workspace.root, task));
        }
        waiting.extend(addressed(&workspace, task, workspace.select(&filters)));
    }
    let (mut done, mut has_run) = (HashSet::new(), false);
    while let Some((package, task)) = waiting.pop() {
        if !done.insert((&package.dir, task)) {
            continue;
        }
        has_run |= package.run(
            process,
            task,
            if tasks.iter().any(|asked| asked.text == task) {
                arguments
            } else {
                &[]
            },
        );
        let definition = definitions
            .get(format!("{}#{task}", package.name()))
            .unwrap_or(&definitions[task]);
        for needed in documents::strings(&definition["dependsOn"]) {
            match needed.strip_prefix('^') {
                Some(task) => waiting.extend(addressed(
                    &workspace,
                    task,
                    dependencies(&workspace, package),
                )),
                None => waiting.extend(addressed(&workspace, needed, vec![package])),
            }
        }
    }
    if has_run {
        Coverage::Complete
    } else {
        Coverage::Partial(Gap::Code)
    }
}

fn dependencies<'a>(workspace: &'a Workspace, package: &Package) -> Vec<&'a Package> {
    let mut packages = workspace.select(&[format!("{}...", package.name()).into()]);
    packages.retain(|other| other.dir != package.dir);
    packages
}

/// A task in each of `packages`, unless it names its own, as in `web#build`.
fn addressed<'a>(
    workspace: &'a Workspace,
    task: &'a str,
    packages: Vec<&'a Package>,
) -> Vec<(&'a Package, &'a str)> {
    let (packages, task) = match task.split_once('#') {
        Some((name, task)) => (workspace.select(&[name.into()]), task),
        None => (packages, task),
    };
    packages
        .into_iter()
        .map(|package| (package, task))
        .collect()
}

/// `lerna run` and `lerna exec`.
pub fn lerna(process: &mut Process, call: &Call) -> Coverage {
    let Some(workspace) = Workspace::find(process) else {
        return Coverage::Partial(Gap::Code);
    };
    let mut filters: Vec<_> = call.options.values("--scope").cloned().collect();
    filters.extend(
        call.options
            .values("--ignore")
            .map(|name| Arg::from(format!("!{}", name.text))),
    );
    for package in workspace.select(&filters) {
        if call.options.word(0) == "exec" {
            process.work_in(&process.world.style.spell(&package.dir));
            process.spawn_line(&crate::base::joined(call.rest()));
        } else {
            package.run(process, call.options.word(1), call.options.from(2));
        }
    }
    Coverage::Partial(Gap::Code)
}
