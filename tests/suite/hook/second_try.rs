//! A repeated command asks the person, but only while one is likely to be there.

use assert_cmd::assert::Assert;

use crate::support::*;

const DEPLOY: &str = "kubectl --context prod-eu apply -f k8s/app.yaml";
const RESET: &str = "git reset --hard";

pub fn try_as(sandbox: &Sandbox, id: &str, command: &str) -> Assert {
    try_tool(sandbox, id, "Bash", json!({ "command": command }))
}

fn try_tool(sandbox: &Sandbox, id: &str, tool: &str, input: Value) -> Assert {
    let mut payload = sandbox.payload(tool, input);
    payload["tool_use_id"] = id.into();
    sandbox.hook(&payload)
}

fn asks(run: Assert) {
    run.code(0)
        .stdout(contains(r#""permissionDecision":"ask""#));
}

fn minutes_ago(minutes: i64, mut message: Value) -> Value {
    let time = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
    message["timestamp"] = time.to_string().into();
    message
}

fn from_an_editor(text: &str) -> Value {
    let mut message = typed(text);
    message["promptSource"] = "sdk".into();
    message
}

#[test]
fn the_second_try_asks_and_one_call_counts_once() {
    let sandbox = Sandbox::dirty();
    for _each_entry in 0..2 {
        try_as(&sandbox, "first", "git reset --hard")
            .code(2)
            .stderr(contains("repeat the call"));
    }
    for _each_entry in 0..2 {
        try_as(&sandbox, "second", "git reset --hard")
            .code(0)
            .stdout(contains("\"ask\"").and(contains("src/app.py")));
    }
    assert_eq!(stdout(&sandbox.run("log --json")).lines().count(), 2);
    try_as(&sandbox, "third", "git reset --hard; dropdb app")
        .code(2)
        .stderr(contains("(destructive-git/discard"));
    sandbox.policy("approval.ask_on_retry = false");
    try_as(&sandbox, "fourth", "git reset --hard")
        .code(2)
        .stderr(contains("(destructive-git/discard"));
}

#[test]
fn production_and_self_protection_never_take_one_key() {
    let sandbox = Sandbox::dirty();
    for command in [DEPLOY, "hookgate uninstall", "claude -p hi --bare"] {
        try_as(&sandbox, "first", command).code(2);
        try_as(&sandbox, "second", command).code(2);
    }
    sandbox.append_to_transcript(&typed(&format!(
        "approve {}",
        code_in(&sandbox.blocks("claude -p hi --bare"))
    )));
    sandbox.allows("claude -p hi --bare");
}

#[test]
fn another_command_with_the_same_findings_is_refused_again() {
    let sandbox = Sandbox::dirty();
    try_tool(
        &sandbox,
        "1",
        "Read",
        json!({ "file_path": sandbox.path(".env") }),
    )
    .code(2)
    .stderr(contains("(secrets/reveal"));
    try_as(&sandbox, "2", "grep -rn API_TOKEN .")
        .code(2)
        .stderr(contains("(secrets/reveal"));
    try_as(&sandbox, "3", "grep -rn TOKEN .")
        .code(2)
        .stderr(contains("(secrets/reveal"));
    for pattern in ["API", "TOKEN"] {
        let search = json!({ "pattern": pattern, "path": ".env", "output_mode": "content" });
        try_tool(&sandbox, pattern, "Grep", search)
            .code(2)
            .stderr(contains("(secrets/reveal"));
    }
    asks(try_as(&sandbox, "4", "ls; grep -rn TOKEN ."));
}

#[test]
fn a_refusal_counts_under_its_own_message_and_the_next() {
    for (messages, is_asked) in [(1, true), (2, false)] {
        let sandbox = Sandbox::dirty();
        try_as(&sandbox, "first", RESET)
            .code(2)
            .stderr(contains("(destructive-git/discard"));
        for _ in 0..messages {
            sandbox.append_to_transcript(&typed("Go on."));
        }
        try_as(&sandbox, "second", RESET).code(if is_asked { 0 } else { 2 });
    }
}

#[test]
fn nobody_is_asked_ten_minutes_after_their_last_message() {
    let sandbox = Sandbox::dirty();
    sandbox.write(
        "~/transcript.jsonl",
        format!("{}\n", minutes_ago(11, typed("Work on."))),
    );
    let mut scheduled = typed("Check the build.");
    (scheduled["promptSource"], scheduled["origin"]) = ("system".into(), Value::Null);
    sandbox.append_to_transcript(&scheduled);
    for id in ["first", "second"] {
        try_as(&sandbox, id, RESET)
            .code(2)
            .stderr(contains("repeat the call").not());
    }
    sandbox.append_to_transcript(&minutes_ago(9, typed("I am back.")));
    asks(try_as(&sandbox, "third", RESET));
}

#[test]
fn in_an_editor_the_second_try_asks_for_production_too_and_no_text_approves() {
    let sandbox = Sandbox::dirty();
    let messages = [
        minutes_ago(90, from_an_editor("Start.")),
        from_an_editor("approve production"),
    ];
    sandbox.write(
        "~/transcript.jsonl",
        format!("{}\n{}\n", messages[0], messages[1]),
    );
    try_as(&sandbox, "1", DEPLOY)
        .code(2)
        .stderr(contains("repeat the call"));
    asks(try_as(&sandbox, "2", DEPLOY));
    for id in ["3", "4"] {
        try_as(&sandbox, id, "claude --bare")
            .code(2)
            .stderr(contains("(self-protection/command"));
    }
}

#[test]
fn a_search_is_told_to_leave_the_file_out_and_that_works() {
    let sandbox = Sandbox::dirty();
    sandbox.write("config/secrets.yml", "API_TOKEN: Zq8r4LmW2xTn7VbK\n");
    for command in [
        "grep -rn API_TOKEN .",
        "rg API_TOKEN",
        "grep API_TOKEN .e* config/*",
    ] {
        let refusal = sandbox.blocks(command);
        let advice = refusal.lines().nth(1).unwrap().split('`').nth(1).unwrap();
        assert!(advice.contains("secrets.yml"), "{refusal}");
        sandbox.allows(&format!("{command} {advice}"));
    }
    let mut search = json!({ "pattern": "API_TOKEN", "output_mode": "content" });
    let refusal = stderr(&sandbox.tool("Grep", search.clone()).code(2));
    search["glob"] = refusal
        .lines()
        .nth(1)
        .unwrap()
        .split('`')
        .nth(1)
        .unwrap()
        .into();
    sandbox.tool("Grep", search).code(0);
}
