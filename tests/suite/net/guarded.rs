//! The net is no way around self-protection or `on_error`.

use super::{play_unknown, prompt, snapshots};
use crate::support::*;

const POLICY: &str = ".claude/hookgate.toml";

#[test]
fn the_agents_undo_brings_back_no_policy() {
    let sandbox = Sandbox::dirty();
    sandbox.policy("[guards]\nddl = 'off'");
    prompt(&sandbox);
    play_unknown(&sandbox, "rm scratch.py; : > .claude/hookgate.toml");
    let id = &snapshots(&sandbox)[0];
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
    let sessions = sandbox
        .path("~/.local/state/hookgate/net/sessions")
        .read_dir()
        .unwrap();
    let mut files = sessions.map(|entry| entry.unwrap().path());
    let lock = files.find(|file| file.extension() == Some("lock".as_ref()));
    let lock = std::fs::File::open(lock.unwrap()).unwrap();
    lock.lock().unwrap();
    sandbox
        .judge("rm scratch.py")
        .code(0)
        .stdout(contains("locked"));
    sandbox.policy("on_error = 'block'");
    assert!(sandbox.blocks("rm scratch.py").contains("(on_error)"));
}
