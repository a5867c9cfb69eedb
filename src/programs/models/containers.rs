//! What runs inside containers, and what happens to their volumes.

use crate::base::documents::{self, setting};
use crate::base::text::{self, unlines};
use crate::base::{Arg, path_style};
use crate::effects::{Coverage, Effect, Gap, Target, TargetKind};
use crate::process::{Process, Site};
use crate::programs::call::Call;

const COMPOSE_FILES: [&str; 4] = [
    "compose.yaml",
    "compose.yml",
    "docker-compose.yaml",
    "docker-compose.yml",
];

/// `docker run`, `docker exec` and their Compose twins. The first operand is the image or the container.
pub fn run(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let mount = |volume: &Arg| {
        let volume = if process.world.style.is_windows() {
            path_style::in_git_bash(volume)
        } else {
            volume.text.clone()
        };
        let mut fields = volume.split(':');
        let (local, at) = (
            fields
                .next()
                .filter(|local| local.starts_with(['/', '.']))?,
            fields.next()?,
        );
        (fields.next() != Some("ro")).then_some((process.path(local)?, text::to_posix_path(at)))
    };
    let as_volume = |spec: &Arg| {
        let field = |names| {
            let mut fields = spec
                .split(',')
                .map(|it| it.split_once('=').unwrap_or((it, "")));
            fields
                .find(|(name, _)| text::among(name, names))
                .map(|(_, value)| value)
        };
        let mode = field("ro readonly").map_or("rw", |_| "ro");
        Some(Arg::from(format!(
            "{}:{}:{mode}",
            field("src source")?,
            field("dst destination target")?
        )))
    };
    let mut volumes = Vec::from_iter(options.values("--mount").filter_map(as_volume));
    volumes.extend(options.values("--volume").cloned());
    let targets = call.targets(process);
    let site = if targets.is_empty() {
        Site::Container {
            name: options.word(0).to_owned(),
            mounts: volumes.iter().filter_map(mount).collect(),
        }
    } else {
        let host = targets.iter().find(|target| {
            matches!(
                target,
                Target::Named {
                    kind: TargetKind::Host,
                    ..
                }
            )
        });
        Site::Remote {
            host: host
                .and_then(Target::name)
                .unwrap_or("localhost")
                .to_owned(),
            targets,
        }
    };
    let command: Vec<_> = options
        .values("--entrypoint")
        .chain(options.from(1))
        .cloned()
        .collect();
    let loaded: Vec<Arg> = options
        .values("--env-file")
        .flat_map(|file| documents::dotenv(&process.read(file).unwrap_or_default()))
        .map(|(name, value)| format!("{name}={value}").into())
        .collect();
    process.elsewhere(site, |process| {
        process.export_assignments(loaded.iter().chain(options.values("--env")));
        for dir in options.values("--workdir") {
            process.work_in(dir);
        }
        // The image's own command has the mounted folders.
        if command.is_empty() && !volumes.is_empty() {
            process.report(Coverage::Partial(Gap::Code));
        }
        process.exec(&command);
    });
    Coverage::Complete
}

pub fn pod_exec(process: &mut Process, call: &Call) -> Coverage {
    let pod = call.rest().first().map_or("", |pod| pod);
    let site = Site::Remote {
        host: format!("pod {pod}"),
        targets: call.targets(process),
    };
    let command = call
        .options
        .after_separator()
        .filter(|words| !words.is_empty())
        .or(call.rest().get(1..))
        .unwrap_or_default()
        .to_vec();
    process.elsewhere(site, |process| process.exec(&command));
    Coverage::Complete
}

pub fn remove_volumes(process: &mut Process, call: &Call) -> Coverage {
    let names = call.rest().iter().map(|name| name.text.clone()).collect();
    process.emit(Effect::RemoveVolumes {
        names,
        targets: call.targets(process),
    });
    Coverage::Complete
}

/// The values of Compose's own flags, which stand before the subcommand.
fn compose_values<'a>(call: &'a Call, flag: &'a str) -> impl Iterator<Item = &'a Arg> {
    let own = call
        .levels()
        .filter(|(spec, _)| spec.name.0 == "docker compose");
    own.flat_map(move |(_, options)| options.values(flag))
}

/// The text of each Compose file; `None` if one cannot be found.
fn compose_sources(process: &Process, call: &Call) -> Option<Vec<String>> {
    let mut files: Vec<_> = compose_values(call, "--file")
        .map(|file| file.text.clone())
        .collect();
    if files.is_empty() {
        files.extend(
            process
                .env("COMPOSE_FILE")
                .iter()
                .flat_map(|listed| listed.split(':'))
                .map(str::to_owned),
        );
    }
    if !files.is_empty() {
        return files.iter().map(|file| process.read(file)).collect();
    }
    let main = process.world.style.spell(
        COMPOSE_FILES
            .iter()
            .find_map(|name| process.find_up(name))?,
    );
    let (stem, extension) = main.rsplit_once('.')?;
    Some(
        [main.clone(), format!("{stem}.override.{extension}")]
            .iter()
            .filter_map(|file| process.read(file))
            .collect(),
    )
}

/// `compose down --volumes`.
pub fn compose_down(process: &mut Process, call: &Call) -> Coverage {
    // Anonymous volumes are cut loose by a plain `down` too, so only named ones are at stake.
    let may_name_volumes = |stack: &serde_json::Value| {
        documents::fields(&stack["volumes"]).any(|(_, volume)| volume["external"] != true)
            || !stack["include"].is_null()
    };
    let stacks = compose_sources(process, call)
        .unwrap_or_default()
        .into_iter()
        .flat_map(|source| documents::yaml(&source));
    let stacks: Vec<_> = stacks.collect();
    if !stacks.is_empty() && !stacks.iter().any(may_name_volumes) {
        process.emit(Effect::Deploy(call.targets(process)));
        return Coverage::Complete;
    }
    let project = compose_values(call, "--project-name").map(|name| name.text.clone());
    process.emit(Effect::RemoveVolumes {
        names: project.collect(),
        targets: call.targets(process),
    });
    Coverage::Complete
}

/// `compose config` prints the values that the Compose files take from `.env`.
pub fn compose_config(process: &mut Process, call: &Call) -> Coverage {
    let sources = compose_sources(process, call).unwrap_or_default();
    for stack in sources.iter().flat_map(|source| documents::yaml(source)) {
        for (_, service) in documents::fields(&stack["services"]) {
            let listed = documents::items(&service["env_file"])
                .iter()
                .filter_map(|entry| entry["path"].as_str());
            for file in documents::strings(&service["env_file"])
                .into_iter()
                .chain(listed)
            {
                process.print(process.content(file));
            }
        }
    }
    let source = sources.concat();
    process.print(process.content(".env").through(move |settings| {
        let is_used = |name: &str| {
            source.contains(&format!("${{{name}")) || source.contains(&format!("${name}"))
        };
        Some(unlines(settings.lines().filter(|line| {
            setting(line).is_some_and(|(name, _)| is_used(name))
        })))
    }));
    Coverage::Complete
}
