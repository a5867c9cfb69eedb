//! Undo never makes things worse.

use super::{play_unknown, prompt};
use crate::support::*;

fn after_losing_notes() -> Sandbox {
    let sandbox = Sandbox::dirty();
    sandbox.chmod("notes", 0o700);
    prompt(&sandbox);
    play_unknown(&sandbox, "rm -r notes scratch.py");
    sandbox
}

#[test]
fn a_dry_run_shows_a_diff_and_one_file_can_be_chosen() {
    let sandbox = after_losing_notes();
    sandbox
        .run("undo --dry-run")
        .success()
        .stdout(contains("+Unsaved."));
    assert!(!sandbox.exists("notes"));
    sandbox.run("undo --file notes/ideas.md").success();
    assert!(sandbox.exists("notes/ideas.md") && !sandbox.exists("scratch.py"));
    assert_eq!(sandbox.mode_of("notes"), 0o700);
}

#[test]
fn what_is_in_the_way_of_one_file_does_not_stop_the_others() {
    for obstacle in ["ln -s ~/Documents notes", "echo Now a file. > notes"] {
        let sandbox = after_losing_notes();
        sandbox.sh(obstacle);
        sandbox.run("undo").code(1).stderr(contains("notes"));
        assert!(
            sandbox.exists("scratch.py") && !sandbox.exists("~/Documents/ideas.md"),
            "{obstacle}"
        );
    }
}

#[test]
fn a_newer_edit_that_git_status_hides_is_kept() {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    play_unknown(&sandbox, "git checkout -q src/app.py");
    sandbox.sh("git update-index --skip-worktree src/app.py; echo newer > src/app.py");
    sandbox.run("undo").code(1);
    assert_eq!(sandbox.read("src/app.py"), "newer\n");
}

/// Leaves the new rows in the write-ahead log, as a running program does.
fn add_rows(count: u32) -> String {
    let open = "import os, sqlite3; db = sqlite3.connect('live.db'); db.execute('pragma \
        journal_mode=wal')";
    let insert = format!(
        "db.execute('create table if not exists t(n)'); db.executemany('insert into t \
            values(1)', [()] * {count})"
    );
    format!("python3 -c \"{open}; {insert}; db.commit(); os._exit(0)\"")
}

fn rows(sandbox: &Sandbox) -> String {
    sandbox.sh(
        "python3 -c \"import sqlite3; print(*sqlite3.connect('live.db').execute('select \
        count(*) from t').fetchone())\"",
    )
}

#[test]
#[ignore = "needs Python"]
fn a_database_and_its_side_files_are_one_thing() {
    let sandbox = Sandbox::clean();
    sandbox.sh(&add_rows(5));
    assert!(sandbox.exists("live.db-wal"));
    prompt(&sandbox);
    play_unknown(&sandbox, "rm live.db*");
    sandbox.sh(&add_rows(300));
    sandbox.run("undo").code(1);
    assert_eq!(rows(&sandbox), "300");
    sandbox.run("undo --force").success();
    assert_eq!(rows(&sandbox), "5");
}

#[test]
fn a_snapshot_of_format_1_is_restored() {
    let sandbox = Sandbox::clean();
    let file = json!({ "path": sandbox.path("notes/old.md"), "mode": 0o640, "link": null });
    let manifest = json!({
        "version": 1, "id": "0a1b2c3d", "time": now(), "project": sandbox.project, "command": "rm notes/old.md",
        "bytes": 4, "files": [file],
    });
    sandbox.write(
        "~/.local/state/hookgate/snapshots/0a1b2c3d/manifest.json",
        manifest.to_string(),
    );
    sandbox.write("~/.local/state/hookgate/snapshots/0a1b2c3d/0", "Old.");
    sandbox.run("undo").success();
    assert_eq!(
        (
            sandbox.read("notes/old.md"),
            sandbox.mode_of("notes/old.md")
        ),
        ("Old.".into(), 0o640)
    );
}
