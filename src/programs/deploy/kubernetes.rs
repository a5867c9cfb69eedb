//! kubectl, helm and the cluster that they would reach.

use saphyr::{LoadableYamlNode, Yaml};

use crate::effects::{Effect, Target};
use crate::programs::Program;
use crate::programs::options::Options;
use crate::shell::{Invocation, Shell, Site};
use crate::world::text::{self, among};

pub const PROGRAMS: &[Program] = &[
    ("kubectl oc k", kubectl),
    ("helm helmfile flux skaffold istioctl", helm),
    ("kustomize", |shell, invocation| {
        let options = Options::gnu(invocation.args, "-o --output");
        match options.word(0) {
            "build" if !options.has("-o --output") => print_overlay(shell, options.word(1)),
            _ => shell.emit(Effect::Mutate),
        }
    }),
    ("kubectx kubens", |shell, invocation| {
        if let Some(name) = invocation.args.first().filter(|name| !name.starts_with('-')) {
            switch(shell, if invocation.name == "kubectx" { CONTEXT } else { NAMESPACE }, name);
        }
    }),
];

pub const CONTEXT: &str = "kube context";
const NAMESPACE: &str = "kube namespace";
const NAMESPACE_LINE: &str = "  namespace:";
const VALUED: &str = "--context --kube-context -n --namespace --kubeconfig --cluster -s --server -f --filename --values -k -o \
    --output -l --selector -c --container -p --patch --set --version --timeout --type --replicas --image -e --environment";

pub fn switch(shell: &mut Shell, setting: &'static str, name: &str) {
    shell.world.remember(setting, name);
    shell.emit(Effect::Mutate);
}

fn cluster(shell: &mut Shell, options: &Options) -> Vec<Target> {
    let named_file = options.value("--kubeconfig").map(str::to_owned).or_else(|| shell.env("KUBECONFIG"));
    let files = named_file.clone().unwrap_or_else(|| text::from_os(shell.world.home.join(".kube/config")));
    let source = files.split(':').find_map(|file| shell.read(file));
    let config = source.as_deref().and_then(|source| Yaml::load_from_str(source).ok()?.into_iter().next());
    let field = |node: Option<&Yaml>, key: &str| Some(node?.as_mapping_get(key)?.as_str()?.to_owned());
    let entry = |list: &str, name: Option<&String>, key: &str| {
        let entries = config.as_ref()?.as_mapping_get(list)?.as_vec()?;
        entries.iter().find(|entry| field(Some(entry), "name").as_ref() == name)?.as_mapping_get(key)
    };
    let given = |flags, setting| options.value(flags).map(str::to_owned).or_else(|| shell.world.setting(setting));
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
fn overlay_name(shell: &Shell, dir: &str) -> String {
    let settings = shell.read(&format!("{dir}/kustomization.yaml")).unwrap_or_default();
    let namespace = settings.lines().find_map(|line| line.strip_prefix("namespace:"));
    namespace.or(dir.trim_end_matches('/').rsplit('/').next()).unwrap_or_default().trim().to_owned()
}

/// Of the manifests that an overlay builds, only where they would go is known.
fn print_overlay(shell: &mut Shell, dir: &str) {
    shell.print_text(format!("{NAMESPACE_LINE} {}\n{}", overlay_name(shell, dir), text::UNKNOWN));
}

fn kubectl(shell: &mut Shell, invocation: &Invocation) {
    const READS: &str = "get describe logs top explain diff version cluster-info api-resources api-versions events wait \
        auth completion port-forward proxy plugin help";
    let options = Options::gnu(invocation.args, VALUED);
    match (options.word(0), options.word(1)) {
        ("config", "use-context" | "use") => switch(shell, CONTEXT, options.word(2)),
        ("config", "set-context") => switch(shell, NAMESPACE, options.value("-n --namespace").unwrap_or_default()),
        ("config", "view") if options.has("--raw") => {
            shell.print(shell.world.content(&shell.world.home.join(".kube/config")))
        }
        ("config", verb) if verb.starts_with("get") || among(verb, "view current-context") => {}
        ("config", _) => shell.emit(Effect::Mutate),
        ("get", object)
            if object.starts_with("secret")
                && options.value("-o --output").is_some_and(|format| !among(format, "name wide")) =>
        {
            shell.print_secret("a Kubernetes secret");
        }
        ("kustomize", dir) => print_overlay(shell, dir),
        ("rollout", "status" | "history") | ("", _) => {}
        ("cp", source) if source.contains(':') => shell.emit(Effect::Mutate),
        (verb, _) if among(verb, READS) || options.has("--dry-run") => {}
        ("exec", pod) => {
            let site = Site::Remote { host: format!("pod {pod}"), targets: cluster(shell, &options) };
            shell.elsewhere(site, |shell| shell.exec(options.after_separator().unwrap_or(options.from(2))));
        }
        (verb, object) => {
            let mut targets = cluster(shell, &options);
            if among(object, "namespace namespaces ns") {
                targets.extend(options.from(2).iter().map(|name| Target::named("namespace", &**name)));
            }
            if among(verb, "apply delete create replace") {
                targets.extend(options.values("-k").flat_map(|dir| {
                    let name = dir.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
                    [Target::named("overlay", name), Target::named("namespace", overlay_name(shell, dir))]
                }));
                for manifest in options.values("-f --filename").map(|file| shell.content(file).text(shell.world)) {
                    let namespaces = manifest.lines().filter_map(|line| line.strip_prefix(NAMESPACE_LINE));
                    targets.extend(namespaces.take(16).map(|name| Target::named("namespace", name.trim())));
                }
            }
            shell.emit(Effect::Change(targets));
        }
    }
}

fn helm(shell: &mut Shell, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, VALUED);
    match options.word(0) {
        _ if options.has("--dry-run") => {}
        verb if among(
            verb,
            "install upgrade uninstall delete del rollback apply sync destroy deploy run reconcile suspend resume",
        ) =>
        {
            let mut targets = cluster(shell, &options);
            targets.extend(options.values("-e --environment").map(|name| Target::named("environment", &**name)));
            targets.push(Target::named("app", options.word(1)));
            shell.emit(Effect::Change(targets));
        }
        "push" => shell.emit(Effect::Irreversible("publish a release")),
        verb if among(verb, "list ls status history get show template lint search version env diff")
            || options.word(1) == "list" => {}
        _ => shell.emit(Effect::Mutate),
    }
}
