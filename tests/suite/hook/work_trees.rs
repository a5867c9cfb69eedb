//! Several agents in one repository, and Jujutsu beside git.

use crate::net::{play_script, prompt};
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
        sandbox.allows("echo More. >> README.md && git stash && git stash pop");
        sandbox.allows("git stash pop 'stash@{0}'; git -C ../trial stash list");
        assert!(
            sandbox
                .blocks("git stash apply && git stash drop")
                .contains("'stash@{1}'")
        );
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
    prompt(&sandbox);
    assert_eq!(
        play_script(&sandbox, "jj new", "echo other > .jj/working_copy/checkout"),
        ""
    );
    sandbox.run("history").stdout(contains(".jj").not());
    sandbox.refuses("dangerous-rm/git-dir", "rm -rf .jj");
    sandbox.refuses("destructive-git/history", "git clean -fdx -e .env -e data");
    sandbox.allows("git clean -fdx -e .env -e data -e .jj; rm .jj/working_copy/working_copy.lock");
}

#[test]
fn the_net_tells_no_loss_of_what_another_tree_has_committed() {
    let sandbox = with_another_tree();
    sandbox.sh(
        "for tree in . ../trial; do seq 100 > $tree/new.md; done; seq 200 300 > ../trial/own.md",
    );
    sandbox.commit("Take it over");
    prompt(&sandbox);
    let told = play_script(
        &sandbox,
        "acme-tool ../trial",
        "git worktree remove --force ../trial",
    );
    assert!(
        told.contains("own.md") && !told.contains("new.md"),
        "{told}"
    );
}

#[test]
#[ignore = "needs jj"]
fn what_the_real_jj_has_recorded_is_no_loss() {
    for manner in ["--colocate", "--no-colocate"] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("jj git init {manner}; mkdir src; seq 100 > src/a; jj commit -m A; seq 200 300 > src/b; jj describe -m B"));
        sandbox.start_session();
        prompt(&sandbox);
        assert_eq!(
            play_script(&sandbox, "jj new @-", "jj new @-; test ! -e src/b"),
            ""
        );
        let leaving = "seq 300 400 > f; jj commit -m F; jj new @--";
        assert_eq!(
            play_script(&sandbox, "acme-tool", "seq 300 400 > f; jj commit -m F"),
            ""
        );
        assert_eq!(play_script(&sandbox, leaving, "jj new @--"), "");
        sandbox.allows("rm -rf src");
        sandbox.sh("seq 400 500 > src/c; mkdir inner; cd inner; jj git init --no-colocate");
        sandbox.start_session();
        sandbox.refuses("dangerous-rm/uncommitted", "rm -rf src");
        sandbox.refuses("dangerous-rm/history", "rm -rf inner");
    }
}

#[test]
#[ignore = "needs jj"]
fn jj_holds_neither_what_git_staged_nor_what_goes_with_it() {
    let sandbox = Sandbox::new();
    sandbox.sh("jj git init --colocate; seq 100 > new.md; git add new.md; git reset -q");
    prompt(&sandbox);
    assert!(play_script(&sandbox, "acme-tool", "rm new.md").contains("new.md"));

    let sandbox = Sandbox::new();
    sandbox.write("book/chapter.md", "Words.\n".repeat(100));
    sandbox.start_session();
    play_script(
        &sandbox,
        "cd book; jj git init --no-colocate",
        "cd book; jj git init --no-colocate",
    );
    sandbox.refuses("dangerous-rm/", "rm -rf book");
}
