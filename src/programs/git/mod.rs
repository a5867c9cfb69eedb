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
use crate::shell::{Arg, Invocation, Shell};
use crate::world::git::Repo;
use crate::world::git::journal::Step;
use crate::world::git::pathspec::Pathspec;
use crate::world::text::among;
use crate::world::{Stream, World};

pub const PROGRAMS: &[Program] =
    &[("git", git), ("git-filter-repo bfg", |shell, invocation| rewrite_history(shell, invocation.args))];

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

    fn record(&self, shell: &Shell, step: Step) {
        shell.world.record(&self.repo, step);
    }
}

fn git(shell: &mut Shell, invocation: &Invocation) {
    let global = Options::leading(invocation.args, "-C -c --git-dir --work-tree --namespace");
    shell.isolated(|shell| {
        global.values("-C").for_each(|dir| shell.work_in(dir));
        let git_dir = global.value("--git-dir").map(str::to_owned).or_else(|| shell.env("GIT_DIR"));
        let work_tree = global.value("--work-tree").map(str::to_owned).or_else(|| shell.env("GIT_WORK_TREE"));
        work_tree.or(git_dir.map(|dir| format!("{dir}/.."))).into_iter().for_each(|dir| shell.work_in(&dir));
        subcommand(shell, &global, global.word(0), global.from(1));
    });
}

fn repository<'a>(shell: &Shell, args: &'a [Arg]) -> Option<Command<'a>> {
    // A directory that is absent, or made by this call, holds no work that we could know of.
    let cwd = shell.path(".").filter(|cwd| shell.world.entry(cwd).is_none() && cwd.is_dir())?;
    Some(Command { repo: shell.world.repo_at(&cwd)?, cwd, args })
}

fn subcommand(shell: &mut Shell, global: &Options, name: &str, args: &[Arg]) {
    if queries::follow(shell, name, args) {
        return;
    }
    let model: fn(&mut Shell, &Command) = match name {
        "push" => return refs::push(shell, repository(shell, args).map(|command| command.repo), args),
        "filter-branch" | "filter-repo" => return rewrite_history(shell, args),
        "reflog" | "gc" | "prune" => return refs::expire(shell, global, name, args),
        "clone" => {
            let options = Options::gnu(args, "-b --branch --depth -o -c --filter --reference");
            let named_by_url = options
                .word(0)
                .trim_end_matches('/')
                .rsplit(['/', ':'])
                .next()
                .unwrap_or_default()
                .trim_end_matches(".git");
            return shell.write(
                options.operands.get(1).map_or(named_by_url, |dir| dir),
                How::MakeDir,
                Stream::default(),
            );
        }
        "config" => |shell, command| {
            if let [.., key, value] = command.args {
                shell.world.remember(&format!("git {}", key.text), value);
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
        _ => return alias(shell, global, name, args),
    };
    shell.emit(Effect::Mutate);
    if let Some(command) = repository(shell, args) {
        model(shell, &command);
    }
}

fn alias(shell: &mut Shell, global: &Options, name: &str, args: &[Arg]) {
    let key = format!("alias.{name}");
    let given = global.values("-c").find_map(|setting| setting.strip_prefix(&key)?.strip_prefix('='));
    let given = given.map(str::to_owned).or_else(|| shell.world.setting(&format!("git {key}")));
    let Some(alias) = given.or_else(|| repository(shell, args)?.repo.config(&key)) else {
        return shell.emit(Effect::Unknown);
    };
    let source = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), str::to_owned);
    shell.once(key, |shell| shell.spawn(&format!("{source} \"$@\""), "git", args));
}

fn rewrite_history(shell: &mut Shell, args: &[Arg]) {
    let is_scratch = shell.path(".").is_some_and(|cwd| shell.world.place(&cwd) == crate::world::Place::Scratch);
    match Options::gnu(args, "").has("--analyze --dry-run") || is_scratch {
        true => shell.emit(Effect::Mutate),
        false => shell.emit(Effect::Git(GitEffect::RemoveSafetyNet("rewrite the whole history"))),
    }
}
