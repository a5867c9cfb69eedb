//! Calls and sessions that run at the same time.

use super::{Agent, turns};
use crate::support::*;

fn two_agents(sandbox: &Sandbox) -> [Agent<'_>; 2] {
    ["session-1", "session-2"].map(|session| {
        let agent = Agent { sandbox, session };
        agent.is_told(session);
        agent
    })
}

#[test]
fn each_session_keeps_its_own_files() {
    let sandbox = Sandbox::clean();
    let [one, other] = two_agents(&sandbox);
    one.begins("npm test");
    sandbox.write("ours/report.txt", "Passed.\n");
    other.writes("theirs/written.py", "x = 1\n");
    other.runs("generate", "echo y > theirs/made.py");
    one.ends("npm test");
    sandbox.allows("rm -r ours");
    sandbox.refuses("dangerous-rm/uncommitted", "rm -r theirs");
    assert_eq!(turns(&sandbox, "")[0]["unsure"], json!(["theirs/made.py"]));
    sandbox.run("rewind --yes --session session-1").success();
    assert!(
        !sandbox.exists("ours")
            && sandbox.exists("theirs/written.py")
            && sandbox.exists("theirs/made.py")
    );
}

#[test]
fn a_long_call_is_told_of_a_loss_that_another_sessions_look_found() {
    let sandbox = Sandbox::dirty();
    let [one, other] = two_agents(&sandbox);
    one.begins("slow-tool");
    other.runs("first", "true");
    sandbox.sh("rm scratch.py");
    assert_eq!(other.runs("second", "true"), "");
    assert_eq!(other.send("UserPromptSubmit", json!({})), "");
    assert!(
        one.ends("slow-tool")
            .contains("this call deleted scratch.py")
    );
    sandbox.run("undo").success().stdout(contains("slow-tool"));
}

#[test]
fn the_persons_commit_is_not_called_the_sessions() {
    let sandbox = Sandbox::clean();
    let [one, other] = two_agents(&sandbox);
    sandbox.commit("By the person");
    other.runs(
        "git commit -m Theirs",
        "git commit -q --allow-empty -m Theirs",
    );
    assert_eq!(one.stops(), "");
    one.runs("git commit -m Ours", "git commit -q --allow-empty -m Ours");
    let reminder = stderr(&sandbox.hook(&sandbox.event("Stop")).code(2));
    assert!(
        reminder.contains("Ours") && !reminder.contains("Theirs") && !reminder.contains("person"),
        "{reminder}"
    );
}

#[test]
fn a_rewind_leaves_another_work_trees_branch_and_stash_alone() {
    let sandbox = Sandbox::clean();
    sandbox.sh("git worktree add -q ../tree -b tree");
    let [one, _] = two_agents(&sandbox);
    let elsewhere =
        "cd ../tree; git commit -q --allow-empty -m Theirs; echo x >> README.md; git stash -q";
    one.runs("acme-tool", &format!("echo 1 > made.txt; {elsewhere}"));
    sandbox.run("rewind --yes").success();
    assert!(!sandbox.exists("made.txt"));
    assert_eq!(
        sandbox.sh("git log -1 --format=%s tree; git stash list | wc -l"),
        "Theirs\n2"
    );
}

#[test]
fn another_sessions_message_does_not_take_a_running_calls_notice() {
    let sandbox = Sandbox::dirty();
    let [one, other] = two_agents(&sandbox);
    one.begins("slow-tool");
    sandbox.sh("rm scratch.py");
    assert_eq!(other.send("UserPromptSubmit", json!({})), "");
    assert!(one.ends("slow-tool").contains("deleted scratch.py"));
}
