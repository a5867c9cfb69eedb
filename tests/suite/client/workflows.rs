use super::runner::{Runner, adopt};
use super::with_client;
use crate::support::github::GitHub;
use crate::support::model::{Model, bash, call, say};
use crate::support::*;

fn project(kind: &str) -> (Sandbox, Model, GitHub) {
    let (mut sandbox, model) = with_client(Sandbox::clean());
    let github = GitHub::serve(&mut sandbox);
    adopt(&sandbox, kind);
    (sandbox, model, github)
}

fn push(sandbox: &Sandbox, file: &str, content: &str) {
    sandbox.write(file, content);
    sandbox.commit("Push");
    sandbox.sh("git push -q");
}

fn findings(lines: &[(usize, &str)]) -> Value {
    let finding = |(line, reason): &(usize, &str)| json!({ "file": "src/login.py", "line": line, "severity": "low", "reason": reason });
    call("StructuredOutput", json!({ "verdict": "pass", "findings": lines.iter().map(finding).collect::<Vec<_>>() }))
}

fn write(sandbox: &Sandbox, file: &str, content: &str) -> Value {
    call("Write", json!({ "file_path": sandbox.path("~/workspace").join(file), "content": content }))
}

#[test]
#[ignore = "needs Claude Code"]
fn three_pushes_yield_each_finding_once() {
    let (sandbox, model, github) = project("review");
    for (source, found) in [
        ("eval(a)\n", &[(1, "First.")][..]),
        ("import os\neval(a)\nexec(b)\n", &[(2, "First, reworded."), (3, "Second.")]),
        ("# Login\nimport os\neval(a)\nexec(b)\n", &[(3, "First."), (4, "Second.")]),
    ] {
        push(&sandbox, "src/login.py", source);
        model.play([bash("git log -1"), findings(found)]);
        Runner::run(&sandbox, "review", github.pull_request_event()).unwrap();
    }
    assert!(model.conversation().contains("src/login.py:3: Second."));
    let state = github.state();
    assert_eq!((state.review_comments.len(), state.reviews.len(), state.comments.len()), (2, 2, 1));
}

#[test]
#[ignore = "needs Claude Code"]
fn a_denied_tool_turns_the_check_red() {
    let (sandbox, model, github) = project("review");
    model.play([bash("touch made"), findings(&[])]);
    let log = Runner::run(&sandbox, "review", github.pull_request_event()).unwrap_err();
    assert!(log.starts_with("Gate: ") && log.contains("Bash(touch made) was denied"), "{log}");
    assert!(model.conversation().contains("hookgate blocked this (read-only") && github.state().comments.is_empty());
}

#[test]
#[ignore = "needs Claude Code"]
fn a_second_failure_after_a_fix_starts_no_second_fix() {
    let (sandbox, model, github) = project("fix");
    github.state().job_log = "src/app.py:1: Q000 single quotes".into();
    let file = sandbox.path("~/workspace/src/app.py");
    let edit = json!({ "file_path": file, "old_string": "'app'", "new_string": "\"app\"" });
    model.play([call("Read", json!({ "file_path": file })), call("Edit", edit), say("Fixed the quotes.")]);
    Runner::run(&sandbox, "fix", github.failed_run_event()).unwrap();
    assert!(model.conversation().contains("Q000"));
    assert_eq!(sandbox.sh("git pull -q; cat src/app.py"), "print(\"app\")");

    model.play([]);
    Runner::run(&sandbox, "fix", github.failed_run_event()).unwrap();
    assert_eq!(
        (model.heard(), sandbox.sh("git pull -q; git log --oneline | grep -c 'fix(ci)'")),
        ("[]".into(), "1".into())
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn an_approved_plan_travels_between_jobs_and_becomes_a_pull_request() {
    let (sandbox, model, github) = project("plan");
    let plan = call("Write", json!({ "file_path": "@PLAN@", "content": "Add `src/auth.py`." }));
    model.play([plan, say("Planned."), write(&sandbox, "src/auth.py", "pass\n")]);
    let event = json!({ "inputs": { "task": "Add auth" }, "repository": { "default_branch": "main" } });
    Runner::run(&sandbox, "plan", event).unwrap();
    assert_eq!(github.state().opened[0]["head"], "hookgate/plan-77");
    assert_eq!(sandbox.sh("git fetch -q; git diff --name-only main origin/hookgate/plan-77"), "src/auth.py");
}
