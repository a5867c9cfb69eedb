//! Docker and its kin.

use super::Program;
use super::http::{host_of, is_this_machine};
use super::options::Options;
use super::wrappers::export_assignments;
use crate::effects::{Database, Effect, Impact, Target};
use crate::process::{Arg, Invocation, Process, Site};
use crate::world::credentials::setting;
use crate::world::text::{self, among};

pub const PROGRAMS: &[Program] = &[("docker podman nerdctl docker-compose podman-compose", docker)];

const READS: &str =
    "ps ls list images inspect logs stats top port version info history diff events search config df show";
const NAMES_ONLY: &str = "-q --quiet --services --volumes --images --profiles --networks --hash --no-interpolate";
const RUN_VALUED: &str = "-e --env -u --user -w --workdir -v --volume -p --publish --name --network --net --env-file \
    --entrypoint --platform --mount -m --memory --cpus -l --label -h --hostname --restart --add-host --index --pull";

fn docker(process: &mut Process, invocation: &Invocation) {
    const GLOBAL: &str =
        "-H --host -c --context --config -f --file -p --project-name --profile --env-file --project-directory";
    let global = Options::leading(invocation.args, GLOBAL);
    let is_grouped = among(global.word(0), "compose container");
    let is_compose = global.word(0) == "compose" || invocation.name.ends_with("compose");
    let group = Options::leading(global.from(usize::from(is_grouped)), GLOBAL);
    let named = global.value("-H --host").map(str::to_owned).or_else(|| process.env("DOCKER_HOST"));
    let host = named.filter(|address| !address.starts_with("unix:") && !is_this_machine(host_of(address)));
    let context = global
        .value("-c --context")
        .map(str::to_owned)
        .or_else(|| process.env("DOCKER_CONTEXT"))
        .or_else(|| process.setting("docker context"));
    let mut targets: Vec<_> = context.map(|name| Target::named("context", name)).into_iter().collect();
    targets.extend(host.as_ref().map(|address| Target::named("host", host_of(address))));
    let (verb, rest) = (group.word(0), group.from(1));
    let options = Options::gnu(rest, "--filter --format -t --timeout --rmi");
    let object = options.word(0);
    let removes_volumes = match verb {
        "volume" => among(object, "rm remove prune"),
        "down" => options.has("-v --volumes"),
        "system" => object == "reset" || (object == "prune" && options.has("--volumes")),
        _ => false,
    };
    match verb {
        _ if options.has("--dry-run") && !among(verb, "exec run")
            || global.has("--dry-run")
            || group.has("--dry-run") => {}
        "exec" | "run" => inside(process, verb, rest, host.as_deref(), targets),
        "context" if object == "use" => {
            process.world.remember("docker context", options.word(1));
            process.emit(Effect::Mutate);
        }
        "config" if is_compose && !options.has(NAMES_ONLY) => {
            print_configuration(process, group.value("-f --file").or(global.value("-f --file")))
        }
        _ if among(verb, READS)
            || (among(verb, "image volume network system context service stack buildx manifest")
                && among(object, READS)) => {}
        _ if removes_volumes => {
            let names: Vec<_> =
                options.from(1).iter().map(|name| &**name).chain(group.value("-p --project-name")).collect();
            let is_for_tests =
                !names.is_empty() && names.iter().all(|name| name.ends_with("_test") || name.ends_with("-test"));
            let database = Database {
                name: Some(if is_for_tests { "volumes_test" } else { "volumes" }.into()),
                targets,
                ..Database::default()
            };
            process.emit(Effect::Data { what: "a removal of Docker volumes".into(), impact: Impact::Destroy, database });
        }
        "service" | "stack" => {
            targets.extend(options.operands.last().map(|name| Target::named("app", &**name)));
            process.emit(Effect::Change(targets));
        }
        _ if targets.is_empty() => process.emit(Effect::Mutate),
        _ => process.emit(Effect::Change(targets)),
    }
}

/// `compose config` prints the values that the Compose file takes from `.env`.
fn print_configuration(process: &mut Process, file: Option<&str>) {
    let usual = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
    let Some(source) = file.into_iter().chain(usual).find_map(|file| process.read(file)) else { return };
    let takes_all = source.contains("env_file") && source.contains(".env");
    process.print(process.content(".env").through(move |settings| {
        let is_used =
            |name: &str| takes_all || source.contains(&format!("${{{name}")) || source.contains(&format!("${name}"));
        Some(super::filters::unlines(
            settings.lines().filter(|line| setting(line).is_some_and(|(name, _)| is_used(name))),
        ))
    }));
}

fn inside(process: &mut Process, verb: &str, args: &[Arg], host: Option<&str>, targets: Vec<Target>) {
    let options = Options::leading(args, RUN_VALUED);
    let mount = |volume: &Arg| {
        let mut fields = volume.split(':');
        let (local, at) = (fields.next().filter(|local| local.starts_with(['/', '.']))?, fields.next()?);
        (fields.next() != Some("ro")).then_some((process.path(local)?, text::to_path(at)))
    };
    let site = match host {
        _ if targets.is_empty() => {
            Site::Container { mounts: options.values("-v --volume").filter_map(mount).collect() }
        }
        host => Site::Remote { host: host.map_or("localhost", host_of).to_owned(), targets },
    };
    let entrypoint = options.values("--entrypoint").cloned();
    let command: Vec<_> = entrypoint.chain(options.from(1).iter().cloned()).collect();
    process.elsewhere(site, |process| {
        if verb == "run" {
            process.emit(Effect::Mutate);
        }
        export_assignments(process, options.values("-e --env"));
        options.values("-w --workdir").for_each(|dir| process.work_in(dir));
        process.exec(&command);
    });
}
