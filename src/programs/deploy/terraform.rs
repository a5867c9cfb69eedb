//! Terraform and its kin.

use super::{DESTROY, target};
use crate::effects::{Effect, Target};
use crate::programs::Program;
use crate::programs::options::Options;
use crate::process::{Invocation, Process};
use crate::world::kinds::name_of;
use crate::world::text::among;

pub const PROGRAMS: &[Program] =
    &[("terraform tofu terragrunt", terraform), ("pulumi", pulumi), ("ansible-playbook ansible", ansible)];

const WORKSPACE: &str = "terraform workspace";
const DESTROY_PLAN: &str = "terraform destroy plan";
const STACK: &str = "pulumi stack";

fn terraform(process: &mut Process, invocation: &Invocation) {
    let options = Options::words(invocation.args, "-var -var-file -target -out -state");
    let skipped = usize::from(among(options.word(0), "run-all run"));
    let (verb, object) = (options.word(skipped), options.word(skipped + 1));
    match (verb, object) {
        _ if options.has("-h -dry-run") => {}
        ("workspace", "select" | "new") => super::kubernetes::switch(process, WORKSPACE, options.word(2)),
        ("plan", _) if options.has("-out") => {
            let file = options.value("-out").unwrap_or_default();
            process.world.remember(DESTROY_PLAN, if options.has("-destroy") { file } else { "" });
            process.write(file, crate::effects::How::Replace, crate::world::Stream::unknown());
        }
        ("destroy", _) => process.emit(Effect::Irreversible(DESTROY)),
        ("apply", plan)
            if options.has("-destroy")
                || (!plan.is_empty() && process.setting(DESTROY_PLAN).as_deref() == Some(plan)) =>
        {
            process.emit(Effect::Irreversible(DESTROY));
        }
        ("state", "rm" | "mv" | "push" | "replace-provider")
        | ("workspace", "delete")
        | ("apply" | "import" | "taint" | "untaint" | "force-unlock" | "refresh", _) => {
            let mut targets = process.isolated(|process| surroundings(process, &options));
            targets.extend(
                [object, options.word(2)]
                    .map(|name| Target::named("plan", name))
                    .into_iter()
                    .filter(|_| among(verb, "apply workspace")),
            );
            process.emit(Effect::Change(targets));
        }
        ("fmt", _) if !options.has("-check") => process.emit(Effect::Mutate),
        ("init" | "get" | "login" | "test", _) => process.emit(Effect::Mutate),
        _ => {}
    }
}

fn surroundings(process: &mut Process, options: &Options) -> Vec<Target> {
    options.values("-chdir --terragrunt-working-dir --working-dir").for_each(|dir| process.work_in(dir));
    let workspace = process
        .env("TF_WORKSPACE")
        .or_else(|| process.setting(WORKSPACE))
        .or_else(|| process.read(".terraform/environment"));
    let mut targets: Vec<_> = workspace.map(|name| Target::named("workspace", name.trim())).into_iter().collect();
    targets.extend(target(process, "profile", options, "", "AWS_PROFILE"));
    targets.extend(options.values("-var-file").map(|file| Target::named("variables file", &**file)));
    let variables = options.values("-var").filter_map(|variable| variable.split_once('='));
    targets.extend(
        variables
            .filter(|(name, _)| among(name, "env environment stage"))
            .map(|(_, value)| Target::named("environment", value)),
    );
    if let Some(cwd) = process.path(".") {
        let root = process.world.project_root_of(&cwd).cloned();
        let dirs = cwd.ancestors().take_while(|dir| Some(*dir) != root.as_deref()).take(3);
        // Terragrunt keeps every environment under `live`.
        targets.extend(
            dirs.map(name_of).filter(|name| !name.ends_with("live")).map(|name| Target::named("directory", name)),
        );
    }
    targets
}

fn pulumi(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-s --stack -C --cwd -m -t --target");
    match (options.word(0), options.word(1)) {
        _ if options.has("--preview-only") => {}
        ("stack", "select") => super::kubernetes::switch(process, STACK, options.word(2)),
        ("destroy" | "down", _) | ("stack", "rm") => process.emit(Effect::Irreversible(DESTROY)),
        ("up" | "update" | "refresh" | "import" | "cancel" | "state", _) => {
            let stack = target(process, "stack", &options, "-s --stack", "PULUMI_STACK");
            process.emit(Effect::Change(
                stack.or_else(|| Some(Target::named("stack", process.setting(STACK)?))).into_iter().collect(),
            ));
        }
        (_, "set" | "rm" | "init") | ("new" | "login" | "install", _) => process.emit(Effect::Mutate),
        _ => {}
    }
}

fn ansible(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-i --inventory -l --limit -e --extra-vars -m -a -t --tags -u");
    let mut targets: Vec<_> = options
        .values("-i --inventory -l --limit -e --extra-vars")
        .map(|name| Target::named("inventory", &**name))
        .collect();
    targets.push(Target::named("hosts", options.word(0)));
    match (options.value("-m"), options.value("-a")) {
        _ if options.has("-C --check --syntax-check --list-hosts --list-tasks --list-tags") => {}
        (Some("ping" | "setup"), _) => {}
        (None | Some("shell" | "command"), Some(command)) => {
            crate::programs::remote::run_on(process, options.word(0), targets, command)
        }
        _ => process.emit(Effect::Change(targets)),
    }
}
