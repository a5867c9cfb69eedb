//! git subcommands that act on other work trees: linked ones and submodules.

use std::path::{Path, PathBuf};

use super::command::Command;
use crate::base::joined;
use crate::disk::Stream;
use crate::effects::{Effect, GitEffect, How};
use crate::git::{Depth, Repo};
use crate::process::Process;

pub fn discard_all(process: &mut Process, root: &Path, depth: Depth) {
    if root.join(".git").exists() {
        process.emit(Effect::Git(GitEffect::Discard(
            process.world.git().changes(&Repo::new(root), root, depth),
        )));
    }
}

/// The client's own way to leave a work tree, which also deletes its branch.
pub fn discard_current(process: &mut Process) {
    process.emit(Effect::OtherChange);
    let Some(repo) = process.world.repo_at(&process.world.cwd) else {
        return;
    };
    discard_all(process, &repo.root, Depth::Ignored);
    let names = process.world.git().current_branches(&repo);
    process.emit(Effect::Git(GitEffect::DeleteBranches { repo, names }));
}

pub fn worktree(process: &mut Process, command: &Command) {
    let (verb, name) = (command.options.word(0), command.options.word(1));
    if verb == "add" {
        process.write(name, How::MakeDir, Stream::default());
    } else if verb == "remove" && command.options.has("--force") {
        let by_name = || {
            process
                .world
                .project
                .roots()
                .iter()
                .find(|root| root.ends_with(name))
                .cloned()
        };
        if let Some(root) = process
            .path(name)
            .filter(|path| path.is_dir())
            .or_else(by_name)
        {
            discard_all(process, &root, Depth::Ignored);
            process.delete_through_junctions(&root);
        }
    }
}

/// The submodules that are checked out, and theirs in turn.
pub fn all_submodules(repo: &Repo) -> Vec<PathBuf> {
    let present = repo
        .submodules()
        .into_iter()
        .filter(|dir| dir.join(".git").exists());
    present
        .flat_map(|dir| [all_submodules(&Repo::new(&dir)), vec![dir]].concat())
        .collect()
}

pub fn submodule(process: &mut Process, command: &Command) {
    let options = &command.options;
    let depth = match options.word(0) {
        "update" => Depth::Tracked,
        "deinit" => Depth::Ignored,
        _ => {
            for dir in all_submodules(&command.repo) {
                process.work_in(&process.world.style.spell(dir));
                process.spawn_line(&joined(&options.operands));
            }
            return;
        }
    };
    let paths = command.paths(process.world, options.from(1));
    for dir in all_submodules(&command.repo)
        .iter()
        .filter(|dir| paths.contains(dir))
    {
        discard_all(process, dir, depth);
    }
}
