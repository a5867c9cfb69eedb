//! Where a tool's change would land, as far as its own files and the environment say.

use serde_json::Value;

use crate::base::file_names::name_of;
use crate::base::hosts::host_of;
use crate::base::text::{self, is_this_machine};
use crate::base::{documents, wildcard};
use crate::effects::{Target, TargetKind};
use crate::process::Process;
use crate::spec::options::Options;
use crate::spec::{Setting, Surroundings};

/// How many of the directories above a Terraform module may name its environment.
const NAMING_DIRECTORIES: usize = 3;

pub fn targets(surroundings: Surroundings, process: &Process, options: &Options) -> Vec<Target> {
    match surroundings {
        Surroundings::Kubernetes => {
            [cluster(process, options), manifests(process, options)].concat()
        }
        Surroundings::Terraform => module(process),
        Surroundings::Docker => docker_engine(process, options),
        Surroundings::Ssh => ssh_host(process, host_of(options.word(0))),
    }
}

fn named<const N: usize>(names: [(TargetKind, Option<String>); N]) -> Vec<Target> {
    names
        .into_iter()
        .filter_map(|(kind, name)| Some(Target::named(kind, name?)))
        .collect()
}

fn last_name(path: &str) -> &str {
    path.trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default()
}

fn cluster(process: &Process, options: &Options) -> Vec<Target> {
    let given = |flags| options.value(flags).map(str::to_owned);
    let named_file = given("--kubeconfig").or_else(|| process.env("KUBECONFIG"));
    let files = named_file.clone().unwrap_or_else(|| {
        process
            .world
            .style
            .spell(process.world.home.join(".kube/config"))
    });
    let source = files
        .split(':')
        .find_map(|file| process.read(file))
        .unwrap_or_default();
    let config = documents::yaml(&source)
        .into_iter()
        .next()
        .unwrap_or_default();
    let string = |value: &Value| value.as_str().map(str::to_owned);
    let entry = |list: &str, name: &Option<String>| {
        let found = documents::items(&config[list])
            .iter()
            .find(|entry| entry["name"].as_str() == name.as_deref());
        found.unwrap_or(&Value::Null)
    };

    let context = given("--context --kube-context")
        .or_else(|| process.setting(Setting::KubeContext))
        .or_else(|| string(&config["current-context"]));
    let details = &entry("contexts", &context)["context"];
    let namespace = given("--namespace")
        .or_else(|| process.setting(Setting::KubeNamespace))
        .or_else(|| string(&details["namespace"]));
    let cluster = given("--cluster").or_else(|| string(&details["cluster"]));
    let server =
        given("--server").or_else(|| string(&entry("clusters", &cluster)["cluster"]["server"]));
    named([
        (TargetKind::Context, context),
        (TargetKind::Namespace, namespace),
        (TargetKind::Cluster, cluster),
        (TargetKind::Host, server.map(|url| host_of(&url).to_owned())),
        (
            TargetKind::File,
            named_file.map(|file| last_name(&file).to_owned()),
        ),
    ])
}

/// The namespace that a kustomization sets, or else its directory's name.
pub fn overlay_namespace(process: &Process, dir: &str) -> String {
    let settings = process.document(&format!("{dir}/kustomization.yaml"));
    settings["namespace"]
        .as_str()
        .unwrap_or(last_name(dir))
        .to_owned()
}

/// The namespaces that a command names as its objects, or that its manifests do.
fn manifests(process: &Process, options: &Options) -> Vec<Target> {
    const NAMESPACE: &str = "namespace namespaces ns";
    let mut names = Vec::new();
    if text::among(options.word(1), NAMESPACE) {
        names.extend(options.from(2).iter().map(|name| name.text.clone()));
    }
    for (kind, name) in options
        .operands
        .iter()
        .filter_map(|object| object.split_once('/'))
    {
        names.extend(text::among(kind, NAMESPACE).then(|| name.to_owned()));
    }
    for dir in options.values("--kustomize") {
        names.extend([last_name(dir).to_owned(), overlay_namespace(process, dir)]);
    }
    for source in options
        .values("--filename")
        .flat_map(|file| manifest_sources(process, file))
    {
        for object in documents::yaml(&source) {
            for object in documents::items(&object["items"]).iter().chain([&object]) {
                let key = if object["kind"] == "Namespace" {
                    "name"
                } else {
                    "namespace"
                };
                names.extend(object["metadata"][key].as_str().map(str::to_owned));
            }
        }
    }
    names.dedup();
    names
        .into_iter()
        .map(|name| Target::named(TargetKind::Namespace, name))
        .collect()
}

fn manifest_sources(process: &Process, file: &str) -> Vec<String> {
    let world = process.world;
    let Some(dir) = process.path(file).filter(|path| world.is_dir(path)) else {
        return vec![process.content(file).text()];
    };
    let children = world
        .disk()
        .children(&dir)
        .into_iter()
        .filter(|(name, _)| wildcard::any_of("*.yaml *.yml *.json", name));
    children
        .filter_map(|(name, _)| world.read(&dir.join(name)))
        .collect()
}

fn module(process: &Process) -> Vec<Target> {
    let workspace = process
        .env("TF_WORKSPACE")
        .or_else(|| process.setting(Setting::TerraformWorkspace))
        .or_else(|| Some(process.read(".terraform/environment")?.trim().to_owned()));
    let mut targets = named([
        (TargetKind::Workspace, workspace),
        (TargetKind::Profile, process.env("AWS_PROFILE")),
    ]);
    let Some(cwd) = process.path(".") else {
        return targets;
    };
    let root = process.world.project.root_of(&cwd);
    for dir in cwd
        .ancestors()
        .take_while(|dir| root.is_none_or(|root| root != dir))
        .take(NAMING_DIRECTORIES)
    {
        // Terragrunt keeps every environment under `live`.
        if !name_of(dir).ends_with("live") {
            targets.push(Target::named(TargetKind::Directory, name_of(dir)));
        }
    }
    targets
}

fn docker_engine(process: &Process, options: &Options) -> Vec<Target> {
    let address = options
        .value("--host")
        .map(str::to_owned)
        .or_else(|| process.env("DOCKER_HOST"));
    let host = address
        .filter(|address| !address.starts_with("unix:"))
        .map(|address| host_of(&address).to_owned());
    let context = options
        .value("--context")
        .map(str::to_owned)
        .or_else(|| process.env("DOCKER_CONTEXT"))
        .or_else(|| process.setting(Setting::DockerContext));
    named([
        (TargetKind::Context, context),
        (TargetKind::Host, host.filter(|host| !is_this_machine(host))),
    ])
}

/// The host as it is spelled, and as `~/.ssh/config` resolves it.
pub fn ssh_host(process: &Process, host: &str) -> Vec<Target> {
    let mut targets = vec![Target::named(TargetKind::Host, host)];
    let config = process
        .world
        .read(&process.world.home.join(".ssh/config"))
        .unwrap_or_default();
    let mut applies = false;
    for (key, value) in config
        .lines()
        .filter_map(|line| line.trim().split_once(char::is_whitespace))
    {
        if key.eq_ignore_ascii_case("host") {
            applies = wildcard::any_of(value, host);
        } else if applies && key.eq_ignore_ascii_case("hostname") {
            targets.push(Target::named(TargetKind::Host, value.trim()));
            break;
        }
    }
    targets
}
