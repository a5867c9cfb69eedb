//! The GitHub and GitLab command lines.

use super::DESTROY;
use super::verbs::{Verb, classify};
use crate::effects::{Effect, GitEffect, PushKind, Target};
use crate::programs::options::Options;
use crate::programs::{Program, http};
use crate::process::{Invocation, Process};
use crate::world::Stream;
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[("gh glab", gh)];

const FIELDS: &str = "-f --raw-field -F --field";

fn gh(process: &mut Process, invocation: &Invocation) {
    let valued = format!(
        "{FIELDS} -X --method -R --repo -r --ref -e --env -q --jq --json -H -b --body --body-file --title --desc --input --notes"
    );
    let options = Options::gnu(invocation.args, &valued);
    match (options.word(0), options.word(1)) {
        ("auth", "token") => process.print_secret("gh auth token"),
        ("auth", "status") if options.has("-t --show-token") => process.print_secret("gh auth status"),
        ("api", path) => api(process, path, &options),
        ("repo", "delete") | ("release", "delete") => process.emit(Effect::Irreversible(DESTROY)),
        ("release", "create") if !options.has("-d --draft") => process.emit(Effect::Irreversible("publish a release")),
        ("release", "edit") if options.value("--draft") == Some("false") => {
            process.emit(Effect::Irreversible("publish a release"))
        }
        ("repo", "sync") if options.has("--force") && !options.word(2).is_empty() => {
            push(process, options.value("-b").map(str::to_owned), PushKind::Force)
        }
        ("workflow", "run") => start_deployment(process, options.word(2), &options),
        ("secret" | "variable", "set" | "delete") => process.emit(Effect::Change(
            options.values("-e --env").map(|name| Target::named("environment", &**name)).collect(),
        )),
        ("" | "search" | "status" | "version" | "help", _) => {}
        (_, verb) if classify([verb]) == Some(Verb::Read) && verb != "download" => {}
        (noun, _) => {
            let attached =
                options.from(2).iter().filter(|_| among(noun, "gist release")).chain(options.values("--body-file -F"));
            let body = options.values("-b --body").map(|body| process.world.tainted(body.text.clone()));
            let posted: Stream = attached.map(|file| process.content(file)).chain(body).chain([process.stdin()]).collect();
            http::send(process, "GitHub", &posted);
            process.emit(Effect::Mutate);
        }
    }
}

fn api(process: &mut Process, path: &str, options: &Options) {
    let implied = if options.has(FIELDS) || options.has("--input") { "POST" } else { "GET" };
    let method = options.value("-X --method").unwrap_or(implied).to_uppercase();
    let is_query =
        path == "graphql" && !options.values(FIELDS).any(|field| field.contains("mutation") || !field.is_known());
    let segments: Vec<_> = path.trim_matches('/').split('/').collect();
    match (method.as_str(), &segments[..]) {
        ("GET" | "HEAD", _) => {}
        _ if is_query => {}
        ("DELETE", ["repos", _, _]) => process.emit(Effect::Irreversible(DESTROY)),
        ("DELETE", [.., "git", "refs", "heads", branch]) => push(process, Some((*branch).to_owned()), PushKind::Delete),
        ("POST", [.., workflow, "dispatches"]) => start_deployment(process, workflow, options),
        ("POST", [.., "deployments"]) => start_deployment(process, "", options),
        _ => process.emit(Effect::Mutate),
    }
}

fn start_deployment(process: &mut Process, workflow: &str, options: &Options) {
    let inputs = options.values(FIELDS).filter_map(|field| field.split_once('='));
    let environments = inputs.filter(|(name, _)| ["env", "stage", "target"].iter().any(|key| name.contains(key)));
    let targets = environments.map(|(_, value)| Target::named("environment", value));
    process.emit(Effect::Change(targets.chain([Target::named("workflow", workflow)]).collect()));
}

fn push(process: &mut Process, branch: Option<String>, kind: PushKind) {
    process.emit(Effect::Git(GitEffect::Push { repo: None, remote: "GitHub".into(), branch, kind }));
}
