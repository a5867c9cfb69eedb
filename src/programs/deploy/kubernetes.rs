//! kubectl, helm and the cluster that they would reach.

use saphyr::{LoadableYamlNode, Yaml};

use crate::effects::{Effect, Target};
use crate::programs::Program;
use crate::programs::options::Options;
use crate::process::{Invocation, Process, Site};
use crate::world::text::{self, among};

pub const PROGRAMS: &[Program] = &[
    ("kubectl oc k", kubectl),
    ("helm helmfile flux skaffold istioctl", helm),
    ("kustomize", |process, invocation| {
        let options = Options::gnu(invocation.args, "-o --output");
        match options.word(0) {
            "build" if !options.has("-o --output") => print_overlay(process, options.word(1)),
            _ => process.emit(Effect::Mutate),
        }
    }),
    ("kubectx kubens", |process, invocation| {
        if let Some(name) = invocation.args.first().filter(|name| !name.starts_with('-')) {
            switch(process, if invocation.name == "kubectx" { CONTEXT } else { NAMESPACE }, name);
        }
    }),
];

pub const CONTEXT: &str = "kube context";
const NAMESPACE: &str = "kube namespace";
const NAMESPACE_LINE: &str = "  namespace:";
const VALUED: &str = "--context --kube-context -n --namespace --kubeconfig --cluster -s --server -f --filename --values -k -o \
    --output -l --selector -c --container -p --patch --set --version --timeout --type --replicas --image -e --environment";

pub fn switch(process: &mut Process, setting: &'static str, name: &str) {
    process.world.remember(setting, name);
    process.emit(Effect::Mutate);
}

fn cluster(process: &mut Process, options: &Options) -> Vec<Target> {
    let named_file = options.value("--kubeconfig").map(str::to_owned).or_else(|| process.env("KUBECONFIG"));
    let files = named_file.clone().unwrap_or_else(|| text::from_os(process.world.home.join(".kube/config")));
    let source = files.split(':').find_map(|file| process.read(file));
    let config = source.as_deref().and_then(|source| Yaml::load_from_str(source).ok()?.into_iter().next());
    let field = |node: Option<&Yaml>, key: &str| Some(node?.as_mapping_get(key)?.as_str()?.to_owned());
    let entry = |list: &str, name: Option<&String>, key: &str| {
        let entries = config.as_ref()?.as_mapping_get(list)?.as_vec()?;
        entries.iter().find(|entry| field(Some(entry), "name").as_ref() == name)?.as_mapping_get(key)
    };
    let given = |flags, setting| options.value(flags).map(str::to_owned).or_else(|| process.setting(setting));
    let context = given("--context --kube-context", CONTEXT).or_else(|| field(config.as_ref(), "current-context"));
    let details = entry("contexts", context.as_ref(), "context");
    let namespace = given("-n --namespace", NAMESPACE).or_else(|| field(details, "namespace"));
    let cluster = options.value("--cluster").map(str::to_owned).or_else(|| field(details, "cluster"));
    let server = options
        .value("-s --server")
        .map(str::to_owned)
        .or_else(|| field(entry("clusters", cluster.as_ref(), "cluster"), "server"));
    let names = [
        ("context", context),
        ("namespace", namespace),
        ("cluster", cluster),
        ("host", server.map(|url| crate::programs::http::host_of(&url).to_owned())),
        ("kubeconfig", named_file.map(|file| file.rsplit('/').next().unwrap_or_default().to_owned())),
    ];
    names.into_iter().filter_map(|(kind, name)| Some(Target::named(kind, name?))).collect()
}

/// The namespace that a kustomization sets, or else its directory's name.
fn overlay_name(process: &Process, dir: &str) -> String {
    let settings = process.read(&format!("{dir}/kustomization.yaml")).unwrap_or_default();
    let namespace = settings.lines().find_map(|line| line.strip_prefix("namespace:"));
    namespace.or(dir.trim_end_matches('/').rsplit('/').next()).unwrap_or_default().trim().to_owned()
}

/// Of the manifests that an overlay builds, only where they would go is known.
fn print_overlay(process: &mut Process, dir: &str) {
    process.print_text(format!("{NAMESPACE_LINE} {}\n{}", overlay_name(process, dir), text::UNKNOWN));
}

fn kubectl(process: &mut Process, invocation: &Invocation) {
    const READS: &str = "get describe logs top explain diff version cluster-info api-resources api-versions events wait \
        auth completion port-forward proxy plugin help";
    let options = Options::gnu(invocation.args, VALUED);
    match (options.word(0), options.word(1)) {
        ("config", "use-context" | "use") => switch(process, CONTEXT, options.word(2)),
        ("config", "set-context") => switch(process, NAMESPACE, options.value("-n --namespace").unwrap_or_default()),
        ("config", "view") if options.has("--raw") => {
            process.print(process.world.content(&process.world.home.join(".kube/config")))
        }
        ("config", verb) if verb.starts_with("get") || among(verb, "view current-context") => {}
        ("config", _) => process.emit(Effect::Mutate),
        ("get", object)
            if object.starts_with("secret")
                && options.value("-o --output").is_some_and(|format| !among(format, "name wide")) =>
        {
            process.print_secret("a Kubernetes secret");
        }
        ("kustomize", dir) => print_overlay(process, dir),
        ("rollout", "status" | "history") | ("", _) => {}
        ("cp", source) if source.contains(':') => process.emit(Effect::Mutate),
        (verb, _) if among(verb, READS) || options.has("--dry-run") => {}
        ("exec", pod) => {
            let site = Site::Remote { host: format!("pod {pod}"), targets: cluster(process, &options) };
            process.elsewhere(site, |process| process.exec(options.after_separator().unwrap_or(options.from(2))));
        }
        (verb, object) => {
            let mut targets = cluster(process, &options);
            if among(object, "namespace namespaces ns") {
                targets.extend(options.from(2).iter().map(|name| Target::named("namespace", &**name)));
            }
            if among(verb, "apply delete create replace") {
                targets.extend(options.values("-k").flat_map(|dir| {
                    let name = dir.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
                    [Target::named("overlay", name), Target::named("namespace", overlay_name(process, dir))]
                }));
                for manifest in options.values("-f --filename").map(|file| process.content(file).text(process.world)) {
                    let namespaces = manifest.lines().filter_map(|line| line.strip_prefix(NAMESPACE_LINE));
                    targets.extend(namespaces.take(16).map(|name| Target::named("namespace", name.trim())));
                }
            }
            process.emit(Effect::Change(targets));
        }
    }
}

fn helm(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, VALUED);
    match options.word(0) {
        _ if options.has("--dry-run") => {}
        verb if among(
            verb,
            "install upgrade uninstall delete del rollback apply sync destroy deploy run reconcile suspend resume",
        ) =>
        {
            let mut targets = cluster(process, &options);
            targets.extend(options.values("-e --environment").map(|name| Target::named("environment", &**name)));
            targets.push(Target::named("app", options.word(1)));
            process.emit(Effect::Change(targets));
        }
        "push" => process.emit(Effect::Irreversible("publish a release")),
        verb if among(verb, "list ls status history get show template lint search version env diff")
            || options.word(1) == "list" => {}
        _ => process.emit(Effect::Mutate),
    }
}
