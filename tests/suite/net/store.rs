//! The store under churn, crowding and failure.

use super::{make_pruning_due, play_unknown, prompt};
use crate::support::*;

#[test]
fn churn_does_not_evict_a_loss() {
    let sandbox = Sandbox::dirty();
    sandbox.policy("net.store_mib = 1");
    prompt(&sandbox);
    play_unknown(&sandbox, "rm -r notes");
    for round in 0..8 {
        make_pruning_due(&sandbox);
        play_unknown(&sandbox, &format!("yes {round} | head -c 400000 > out.txt"));
    }
    assert!(super::snapshots(&sandbox).len() < 8);
    sandbox.run("undo --file notes").success();
    assert_eq!(sandbox.read("notes/ideas.md"), "Unsaved.\n");
}

#[test]
fn an_unreadable_file_costs_only_itself() {
    let sandbox = Sandbox::dirty();
    sandbox.chmod("scratch.py", 0o000);
    let binary = sandbox.put_on_path(BINARY, "hookgate");
    let mut hook = assert_cmd::Command::from(sandbox.unprivileged(&binary));
    hook.arg("hook")
        .write_stdin(
            sandbox
                .bash_payload("rm scratch.py notes/ideas.md")
                .to_string(),
        )
        .assert()
        .success();
    sandbox.sh("rm -f scratch.py notes/ideas.md");
    sandbox.run("undo").success();
    assert!(sandbox.exists("notes/ideas.md") && !sandbox.exists("scratch.py"));
}

#[test]
fn fifty_hooks_at_once_lose_nothing() {
    let sandbox = Sandbox::clean();
    for number in 0..50 {
        sandbox.write(&format!("drafts/{number}.md"), format!("Draft {number}\n"));
    }
    prompt(&sandbox);
    std::thread::scope(|scope| {
        for number in 0..50 {
            let sandbox = &sandbox;
            let delete =
                move || std::fs::remove_file(sandbox.path(&format!("drafts/{number}.md"))).unwrap();
            scope.spawn(move || super::play_with(sandbox, &format!("acme-tool {number}"), delete));
        }
    });
    for number in 0..50 {
        sandbox
            .run(&format!("undo --file drafts/{number}.md"))
            .success();
        assert_eq!(
            sandbox.read(&format!("drafts/{number}.md")),
            format!("Draft {number}\n")
        );
    }
}

#[test]
fn ignored_data_may_go_only_if_the_net_holds_it() {
    let sandbox = Sandbox::clean();
    sandbox.write(".git/info/exclude", "checkpoints/\n");
    sandbox.write("checkpoints/model.pt", vec![7; 2 << 20]);
    sandbox.start_session();
    sandbox.allows("rm -rf checkpoints");
    sandbox.policy("net.max_mib = 1");
    assert!(
        sandbox
            .blocks("rm -rf checkpoints")
            .contains("dangerous-rm/data")
    );
    assert!(stdout(&sandbox.run("doctor")).contains("checkpoints/model.pt"));
}

#[test]
fn a_store_that_cannot_be_written_holds_nothing_and_changes_no_other_verdict() {
    let sandbox = Sandbox::dirty();
    sandbox.write(".git/info/exclude", "uploads/\n");
    sandbox.write("uploads/photo.jpg", "pixels");
    sandbox.write("~/.local/state", "not a folder");
    sandbox.start_session();
    sandbox.refuses("dangerous-rm/data", "rm -rf uploads");
    sandbox.allows("acme-tool");
    sandbox.allows("rm -rf dist");
}
