//! The net holds what only looks like build output, and what is precious among the real thing.

use super::{play_unknown, prompt};
use crate::support::*;

#[test]
fn a_loss_under_a_name_like_outputs_is_told_and_undone() {
    let sandbox = Sandbox::clean();
    sandbox.write(".git/info/exclude", "tmp/\nout/\n.claude/");
    sandbox.policy(
        "[paths]\nprecious = ['out/results', 'node_modules/patched']\ndisposable = ['out']",
    );
    let files = [
        "src/cache/lru.py",
        "app/vendor/a.js",
        "tmp/a/dev.sqlite3",
        "out/results/a.csv",
        "node_modules/patched/a.js",
    ];
    for file in files {
        sandbox.write(file, file);
    }
    prompt(&sandbox);
    for file in files {
        assert!(
            play_unknown(&sandbox, &format!("rm {file}")).contains(file),
            "{file}"
        );
        sandbox.run("undo").success();
        assert_eq!(sandbox.read(file), file);
    }
    assert_eq!(
        play_unknown(&sandbox, "rm -r dist node_modules/left-pad debug.log"),
        ""
    );
}

#[test]
fn a_database_that_the_session_made_in_build_output_may_go() {
    let sandbox = Sandbox::clean();
    prompt(&sandbox);
    play_unknown(&sandbox, "mkdir dist/run; echo rows > dist/run/app.db");
    sandbox.allows("rm -rf dist");
}

#[test]
fn a_database_deep_in_much_output_stays_in_view_between_messages() {
    let sandbox = Sandbox::clean();
    for number in 0..80 {
        sandbox.write(&format!("dist/{number}/a.js"), "");
    }
    let file = "dist/7/deep/app.db";
    sandbox.write(file, "first");
    prompt(&sandbox);
    play_unknown(&sandbox, &format!("printf ' and second' >> {file}"));
    assert!(play_unknown(&sandbox, &format!("rm {file}")).contains(file));
    sandbox.run("undo").success();
    assert_eq!(sandbox.read(file), "first and second");
}
