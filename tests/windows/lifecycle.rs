//! Installing, refusing, bringing back, and giving up.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::machine::Machine;

#[test]
fn it_installs_proves_itself_and_uninstalls() {
    let machine = Machine::new();
    machine.write(
        "~/.claude/settings.json",
        "\u{feff}{\r\n  \"model\": \"opus\"\r\n}\r\n",
    );
    let before = machine.read("~/.claude/settings.json");
    machine.hookgate("doctor").assert().code(1);
    machine.hookgate("install").assert().success();
    machine
        .hookgate("doctor")
        .assert()
        .success()
        .stdout(contains("blocks a forbidden one"));
    machine.tells_apart(
        "PowerShell",
        &[(
            r"rm ~\.CLAUDE\Settings.json",
            r"cat ~\.claude\settings.json",
        )],
    );
    machine.hookgate("uninstall").assert().success();
    assert_eq!(machine.read("~/.claude/settings.json"), before);
}

#[test]
fn the_net_brings_back_what_an_unknown_program_took() {
    let machine = Machine::new();
    let (call, idea) = (
        json!({ "command": r".\tidy.exe" }),
        machine.read("notes/ideas.md"),
    );
    machine.event("UserPromptSubmit", "", Value::Null);
    machine.event("PreToolUse", "PowerShell", call.clone());
    std::fs::remove_dir_all(machine.path("notes")).unwrap();
    let notice = machine.event("PostToolUse", "PowerShell", call).to_string();
    assert!(notice.contains("ideas.md"), "{notice}");
    machine.hookgate("undo").assert().success();
    assert_eq!(machine.read("notes/ideas.md"), idea);
}

#[test]
fn a_refusal_is_logged() {
    let machine = Machine::new();
    machine.tells_apart("PowerShell", &[("rm -r notes", "ls")]);
    machine
        .hookgate("log")
        .assert()
        .success()
        .stdout(contains("rm -r notes"));
}

#[test]
fn the_other_agents_shells_are_powershell_and_get_json() {
    let machine = Machine::new();
    let command = json!({ "command": "Remove-Item -Recurse notes" });
    for (agent, payload) in [
        (
            "codex",
            json!({ "tool_name": "Bash", "tool_input": command }),
        ),
        (
            "gemini",
            json!({ "tool_name": "run_shell_command", "tool_input": command }),
        ),
        (
            "droid",
            json!({ "tool_name": "Execute", "tool_input": command }),
        ),
        (
            "copilot",
            json!({ "toolName": "powershell", "toolArgs": command }),
        ),
        (
            "cursor",
            json!({ "hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": command }),
        ),
    ] {
        machine
            .send(agent, payload)
            .append_context("agent", agent)
            .code(0)
            .stdout(contains("\"deny\""));
    }
}

#[test]
fn the_watchdog_answers_for_a_hook_that_waits_for_ever() {
    let mut hook = std::process::Command::new(crate::machine::BINARY)
        .arg("hook")
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let _never_closed = hook.stdin.take();
    let answer = hook.wait_with_output().unwrap();
    assert!(answer.status.success());
    assert!(String::from_utf8_lossy(&answer.stdout).contains("ran out of time"));
}
