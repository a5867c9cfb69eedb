//! Restores that an agent runs where the store is read-only. `client::set_ups` has the real client's sandbox.

use assert_cmd::assert::Assert;

use super::{Agent, lines, noise};
use crate::support::*;

/// Only the project and the temporary folder can be written.
const CONFINED: &str =
    "bwrap --ro-bind / / --dev /dev --bind \"$PWD\" \"$PWD\" --bind \"$TMPDIR\" \"$TMPDIR\" sh -ec";

fn begin() -> Sandbox {
    let mut sandbox = Sandbox::dirty();
    sandbox.sh("mkdir ~/../tmp");
    sandbox.set_env("TMPDIR", sandbox.home.with_file_name("tmp"));
    sandbox.set_env("CLAUDECODE", "1");
    sandbox.put_on_path(BINARY, "hookgate");
    sandbox
}

/// Returns the command's outcome, and what the hook says after it.
fn confined(sandbox: &Sandbox, command: &str) -> (Assert, String) {
    Agent::of(sandbox).begins(command);
    let mut shell = assert_cmd::Command::from(sandbox.command("sh"));
    let run = shell
        .args(["-c", &format!("{CONFINED} '{command}'")])
        .assert();
    (run, Agent::of(sandbox).ends(command))
}

#[test]
#[ignore = "needs bubblewrap"]
fn turns_are_rewound_one_by_one_and_redone() {
    let sandbox = begin();
    let agent = Agent::of(&sandbox);
    sandbox.write("large.bin", noise(1, 300_000));
    let kept = sandbox.sh("cksum large.bin");
    agent.is_told("First.");
    agent.runs("acme-tool", "rm large.bin");
    agent.is_told("Second.");
    agent.writes("plan.md", &lines("plan", 40));
    agent.is_told("Take both back.");
    let (run, told) = confined(&sandbox, "hookgate rewind --yes; hookgate rewind --yes");
    run.success();
    assert_eq!(
        (
            sandbox.sh("cksum large.bin"),
            sandbox.exists("plan.md"),
            told
        ),
        (kept, false, String::new())
    );
    assert_eq!(sandbox.sh("ls $TMPDIR; find . -name '.hookgate*'"), "");
    sandbox
        .run("undo")
        .failure()
        .stderr(contains("no call has caused a loss"));
    confined(&sandbox, "hookgate redo").0.success();
    sandbox.run("redo").success();
    assert!(!sandbox.exists("large.bin") && sandbox.read("plan.md") == lines("plan", 40));
}

#[test]
#[ignore = "needs bubblewrap"]
fn nothing_is_written_over_that_has_no_lasting_copy() {
    let sandbox = begin();
    let agent = Agent::of(&sandbox);
    agent.is_told("Tidy up.");
    agent.runs("acme-tool", "rm notes/ideas.md");
    confined(
        &sandbox,
        "echo Newer. > notes/ideas.md; hookgate undo --force",
    )
    .0
    .failure();
    assert_eq!(sandbox.read("notes/ideas.md"), "Newer.\n");
    confined(&sandbox, "hookgate undo --force").0.success();
    assert_eq!(sandbox.read("notes/ideas.md"), "Unsaved.\n");
    sandbox.run("redo").success();
    assert_eq!(sandbox.read("notes/ideas.md"), "Newer.\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_else_the_call_destroys_is_a_loss_of_its_own() {
    let sandbox = begin();
    let agent = Agent::of(&sandbox);
    sandbox.write("plan.md", lines("plan", 40));
    agent.is_told("Tidy up.");
    agent.runs("acme-tool", "rm notes/ideas.md scratch.py");
    let command = "hookgate undo; acme-tool";
    agent.begins(command);
    sandbox.sh(&format!(
        "{CONFINED} 'hookgate undo; git add -A -n > ~/../tmp/added'; rm plan.md; : > scratch.py"
    ));
    let told = agent.ends(command);
    assert!(
        told.contains("deleted plan.md") && !told.contains("ideas"),
        "{told}"
    );
    assert!(!sandbox.read("~/../tmp/added").contains("hookgate"));
    sandbox.run("undo --file scratch.py --force").success();
    assert_eq!(sandbox.read("scratch.py"), "print(2)\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_restore_that_no_hook_follows_is_taken_in_by_the_next_look() {
    let sandbox = begin();
    let agent = Agent::of(&sandbox);
    sandbox
        .sh("git worktree add -q .claude/worktrees/w -b w; seq 100 > .claude/worktrees/w/only.txt");
    agent.is_told("Tidy up.");
    agent.runs(
        "cd .claude/worktrees/w && acme-tool",
        "rm .claude/worktrees/w/only.txt",
    );
    sandbox.sh(&format!(
        "{CONFINED} 'hookgate undo --list; hookgate undo; hookgate history'"
    ));
    assert!(sandbox.exists(".claude/worktrees/w/only.txt"));
    confined(&sandbox, "hookgate redo").0.success();
    assert!(!sandbox.exists(".claude/worktrees/w/only.txt"));
    sandbox.run("undo").success();
    assert!(sandbox.exists(".claude/worktrees/w/only.txt"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_restore_is_recorded_though_its_files_change_again() {
    let sandbox = begin();
    let agent = Agent::of(&sandbox);
    let first = sandbox.read("README.md");
    for turn in ["one", "two"] {
        agent.is_told(turn);
        agent.writes("README.md", &lines(turn, 30));
    }
    agent.is_told("Take both back.");
    confined(&sandbox, "hookgate rewind --yes; hookgate rewind --yes")
        .0
        .success();
    assert_eq!(sandbox.read("README.md"), first);
    confined(&sandbox, "hookgate redo; hookgate redo")
        .0
        .success();
    assert_eq!(sandbox.read("README.md"), lines("two", 30));

    agent.is_told("Tidy up.");
    agent.runs("acme-tool", "rm -r notes");
    confined(&sandbox, "hookgate undo; hookgate redo")
        .0
        .success();
    confined(&sandbox, "hookgate undo; echo More. >> notes/ideas.md")
        .0
        .success();
    sandbox.run("redo").failure();
    assert_eq!(sandbox.read("notes/ideas.md"), "Unsaved.\nMore.\n");
    sandbox
        .run("undo")
        .failure()
        .stderr(contains("no call has caused a loss"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn no_commit_is_lost_around_a_restore() {
    let sandbox = begin();
    sandbox.sh("git commit -qam Save");
    let agent = Agent::of(&sandbox);
    let commit =
        |name: &str| format!("seq -f {name}%g 80 > {name}; git add {name}; git commit -qm {name}");
    for name in ["first", "second"] {
        agent.is_told(name);
        agent.runs(&commit(name), &commit(name));
    }
    agent.is_told("Go back.");
    let (run, told) = confined(&sandbox, "hookgate rewind --yes; git reset -q --hard HEAD~");
    run.success();
    assert!(
        told.contains("dropped commit") && told.contains("first"),
        "{told}"
    );
    sandbox.run("undo").success();

    let command = format!("{}; hookgate rewind --yes --force", commit("third"));
    agent.is_told("Commit.");
    agent.runs(&commit("other"), &commit("other"));
    agent.is_told("Go back.");
    confined(&sandbox, &command)
        .0
        .failure()
        .stderr(contains("a call of its own"));
    assert_eq!(sandbox.sh("git log -1 --format=%s").trim(), "third");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_link_or_a_damaged_receipt_in_the_folder_harms_nothing() {
    let sandbox = begin();
    let agent = Agent::of(&sandbox);
    let rules = sandbox.read(".gitignore");
    agent.is_told("Tidy up.");
    agent.runs("acme-tool", "rm notes/ideas.md");
    sandbox.sh("ln -s . .hookgate-receipts");
    confined(&sandbox, "hookgate undo")
        .0
        .stderr(contains("is a link"));
    assert!(sandbox.read(".gitignore") == rules && sandbox.exists("notes/ideas.md"));

    sandbox.sh("rm .hookgate-receipts");
    agent.runs("other-tool", "rm notes/ideas.md");
    let damaging = "hookgate undo; for f in .hookgate-receipts/*; do head -c 40 $f > $f-cut; done";
    confined(&sandbox, damaging).0.success();
    assert!(!sandbox.exists(".hookgate-receipts"));
    sandbox.run("redo").success();
    assert!(!sandbox.exists("notes/ideas.md"));
}
