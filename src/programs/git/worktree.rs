//! git subcommands that change the index or the working tree.

use std::path::Path;

use super::Command;
use crate::effects::{Effect, GitEffect, How};
use crate::programs::options::Options;
use crate::process::{Arg, Process};
use crate::world::git::steps::Step;
use crate::world::git::pathspec::Pathspec;
use crate::world::git::{Change, Depth, Repo, State, patches};
use crate::world::{Entry, Stream, kinds, pattern, text};

pub fn add(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "");
    let world = process.world;
    let paths =
        if options.operands.is_empty() { command.everything() } else { command.paths(world, &options.operands) };
    let depth = match () {
        _ if options.has("-u --update -p --patch") => Depth::Tracked,
        _ if options.has("-f --force") => Depth::Ignored,
        _ => Depth::Untracked,
    };
    // Looking for credential files by name is far cheaper than a status.
    for base in paths.bases().iter().filter(|_| depth > Depth::Tracked) {
        let enter = |dir: &Path| !kinds::is_output_dir(dir) && !dir.ends_with(".git");
        let files = if world.is_dir(base) { world.files_below(base, 300, enter) } else { vec![base.clone()] };
        for file in files.into_iter().filter(|file| paths.contains(file) && world.content(file).sensitive) {
            if depth == Depth::Ignored || !world.or_report(command.repo.is_ignored(&file)) {
                process.emit(Effect::Git(GitEffect::Stage(file)));
            }
        }
    }
    if !options.has("-N --intent-to-add -p --patch") {
        command.record(process, Step::Stage(paths, depth));
    }
}

pub fn commit(process: &mut Process, command: &Command) {
    let options =
        Options::abbreviated(command.args, "-m --message -F --file -C -c --author --date --fixup --squash --trailer");
    if options.has("-a --all") {
        command.record(process, Step::Stage(command.everything(), Depth::Tracked));
    } else if !options.operands.is_empty() {
        command.record(process, Step::Stage(command.paths(process.world, &options.operands), Depth::Tracked));
    }
    if !options.has("--dry-run") {
        command.record(process, Step::Commit);
    }
}

/// Overwrites `paths` from a commit, or from the index, which spares what is staged.
fn overwrite(process: &mut Process, command: &Command, paths: Pathspec, from_index: bool) {
    let mut changes = process.world.changes_in(&command.repo, &paths, Depth::Tracked);
    changes.retain(|change| !from_index || matches!(change.state, State::Tracked { unstaged: true, .. }));
    process.emit(Effect::Git(GitEffect::Discard(changes)));
    if !from_index {
        command.record(process, Step::Discard(paths));
    }
}

/// Forcing the tree to another commit also overwrites untracked files that the commit has.
fn force_tree(process: &mut Process, command: &Command, revision: &str) {
    overwrite(process, command, command.everything(), false);
    if revision.is_empty() || revision == "HEAD" || revision.starts_with('-') || !text::is_known(revision) {
        return;
    }
    let added = command.repo.git.lines(&["diff-tree", "-r", "--name-only", "--diff-filter=A", "HEAD", revision, "--"]);
    let in_the_way =
        added.unwrap_or_default().into_iter().map(|file| command.repo.root.join(file)).filter(|file| file.is_file());
    let changes = in_the_way.flat_map(|file| process.world.changes(&command.repo, &file, Depth::Ignored)).collect();
    process.emit(Effect::Git(GitEffect::Discard(changes)));
}

pub fn reset(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "");
    if options.has("--hard") {
        force_tree(process, command, options.word(0));
    } else if !options.has("--soft --keep --merge") {
        let paths =
            options.after_separator().map_or_else(|| command.everything(), |specs| command.paths(process.world, specs));
        command.record(process, Step::Unstage(paths));
    }
}

pub fn checkout(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "-b -B -c -C --create --orphan --conflict");
    let created = options.value("-b -B -c -C --create --orphan");
    let is_revision = |word: &Arg| process.kind(word).is_none() && !word.contains(['*', '?']) && !word.starts_with(':');
    let revisions = options.separator.unwrap_or_else(|| {
        options.operands.iter().take(1).filter(|first| created.is_some() || is_revision(first)).count()
    });
    let (revision, specs) = options.operands.split_at(revisions);
    if options.has("-p --patch --ours --theirs -m --merge") {
        return;
    }
    if !specs.is_empty() {
        // A branch wins over a directory of the same name.
        let is_branch = options.separator.is_none() && specs.len() == 1 && revisions == 0 && !specs[0].contains('.');
        if !(is_branch && command.repo.commit_of(&specs[0]).is_some()) {
            return match revision {
                [revision, ..] => check_out_paths(process, command, specs, revision),
                [] => overwrite_named(process, command, specs, true),
            };
        }
    }
    if options.has("-f --force --discard-changes") {
        force_tree(process, command, options.word(0));
    }
    if let Some(branch) = created.or(options.operands.first().map(|branch| &**branch)) {
        command.record(process, Step::Switch(branch.to_owned()));
    }
}

fn overwrite_named(process: &mut Process, command: &Command, specs: &[Arg], from_index: bool) {
    // Taking one side of a conflict is how a merge is resolved.
    if from_index || !command.repo.is_merging() {
        overwrite(process, command, command.paths(process.world, specs), from_index);
    }
}

/// `checkout REVISION -- PATHS` writes the files that the revision has, tracked or not, and removes none.
fn check_out_paths(process: &mut Process, command: &Command, specs: &[Arg], revision: &str) {
    let (repo, paths) = (&command.repo, command.paths(process.world, specs));
    let mut changes = process.world.changes_in(repo, &paths, Depth::Untracked);
    if changes.is_empty() || repo.is_merging() {
        return;
    }
    let Ok(written) = repo.files_in(revision, &paths.bases()) else {
        return overwrite(process, command, paths, false);
    };
    changes.retain(|change| written.contains(&change.path));
    changes.iter().for_each(|change| command.record(process, Step::Discard(Pathspec::everything_in(&change.path))));
    process.emit(Effect::Git(GitEffect::Discard(changes)));
}

pub fn restore(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "-s --source");
    match options.has("-S --staged") {
        _ if options.operands.is_empty() || options.has("-p --patch --ours --theirs") => {}
        true if !options.has("-W --worktree") => {
            command.record(process, Step::Unstage(command.paths(process.world, &options.operands)))
        }
        staged => overwrite_named(process, command, &options.operands, !staged && !options.has("-s --source")),
    }
}

/// A patch that comes straight from `git diff` is kept nowhere, so reversing it discards the edits.
pub fn apply(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "");
    if options.has("-R --reverse") && !options.has("--cached") {
        for file in patches::files_in(&process.stdin().text(process.world)) {
            overwrite(process, command, Pathspec::everything_in(&file), false);
        }
    }
}

pub fn clean(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "-e --exclude");
    let is_forced =
        options.has("-f --force") || command.repo.config("clean.requireForce").is_some_and(|value| value == "false");
    if !is_forced || options.has("-i --interactive") {
        return;
    }
    let (world, repo) = (process.world, &command.repo);
    let depth = if options.has("-x -X") { Depth::Ignored } else { Depth::Untracked };
    let enters_dirs = options.has("-d") || !options.operands.is_empty();
    let is_in_untracked_dir = |path: &Path| {
        path.parent().is_some_and(|dir| dir != command.cwd && world.or_report(repo.tracked(dir)).is_empty())
    };
    let is_excluded = |path: &Path| {
        let relative = text::from_os(path.strip_prefix(&repo.root).unwrap_or(path));
        // `-X` removes what is ignored, so there it is a negated pattern that spares.
        let mark = if options.has("-X") { "!" } else { "" };
        options
            .values("-e --exclude")
            .filter_map(|glob| glob.strip_prefix(mark))
            .any(|glob| pattern::covers(glob, &relative))
    };
    let spares_repositories = options.flags.iter().filter(|(flag, _)| text::among(flag, "-f --force")).count() < 2;
    let listed =
        world.changes_in(repo, &command.paths(world, &options.operands), depth).into_iter().filter(
            |change| match change.state {
                State::Tracked { .. } => false,
                _ if spares_repositories && change.path.join(".git").exists() => false,
                State::Untracked if options.has("-X") => false,
                _ => enters_dirs || (!world.is_dir(&change.path) && !is_in_untracked_dir(&change.path)),
            },
        );
    // An exclusion may spare part of an ignored directory, so name its files one by one.
    let files = listed.flat_map(|change| {
        world.unsaved_in(&change).into_iter().map(move |lost| Change::new(&lost.path, change.state))
    });
    let changes: Vec<_> = files.filter(|change| !is_excluded(&change.path)).collect();
    process.emit(Effect::Git(GitEffect::Discard(changes.clone())));
    changes.iter().for_each(|change| world.put(&change.path, Entry::Gone));
}

pub fn remove(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "");
    if options.has("--cached") || options.operands.is_empty() {
        return;
    }
    if options.has("-f --force") {
        overwrite(process, command, command.paths(process.world, &options.operands), false);
    }
    options.operands.iter().for_each(|file| process.write(file, How::Permissions, Stream::default()));
}

pub fn plumbing(process: &mut Process, command: &Command) {
    let options = Options::gnu(command.args, "");
    if options.has("--reset") && options.has("-u") {
        force_tree(process, command, options.word(0));
    } else if options.has("-f --force") && !options.has("--prefix") {
        overwrite(process, command, command.paths(process.world, &options.operands), true);
    }
}

/// `worktree` and `submodule`, which act on other work trees.
pub fn nested(process: &mut Process, command: &Command) {
    let options = Options::abbreviated(command.args, "-b -B");
    let (world, forced) = (process.world, options.has("-f --force"));
    let discard_all = |process: &mut Process, root: &Path, depth| {
        let changes =
            if root.join(".git").exists() { world.changes(&Repo::new(root), root, depth) } else { Vec::new() };
        process.emit(Effect::Git(GitEffect::Discard(changes)));
    };
    match options.word(0) {
        "add" => process.write(options.word(1), How::MakeDir, Stream::default()),
        "remove" if forced => {
            let by_name = || world.project_roots().iter().find(|root| root.ends_with(options.word(1))).cloned();
            let root = process.path(options.word(1)).filter(|path| path.is_dir()).or_else(by_name);
            root.into_iter().for_each(|root| discard_all(process, &root, Depth::Ignored));
        }
        verb @ ("update" | "deinit") if forced => {
            let paths = command.paths(world, options.from(1));
            let depth = if verb == "deinit" { Depth::Ignored } else { Depth::Tracked };
            command
                .repo
                .submodules()
                .iter()
                .filter(|dir| paths.contains(dir))
                .for_each(|dir| discard_all(process, dir, depth));
        }
        "foreach" => {
            let source = crate::process::joined(
                &Options::leading(
                    command.args.iter().position(|arg| arg.text == "foreach").map_or(&[], |at| &command.args[at + 1..]),
                    "",
                )
                .operands,
            );
            for dir in command.repo.submodules().iter().filter(|dir| dir.join(".git").exists()) {
                process.work_in(&text::from_os(dir));
                process.spawn_line(&source);
            }
        }
        _ => {}
    }
}
