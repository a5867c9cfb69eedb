//! git subcommands that change references: stashes, branches, pushes and the reflog.

use std::rc::Rc;

use super::Command;
use crate::effects::{Effect, GitEffect, PushKind, Target};
use crate::programs::options::Options;
use crate::process::{Arg, Process};
use crate::world::git::steps::Step;
use crate::world::git::{Depth, Repo};
use crate::world::text::{self, among};

pub fn stash(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "-m --message");
    let verb = if options.separator == Some(0) { "" } else { options.word(0) };
    let entry = options.word(if verb == "branch" { 2 } else { 1 });
    let position = if entry.is_empty() {
        Some(0)
    } else {
        entry.trim_start_matches("stash@").trim_matches(['{', '}']).parse().ok()
    };
    let drop = |position| Effect::Git(GitEffect::DropStash { repo: command.repo.clone(), position });
    match (verb, position) {
        ("clear", _) => process.emit(drop(None)),
        ("drop", Some(position)) => {
            process.emit(drop(Some(position)));
            command.record(process, Step::DropStash(position));
        }
        ("apply", Some(position)) => command.record(process, Step::ApplyStash(position)),
        ("pop" | "branch", Some(position)) => {
            command.record(process, Step::ApplyStash(position));
            command.record(process, Step::DropStash(position));
        }
        ("" | "push" | "save", _) if !options.has("-p --patch --staged") => {
            let specs = if verb == "save" { &[] } else { options.from(usize::from(verb == "push")) };
            let paths = if specs.is_empty() { command.everything() } else { command.paths(process.world, specs) };
            let depth = match () {
                _ if options.has("-a --all") => Depth::Ignored,
                _ if options.has("-u --include-untracked") => Depth::Untracked,
                _ => Depth::Tracked,
            };
            command.record(process, Step::Stash(paths, depth));
        }
        _ => {}
    }
}

/// `branch` and `update-ref`.
pub fn branch(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "-u");
    let by_full_name = options.word(0).starts_with("refs/");
    if options.has("-d") && options.word(0) == "refs/stash" {
        process.emit(Effect::Git(GitEffect::DropStash { repo: command.repo.clone(), position: None }));
    } else if options.has("-D") || (options.has("-d --delete") && (options.has("-f --force") || by_full_name)) {
        let names = options.operands.iter().filter(|name| name.is_known() && !options.has("-r --remotes"));
        let names = names.map(|name| name.trim_start_matches("refs/heads/").to_owned()).collect();
        process.emit(Effect::Git(GitEffect::DeleteBranches { repo: command.repo.clone(), names }));
    } else if options.has("-M") {
        let current = || process.world.current_branch(&command.repo);
        let renamed = if options.operands.len() > 1 { Some(options.word(0).to_owned()) } else { current() };
        let replaced = options.operands.last().map(|name| name.text.clone());
        let names =
            replaced.filter(|name| text::is_known(name) && Some(name) != renamed.as_ref()).into_iter().collect();
        process.emit(Effect::Git(GitEffect::DeleteBranches { repo: command.repo.clone(), names }));
    } else if !options.has("-d --delete -m") {
        let source = if options.has("-c -C") { options.word(0) } else { options.word(1) };
        command.record(process, Step::Keep(source.to_owned()));
    }
}

/// `merge` and `tag` give a branch's commits another home.
pub fn keep(process: &mut Process, command: &Command) {
    let options = Options::gnu(command.args, "-m -s -X -F");
    if let Some(branch) = options.operands.last().filter(|_| !options.has("-d --delete --abort")) {
        command.record(process, Step::Keep(branch.text.clone()));
    }
}

pub fn push(process: &mut Process, repo: Option<Rc<Repo>>, args: &[Arg]) {
    let options = Options::abbreviated(args, "-o --push-option --repo --receive-pack");
    let remote = options.operands.first().map_or("origin", |remote| remote);
    let kind = match () {
        _ if options.has("-f --force --mirror") => PushKind::Force,
        _ if options.has("-d --delete") => PushKind::Delete,
        _ if options.has("--force-with-lease") => PushKind::WithLease,
        _ => PushKind::Plain,
    };
    let world = process.world;
    let current = || world.current_branch(repo.as_ref()?);
    let implied: [Arg; 1] = [if options.has("--all --branches --mirror") { "*" } else { "HEAD" }.into()];
    for refspec in if options.from(1).is_empty() { &implied } else { options.from(1) } {
        let bare = refspec.trim_start_matches('+');
        let (source, destination) = bare.split_once(':').unwrap_or((bare, bare));
        let kind = match () {
            _ if source.is_empty() => PushKind::Delete,
            _ if refspec.starts_with('+') && kind != PushKind::WithLease => PushKind::Force,
            _ => kind,
        };
        let named = |name: &str| {
            if among(name, "HEAD @") { current() } else { Some(name.trim_start_matches("refs/heads/").to_owned()) }
        };
        // Which branch a plain push lands on matters to no guard, and would cost opening the repository.
        let branch = if kind == PushKind::Plain && among(destination, "HEAD @") { None } else { named(destination) };
        process.emit(Effect::Git(GitEffect::Push {
            repo: repo.clone(),
            remote: remote.to_owned(),
            branch: branch.filter(|name| text::is_known(name)),
            kind,
        }));
        if let Some(repo) = repo.as_ref().filter(|_| kind != PushKind::Delete)
            && let Some(pushed) = named(source)
        {
            world.record(repo, Step::Keep(pushed));
        }
    }
    let mut targets = vec![Target::named("remote", remote)];
    targets.extend(["heroku", "dokku"].iter().any(|platform| remote.contains(platform)).then_some(Target::Default));
    if !remote.contains(['/', ':']) || targets.len() > 1 {
        process.emit(Effect::Change(targets));
    }
}

/// `reflog`, `gc` and `prune`.
pub fn expire(process: &mut Process, global: &Options, name: &str, args: &[Arg]) {
    let options = Options::abbreviated(args, "--expire");
    let is_now = |value: &str| among(value, "now all 0") || value.starts_with("0.");
    let configured = global
        .values("-c")
        .filter_map(|setting| setting.split_once('='))
        .any(|(key, value)| key.to_lowercase().contains("expire") && is_now(value));
    let removes = match name {
        _ if options.has("-n --dry-run") => None,
        "reflog" => Some("expire the reflog"),
        "gc" => {
            (configured || options.value("--prune").is_some_and(is_now)).then_some("delete unreachable commits at once")
        }
        _ => options.value("--expire").is_none_or(is_now).then_some("delete unreachable commits at once"),
    };
    process.emit(removes.map_or(Effect::Mutate, |what| Effect::Git(GitEffect::RemoveSafetyNet(what))));
}
