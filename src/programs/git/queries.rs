//! git subcommands that only read, and what some of them print.

use super::{Command, repository};
use crate::effects::How;
use crate::programs::filters::unlines;
use crate::programs::options::Options;
use crate::shell::{Arg, Shell};
use crate::world::git::{Depth, State};
use crate::world::text::{self, among};
use crate::world::{Stream, pattern};

const READS: &str = "status log diff show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote \
    cat-file merge-base merge-tree name-rev for-each-ref show-ref show-branch diff-tree diff-index diff-files whatchanged \
    check-ignore check-attr count-objects cherry range-diff verify-commit verify-tag fsck var version help fetch";
const LISTING: &str = "-l --list -a --all -r --remotes -v --verbose --show-current --merged --no-merged --contains \
    --no-contains --points-at -n --sort --format";

/// Follows the subcommand if it only reads.
pub fn follow(shell: &mut Shell, name: &str, args: &[Arg]) -> bool {
    let options = Options::gnu(args, "--output --format -f --file");
    let verb = options.word(0);
    let is_read = match name {
        "" => true,
        "branch" | "tag" => {
            let changes = options.has("-d -D --delete -m -M -c -C -f --force -u --set-upstream-to --unset-upstream")
                || (name == "tag" && options.has("-a"));
            !changes && (verb.is_empty() || options.has(LISTING))
        }
        "stash" | "worktree" | "notes" | "sparse-checkout" | "bisect" => among(verb, "list show log"),
        "remote" | "submodule" | "lfs" => verb.is_empty() || among(verb, "show get-url status summary ls-files env"),
        "reflog" => !among(verb, "expire delete drop"),
        "config" => {
            options.has("--get --get-all --get-regexp -l --list")
                || among(verb, "get list")
                || (options.operands.len() == 1 && !options.has("--unset --unset-all"))
        }
        "symbolic-ref" => options.operands.len() == 1,
        "apply" => options.has("--check --stat --numstat") && !options.has("--apply"),
        "clean" | "add" | "rm" | "push" | "prune" => Options::abbreviated(args, "-e -o").has("-n --dry-run"),
        "credential" => {
            shell.print_secret("git credential");
            true
        }
        _ => among(name, READS) || options.has("-h"),
    };
    if is_read {
        options.values("--output").for_each(|file| shell.write(file, How::Replace, Stream::unknown()));
        if among(name, "rev-parse branch ls-files diff show")
            && let Some(command) = repository(shell, args)
        {
            print(shell, name, &options, command);
        }
    }
    is_read
}

fn print(shell: &mut Shell, name: &str, options: &Options, command: Command) {
    let Command { repo, cwd, .. } = &command;
    let (repo, cwd) = (repo.clone(), cwd.clone());
    let is_current_branch = options.has("--show-current") || (options.has("--abbrev-ref") && options.word(0) == "HEAD");
    let output = match name {
        "rev-parse" if options.has("--show-toplevel") => (text::from_os(&repo.root) + "\n").into(),
        _ if is_current_branch => {
            Stream::later(move |world| world.current_branch(&repo).unwrap_or_else(|| Arg::unknown().text))
        }
        "branch" if !options.has("-a -r -v --contains") => {
            let filter = ["--merged", "--no-merged"].into_iter().find(|flag| options.has(flag));
            let mut arguments =
                vec!["for-each-ref".to_owned(), "--format=%(refname:short)".into(), "refs/heads".into()];
            arguments
                .extend(filter.map(|flag| format!("{flag}={}", options.operands.first().map_or("HEAD", |base| base))));
            let glob =
                options.operands.first().filter(|_| filter.is_none()).map_or("*".into(), |glob| glob.text.clone());
            let is_marked = !options.has("--format");
            Stream::later(move |world| {
                let names =
                    repo.git.lines(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_default();
                let current = world.current_branch(&repo).filter(|_| is_marked);
                let listed = names.into_iter().filter(|name| pattern::matches(&glob, name));
                unlines(listed.map(|name| if current.as_ref() == Some(&name) { format!("* {name}") } else { name }))
            })
        }
        "ls-files" | "diff"
            if name == "ls-files"
                || (options.has("--name-only") && options.operands.iter().all(|operand| operand.text == "HEAD")) =>
        {
            let paths = command.paths(shell.world, if name == "diff" { &[] } else { &options.operands });
            let (others, ignored) =
                (options.has("-o --others"), options.has("-i --ignored") || !options.has("--exclude-standard"));
            let (modified, only_ignored) =
                (name == "diff" || options.has("-m --modified"), options.has("-i --ignored"));
            Stream::listing(move |world| {
                let wanted = |state: State| match state {
                    State::Tracked { .. } => modified,
                    State::Untracked => others && !only_ignored,
                    State::Ignored => others && ignored,
                };
                let files = match others || modified {
                    true => world
                        .changes_in(&repo, &paths, if others { Depth::Ignored } else { Depth::Tracked })
                        .into_iter()
                        .filter(|change| wanted(change.state))
                        .map(|change| change.path)
                        .collect(),
                    false => world.or_report(repo.tracked(&cwd)),
                };
                unlines(
                    files
                        .iter()
                        .filter(|file| paths.contains(file))
                        .map(|file| text::from_os(file.strip_prefix(&cwd).unwrap_or(file))),
                )
            })
        }
        "diff" if options.has("--no-index") && !options.has("--stat --quiet") => {
            crate::programs::filters::input(shell, &options.operands).scrambled()
        }
        _ => return,
    };
    shell.print(output);
}
