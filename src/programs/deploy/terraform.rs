//! Terraform and its kin.

use super::{DESTROY, target};
use crate::effects::{Effect, Target};
use crate::programs::Program;
use crate::programs::options::Options;
use crate::shell::{Invocation, Shell};
use crate::world::kinds::name_of;
use crate::world::text::among;

pub const PROGRAMS: &[Program] =
    &[("terraform tofu terragrunt", terraform), ("pulumi", pulumi), ("ansible-playbook ansible", ansible)];

const WORKSPACE: &str = "terraform workspace";
const DESTROY_PLAN: &str = "terraform destroy plan";
const STACK: &str = "pulumi stack";

fn terraform(shell: &mut Shell, invocation: &Invocation) {
    let options = Options::words(invocation.args, "-var -var-file -target -out -state");
    let skipped = usize::from(among(options.word(0), "run-all run"));
    let (verb, object) = (options.word(skipped), options.word(skipped + 1));
    match (verb, object) {
        _ if options.has("-h -dry-run") => {}
        ("workspace", "select" | "new") => super::kubernetes::switch(shell, WORKSPACE, options.word(2)),
        ("plan", _) if options.has("-out") => {
            let file = options.value("-out").unwrap_or_default();
            shell.world.remember(DESTROY_PLAN, if options.has("-destroy") { file } else { "" });
            shell.write(file, crate::effects::How::Replace, crate::world::Stream::unknown());
        }
        ("destroy", _) => shell.emit(Effect::Irreversible(DESTROY)),
        ("apply", plan)
            if options.has("-destroy")
                || (!plan.is_empty() && shell.world.setting(DESTROY_PLAN).as_deref() == Some(plan)) =>
        {
            shell.emit(Effect::Irreversible(DESTROY));
        }
        ("state", "rm" | "mv" | "push" | "replace-provider")
        | ("workspace", "delete")
        | ("apply" | "import" | "taint" | "untaint" | "force-unlock" | "refresh", _) => {
            let mut targets = shell.isolated(|shell| surroundings(shell, &options));
            targets.extend(
                [object, options.word(2)]
                    .map(|name| Target::named("plan", name))
                    .into_iter()
                    .filter(|_| among(verb, "apply workspace")),
            );
            shell.emit(Effect::Change(targets));
        }
        ("fmt", _) if !options.has("-check") => shell.emit(Effect::Mutate),
        ("init" | "get" | "login" | "test", _) => shell.emit(Effect::Mutate),
        _ => {}
    }
}

fn surroundings(shell: &mut Shell, options: &Options) -> Vec<Target> {
    options.values("-chdir --terragrunt-working-dir --working-dir").for_each(|dir| shell.work_in(dir));
    let workspace = shell
        .env("TF_WORKSPACE")
        .or_else(|| shell.world.setting(WORKSPACE))
        .or_else(|| shell.read(".terraform/environment"));
    let mut targets: Vec<_> = workspace.map(|name| Target::named("workspace", name.trim())).into_iter().collect();
    targets.extend(target(shell, "profile", options, "", "AWS_PROFILE"));
    targets.extend(options.values("-var-file").map(|file| Target::named("variables file", &**file)));
    let variables = options.values("-var").filter_map(|variable| variable.split_once('='));
    targets.extend(
        variables
            .filter(|(name, _)| among(name, "env environment stage"))
            .map(|(_, value)| Target::named("environment", value)),
    );
    if let Some(cwd) = shell.path(".") {
        let root = shell.world.project_root_of(&cwd).cloned();
        let dirs = cwd.ancestors().take_while(|dir| Some(*dir) != root.as_deref()).take(3);
        // Terragrunt keeps every environment under `live`.
        targets.extend(
            dirs.map(name_of).filter(|name| !name.ends_with("live")).map(|name| Target::named("directory", name)),
        );
    }
    targets
}

fn pulumi(shell: &mut Shell, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-s --stack -C --cwd -m -t --target");
    match (options.word(0), options.word(1)) {
        _ if options.has("--preview-only") => {}
        ("stack", "select") => super::kubernetes::switch(shell, STACK, options.word(2)),
        ("destroy" | "down", _) | ("stack", "rm") => shell.emit(Effect::Irreversible(DESTROY)),
        ("up" | "update" | "refresh" | "import" | "cancel" | "state", _) => {
            let stack = target(shell, "stack", &options, "-s --stack", "PULUMI_STACK");
            shell.emit(Effect::Change(
                stack.or_else(|| Some(Target::named("stack", shell.world.setting(STACK)?))).into_iter().collect(),
            ));
        }
        (_, "set" | "rm" | "init") | ("new" | "login" | "install", _) => shell.emit(Effect::Mutate),
        _ => {}
    }
}

fn ansible(shell: &mut Shell, invocation: &Invocation) {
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
            crate::programs::remote::run_on(shell, options.word(0), targets, command)
        }
        _ => shell.emit(Effect::Change(targets)),
    }
}
