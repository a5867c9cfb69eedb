use assert_cmd::assert::Assert;

use crate::support::*;

fn stop(sandbox: &Sandbox) -> Assert {
    sandbox.hook(&sandbox.event("Stop"))
}

/// Commit times are whole seconds, so what precedes the session is dated long before it.
fn in_session(script: &str) -> Sandbox {
    let sandbox = Sandbox::clean();
    sandbox.sh(
        "git switch -q spike; GIT_COMMITTER_DATE='2020-01-01 00:00' git commit -q --amend \
        --no-edit",
    );
    sandbox.sh(&format!("git switch -q feature/login; {script}"));
    sandbox
}

const COMMIT: &str = "echo form > login.py; git add -A; git commit -qm 'Add the form'";

#[test]
fn a_new_commit_is_reported_once() {
    let sandbox = in_session(COMMIT);
    stop(&sandbox).code(2).stderr(
        contains("feature/login")
            .and(contains("Add the form"))
            .and(contains("spike").not()),
    );
    stop(&sandbox).code(0).stdout("");
    sandbox.commit("Another");
    stop(&sandbox).code(2).stderr(contains("Another"));
}

#[test]
fn a_commit_on_a_branch_that_was_left_is_reported() {
    stop(&in_session(&format!(
        "git switch -qc side; {COMMIT}; git switch -q main"
    )))
    .code(2)
    .stderr(contains("side"));
}

#[test]
fn it_is_silent_where_nothing_is_at_stake_or_nothing_can_be_told() {
    let squash = "git switch -q main; git merge -q --squash feature/login; git commit -qm \
        Squash; git push -q; git switch -q -";
    let single_branch = "git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main";
    for script in [
        "git switch -q spike".to_owned(),
        format!("{COMMIT}; git push -q"),
        format!("{COMMIT}; git remote remove origin"),
        format!("{COMMIT}; {squash}"),
        format!("{COMMIT}; {single_branch}"),
        "rm -rf .git".to_owned(),
    ] {
        stop(&in_session(&script))
            .append_context("after", script)
            .code(0)
            .stdout("");
    }
}

#[test]
fn it_is_silent_while_busy_after_a_block_and_where_pushing_is_forbidden() {
    let sandbox = in_session(COMMIT);
    for (key, value) in [
        ("stop_hook_active", json!(true)),
        ("background_tasks", json!([{ "id": "1" }])),
    ] {
        let mut payload = sandbox.event("Stop");
        payload[key] = value;
        sandbox.hook(&payload).code(0);
    }
    sandbox
        .hookgate(&["hook", "--profile", "fix"])
        .write_stdin(sandbox.event("Stop").to_string())
        .assert()
        .code(0);
    stop(&sandbox).code(2).stderr(contains("(unpushed"));
}

#[test]
fn without_a_transcript_the_current_branch_is_judged() {
    let sandbox = in_session("git switch -q spike; rm ~/transcript.jsonl");
    stop(&sandbox).code(2).stderr(contains("Try an idea"));
}
