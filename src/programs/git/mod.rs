//! git: global options and aliases here, then a file for each kind of subcommand.

mod listings;
mod queries;
mod refs;
mod worktree;

use std::path::PathBuf;
use std::rc::Rc;

use super::Program;
use super::options::Options;
use crate::effects::{Effect, GitEffect, How};
use crate::process::Follow;
use crate::process::{Arg, Invocation, Process};
use crate::world::git::Repo;
use crate::world::git::steps::Step;
use crate::world::git::pathspec::Pathspec;
use crate::world::text::among;
use crate::world::{Stream, World};

pub const PROGRAMS: &[Program] =
    &[("git", git), ("git-filter-repo bfg", |process, invocation| rewrite_history(process, invocation.args))];

/// Subcommands that change something, and lose nothing that git does not keep.
const ORDINARY: &str = "pull rebase cherry-pick revert am init mv notes bisect sparse-checkout lfs format-patch archive \
    bundle maintenance update-index symbolic-ref remote submodule";

/// A subcommand about to run in a repository.
struct Command<'a> {
    repo: Rc<Repo>,
    cwd: PathBuf,
    args: &'a [Arg],
}

impl Command<'_> {
    fn paths(&self, world: &World, specs: &[Arg]) -> Pathspec {
        Pathspec::parse(world, &self.repo.root, &self.cwd, specs.iter().map(|spec| &**spec))
    }

    fn everything(&self) -> Pathspec {
        Pathspec::everything_in(&self.repo.root)
    }

    fn record(&self, process: &Process, step: Step) {
        process.world.record(&self.repo, step);
    }
}

fn git(process: &mut Process, invocation: &Invocation) {
    let global = Options::leading(invocation.args, "-C -c --git-dir --work-tree --namespace");
    process.isolated(|process| {
        global.values("-C").for_each(|dir| process.work_in(dir));
        let git_dir = global.value("--git-dir").map(str::to_owned).or_else(|| process.env("GIT_DIR"));
        let work_tree = global.value("--work-tree").map(str::to_owned).or_else(|| process.env("GIT_WORK_TREE"));
        work_tree.or(git_dir.map(|dir| format!("{dir}/.."))).into_iter().for_each(|dir| process.work_in(&dir));
        subcommand(process, &global, global.word(0), global.from(1));
    });
}

fn repository<'a>(process: &Process, args: &'a [Arg]) -> Option<Command<'a>> {
    // A directory that is absent, or made by this call, holds no work that we could know of.
    let cwd = process.path(".").filter(|cwd| process.world.entry(cwd).is_none() && cwd.is_dir())?;
    Some(Command { repo: process.world.repo_at(&cwd)?, cwd, args })
}

fn subcommand(process: &mut Process, global: &Options, name: &str, args: &[Arg]) {
    if queries::follow(process, name, args) {
        return;
    }
    let model: fn(&mut Process, &Command) = match name {
        "push" => return refs::push(process, repository(process, args).map(|command| command.repo), args),
        "filter-branch" | "filter-repo" => return rewrite_history(process, args),
        "reflog" | "gc" | "prune" => return refs::expire(process, global, name, args),
        "clone" => {
            let options = Options::gnu(args, "-b --branch --depth -o -c --filter --reference");
            let named_by_url = options
                .word(0)
                .trim_end_matches('/')
                .rsplit(['/', ':'])
                .next()
                .unwrap_or_default()
                .trim_end_matches(".git");
            return process.write(
                options.operands.get(1).map_or(named_by_url, |dir| dir),
                How::MakeDir,
                Stream::default(),
            );
        }
        "config" => |process, command| {
            if let [.., key, value] = command.args {
                process.world.remember(&format!("git {}", key.text), value);
            }
        },
        "add" | "stage" => worktree::add,
        "commit" => worktree::commit,
        "reset" => worktree::reset,
        "checkout" | "switch" => worktree::checkout,
        "restore" => worktree::restore,
        "apply" => worktree::apply,
        "clean" => worktree::clean,
        "rm" => worktree::remove,
        "read-tree" | "checkout-index" => worktree::plumbing,
        "worktree" | "submodule" => worktree::nested,
        "stash" => refs::stash,
        "branch" | "update-ref" => refs::branch,
        "merge" | "tag" => refs::keep,
        _ if among(name, ORDINARY) => |_, _| {},
        _ => return alias(process, global, name, args),
    };
    process.emit(Effect::Mutate);
    if let Some(command) = repository(process, args) {
        model(process, &command);
    }
}

fn alias(process: &mut Process, global: &Options, name: &str, args: &[Arg]) {
    let key = format!("alias.{name}");
    let given = global.values("-c").find_map(|setting| setting.strip_prefix(&key)?.strip_prefix('='));
    let given = given.map(str::to_owned).or_else(|| process.setting(&format!("git {key}")));
    let Some(alias) = given.or_else(|| repository(process, args)?.repo.config(&key)) else {
        return process.emit(Effect::Unknown);
    };
    let source = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), str::to_owned);
    process.once(key, |process| process.spawn(&crate::process::Script { source: &format!("{source} \"$@\""), name: "git", arguments: args }));
}

fn rewrite_history(process: &mut Process, args: &[Arg]) {
    let is_scratch = process.path(".").is_some_and(|cwd| process.world.place(&cwd) == crate::world::Place::Scratch);
    match Options::gnu(args, "").has("--analyze --dry-run") || is_scratch {
        true => process.emit(Effect::Mutate),
        false => process.emit(Effect::Git(GitEffect::RemoveSafetyNet("rewrite the whole history"))),
    }
}
