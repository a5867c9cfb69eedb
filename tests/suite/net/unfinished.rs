//! A call whose end is never reported.

use super::{operations, play_unknown, prompt};
use crate::support::*;

fn after_a_crash_during(script: &str) -> Sandbox {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    sandbox.allows("acme-tool --crash");
    sandbox.sh(script);
    sandbox
}

/// File times are coarser than the clock.
fn let_a_tick_pass() {
    std::thread::sleep(std::time::Duration::from_millis(25));
}

#[test]
fn its_loss_is_listed_under_one_id_and_undone_once() {
    let sandbox = after_a_crash_during("rm scratch.py");
    let ids = operations(&sandbox);
    assert_eq!((ids.len(), &ids), (1, &operations(&sandbox)));
    sandbox.run(&format!("undo {}", ids[0])).success();
    assert!(sandbox.exists("scratch.py"));

    sandbox.sh("rm scratch.py");
    sandbox.run("undo").code(1);
}

#[test]
fn its_loss_comes_before_an_earlier_one() {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    play_unknown(&sandbox, "rm -r notes");
    sandbox.allows("acme-tool --crash");
    sandbox.sh("rm scratch.py");
    sandbox.run("undo").success();
    assert!(sandbox.exists("scratch.py") && !sandbox.exists("notes"));
}

#[test]
fn its_loss_outlasts_the_next_message_in_any_session() {
    for is_new_session in [false, true] {
        let sandbox = after_a_crash_during("rm scratch.py");
        let mut message = sandbox.event("UserPromptSubmit");
        if is_new_session {
            message["session_id"] = "after-the-crash".into();
        }
        sandbox.hook(&message).code(0);
        sandbox.run("undo").success();
        assert!(sandbox.exists("scratch.py"));
    }
}

#[test]
fn a_file_that_the_person_may_have_rewritten_is_kept() {
    let sandbox = after_a_crash_during("echo Quite different. > notes/ideas.md");
    sandbox.run("undo").code(1).stderr(contains("--force"));
    assert_eq!(sandbox.read("notes/ideas.md"), "Quite different.\n");
}

#[test]
fn a_call_that_is_still_running_is_told_of_its_loss_as_ever() {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    let notice = super::play_with(&sandbox, "acme-tool", || {
        sandbox.sh("rm scratch.py");
        assert_eq!(operations(&sandbox).len(), 1);
    });
    assert!(notice.contains("deleted scratch.py"));
    assert_eq!(operations(&sandbox).len(), 1);
}

#[test]
fn a_declined_call_is_not_blamed_after_a_later_message_or_call() {
    let later_call = |sandbox: &Sandbox| drop(play_unknown(sandbox, "true"));
    for go_on in [prompt, later_call] {
        let sandbox = after_a_crash_during("true");
        let_a_tick_pass();
        go_on(&sandbox);
        sandbox.sh("rm scratch.py");
        sandbox.run("undo").code(1);
    }
}

#[test]
fn what_the_person_does_after_declining_a_call_is_theirs() {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    super::Agent::of(&sandbox).begins("acme-tool");
    let result = json!({ "type": "tool_result", "tool_use_id": super::bash("acme-tool")["tool_use_id"], "is_error": true });
    sandbox.append_to_transcript(
        &json!({ "type": "user", "timestamp": now(), "message": { "content": [result] } }),
    );
    let_a_tick_pass();
    sandbox.sh("rm scratch.py; echo mine > todo.md");
    prompt(&sandbox);
    sandbox.run("rewind --yes").code(1);
    assert!(sandbox.exists("todo.md") && !sandbox.exists("scratch.py"));
}

#[test]
fn a_client_that_reports_only_the_starts_of_calls_can_be_rewound() {
    let sandbox = Sandbox::dirty();
    sandbox.allows("rm scratch.py");
    sandbox.sh("rm scratch.py");
    sandbox.allows("acme-tool");
    sandbox.sh("echo other > lib/util.py; echo new > made.txt");
    sandbox.run("rewind --yes").success();
    assert!(
        sandbox.exists("scratch.py")
            && !sandbox.exists("made.txt")
            && sandbox.read("lib/util.py").contains("double")
    );
}
