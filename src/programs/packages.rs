//! Package managers and build tools: they run scripts, start other programs and publish releases.

use serde_json::Value;

use super::Program;
use super::options::Options;
use super::wrappers::{exec_with_assignments, load_env_file};
use crate::effects::{Effect, How};
use crate::process::Follow;
use crate::process::{Arg, Invocation, Process};
use crate::world::Stream;
use crate::world::text::{self, among};

pub const PROGRAMS: &[Program] = &[
    ("npm pnpm yarn bun", node_manager),
    ("npx pnpx bunx uvx", |process, invocation| run_package(process, invocation.args)),
    ("uv poetry pipenv pdm hatch rye pipx conda mamba pixi bundle", environment_manager),
    (
        "cargo go pip pip3 gem twine flit maturin dotnet mvn mvnw gradle gradlew composer vsce ovsx lerna changeset \
         goreleaser semantic-release release-it np jsr pod dart flutter rustup tsc",
        |process, invocation| {
            manage(process, invocation, &Options::gnu(invocation.args, "-r --repository --repository-url --registry"))
        },
    ),
];

const PUBLISH: &str = "publish a release";
const READS: &str = "ls list view info show outdated why explain search help tree metadata freeze check-deps root prefix bin \
    whoami ping fund version env doc locate-project pkgid licenses";

/// What the verbs that most managers share would do.
fn manage(process: &mut Process, invocation: &Invocation, options: &Options) {
    let (verb, object) = (options.word(usize::from(options.word(0).starts_with('+'))), options.word(1));
    let publishes = match invocation.name {
        "dotnet" => verb == "nuget" && object == "push",
        "mvn" | "mvnw" => invocation.mentions("deploy release:perform"),
        "gradle" | "gradlew" => invocation.mentions("publish publishPlugins publishToMavenCentral publishToSonatype"),
        "goreleaser" => verb == "release" && !options.has("--snapshot --skip"),
        "semantic-release" | "release-it" | "np" => !options.has("-d --preview"),
        "gem" => among(verb, "push yank"),
        _ => {
            among(verb, "publish unpublish upload yank deprecate")
                || (among(verb, "npm pub trunk") && among(object, "publish push"))
        }
    };
    let is_rehearsal = options.has("--dry-run --dryrun")
        || (invocation.name == "cargo" && options.has("-n"))
        || invocation
            .args
            .iter()
            .any(|arg| ["testpypi", "test.pypi", "localhost", "127.0.0.1"].iter().any(|place| arg.contains(place)));
    let is_read = (among(verb, READS)
        && !(among(verb, "version env") && (!object.is_empty() && verb == "version" || options.has("-w"))))
        || (among(verb, "audit") && object != "fix" && !options.has("--fix"))
        || (among(verb, "config pkg pip mod toolchain") && among(object, "get list ls show freeze tree graph why"))
        || (invocation.name == "tsc" && options.has("--noEmit"))
        || (verb.is_empty() && options.has("-v -V"));
    let manifest = match invocation.name {
        "npm" | "pnpm" | "yarn" | "bun" => "package.json",
        "cargo" => "Cargo.toml",
        "go" => "go.mod",
        "uv" | "poetry" | "pdm" | "rye" => "pyproject.toml",
        _ => "",
    };
    let edits_manifest =
        among(verb, "add remove rm uninstall get") || (among(verb, "install i") && manifest == "package.json");
    match () {
        _ if publishes && !is_rehearsal => process.emit(Effect::Irreversible(PUBLISH)),
        _ if is_read => {}
        _ if among(verb, "uninstall remove") && invocation.mentions("hookgate") => {
            process.emit(Effect::Tamper("remove hookgate"))
        }
        _ if edits_manifest && !object.is_empty() && !manifest.is_empty() && !options.has("-g --global") => {
            process.write(manifest, How::Touch, Stream::default());
        }
        _ if among(invocation.name, "mvn mvnw gradle gradlew dotnet") => {
            super::database::migrations::migrate(process, invocation)
        }
        _ => process.emit(Effect::Unknown),
    }
}

/// `npx` and its kin.
fn run_package(process: &mut Process, args: &[Arg]) {
    let options = Options::leading(args, "-p --package -c --call --from --with --python");
    let mut command = options.operands.clone();
    if let Some(package) = command.first_mut().filter(|package| !package.starts_with(['.', '/'])) {
        let name = package.rsplit('/').next().unwrap_or_default().split('@').next().unwrap_or_default();
        let name = name
            .strip_suffix("-tools")
            .or(name.strip_suffix("-cli").filter(|name| among(name, "netlify dotenv eas")))
            .unwrap_or(name);
        *package = name.trim_start_matches("aws-").into();
    }
    match options.value("-c --call") {
        Some(source) => process.spawn_line(source),
        None => process.exec(&command),
    }
}

fn node_manager(process: &mut Process, invocation: &Invocation) {
    const VALUED: &str = "--prefix -C --dir --cwd -w --workspace --filter -F --registry --tag --loglevel";
    let own =
        Options::leading(invocation.args, if invocation.name == "pnpm" { "-C --dir --filter -F" } else { VALUED });
    let options = Options::gnu(invocation.args, VALUED);
    let (verb, rest) = (own.word(0), own.from(1));
    let is_builtin = among(verb, "install i add remove publish ci update upgrade link")
        || (invocation.name == "bun" && among(verb, "test build"));
    process.isolated(|process| {
        options.values("--prefix -C --dir --cwd").for_each(|dir| process.work_in(dir));
        if let Some(workspace) =
            options.value("-w --workspace --filter -F").or((verb == "workspace").then(|| own.word(1)))
        {
            let name = workspace.rsplit('/').next().unwrap_or(workspace);
            let homes = [workspace.to_owned(), format!("packages/{name}"), format!("apps/{name}")];
            let home = homes.into_iter().find(|home| process.kind(&format!("{home}/package.json")).is_some());
            process.work_in(&home.unwrap_or_else(|| Arg::unknown().text));
        }
        // npm keeps flags for itself, up to `--`.
        let (script, arguments) = match (invocation.name, verb) {
            ("npm", "run" | "run-script") => (options.word(1), options.from(2).to_vec()),
            ("npm", _) => (if verb == "t" { "test" } else { verb }, options.from(1).to_vec()),
            (_, "run" | "workspace") => {
                let rest = Options::leading(own.from(if verb == "run" { 1 } else { 2 }), VALUED).operands;
                return run_script_or_program(process, invocation, &rest);
            }
            _ => (verb, rest.to_vec()),
        };
        match verb {
            "exec" | "dlx" | "x" => run_package(process, rest),
            _ if is_builtin => manage(process, invocation, &options),
            _ if run_script(process, script, &arguments) => {}
            "run" | "run-script" if script.is_empty() => {}
            "" if invocation.name == "bun" => super::inline::run_interpreter(process, invocation),
            _ if invocation.name == "bun" && own.has("-e --eval -p") => {
                super::inline::run_interpreter(process, invocation)
            }
            _ if invocation.name == "npm"
                || verb.is_empty()
                || among(verb, READS)
                || among(verb, "npm audit config unpublish") =>
            {
                manage(process, invocation, &options);
            }
            _ => run_script_or_program(process, invocation, &own.operands),
        }
    });
}

fn run_script_or_program(process: &mut Process, invocation: &Invocation, words: &[Arg]) {
    let Some((name, arguments)) = words.split_first() else { return };
    match () {
        _ if run_script(process, name, arguments) => {}
        _ if invocation.name == "bun" && name.contains('.') => {
            super::inline::follow_file(process, super::inline::Language::JavaScript, name, arguments)
        }
        _ if among(name, "test install") => process.emit(Effect::Unknown),
        _ => process.exec(words),
    }
}

/// Follows a script of the nearest `package.json`, with its `pre` and `post` scripts; `false` if it has none.
fn run_script(process: &mut Process, name: &str, arguments: &[Arg]) -> bool {
    let Some(manifest) = process.find_up("package.json") else { return false };
    let package: Value =
        process.world.read(&manifest).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    let script = |prefix: &str| package["scripts"][format!("{prefix}{name}")].as_str();
    let Some(main) = script("") else { return false };
    let arguments: Vec<_> = arguments.iter().filter(|arg| arg.text != "--").cloned().collect();
    let main = if arguments.is_empty() { main.to_owned() } else { format!("{main} \"$@\"") };
    process.once(format!("{} {name}", manifest.display()), |process| {
        process.work_in(&text::from_os(manifest.parent().unwrap_or(&manifest)));
        for source in [script("pre"), Some(&main), script("post")].into_iter().flatten() {
            process.spawn(&crate::process::Script { source: source, name: "sh", arguments: &arguments });
        }
    });
    true
}

fn environment_manager(process: &mut Process, invocation: &Invocation) {
    const VALUED: &str =
        "--with --python -p --project --directory -C --env-file --group --extra --package -n --name -e";
    let outer = Options::leading(invocation.args, VALUED);
    if !among(outer.word(0), "run exec") {
        return manage(process, invocation, &Options::gnu(invocation.args, VALUED));
    }
    let options = Options::leading(outer.from(1), VALUED);
    process.isolated(|process| {
        outer.values("--directory -C").chain(options.values("--directory")).for_each(|dir| process.work_in(dir));
        options.values("--env-file").for_each(|file| load_env_file(process, file));
        let interpreter: &[Arg] = match options.word(0) {
            _ if options.has("-m") => &["python".into(), "-m".into()],
            script if script.ends_with(".py") || script == "-" => &["python".into()],
            _ => &[],
        };
        exec_with_assignments(process, &[interpreter, &options.operands].concat());
    });
}
