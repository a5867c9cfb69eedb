//! Skills, the web, and the editors' agents, each by samples of its payloads.

use assert_cmd::assert::Assert;

use super::second_try::try_as;
use crate::support::*;

fn send(sandbox: &Sandbox, arguments: &[&str], payload: &Value) -> Assert {
    sandbox
        .hookgate(arguments)
        .write_stdin(payload.to_string())
        .assert()
}

fn answer_of(run: Assert) -> Value {
    serde_json::from_str(&stdout(&run.code(0))).unwrap()
}

#[test]
fn a_skills_command_is_judged_and_never_asked_about() {
    let sandbox = Sandbox::dirty();
    let run = |id: &str, command: &str| {
        let mut payload = sandbox.bash_payload(command);
        payload["hook_event_name"] = "PreSkillShellCommand".into();
        payload["tool_use_id"] = format!("{id}:preamble-0").into();
        sandbox.hook(&payload)
    };
    run("first", "git status").code(0).stdout("");
    for id in ["second", "third"] {
        run(id, "rm -rf notes")
            .code(2)
            .stderr(contains("reply: approve"));
    }
}

#[test]
fn on_the_web_no_refusal_names_a_terminal() {
    let mut sandbox = Sandbox::dirty();
    sandbox.set_env("CLAUDE_CODE_REMOTE", "true");
    let mut message = typed("Deploy it.");
    message["promptSource"] = "sdk".into();
    sandbox.write("~/transcript.jsonl", format!("{message}\n"));
    let advises = |run: Assert, advice: &str| {
        drop(
            run.code(2)
                .stderr(contains(advice).and(contains("terminal").not())),
        )
    };
    advises(
        try_as(&sandbox, "first", "vercel --prod"),
        "repeat the call",
    );
    try_as(&sandbox, "second", "vercel --prod")
        .code(0)
        .stdout(contains("\"ask\""));

    message["timestamp"] = (jiff::Timestamp::now() - jiff::SignedDuration::from_mins(30))
        .to_string()
        .into();
    sandbox.write("~/transcript.jsonl", format!("{message}\n"));
    advises(
        try_as(&sandbox, "third", "dropdb app"),
        "Once they have answered",
    );
    sandbox.policy("approval.ask_on_retry = false");
    advises(
        try_as(&sandbox, "fourth", "dropdb app"),
        "on their own machine",
    );
}

#[test]
fn vs_code_gets_a_refusal_that_it_reads_from_either_entry() {
    let sandbox = Sandbox::dirty();
    let mut payload = sandbox.payload("run_in_terminal", json!({ "command": "rm -rf notes" }));
    send(&sandbox, &[], &payload)
        .code(2)
        .stderr(contains("(dangerous-rm/uncommitted"));
    let copilot = ["hook", "--agent", "copilot"];
    let answer = answer_of(send(&sandbox, &copilot, &payload));
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "PreToolUse");
    sandbox.commit("Work");
    payload["hook_event_name"] = "Stop".into();
    assert_eq!(
        answer_of(send(&sandbox, &copilot, &payload))["hookSpecificOutput"]["decision"],
        "block"
    );
}

#[test]
fn windsurfs_default_agent_is_installed_with_it_and_understood() {
    let sandbox = Sandbox::dirty();
    sandbox.run("install --agent windsurf").success();
    sandbox
        .run("install --agent devin --scope project")
        .success();
    assert!(sandbox.json("~/.config/devin/config.json")["hooks"]["PreToolUse"].is_array());
    assert!(sandbox.json(".devin/hooks.v1.json")["PreToolUse"].is_array());
    sandbox.refuses("self-protection/", "echo {} > .devin/hooks.v1.json");
    for (tool, input, code) in [
        ("exec", json!({ "command": "rm -rf notes" }), 2),
        (
            "exec",
            json!({ "command": "rm -rf *", "workdir": "dist" }),
            0,
        ),
        ("read", json!({ "file_path": ".env" }), 2),
        (
            "write_to_process",
            json!({ "text_input": "git reset --hard\n" }),
            2,
        ),
        (
            "mcp_call_tool",
            json!({ "server_name": "db", "tool_name": "query", "arguments": { "sql": "DROP TABLE a" } }),
            2,
        ),
    ] {
        let payload =
            json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
        send(&sandbox, &["hook", "--agent", "devin"], &payload).code(code);
    }
}

#[test]
fn cursor_is_refused_where_it_would_not_ask_and_is_told_of_a_loss() {
    let sandbox = Sandbox::dirty();
    let cursor =
        |payload: Value| answer_of(send(&sandbox, &["hook", "--agent", "cursor"], &payload));
    sandbox.policy("guards.dangerous-rm = \"ask\"");
    let delete = json!({ "hook_event_name": "preToolUse", "tool_name": "Delete", "tool_input": { "file_path": ".env" } });
    assert_eq!(cursor(delete)["permission"], "deny");
    assert_eq!(
        cursor(json!({ "hook_event_name": "beforeShellExecution", "command": "rm .env" }))["permission"],
        "ask"
    );

    for (server, answer) in [("supabase", json!("deny")), ("sqlite", Value::Null)] {
        let input = json!({ "query": "CREATE TABLE a (b int)" }).to_string();
        let call = json!({ "hook_event_name": "beforeMCPExecution", "tool_name": "execute_sql", "tool_input": input, "mcp_server_name": server });
        assert_eq!(cursor(call)["permission"], answer);
    }

    cursor(json!({ "hook_event_name": "beforeSubmitPrompt", "prompt": "Tidy up." }));
    cursor(json!({ "hook_event_name": "beforeShellExecution", "command": "acme-tool" }));
    sandbox.sh("rm notes/ideas.md");
    let ended = json!({ "hook_event_name": "postToolUse", "tool_name": "Shell", "tool_use_id": "1", "tool_input": { "command": "acme-tool" } });
    assert!(
        cursor(ended)["additional_context"]
            .as_str()
            .unwrap()
            .contains("this call deleted notes/ideas.md")
    );
}

#[test]
fn install_and_doctor_say_which_agent_has_never_been_run() {
    let sandbox = Sandbox::new();
    let advised = hookgate::setup::unproven::HOW_TO_PROVE
        .split('`')
        .nth(1)
        .unwrap();
    sandbox.refuses("self-protection/", advised);
    let (here, in_tests) = (
        "qwen has never been run",
        "never been run in hookgate's tests",
    );
    sandbox.run("install --agent qwen").stdout(contains(here));
    sandbox
        .run("install --agent cursor")
        .stdout(contains(in_tests));
    sandbox
        .run("doctor")
        .stdout(contains(here).and(contains(in_tests)));
    send(
        &sandbox,
        &["hook", "--agent", "qwen"],
        &sandbox.event("UserPromptSubmit"),
    )
    .code(0);
    sandbox
        .run("doctor")
        .stdout(contains(here).not().and(contains(in_tests)));
}
