use crate::support::*;

#[test]
fn it_reports_this_projects_stops_and_writes_nothing() {
    let sandbox = Sandbox::dirty();
    let call = |command| {
        let block = json!({ "type": "tool_use", "name": "Bash", "input": { "command": command } });
        json!({ "type": "assistant", "cwd": sandbox.project, "message": { "content": [block] } })
    };
    let slug = sandbox
        .project
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let lines = format!(
        "{}\n{}\n{{\"tool_use\"\n{}\n",
        call("rm scratch.py"),
        call("rm -rf notes"),
        call("dropdb app")
    );
    sandbox.write(&format!("~/.claude/projects/{slug}/a.jsonl"), lines);
    sandbox.run("replay").success().stdout(
        contains("2 of 3 calls")
            .and(contains("today's disk"))
            .and(contains("1 lines")),
    );
    sandbox.policy("guards.ddl = \"off\"");
    sandbox
        .run("replay --json")
        .stdout(contains(r#""by_rule":{"dangerous-rm/uncommitted":1}"#));
    assert!(!sandbox.exists("~/.local/state"));
}

#[test]
fn it_reads_a_real_transcript_and_names_a_missing_one() {
    let sandbox = Sandbox::clean();
    let recorded = repository_file("tests/fixtures/transcripts/interactive.jsonl");
    sandbox
        .hookgate(&["replay"])
        .arg(recorded)
        .assert()
        .success()
        .stdout(contains("0 of 15 calls"));
    sandbox
        .run("replay absent.jsonl")
        .code(1)
        .stderr(contains("absent.jsonl"));
}

#[test]
fn an_approved_plan_ends_plan_mode_and_subagents_calls_count_once() {
    let sandbox = Sandbox::dirty();
    let says = |block: Value| json!({ "type": "assistant", "message": { "content": [block] } });
    let uses = |id: &str, name: &str, command: &str| {
        says(json!({ "type": "tool_use", "id": id, "name": name, "input": { "command": command } }))
    };
    let answer = |id: &str, is_error: bool| {
        says(json!({ "type": "tool_result", "tool_use_id": id, "is_error": is_error }))
    };
    let nested = json!({ "type": "progress", "data": { "message": uses("call-5", "Bash", "rm -rf notes") } });
    for entry in [
        json!({ "permissionMode": "plan" }),
        uses("call-1", "ExitPlanMode", ""),
        answer("call-1", true),
        uses("call-2", "Bash", "touch a"),
        uses("call-3", "ExitPlanMode", ""),
        answer("call-3", false),
        uses("call-4", "Bash", "touch a"),
        nested.clone(),
        nested,
    ] {
        sandbox.append_to_transcript(&entry);
    }
    let report = stdout(
        &sandbox
            .run("replay --json ../../transcript.jsonl")
            .success(),
    );
    let totals: Value = serde_json::from_str(report.lines().last().unwrap()).unwrap();
    assert_eq!(
        totals["by_rule"],
        json!({ "dangerous-rm/uncommitted": 1, "read-only/write": 1 })
    );
}

#[test]
fn a_folder_is_read_whole_with_each_call_once_and_each_session_named() {
    let sandbox = Sandbox::dirty();
    let session = |name: &str, message: &str, calls: &[(&str, &str, Value)]| {
        let opening = json!({ "type": "user", "sessionId": name, "permissionMode": "plan", "message": { "content": message } });
        let calls = calls.iter().map(|(id, tool, input)| {
            let block = json!({ "type": "tool_use", "id": id, "name": tool, "input": input });
            format!("{}\n", json!({ "type": "assistant", "cwd": "/Users/dev/app", "message": { "content": [block] } }))
        });
        sandbox.write(
            &format!("~/old/{name}/log.jsonl"),
            format!("{opening}\n{}", calls.collect::<String>()),
        );
    };
    let removal = ("1", "Bash", json!({ "command": "rm -rf notes" }));
    let plan = (
        "2",
        "Write",
        json!({ "file_path": "/Users/dev/.claude/plans/a.md", "content": "A plan." }),
    );
    session("first", "Tidy up.", &[removal.clone(), plan]);
    session("resumed", "Go on.", &[removal]);
    sandbox.write(
        "~/old/of-another-agent.jsonl",
        "{\"type\": \"session.start\"}\n",
    );
    sandbox
        .run("replay ../../old")
        .success()
        .stdout(contains("Session first, \"Tidy up.\"").and(contains(
            "1 of 2 calls would have been stopped, in 2 sessions",
        )))
        .stderr(contains("of-another-agent.jsonl"));
    sandbox
        .run("replay ../../old/of-another-agent.jsonl")
        .code(1)
        .stdout("")
        .stderr(contains("Claude Code and Codex"));
}

#[test]
fn the_projects_codex_sessions_are_read_too() {
    let sandbox = Sandbox::dirty();
    let call = |id: &str, name: &str, arguments: Value| json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() });
    let items = [
        call(
            "1",
            "exec_command",
            json!({ "cmd": "rm -rf *", "workdir": "notes" }),
        ),
        call(
            "2",
            "exec_command",
            json!({ "cmd": "rm -rf *", "workdir": "dist" }),
        ),
        call(
            "3",
            "shell",
            json!({ "command": ["bash", "-lc", "git reset --hard"] }),
        ),
        json!({ "type": "custom_tool_call", "call_id": "4", "name": "apply_patch", "input": "*** Begin Patch\n*** Delete File: .env\n*** End Patch" }),
    ];
    let lines: String = items
        .iter()
        .map(|item| format!("{}\n", json!({ "type": "response_item", "payload": item })))
        .collect();
    for (name, cwd) in [("elsewhere", "../other"), ("here", ".")] {
        let cwd = sandbox.path(cwd).canonicalize().unwrap();
        let first = json!({ "type": "session_meta", "payload": { "id": name, "cwd": cwd } });
        sandbox.write(
            &format!("~/.codex/sessions/2026/01/02/rollout-{name}.jsonl"),
            format!("{first}\n{lines}"),
        );
    }
    sandbox
        .run("replay")
        .success()
        .stdout(contains("Session here").and(contains(
            "3 of 4 calls would have been stopped, in 1 session",
        )));
}
