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
    assert_eq!(sandbox.sh("ls $TMPDIR"), "");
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
