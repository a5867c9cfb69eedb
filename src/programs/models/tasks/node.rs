//! npm, pnpm, yarn and bun, where they run a script or a package's program.

use super::workspace::{Package, Workspace};
use crate::base::text::among;
use crate::base::{Arg, documents, wildcard};
use crate::effects::{Coverage, Gap, How};
use crate::languages::inline::{self, Language};
use crate::process::Process;
use crate::programs::call::Call;
use crate::spec::options::Options;

const DIRECTORY: &str = "--prefix --dir --cwd";
const EVERY_PACKAGE: &str = "--recursive --workspaces";
const FILTERS: &str = "--filter --workspace";

/// The packages that the flags pick; `None` when they ask for none, and the nearest is meant.
fn picked(process: &Process, flags: &Options) -> Option<Vec<Package>> {
    if !flags.has(EVERY_PACKAGE) && !flags.has(FILTERS) && !flags.has("--workspace-root") {
        return None;
    }
    let Some(workspace) = Workspace::find(process) else {
        return Some(Vec::new());
    };
    let filters: Vec<_> = flags.values(FILTERS).cloned().collect();
    let mut packages = Vec::new();
    if flags.has(EVERY_PACKAGE) || !filters.is_empty() {
        packages.extend(workspace.select(&filters).into_iter().cloned());
    }
    if flags.has("--workspace-root --include-workspace-root")
        || (workspace.packages.is_empty() && filters.is_empty())
    {
        packages.push(workspace.root);
    }
    Some(packages)
}

fn in_each(process: &mut Process, packages: &[Package], command: &[Arg]) -> Coverage {
    for package in packages {
        process.isolated(|process| {
            process.work_in(&process.world.style.spell(&package.dir));
            process.exec(command);
        });
    }
    if packages.is_empty() {
        Coverage::Partial(Gap::Code)
    } else {
        Coverage::Complete
    }
}

pub fn script(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    if !among(call.name(), "npm pnpm yarn bun") {
        return several(process, &options.operands);
    }
    let at = options.operands.len() - call.rest().len();
    let at = if call.name() == "npm" && !options.word(0).starts_with("run") {
        0
    } else {
        at
    };
    // npm keeps flags for itself, up to `--`. The others pass on all that follows the script.
    let (flags, words) = if call.name() == "npm" {
        (options.clone(), options.from(at))
    } else {
        (options.before(at), call.tail(at))
    };
    for dir in flags.values(DIRECTORY) {
        process.work_in(dir);
    }
    let Some((name, arguments)) = words.split_first() else {
        return Coverage::Complete;
    };
    if call.name() == "yarn" && among(name, "workspace workspaces") {
        return yarn_workspaces(process, call);
    }
    let name = if call.name() == "npm" && among(name, "t tst") {
        "test"
    } else {
        name
    };
    let has_run = match picked(process, &flags) {
        Some(packages) => {
            packages
                .iter()
                .filter(|package| package.run(process, name, arguments))
                .count()
                > 0
        }
        None => {
            Package::nearest(process).is_some_and(|package| package.run(process, name, arguments))
        }
    };
    if has_run {
        Coverage::Complete
    } else if call.name() == "bun" && name.contains('.') {
        inline::follow_file(process, Language::JavaScript, name, arguments)
    } else if call.name() == "npm" || among(name, "test start") {
        Coverage::Partial(Gap::Code)
    } else {
        process.exec(words);
        Coverage::Complete
    }
}

/// `run-s a b:*` and its kin.
fn several(process: &mut Process, patterns: &[Arg]) -> Coverage {
    let Some(package) = Package::nearest(process) else {
        return Coverage::Partial(Gap::Code);
    };
    let mut coverage = Coverage::Partial(Gap::Code);
    for glob in patterns.iter().filter_map(|task| task.split(' ').next()) {
        for (name, _) in documents::fields(&package.manifest["scripts"]) {
            if wildcard::matches(glob, name) && package.run(process, name, &[]) {
                coverage = Coverage::Complete;
            }
        }
    }
    coverage
}

/// `yarn workspace NAME …`, `yarn workspaces run …` and `yarn workspaces foreach …`.
fn yarn_workspaces(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let Some(workspace) = Workspace::find(process) else {
        return Coverage::Partial(Gap::Code);
    };
    let mut filters = Vec::new();
    if options.word(0) == "workspace" {
        filters.push(options.word(1).into());
    } else {
        let flags = options.before(2);
        filters.extend(flags.values("--include --from").cloned());
        filters.extend(
            flags
                .values("--exclude")
                .map(|name| Arg::from(format!("!{}", name.text))),
        );
    }
    let packages: Vec<_> = workspace.select(&filters).into_iter().cloned().collect();
    in_each(
        process,
        &packages,
        &[&["yarn".into()], call.tail(2)].concat(),
    )
}

/// `npx`, `pnpm exec`, `uvx` and their kin.
pub fn package(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    for dir in options.values(DIRECTORY) {
        process.work_in(dir);
    }
    let mut command = options.operands.clone();
    if let Some(package) = command
        .first_mut()
        .filter(|package| !package.starts_with(['.', '/']))
    {
        let unscoped = package.rsplit('/').next().unwrap_or_default();
        *package = unscoped.split(['@', '=']).next().unwrap_or_default().into();
    }
    if let Some(line) = options.value("--call") {
        command = vec!["sh".into(), "-c".into(), line.into()];
    }
    match picked(process, options) {
        Some(packages) => in_each(process, &packages, &command),
        None => {
            process.exec(&command);
            Coverage::Complete
        }
    }
}

/// `npm pkg set scripts.NAME=…`, since a later step may run that script.
pub fn edit_manifest(process: &mut Process, call: &Call) -> Coverage {
    let Some(Package { dir, mut manifest }) =
        Package::nearest(process).filter(|package| package.manifest.is_object())
    else {
        return Coverage::Partial(Gap::Code);
    };
    for (name, line) in call
        .rest()
        .iter()
        .filter_map(|setting| setting.strip_prefix("scripts.")?.split_once('='))
    {
        if !manifest["scripts"].is_object() {
            manifest["scripts"] = serde_json::json!({});
        }
        manifest["scripts"][name] = line.into();
    }
    process.write(
        &process.world.style.spell(dir.join("package.json")),
        How::Edit,
        manifest.to_string().into(),
    );
    Coverage::Complete
}
