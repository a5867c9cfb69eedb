mod build_output;
mod foreseen;
mod guarded;
mod hidden;
mod leaks;
mod notices;
mod random_damage;
mod restoring;
mod store;
mod unfinished;

use crate::support::*;

/// Sends the event of a typed message, at which the net takes its first look.
fn prompt(sandbox: &Sandbox) {
    sandbox
        .hook(&sandbox.event("UserPromptSubmit"))
        .code(0)
        .stdout("");
    // File times are coarser than the clock.
    std::thread::sleep(std::time::Duration::from_millis(25));
}

/// Plays a call that passes: hookgate is shown `command`, and `act` does what it would have done. Returns the notice.
#[track_caller]
fn play_with(sandbox: &Sandbox, command: &str, act: impl FnOnce()) -> String {
    sandbox.allows(command);
    act();
    let mut ended = sandbox.bash_payload(command);
    ended["hook_event_name"] = "PostToolUse".into();
    stdout(&sandbox.hook(&ended).code(0))
}

/// Plays a program that hookgate knows nothing of, and that does what the test's `script` does.
#[track_caller]
fn play_unknown(sandbox: &Sandbox, script: &str) -> String {
    play_with(sandbox, "acme-tool", || drop(sandbox.sh(script)))
}

/// The ids of the snapshots, newest first.
fn snapshots(sandbox: &Sandbox) -> Vec<String> {
    let listing = stdout(&sandbox.run("undo --list").success());
    listing
        .lines()
        .filter(|line| !line.starts_with(' '))
        .map(|line| line[..8].to_owned())
        .collect()
}

/// Makes the next call prune the store.
fn make_pruning_due(sandbox: &Sandbox) {
    sandbox.sh("rm -f ~/.local/state/hookgate/net/growth");
}
