//! Several agents in one repository, and Jujutsu beside git.

use crate::support::*;

fn with_another_tree() -> Sandbox {
    let sandbox = Sandbox::clean();
    sandbox.sh("git worktree add -qb trial ../trial");
    sandbox
}

#[test]
fn another_trees_stash_is_popped_only_by_name() {
    let sandbox = with_another_tree();
    sandbox.allows("git stash pop");
    sandbox.sh("cd ../trial; echo Theirs. > README.md; git stash -q");
    for _ in ["while it has the branch", "after it has left it"] {
        sandbox.refuses("destructive-git/stash", "git stash pop");
        sandbox.refuses(
            "destructive-git/stash",
            "git stash; make test; git stash pop",
        );
        sandbox.allows("git stash pop 'stash@{0}'; git -C ../trial stash list");
        sandbox.allows("git -C ../trial stash pop");
        sandbox.sh("git -C ../trial switch -qC next");
    }
    sandbox.write("README.md", "Ours.\n");
    sandbox.allows("git stash; make test; git stash pop");
    sandbox.sh("git stash -q; git switch -qc elsewhere");
    sandbox.allows("git stash pop");
}

#[test]
fn a_shared_stash_is_never_the_advice() {
    let sandbox = Sandbox::dirty();
    let commands = ["git reset --hard", "git clean -fd", "rm -rf notes"];
    for is_shared in [false, true] {
        for command in commands {
            assert_eq!(
                sandbox.blocks(command).contains("`git stash"),
                !is_shared,
                "{command}"
            );
        }
        sandbox.sh("git worktree add -q --detach ../trial || :");
    }
}

#[test]
fn a_tree_may_go_once_its_edits_are_committed_elsewhere() {
    let sandbox = with_another_tree();
    sandbox.sh(
        "for tree in . ../trial; do echo Same. > $tree/README.md; echo New. > $tree/new.md; done",
    );
    sandbox.start_session();
    let commands = ["git worktree remove --force ../trial", "rm -rf ../trial"];
    commands
        .iter()
        .for_each(|command| sandbox.some_guard_refuses(command));
    sandbox.commit("Take it over");
    commands.iter().for_each(|command| sandbox.allows(command));
    sandbox.write("../trial/new.md", "New, and more.\n");
    for command in commands {
        let refusal = sandbox.blocks(command);
        assert!(
            refusal.contains("new.md") && !refusal.contains("README"),
            "{refusal}"
        );
    }
}

#[test]
fn the_files_of_jj_are_history_and_neither_work_nor_losses() {
    let sandbox = Sandbox::clean();
    sandbox.write(".jj/.gitignore", "/*\n");
    sandbox.write(".jj/working_copy/checkout", "state\n".repeat(200));
    sandbox.write(".jj/working_copy/working_copy.lock", "");
    sandbox.start_session();
    sandbox.hook(&sandbox.event("UserPromptSubmit")).code(0);
    sandbox.allows("jj new");
    sandbox.write(".jj/working_copy/checkout", "other\n");
    let mut ended = sandbox.bash_payload("jj new");
    ended["hook_event_name"] = "PostToolUse".into();
    sandbox.hook(&ended).code(0).stdout("");
    sandbox.run("history").stdout(contains(".jj").not());
    sandbox.refuses("dangerous-rm/git-dir", "rm -rf .jj");
    sandbox.refuses("destructive-git/history", "git clean -fdx -e .env -e data");
    sandbox.allows("git clean -fdx -e .env -e data -e .jj; rm .jj/working_copy/working_copy.lock");
}
