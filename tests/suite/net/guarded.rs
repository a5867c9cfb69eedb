//! The net is no way around self-protection or `on_error`.

use super::{operations, play_unknown, prompt};
use crate::support::*;

const POLICY: &str = ".claude/hookgate.toml";

#[test]
fn the_agents_undo_brings_back_no_policy() {
    let sandbox = Sandbox::dirty();
    sandbox.policy("[guards]\nddl = 'off'");
    prompt(&sandbox);
    play_unknown(&sandbox, "rm scratch.py; : > .claude/hookgate.toml");
    let id = &operations(&sandbox)[0];
    for arguments in [
        "",
        id,
        "--force",
        "--file .claude",
        "--file=.claude/hookgate.toml",
        "$(acme-tool)",
    ] {
        assert!(
            sandbox
                .blocks(&format!("hookgate undo {arguments}"))
                .contains("self-protection/files")
        );
    }
    let mut unseen = sandbox.hookgate(&["undo"]);
    unseen
        .env("CLAUDECODE", "1")
        .assert()
        .code(1)
        .stderr(contains("only a person"));
    assert_eq!(sandbox.read(POLICY), "");
    for arguments in ["--file scratch.py", "--dry-run", "--list"] {
        sandbox.allows(&format!("hookgate undo {arguments}"));
    }
    prompt(&sandbox);
    sandbox.run("undo").success();
    assert!(sandbox.read(POLICY).contains("off"));
}

#[test]
fn the_agents_undo_restores_settings_unless_that_switches_hooks_off() {
    for (before, is_refused) in [
        (r#"{"disableAllHooks": true}"#, true),
        (r#"{"model": "a"}"#, false),
    ] {
        let sandbox = Sandbox::clean();
        sandbox.write(".claude/settings.local.json", before);
        prompt(&sandbox);
        play_unknown(&sandbox, "rm .claude/settings.local.json");
        sandbox
            .judge("hookgate undo")
            .code(if is_refused { 2 } else { 0 });
    }
}

#[test]
fn a_stalled_lock_fails_open_or_closed_as_the_policy_says() {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    let index = rusqlite::Connection::open(
        sandbox.sh("ls ~/.local/state/hookgate/history/*/hookgate.index"),
    )
    .unwrap();
    index.execute_batch("BEGIN IMMEDIATE").unwrap();
    sandbox
        .judge("rm scratch.py")
        .code(0)
        .stdout(contains("locked"));
    sandbox.policy("on_error = 'block'");
    assert!(sandbox.blocks("rm scratch.py").contains("(on_error)"));
}

#[test]
fn the_agents_rewind_and_redo_change_no_policy() {
    let sandbox = Sandbox::dirty();
    sandbox.policy("[guards]\nddl = 'off'");
    prompt(&sandbox);
    play_unknown(&sandbox, "rm scratch.py .claude/hookgate.toml");
    for command in [
        "rewind --yes",
        "rewind 2 -y",
        "rewind 20m --yes --force",
        "rewind $(acme-tool) --yes",
    ] {
        sandbox.refuses("self-protection/files", &format!("hookgate {command}"));
    }
    for command in [
        "rewind --yes --file scratch.py",
        "rewind --dry-run",
        "history --diff",
    ] {
        sandbox.allows(&format!("hookgate {command}"));
    }
    prompt(&sandbox);
    sandbox.run("rewind --yes").success();
    sandbox.refuses("self-protection/files", "hookgate redo");
}

#[test]
fn an_agent_that_marks_no_environment_is_still_known_by_its_open_call() {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    play_unknown(&sandbox, "rm scratch.py");
    sandbox.policy("[guards]\nddl = 'off'");
    prompt(&sandbox);
    sandbox.allows("acme-tool");
    sandbox.sh("rm .claude/hookgate.toml");
    sandbox
        .run("undo")
        .code(1)
        .stderr(contains("only a person"));
}
