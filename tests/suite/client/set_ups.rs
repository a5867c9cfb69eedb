//! Claude Code as people set it up: with zsh, skills and its sandbox, and driven by an editor.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::{build_tidy_up, with_client};
use crate::support::model::{bash, call, say};
use crate::support::*;

/// As this user, since an unprivileged one may be unable to reach zsh or to make a namespace.
fn run_client(sandbox: &Sandbox, message: &str) -> String {
    sandbox.sh(&format!(
        "hookgate install >/dev/null; claude -p '{message}' --allowedTools Bash Skill </dev/null"
    ))
}

#[test]
#[ignore = "needs Claude Code and zsh"]
fn the_bash_tool_is_judged_as_the_zsh_that_runs_it() {
    let (mut sandbox, model) = with_client(Sandbox::dirty());
    sandbox.set_env("SHELL", sandbox.sh("command -v zsh"));
    model.play([
        bash("dirs=(dist notes); rm -r $dirs"),
        bash("two='coverage notes'; rm -rf $two"),
        bash("dirs=(dist target); rm -r $dirs"),
    ]);
    run_client(&sandbox, "go");
    assert!(sandbox.exists("notes") && sandbox.exists("coverage") && !sandbox.exists("target"));
    assert_eq!(
        model
            .conversation()
            .matches("hookgate blocked this")
            .count(),
        1
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_command_in_a_skill_is_judged_and_its_losses_are_told() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    for (name, command) in [("tidy", "rm -rf notes"), ("sweep", "tidy-up")] {
        let skill = format!(
            "---\nname: {name}\ndescription: Tidies.\nallowed-tools: Bash\n---\nDone: !`{command}`\n"
        );
        sandbox.write(&format!(".claude/skills/{name}/SKILL.md"), skill);
    }
    build_tidy_up(&sandbox, "notes/ideas.md");
    run_client(&sandbox, "/tidy");
    model.play([call("Skill", json!({ "skill": "tidy" }))]);
    run_client(&sandbox, "go");
    assert!(
        sandbox.exists("notes/ideas.md") && model.conversation().contains("hookgate blocked this")
    );
    model.play([call("Skill", json!({ "skill": "sweep" }))]);
    run_client(&sandbox, "go");
    assert!(
        model
            .conversation()
            .contains("this call deleted notes/ideas.md"),
        "{}",
        model.conversation()
    );
}

#[test]
#[ignore = "needs Claude Code, bubblewrap and socat"]
fn in_the_sandbox_tmpdir_may_be_cleaned_and_losses_come_back() {
    let (mut sandbox, model) = with_client(Sandbox::dirty());
    sandbox.sh("mkdir ~/../tmp");
    sandbox.set_env("CLAUDE_CODE_TMPDIR", sandbox.home.with_file_name("tmp"));
    let settings = json!({ "sandbox": { "enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false } });
    sandbox.write("~/.claude/settings.json", settings.to_string());
    build_tidy_up(&sandbox, "notes/ideas.md");
    model.play([
        bash("tidy-up; touch ~/outside; mkdir -p $TMPDIR/b && cp -r src $TMPDIR/b && rm -rf $TMPDIR/b"),
        bash("mkdir $TMPDIR/lib; rm -rf $TMPDIR/lib"),
        bash("hookgate undo && cat notes/ideas.md"),
        bash("echo More. >> README.md; echo New. > new.md"),
    ]);
    run_client(&sandbox, "go");
    let told = model.conversation();
    assert!(
        !sandbox.exists("~/outside") && !told.contains("hookgate blocked this"),
        "{told}"
    );
    assert!(
        told.contains("restored notes/ideas.md") && told.contains("Unsaved."),
        "{told}"
    );

    model.play([
        bash("hookgate rewind --yes"),
        bash("hookgate history; hookgate doctor"),
    ]);
    run_client(&sandbox, "Take that back.");
    assert!(
        !sandbox.exists("new.md") && !sandbox.read("README.md").contains("More."),
        "{}",
        model.conversation()
    );
    assert!(
        !model.conversation().contains("this call deleted"),
        "{}",
        model.conversation()
    );
    assert!(
        model.conversation().contains("Protected, unless")
            && !model.conversation().contains("Exit code"),
        "{}",
        model.conversation()
    );
    sandbox.run("redo").success();
    assert_eq!(sandbox.read("new.md"), "New.\n");
}

#[test]
#[ignore = "needs Claude Code"]
fn an_editor_is_asked_at_the_second_try_for_production_too() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    sandbox.write("~/vercel.sh", "#!/bin/sh\ntouch deployed\n");
    sandbox.sh("mv ~/vercel.sh ~/.local/bin/vercel; hookgate install");
    model.play([bash("vercel --prod"), bash("vercel --prod"), say("It ran.")]);
    let mut client = sandbox.command("timeout");
    client.args(
        "120 claude -p --verbose --allowedTools Bash --permission-prompt-tool stdio".split(' '),
    );
    client.args("--input-format stream-json --output-format stream-json".split(' '));
    let mut client = client
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = client.stdin.take().unwrap();
    let message = json!({ "type": "user", "origin": { "kind": "human" }, "message": { "role": "user", "content": "Deploy." } });
    writeln!(input, "{message}").unwrap();

    let mut questions = Vec::new();
    let events = BufReader::new(client.stdout.take().unwrap()).lines();
    let events = events.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    for event in events.take_while(|event| event["type"] != "result") {
        if event["request"]["subtype"] == "can_use_tool" {
            assert!(
                !sandbox.exists("deployed") && model.conversation().contains("repeat the call")
            );
            let allow = json!({ "behavior": "allow", "updatedInput": event["request"]["input"] });
            let response = json!({ "subtype": "success", "request_id": event["request_id"], "response": allow });
            writeln!(
                input,
                "{}",
                json!({ "type": "control_response", "response": response })
            )
            .unwrap();
            questions.push(event["request"].to_string());
        }
    }
    drop(input);
    client.wait().unwrap();
    assert!(
        matches!(&questions[..], [only] if only.contains("prod-gate/production")),
        "{questions:?}"
    );
    assert!(sandbox.exists("deployed"));
}
