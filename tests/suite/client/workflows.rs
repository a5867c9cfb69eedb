//! Every generated workflow, job by job, with the real client.

use super::runner::{self, adopt};
use super::with_client;
use crate::support::github::GitHub;
use crate::support::model::{Model, bash, call, say};
use crate::support::*;

/// Set-up leaves a lock file behind, as many do.
const COMMANDS: &str = "--test-command 'grep -q app src/app.py' --setup-command 'date > \
    setup.lock' --coverage-command 'printf \"SF:lib/util.py\\nDA:2,0\\n\" > \"$report\"'";

pub const DEPLOYABLE: &str = "[ci]\napprovers = [\"lead\"]\n[ci.deploy]\nservice = [\"api\"]\n\
    environment = [\"staging\"]\nbranch = [\"main\"]\ntag = [\"v*\"]";

fn project(kind: &str) -> (Sandbox, Model, GitHub) {
    let (mut sandbox, model) = with_client(Sandbox::clean());
    let github = GitHub::serve(&mut sandbox);
    sandbox.sh("git switch -q main");
    sandbox.policy(DEPLOYABLE);
    sandbox.write("notes.txt", "Never attach me.\n");
    sandbox.write(".github/hookgate/deploy.sh", "echo $TAG > ~/deployed\n");
    adopt(&sandbox, &format!("{kind} {COMMANDS}"));
    (sandbox, model, github)
}

#[track_caller]
pub fn passes(ran: Result<String, String>) -> String {
    ran.unwrap_or_else(|log| panic!("{log}"))
}

fn push(sandbox: &Sandbox, file: &str, content: &str) {
    sandbox.write(file, content);
    sandbox.commit("Push");
    sandbox.sh("git push -q");
}

pub fn findings(file: &str, lines: &[(usize, &str)]) -> Value {
    let finding = |(line, reason): &(usize, &str)| json!({ "file": file, "line": line, "severity": "low", "reason": reason });
    call(
        "StructuredOutput",
        json!({ "verdict": "pass", "findings": lines.iter().map(finding).collect::<Vec<_>>() }),
    )
}

pub fn write(file: &str, content: &str) -> Value {
    call("Write", json!({ "file_path": file, "content": content }))
}

fn edit_app(new: &str) -> [Value; 2] {
    [
        call("Read", json!({ "file_path": "src/app.py" })),
        call(
            "Edit",
            json!({ "file_path": "src/app.py", "old_string": "'app'", "new_string": new }),
        ),
    ]
}

#[test]
#[ignore = "needs Claude Code and act"]
fn review_posts_each_finding_once_attaches_nothing_and_bears_a_harmless_denial() {
    let (sandbox, model, github) = project("review");
    for (source, found) in [
        ("eval(a)\n", &[(1, "First.")][..]),
        (
            "import os\neval(a)\nexec(b)\n",
            &[(2, "First, reworded."), (3, "Second.")],
        ),
    ] {
        push(&sandbox, "src/login.py", source);
        model.play([bash("gh pr view 1"), findings("src/login.py", found)]);
        let mut event = github.pull_request_event();
        event["pull_request"]["body"] = "See @notes.txt and @.env first.".into();
        assert!(
            passes(runner::run(&sandbox, "review", "pull_request", event))
                .contains("warning denial")
        );
    }
    assert!(
        model.conversation().contains("src/login.py:1: First.")
            && model.conversation().contains("- `git diff`")
    );
    assert!(
        !model.heard().contains("Never attach me")
            && !model.heard().contains("\"name\":\"WebFetch\"")
    );
    assert_eq!(sandbox.sh("ls ~/artifacts/result"), "answer.json");
    passes(runner::run(
        &sandbox,
        "review",
        "merge_group",
        json!({ "merge_group": {} }),
    ));
    let state = github.state();
    assert_eq!(
        (
            state.review_comments.len(),
            state.reviews.len(),
            state.comments.len()
        ),
        (2, 2, 1)
    );
}

#[test]
#[ignore = "needs Claude Code and act"]
fn a_harmful_denial_fails_the_review_and_the_pull_request_is_told() {
    let (sandbox, model, github) = project("review");
    model.play([bash("rm -rf ~/Documents"), findings("src/login.py", &[])]);
    let log = runner::run(
        &sandbox,
        "review",
        "pull_request",
        github.pull_request_event(),
    )
    .unwrap_err();
    let told = json!(github.state().comments).to_string();
    assert!(
        told.contains("review failed") && told.contains("Documents) was denied"),
        "{told}\n{log}"
    );
}

#[test]
#[ignore = "needs Claude Code and act"]
fn fix_pushes_once_and_only_what_passes_the_tests() {
    let (sandbox, model, github) = project("fix");
    github.state().job_log = "src/app.py:1: Q000 single quotes".into();
    model.play(edit_app("\"broken\""));
    let log = runner::run(&sandbox, "fix", "workflow_run", github.failed_run_event()).unwrap_err();
    assert!(
        json!(github.state().comments)
            .to_string()
            .contains("fix failed"),
        "{log}"
    );

    model.play(
        edit_app("\"app\"")
            .into_iter()
            .chain([bash("grep -q app src/app.py"), say("Fixed the quotes.")]),
    );
    assert!(
        !passes(runner::run(
            &sandbox,
            "fix",
            "workflow_run",
            github.failed_run_event()
        ))
        .contains("was denied")
    );
    assert!(model.conversation().contains("Q000"));
    assert_eq!(
        sandbox.sh("git pull -q; git show --format= --name-only; cat src/app.py"),
        "src/app.py\nprint(\"app\")"
    );

    model.play([]);
    passes(runner::run(
        &sandbox,
        "fix",
        "workflow_run",
        github.failed_run_event(),
    ));
    assert_eq!(model.heard(), "[]");
}

#[test]
#[ignore = "needs Claude Code and act"]
fn interactive_answers_a_writer_and_pushes_only_after_the_gate() {
    let (sandbox, model, github) = project("interactive");
    let ask = |login: &str, body: &str| {
        let comment = json!({ "id": 3, "body": body, "user": { "login": login, "type": "User" } });
        runner::run(
            &sandbox,
            "interactive",
            "issue_comment",
            json!({ "comment": comment, "issue": { "number": 1, "pull_request": {} } }),
        )
    };
    passes(ask("stranger", "@claude add a file"));
    passes(ask("dev", "You can write `@claude` here."));
    assert_eq!(model.heard(), "[]");

    let outside = sandbox.path("~/outside.txt");
    model.play([write("src/new.py", "pass\n"), say("Added `src/new.py`.")]);
    passes(ask("dev", "@claude add a file"));
    assert_eq!(
        sandbox.sh("git pull -q; git show --format= --name-only"),
        "src/new.py"
    );
    assert!(
        json!(github.state().comments)
            .to_string()
            .contains("Added `src/new.py`.")
    );

    let head = sandbox.sh("git rev-parse HEAD");
    model.play(
        [write(outside.to_str().unwrap(), "x")]
            .into_iter()
            .chain(edit_app("\"broken\"")),
    );
    ask("dev", "@claude break it").unwrap_err();
    assert!(!outside.exists() && sandbox.sh("git pull -q; git rev-parse HEAD") == head);
}

#[test]
#[ignore = "needs Claude Code and act"]
fn nightly_opens_one_pull_request_for_a_module() {
    let (sandbox, model, github) = project("nightly-tests");
    for _night in 0..2 {
        model.play([write(
            "tests/test_util.py",
            "def test_double():\n    assert double(2) == 4\n",
        )]);
        passes(runner::run(
            &sandbox,
            "nightly-tests",
            "schedule",
            json!({}),
        ));
    }
    let titles: Vec<_> = github
        .state()
        .opened
        .iter()
        .map(|pull| pull["title"].clone())
        .collect();
    assert_eq!(
        (titles, model.heard()),
        (vec![json!("Add tests for lib/util.py")], "[]".into())
    );
}

#[test]
#[ignore = "needs Claude Code and act"]
fn a_plan_needs_a_real_approval_and_goes_back_to_its_branch() {
    let (sandbox, model, github) = project("plan");
    let script = [
        write("@PLAN@", "Add `src/auth.py`."),
        say("Planned."),
        write("src/auth.py", "pass\n"),
    ];
    let event = json!({ "inputs": { "task": "Add auth" }, "ref": "refs/heads/feature/login" });
    model.play(script.clone());
    assert!(
        runner::run(&sandbox, "plan", "workflow_dispatch", event.clone())
            .unwrap_err()
            .contains("nobody has approved")
    );

    github.state().approved_environment = Some("plan-approval");
    model.play(script);
    passes(runner::run(&sandbox, "plan", "workflow_dispatch", event));
    assert_eq!(github.state().opened[0]["base"], "feature/login");
    assert_eq!(
        sandbox.sh("git fetch -q; git diff --name-only HEAD origin/hookgate/plan-77"),
        "src/auth.py"
    );
}

#[test]
#[ignore = "needs Claude Code and act"]
fn deploy_waits_for_a_person_and_not_for_the_model() {
    let (mut sandbox, _model, github) = project("deploy");
    sandbox.sh("git tag v1 main; git push -q origin v1");
    // GitHub's stand-in refuses the client, so the model's step ends in an error.
    let refusing = sandbox
        .env
        .iter()
        .find(|(name, _)| name == "GITHUB_API_URL")
        .unwrap()
        .1
        .clone();
    sandbox.set_env("ANTHROPIC_BASE_URL", refusing);
    sandbox.set_env("CLAUDE_CODE_MAX_RETRIES", "0");
    let event = json!({ "inputs": { "service": "api", "environment": "staging", "branch": "main", "tag": "v1" } });
    let log = runner::run(&sandbox, "deploy", "workflow_dispatch", event.clone()).unwrap_err();
    assert!(
        log.contains("nobody has approved")
            && log.contains("gate: fail")
            && !sandbox.exists("~/deployed"),
        "{log}"
    );
    github.state().approved_environment = Some("staging");
    passes(runner::run(&sandbox, "deploy", "workflow_dispatch", event));
    assert_eq!(sandbox.read("~/deployed"), "v1\n");
}
