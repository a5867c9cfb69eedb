use crate::support::*;

#[test]
fn a_refusal_names_the_loss_the_alternative_and_the_way_to_overrule_it() {
    let refusal = Sandbox::dirty().blocks("git reset --hard");
    let expected = "^hookgate blocked this \\(destructive-git/discard, code [0-9a-f]{6}\\): `git \
        reset --hard` would discard uncommitted changes to src/app.py.\nInstead: `git stash` \
        .*\nDo not try another way .* reply: approve [0-9a-f]{6}\n$";
    assert!(
        regex::Regex::new(expected).unwrap().is_match(&refusal),
        "{refusal}"
    );
}

#[test]
fn a_refusal_shows_no_secret() {
    let refusal = Sandbox::dirty()
        .blocks("psql postgres://app:hunter2secret@db.example.com/app -c 'DROP TABLE users'");
    assert!(
        refusal.contains("db.example.com") && !refusal.contains("hunter2secret"),
        "{refusal}"
    );
}

#[test]
fn a_subcommand_or_a_link_runs_one_guard() {
    let sandbox = Sandbox::dirty();
    let payload = sandbox.bash_payload("dropdb app").to_string();
    sandbox
        .hookgate(&["ddl"])
        .write_stdin(&*payload)
        .assert()
        .code(2)
        .stderr(contains("(ddl/data-loss"));
    sandbox
        .hookgate(&["dangerous-rm"])
        .write_stdin(&*payload)
        .assert()
        .code(0);
    for (name, code) in [("~/hookgate-ddl", 2), ("~/hookgate-secrets", 0)] {
        std::os::unix::fs::symlink(BINARY, sandbox.path(name)).unwrap();
        assert_cmd::Command::from(sandbox.command(sandbox.path(name)))
            .write_stdin(&*payload)
            .assert()
            .code(code);
    }
}

#[test]
fn unknown_events_tools_and_fields_pass_in_silence() {
    let sandbox = Sandbox::dirty();
    sandbox
        .hook(&sandbox.event("SomethingNew"))
        .code(0)
        .stdout("");
    sandbox
        .tool("NewTool", json!({ "wish": "rm -rf ~", "extra": [1] }))
        .code(0)
        .stdout("");
    sandbox
        .tool("Monitor", json!({ "command": "rm -rf ~", "extra": [1] }))
        .code(2)
        .stderr(contains("(dangerous-rm/outside"));
}

#[test]
fn a_malformed_payload_fails_open_and_tells_the_person() {
    let sandbox = Sandbox::new();
    for payload in [
        "",
        "{",
        "[]",
        "{}",
        r#"{"hook_event_name":"PreToolUse","tool_name":"Bash"}"#,
    ] {
        let run = sandbox
            .hookgate(&["hook"])
            .write_stdin(payload)
            .assert()
            .code(0);
        let answer: Value = serde_json::from_str(&stdout(&run)).unwrap();
        assert!(
            answer["systemMessage"]
                .as_str()
                .unwrap()
                .contains("unchecked"),
            "{payload}"
        );
    }
}

#[test]
fn a_mistyped_entry_does_not_lock_the_agent_out() {
    let sandbox = Sandbox::new();
    for arguments in [
        &["hook", "--nonsense"][..],
        &["hok"],
        &["ddl", "--agent", "nobody"],
    ] {
        let payload = sandbox.bash_payload("ls").to_string();
        sandbox
            .hookgate(arguments)
            .write_stdin(payload)
            .assert()
            .code(0)
            .stdout(contains("systemMessage"));
    }
}

#[test]
fn one_guards_error_keeps_anothers_finding() {
    let sandbox = Sandbox::dirty();
    sandbox.policy("[[rules]]\nname = \"broken\"\nregex = \"(\"");
    sandbox.judge("ls").code(0).stdout(contains("unchecked"));
    assert!(sandbox.blocks("ls; dropdb app").contains("(ddl/data-loss"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .blocks(&format!("echo {}", "a".repeat(4 << 20)))
            .contains("4 MiB")
    );
    assert!(
        sandbox
            .blocks(&format!("{}ls{}", "echo $(".repeat(70), ")".repeat(70)))
            .contains("64 deep")
    );
    sandbox.allows(&format!("{}ls{}", "echo $(".repeat(30), ")".repeat(30)));
    sandbox
        .hookgate(&["hook"])
        .write_stdin(" ".repeat((64 << 20) + 1))
        .assert()
        .code(2)
        .stderr(contains("64 MiB"));
}

#[test]
fn explain_shows_runs_effects_and_the_verdict() {
    let sandbox = Sandbox::dirty();
    let run = sandbox
        .hookgate(&["explain", "--json", "sh scripts/wipe.sh"])
        .assert()
        .code(2)
        .stdout(contains("dangerous-rm/outside"));
    let report: Value = serde_json::from_str(&stdout(&run)).unwrap();
    assert_eq!(report["verdict"], "block");
    assert!(report["runs"][1].as_str().unwrap().starts_with("rm -rf"));
    assert_eq!(report["effects"], json!(["deletes ~/Documents"]));
    sandbox
        .hookgate(&["explain", "rm -rf dist"])
        .assert()
        .code(0)
        .stdout(contains("verdict: allow"));
    assert!(sandbox.exists("dist") && !sandbox.exists("~/.local/state"));
}

#[test]
fn a_refusal_names_the_script_that_led_there_and_no_mere_wrapper() {
    let sandbox = Sandbox::dirty();
    assert!(
        sandbox
            .blocks("npm run db:reset")
            .contains("run by `npm run db:reset`")
    );
    for direct in ["sudo rm -r notes", "echo A=1 > .env"] {
        assert!(!sandbox.blocks(direct).contains("run by"), "{direct}");
    }
}
