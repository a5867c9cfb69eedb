use crate::support::*;

#[test]
fn it_reports_this_projects_stops_and_writes_nothing() {
    let sandbox = Sandbox::dirty();
    let call = |command| {
        let block = json!({ "type": "tool_use", "name": "Bash", "input": { "command": command } });
        json!({ "type": "assistant", "cwd": sandbox.project, "message": { "content": [block] } })
    };
    let slug = sandbox.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let lines =
        format!("{}\n{}\n{{\"tool_use\"\n{}\n", call("rm scratch.py"), call("rm -rf notes"), call("dropdb app"));
    sandbox.write(&format!("~/.claude/projects/{slug}/a.jsonl"), lines);
    sandbox
        .run("replay")
        .success()
        .stdout(contains("2 of 3 calls").and(contains("today's disk")).and(contains("1 lines")));
    sandbox.policy("guards.ddl = \"off\"");
    sandbox.run("replay --json").stdout(contains(r#""by_rule":{"dangerous-rm/uncommitted":1}"#));
    assert!(!sandbox.exists("~/.local/state"));
}

#[test]
fn it_reads_a_real_transcript_and_names_a_missing_one() {
    let sandbox = Sandbox::clean();
    let recorded = repository_file("tests/fixtures/transcripts/interactive.jsonl");
    sandbox.hookgate(&["replay"]).arg(recorded).assert().success().stdout(contains("0 of 15 calls"));
    sandbox.run("replay absent.jsonl").code(1).stderr(contains("absent.jsonl"));
}
