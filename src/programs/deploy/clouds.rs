//! AWS, Google Cloud and Azure.

use super::kubernetes::{CONTEXT, switch};
use super::verbs::{Verb, classify};
use super::{DESTROY, target};
use crate::effects::{Database, Effect, How, Target};
use crate::programs::archives::carried;
use crate::programs::database::clients::converse;
use crate::programs::database::sql::{Dialect, Session};
use crate::programs::options::Options;
use crate::programs::{Program, http, remote};
use crate::process::{Arg, Invocation, Process};
use crate::world::Stream;
use crate::world::credentials::setting;
use crate::world::pattern::any_of;
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[("aws", aws), ("gcloud gsutil", google), ("s3cmd s5cmd", s3_client), ("az", azure)];

const SWITCHES: &str = "--force --recursive --delete --dryrun --dry-run --quiet -q --yes -y --debug --overwrite --async --all \
    -r -R -m -n -d -f --follow --skip-final-snapshot --with-decryption --force-new-deployment";
/// Flags whose value says which resource is meant, as opposed to what to put in it.
const NAMING_FLAGS: &str = "*-name --name -n *-id *-ids *-identifier *-arn *-url --cluster --service --bucket --stage --slot \
    -g --resource-group --server --instance --app --environment --subscription --configuration";
const PROJECT: &str = "gcloud project";
const SUBSCRIPTION: &str = "az subscription";

fn named_resources(options: &Options) -> Vec<Target> {
    let named = options.flags.iter().filter(|(flag, _)| any_of(NAMING_FLAGS, flag));
    named.filter_map(|(_, value)| Some(Target::named("resource", &**value.as_ref()?))).collect()
}

fn hosted_session(host: &str, targets: Vec<Target>) -> Session {
    Session::new(Database::hosted(host, targets), Dialect::Other)
}

/// `cp`, `sync`, `mv` and `rm` on object storage, given the operands after the verb.
fn storage(process: &mut Process, verb: &str, operands: &[Arg], options: &Options, mut targets: Vec<Target>) {
    let Some((last, sources)) = operands.split_last() else { return };
    let is_whole_bucket =
        last.split_once("://").is_some_and(|(_, path)| !path.trim_end_matches(['/', '*']).contains('/'));
    if verb == "rb"
        || (verb == "rm" && is_whole_bucket && options.has("--recursive -r -R") && !options.has("--exclude"))
    {
        return process.emit(Effect::Irreversible(DESTROY));
    }
    if !last.contains("://") && verb != "mv" {
        return if last.text == "-" {
        } else {
            process.write(last, How::Replace, Stream::unknown())
        };
    }
    let excluded: Vec<_> = options.values("--exclude -x").cloned().collect();
    sources.iter().for_each(|source| http::send(process, http::host_of(last), &carried(process, source, &excluded)));
    let changed = if verb == "mv" { operands } else { std::slice::from_ref(last) };
    targets.extend(
        changed.iter().filter(|url| url.contains("://")).map(|url| Target::named("bucket", http::host_of(url))),
    );
    process.emit(Effect::Change(targets));
}

fn s3_client(process: &mut Process, invocation: &Invocation) {
    let options = Options::greedy(invocation.args, SWITCHES);
    match options.word(0) {
        _ if options.has("-n --dry-run") => {}
        "del" => storage(process, "rm", options.from(1), &options, Vec::new()),
        verb if among(verb, "rb rm cp mv put sync") => storage(process, verb, options.from(1), &options, Vec::new()),
        _ => process.emit(Effect::Unknown),
    }
}

fn aws(process: &mut Process, invocation: &Invocation) {
    const READS: &str = "describe* list* get* head-* ls tail scan query wait filter-* lookup-* search* batch-get-* validate-* \
        start-query presign select-* simulate-* estimate-* test-* help";
    const DESTROYS: &str = "delete-bucket delete-db-instance delete-db-cluster delete-*cluster delete-table delete-repository \
        delete-stack terminate-instances delete-volume delete-file-system delete-hosted-zone delete-replication-group \
        delete-user-pool delete-domain delete-database delete-*snapshot schedule-key-deletion terminate-environment";
    const PRINTS_SECRET: &str = "get-secret-value get-login-password get-session-token export-credentials get-authorization-token \
        create-access-key get-token";
    let options = Options::greedy(invocation.args, SWITCHES);
    let (service, operation) = (options.word(0), options.word(1));
    let is_emulated = options.value("--endpoint-url").is_some_and(|url| http::is_this_machine(http::host_of(url)));
    let mut targets: Vec<_> =
        target(process, "profile", &options, "--profile", "AWS_PROFILE AWS_DEFAULT_PROFILE").into_iter().collect();
    let reads_key = service == "configure" && operation == "get" && any_of("*secret* *token*", options.word(2));
    match (service, operation) {
        _ if options.has("--dryrun --dry-run --generate-cli-skeleton")
            || invocation.mentions("help")
            || operation.is_empty() => {}
        _ if among(operation, PRINTS_SECRET) || reads_key || options.has("--with-decryption") => {
            process.print_secret(&format!("aws {operation}"))
        }
        _ if any_of(READS, operation) => {}
        (_, "update-kubeconfig") => {
            switch(process, CONTEXT, options.value("--alias").or(options.value("--name")).unwrap_or_default())
        }
        _ if is_emulated || among(service, "configure sso") => process.emit(Effect::Mutate),
        ("athena" | "rds-data" | "redshift-data", _) if options.has("--sql --query-string") => {
            targets.extend(named_resources(&options));
            converse(process, hosted_session(service, targets), options.values("--sql --query-string"), []);
        }
        ("s3", verb) => storage(process, verb, options.from(2), &options, targets),
        _ if any_of(DESTROYS, operation) => process.emit(Effect::Irreversible(DESTROY)),
        _ => {
            targets.extend(named_resources(&options));
            process.emit(Effect::Change(targets));
        }
    }
}

/// The words of a command up to its verb, the verb's kind, and the operands after it.
fn command_path(options: &Options) -> (Vec<&str>, Option<Verb>, &[Arg]) {
    // `gcloud run` and `az search` are products, so the first word is no verb unless it stands alone.
    let start = usize::from(options.operands.len() > 1 && !among(options.word(0), "cp mv rm rsync ls cat du stat"));
    let verb_of = |word: &str| {
        classify(word.split('-').take(1)).filter(|_| {
            !among(word, "run log logs snapshot plan") || word == options.operands.last().map_or("", |last| last)
        })
    };
    let found = options.operands.iter().enumerate().skip(start).find_map(|(at, word)| Some((at, verb_of(word)?)));
    let end = found.map_or(options.operands.len(), |(at, _)| at + 1);
    (options.operands[..end].iter().map(|word| &**word).collect(), found.map(|(_, verb)| verb), options.from(end))
}

fn change(process: &mut Process, options: &Options, resources: &str, mut targets: Vec<Target>) {
    let (path, verb, names) = command_path(options);
    targets.extend(named_resources(options));
    targets.extend(names.first().map(|name| Target::named("resource", &**name)));
    match (verb, &path[..]) {
        (Some(Verb::Read), _) => {}
        (_, [.., resource, "delete"]) if among(resource, resources) => process.emit(Effect::Irreversible(DESTROY)),
        (Some(Verb::Change), _) => process.emit(Effect::Change(targets)),
        (None, _) => process.emit(Effect::Unknown),
    }
}

fn google(process: &mut Process, invocation: &Invocation) {
    let options = Options::greedy(invocation.args, SWITCHES);
    let configured = || {
        let config = process.world.read(&process.world.home.join(".config/gcloud/configurations/config_default"))?;
        config.lines().filter_map(setting).find(|(name, _)| *name == "project").map(|(_, project)| project.to_owned())
    };
    let current = process.setting(PROJECT).or_else(configured).map(|project| Target::named("project", project));
    let mut targets: Vec<_> =
        target(process, "project", &options, "--project", "CLOUDSDK_CORE_PROJECT").or(current).into_iter().collect();
    let words: Vec<&str> = options.operands.iter().map(|word| &**word).collect();
    match words[..] {
        _ if options.has("--dry-run")
            || (invocation.name == "gsutil" && words.first() == Some(&"rsync") && options.has("-n")) => {}
        [.., "print-access-token" | "print-identity-token"] | ["secrets", "versions", "access", ..] => {
            process.print_secret("gcloud")
        }
        ["config", "set", "project", project] => switch(process, PROJECT, project),
        [_, _, "get-credentials", cluster] => {
            switch(process, CONTEXT, &format!("{cluster} {}", options.value("--project").unwrap_or_default()))
        }
        ["config" | "auth" | "components", verb, ..]
            if classify(verb.split('-')) != Some(Verb::Read) && !words.contains(&"list") =>
        {
            process.emit(Effect::Mutate)
        }
        ["sql", "connect", instance, ..] => converse(process, hosted_session(instance, targets), [], []),
        ["compute", "ssh", host, ..] => {
            targets.push(Target::named("host", host));
            remote::run_on(process, host, targets, options.value("--command").unwrap_or_default());
        }
        [verb @ ("cp" | "mv" | "rm" | "rsync" | "rb"), ..] => storage(process, verb, options.from(1), &options, targets),
        ["storage", verb @ ("cp" | "mv" | "rm" | "rsync"), ..] => {
            storage(process, verb, options.from(2), &options, targets)
        }
        _ => {
            targets.extend(words.starts_with(&["app", "deploy"]).then_some(Target::Default));
            change(
                process,
                &options,
                "buckets clusters instances databases projects repositories disks repos datasets",
                targets,
            );
        }
    }
}

fn azure(process: &mut Process, invocation: &Invocation) {
    let options = Options::greedy(invocation.args, "--yes -y --force --debug --dry-run --what-if");
    let targets =
        process.setting(SUBSCRIPTION).map(|name| Target::named("subscription", name)).into_iter().collect();
    match (options.word(0), options.word(1)) {
        _ if options.has("--dry-run --what-if -h") || invocation.mentions("what-if") => {}
        (_, "get-access-token") => process.print_secret("az"),
        ("keyvault", "secret") if options.word(2) == "show" => process.print_secret("az"),
        ("account", "set") => {
            switch(process, SUBSCRIPTION, options.value("-s --subscription -n --name").unwrap_or_default())
        }
        (_, "get-credentials") => switch(process, CONTEXT, options.value("-n --name").unwrap_or_default()),
        _ => change(
            process,
            &options,
            "group aks db server flexible-server account container cosmosdb database acr repository vm keyvault redis disk",
            targets,
        ),
    }
}
