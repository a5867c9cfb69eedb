//! git subcommands that only read.

use super::{listings, repository};
use crate::effects::How;
use crate::programs::options::Options;
use crate::process::{Arg, Process};
use crate::world::Stream;
use crate::world::text::among;

const READS: &str = "status log diff show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote \
    cat-file merge-base merge-tree name-rev for-each-ref show-ref show-branch diff-tree diff-index diff-files whatchanged \
    check-ignore check-attr count-objects cherry range-diff verify-commit verify-tag fsck var version help fetch";
const LISTING: &str = "-l --list -a --all -r --remotes -v --verbose --show-current --merged --no-merged --contains \
    --no-contains --points-at -n --sort --format";

/// Follows the subcommand if it only reads.
pub fn follow(process: &mut Process, name: &str, args: &[Arg]) -> bool {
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
            process.print_secret("git credential");
            true
        }
        _ => among(name, READS) || options.has("-h"),
    };
    if is_read {
        options.values("--output").for_each(|file| process.write(file, How::Replace, Stream::unknown()));
        if among(name, listings::SUBCOMMANDS)
            && let Some(command) = repository(process, args)
        {
            listings::print(process, name, &options, &command);
        }
    }
    is_read
}
