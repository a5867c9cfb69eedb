//! Where no event follows a call, what it is seen to destroy is copied beforehand.

use super::{can_clone, kill_after, operations};
use crate::support::*;

#[test]
fn it_restores_bytes_modes_and_links() {
    let sandbox = Sandbox::clean();
    sandbox.write("made/run.sh", b"\xff\x00\r\n");
    sandbox.sh("ln -s run.sh made/link");
    sandbox.allows("rm -rf made");
    sandbox.sh("rm -r made");
    sandbox.run("undo").success();
    assert_eq!(
        std::fs::read(sandbox.path("made/run.sh")).unwrap(),
        b"\xff\x00\r\n"
    );
    assert_eq!(
        (
            sandbox.mode_of("made/run.sh"),
            sandbox.sh("readlink made/link")
        ),
        (0o755, "run.sh".into())
    );
    assert_eq!(sandbox.mode_of("~/.local/state/hookgate/history"), 0o700);
}

#[test]
fn it_saves_what_an_approved_call_destroys() {
    let sandbox = Sandbox::dirty();
    let (work, call) = (
        sandbox.read("src/app.py"),
        "git reset --hard; sqlite3 data/app.sqlite3 'DROP TABLE users'",
    );
    let refusal = sandbox.blocks(call);
    assert_eq!(operations(&sandbox).len(), 0);
    sandbox.append_to_transcript(&typed(refusal.rsplit(": ").next().unwrap()));
    sandbox.allows(call);
    sandbox.sh("git reset -q --hard; rm data/app.sqlite3");
    sandbox.run("undo").success();
    assert!(
        sandbox.read("src/app.py") == work && sandbox.read("data/app.sqlite3").contains("users")
    );
}

#[test]
fn it_never_overwrites_newer_work_unasked() {
    let sandbox = Sandbox::dirty();
    let old = sandbox.read("scratch.py");
    sandbox.allows("rm scratch.py");
    sandbox.write("scratch.py", "newer");
    sandbox.run("undo").code(1).stderr(contains("--force"));
    assert_eq!(sandbox.read("scratch.py"), "newer");
    sandbox.run("undo --force").success();
    assert_eq!(sandbox.read("scratch.py"), old);
    sandbox.run("redo").success();
    assert_eq!(sandbox.read("scratch.py"), "newer");
}

#[test]
fn what_git_or_a_build_gives_back_is_not_copied() {
    let sandbox = Sandbox::dirty();
    sandbox.allows("rm -rf node_modules dist docs debug.log; ls > new.txt");
    assert!(!sandbox.exists("~/.local/state/hookgate"));
}

#[test]
fn the_person_is_told_what_is_too_large() {
    let sandbox = Sandbox::clean();
    std::fs::File::create(sandbox.path("video.mp4"))
        .unwrap()
        .set_len(257 << 20)
        .unwrap();
    sandbox.start_session();
    let said = stdout(&sandbox.judge("rm video.mp4").success());
    assert_eq!(
        said.contains("video.mp4 is too large"),
        !can_clone(),
        "{said}"
    );
}

#[test]
fn a_hook_killed_at_any_point_leaves_a_history_that_restores_whole() {
    let sandbox = Sandbox::clean();
    sandbox.policy("guards.ddl = \"warn\"");
    (0..200).for_each(|number| sandbox.write(&format!("made/{number}"), "x".repeat(10_000)));
    let (command, started) = ("rm -rf made; dropdb app", std::time::Instant::now());
    sandbox.allows(command);
    let whole_run = started.elapsed();
    for step in 0..40 {
        let mut hook = sandbox.command(BINARY);
        hook.arg("hook");
        sandbox.write(&format!("made/{step}"), format!("{step:10000}"));
        kill_after(
            hook,
            &sandbox.bash_payload(command).to_string(),
            whole_run * step / 40,
        );
    }
    sandbox.allows(command);
    let content = sandbox.sh("cat made/* | cksum");
    sandbox.sh("rm -r made");
    sandbox.run("undo").success();
    assert_eq!(sandbox.sh("cat made/* | cksum"), content);
    sandbox
        .run("log --summary")
        .success()
        .stdout(contains("ddl/data-loss"));
}
