//! What earlier releases stored.

use super::{operations, prompt};
use crate::support::*;

const STATE: &str = "~/.local/state/hookgate";

fn write_manifest(sandbox: &Sandbox, version: u32, id: &str, files: Value) {
    let manifest = json!({
        "version": version, "id": id, "time": "2026-01-02T03:04:05Z", "project": sandbox.project,
        "command": "acme-tool", "bytes": 4, "files": files,
    });
    sandbox.write(
        &format!("{STATE}/snapshots/{id}/manifest.json"),
        manifest.to_string(),
    );
}

fn write_object(sandbox: &Sandbox, content: &[u8]) -> String {
    let object = blake3::hash(content).to_string();
    sandbox.write(&format!("{STATE}/net/objects/{object}"), content);
    object
}

#[test]
fn snapshots_of_both_formats_restore_by_their_ids() {
    let sandbox = Sandbox::clean();
    write_manifest(
        &sandbox,
        1,
        "0a1b2c3d",
        json!([
            { "path": sandbox.path("notes/old.md"), "mode": 0o640, "link": null },
            { "path": sandbox.path("link"), "mode": 0o777, "link": "notes/old.md" },
        ]),
    );
    sandbox.write(&format!("{STATE}/snapshots/0a1b2c3d/0"), "Old.");
    write_manifest(
        &sandbox,
        2,
        "4e5f6a7b",
        json!([{
            "path": sandbox.path("drafts/new.md"), "mode": 0o600, "object": write_object(&sandbox, b"Newer."),
            "folders": [0o750], "left": { "stamp": null, "object": null },
        }]),
    );
    // A hook's pruning does not take them for older than the move.
    prompt(&sandbox);
    prompt(&sandbox);
    assert_eq!(operations(&sandbox).len(), 2);
    assert!(
        !sandbox.exists(&format!("{STATE}/snapshots"))
            && !sandbox.exists(&format!("{STATE}/net/objects"))
    );
    for id in ["0a1b2c3d", "4e5f6a7b"] {
        sandbox
            .run(&format!("undo {id}"))
            .success()
            .stdout(contains("2 Jan"));
    }
    assert_eq!(
        [sandbox.read("link"), sandbox.read("drafts/new.md")],
        ["Old.", "Newer."]
    );
    assert_eq!(
        ["notes/old.md", "drafts"].map(|name| sandbox.mode_of(name)),
        [0o640, 0o750]
    );
}

#[test]
fn a_database_comes_over_with_its_log() {
    let sandbox = Sandbox::clean();
    let live = rusqlite::Connection::open(sandbox.path("~/live.db")).unwrap();
    live.execute_batch("PRAGMA journal_mode = wal; CREATE TABLE orders (id)")
        .unwrap();
    let object = |name| write_object(&sandbox, &std::fs::read(sandbox.path(name)).unwrap());
    write_manifest(
        &sandbox,
        2,
        "0a1b2c3d",
        json!([{
            "path": sandbox.path("app.db"), "mode": 0o644, "object": object("~/live.db"), "sides": [["-wal", object("~/live.db-wal")]],
        }]),
    );
    sandbox.run("undo").success();
    let restored = rusqlite::Connection::open(sandbox.path("app.db")).unwrap();
    restored.execute_batch("SELECT id FROM orders").unwrap();
}

#[test]
fn a_journals_copy_of_a_file_that_has_gone_since_is_kept() {
    use sha2::Digest;
    let sandbox = Sandbox::clean();
    let stamp = json!({ "size": 6, "modified": 1, "changed": 1, "inode": 1 });
    let seen = json!({ "stamp": stamp, "copy": { "mode": 0o644, "object": write_object(&sandbox, b"Draft.") } });
    let journal = format!("{STATE}/net/sessions/a.journal");
    sandbox.write(
        &journal,
        format!(
            "\n{{\"version\":1}}\n{}",
            json!({ "file": [sandbox.path("draft.md"), seen] })
        ),
    );
    let hash = sha2::Sha256::digest(sandbox.project.to_str().unwrap());
    let name: String = hash[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    sandbox.write(
        &format!("{STATE}/net/sessions/{name}.latest"),
        sandbox.path(&journal).to_str().unwrap(),
    );
    sandbox.run("undo --file draft.md").success();
    assert_eq!(sandbox.read("draft.md"), "Draft.");
}

#[test]
fn a_snapshot_that_cannot_be_read_stays_with_the_objects() {
    let sandbox = Sandbox::clean();
    let object = write_object(&sandbox, b"Kept.");
    write_manifest(&sandbox, 3, "0a1b2c3d", json!([]));
    prompt(&sandbox);
    assert!(
        sandbox.exists(&format!("{STATE}/snapshots/0a1b2c3d"))
            && sandbox.exists(&format!("{STATE}/net/objects/{object}"))
    );
}

#[test]
fn a_snapshot_that_comes_over_late_is_not_the_latest_loss() {
    let sandbox = Sandbox::dirty();
    prompt(&sandbox);
    super::play_unknown(&sandbox, "rm scratch.py");
    let file = json!({ "path": sandbox.path("old.md"), "mode": 0o644, "object": write_object(&sandbox, b"Old.") });
    write_manifest(&sandbox, 2, "0a1b2c3d", json!([file]));
    sandbox.run("undo").success();
    assert!(sandbox.exists("scratch.py") && !sandbox.exists("old.md"));
}
