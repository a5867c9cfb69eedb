//! git subcommands that change references: stashes, branches, pushes and the reflog.

use std::rc::Rc;

use super::command::Command;
use crate::base::Arg;
use crate::base::text::{self, among};
use crate::effects::{Bookkeeping, Effect, GitEffect, PushKind, SafetyNet, Target, TargetKind};
use crate::git::steps::Step;
use crate::git::{Depth, Repo};
use crate::process::Process;
use crate::spec::options::Options;

pub fn stash(process: &mut Process, command: &Command) {
    let options = &command.options;
    let verb = if options.separator == Some(0) {
        ""
    } else {
        options.word(0)
    };
    let entry = options.word(if verb == "branch" { 2 } else { 1 });
    let position = if entry.is_empty() {
        Some(0)
    } else {
        entry
            .trim_start_matches("stash@")
            .trim_matches(['{', '}'])
            .parse()
            .ok()
    };
    let drop = |position| {
        Effect::Git(GitEffect::DropStash {
            repo: command.repo.clone(),
            position,
        })
    };
    if among(verb, "pop branch drop") && entry.is_empty() && command.repo.shares_its_stash() {
        process.emit(Effect::Git(GitEffect::TakeLatestStash(
            command.repo.clone(),
        )));
    }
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
            let specs = if verb == "save" {
                &[]
            } else {
                options.from(usize::from(verb == "push"))
            };
            let paths = if specs.is_empty() {
                command.everything()
            } else {
                command.paths(process.world, specs)
            };
            let visible = if options.has("--include-untracked") {
                Depth::Untracked
            } else {
                Depth::Tracked
            };
            let depth = if options.has("--all") {
                Depth::Ignored
            } else {
                visible
            };
            command.record(process, Step::Stash(paths, depth));
        }
        _ => {}
    }
}

/// `branch` and `update-ref`.
pub fn branch(process: &mut Process, command: &Command) {
    let options = &command.options;
    let by_full_name = options.word(0).starts_with("refs/");
    if options.has("-d") && options.word(0) == "refs/stash" {
        process.emit(Effect::Git(GitEffect::DropStash {
            repo: command.repo.clone(),
            position: None,
        }));
    } else if options.has("-D")
        || (options.has("-d --delete") && (options.has("-f --force") || by_full_name))
    {
        let names = options
            .operands
            .iter()
            .filter(|name| name.is_known() && !options.has("-r --remotes"));
        let names = names
            .map(|name| name.trim_start_matches("refs/heads/").to_owned())
            .collect();
        process.emit(Effect::Git(GitEffect::DeleteBranches {
            repo: command.repo.clone(),
            names,
        }));
    } else if options.has("-M") {
        let current = || process.world.git().current_branch(&command.repo);
        let renamed = if options.operands.len() > 1 {
            Some(options.word(0).to_owned())
        } else {
            current()
        };
        let replaced = options.operands.last().map(|name| name.text.clone());
        let names = replaced
            .filter(|name| text::is_known(name) && Some(name) != renamed.as_ref())
            .into_iter()
            .collect();
        process.emit(Effect::Git(GitEffect::DeleteBranches {
            repo: command.repo.clone(),
            names,
        }));
    } else if !options.has("-d --delete -m") {
        let source = if options.has("-c -C") {
            options.word(0)
        } else {
            options.word(1)
        };
        command.record(process, Step::Keep(source.to_owned()));
    }
}

/// `merge` and `tag` give a branch's commits another home.
pub fn keep(process: &mut Process, command: &Command) {
    if let Some(branch) = command.options.operands.last()
        && !command.options.has("--delete --abort")
    {
        command.record(process, Step::Keep(branch.text.clone()));
    }
}

fn push_kind(options: &Options, refspec: &str) -> PushKind {
    if refspec.trim_start_matches('+').starts_with(':') || options.has("--delete") {
        PushKind::Delete
    } else if options.has("--force --mirror") {
        PushKind::Force
    } else if options.has("--force-with-lease") {
        PushKind::WithLease
    } else if refspec.starts_with('+') {
        PushKind::Force
    } else {
        PushKind::Plain
    }
}

/// The branch that a push of `branch` updates when the command names none.
fn configured_destination(repo: &Repo, remote: &str, branch: String) -> String {
    let mapping = repo
        .config(&format!("remote.{remote}.push"))
        .unwrap_or_default()
        .replace("refs/heads/", "");
    if let Some((source, destination)) = mapping.trim_start_matches('+').split_once(':')
        && (source == "HEAD" || source == branch)
    {
        return destination.to_owned();
    }
    let follows_upstream = repo
        .config("push.default")
        .is_some_and(|mode| among(&mode, "upstream tracking"));
    match repo.config(&format!("branch.{branch}.merge")) {
        Some(upstream) if follows_upstream => upstream.trim_start_matches("refs/heads/").to_owned(),
        _ => branch,
    }
}

pub fn push(process: &mut Process, repo: Option<Rc<Repo>>, options: &Options) {
    let world = process.world;
    let remote = options.operands.first().map_or("origin", |remote| remote);
    let branches = |name: &str| match name {
        "HEAD" | "@" => repo
            .iter()
            .flat_map(|repo| world.git().current_branches(repo))
            .collect(),
        name => vec![name.trim_start_matches("refs/heads/").to_owned()],
    };
    let implied: [Arg; 1] = [if options.has("--all --branches --mirror") {
        "*"
    } else {
        "HEAD"
    }
    .into()];
    for refspec in if options.from(1).is_empty() {
        &implied
    } else {
        options.from(1)
    } {
        let bare = refspec.trim_start_matches('+');
        let (source, destination) = bare.split_once(':').unwrap_or((bare, bare));
        let kind = push_kind(options, refspec);
        let mut names = branches(destination);
        if let Some(repo) = repo.as_ref().filter(|_| !bare.contains(':')) {
            names = names
                .into_iter()
                .map(|name| configured_destination(repo, remote, name))
                .collect();
        }
        let mut updated: Vec<_> = names
            .into_iter()
            .filter(|name| text::is_known(name))
            .map(Some)
            .collect();
        if updated.is_empty() {
            updated.push(None);
        }
        for branch in updated {
            process.emit(Effect::Git(GitEffect::Push {
                repo: repo.clone(),
                remote: remote.to_owned(),
                source: Some(source.to_owned()),
                widened_by: ["--mirror", "--tags", "--prune"]
                    .into_iter()
                    .filter(|flag| options.has(flag))
                    .collect(),
                branch,
                kind,
            }));
        }
        if let (Some(repo), [pushed]) = (&repo, &branches(source)[..])
            && kind != PushKind::Delete
        {
            process.emit(Effect::Bookkeeping(Bookkeeping::Git(
                repo.clone(),
                Step::Keep(pushed.clone()),
            )));
        }
    }
    let named = Target::named(TargetKind::Remote, remote);
    if ["heroku", "dokku"]
        .iter()
        .any(|platform| remote.contains(platform))
    {
        process.emit(Effect::Deploy(vec![named, Target::Default]));
    } else if !remote.contains(['/', ':']) {
        process.emit(Effect::Deploy(vec![named]));
    }
}

/// What `git reflog`, `git gc` or `git prune` would take away for good.
pub fn expired(subcommand: &str, global: &Options, options: &Options) -> Option<SafetyNet> {
    let is_now = |value: &str| among(value, "now all 0") || value.starts_with("0.");
    let mut settings = global
        .values("-c")
        .filter_map(|setting| setting.split_once('='));
    let is_configured =
        settings.any(|(key, value)| key.to_lowercase().contains("expire") && is_now(value));
    let prunes_at_once = match subcommand {
        "git reflog" => return Some(SafetyNet::Reflog),
        "git gc" => is_configured || options.value("--prune").is_some_and(is_now),
        _ => options.value("--expire").is_none_or(is_now),
    };
    prunes_at_once.then_some(SafetyNet::UnreachableCommits)
}
