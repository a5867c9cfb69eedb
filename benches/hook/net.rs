//! The cost of a whole call under the net: the hook before it and the hook after it, together.

use serde_json::json;

use crate::measure::{medians, print_header};
use crate::scratch::{PASSES, Scratch, on_path};

pub fn run(_: &Scratch) {
    print_header(&[
        "Files",
        "Call",
        "Both hooks",
        "Of `true`",
        "Of `git status`",
        "Peak memory",
    ]);
    for files in [20_000, 100_000] {
        let scratch = Scratch::new();
        for number in 0..files {
            scratch.write(&format!("lib/{}/{number}.js", number / 100), "1\n");
        }
        // git reads a file again for as long as it is no older than the index.
        scratch.sh("sleep 2; git add lib; git commit -qm Grow; echo Notes. > notes.md");
        let first_look = scratch.event("UserPromptSubmit", "", json!({}), PASSES);
        println!(
            "| {files} | The first look | {:.2} ms | | | |",
            medians(&[first_look], 1)[0]
        );
        let edit = json!({ "file_path": scratch.project.join("src/0.js"), "old_string": "edit", "new_string": "change" });
        for (label, tool, input) in [
            ("`ls -la`", "Bash", json!({ "command": "ls -la" })),
            ("Edit", "Edit", edit),
            (
                "An unknown program",
                "Bash",
                json!({ "command": "acme-tool" }),
            ),
            ("`npm test`", "Bash", json!({ "command": "npm test" })),
        ] {
            let hooks = ["PreToolUse", "PostToolUse"]
                .map(|event| scratch.event(event, tool, input.clone(), PASSES));
            let peak = hooks[0].peak_mib().max(hooks[1].peak_mib());
            let [before, after] = hooks;
            let status = scratch.job(&on_path("git").unwrap(), "status", 0);
            let status = medians(&[status], 21)[0];
            let times = medians(
                &[before, after, scratch.job(&on_path("true").unwrap(), "", 0)],
                21,
            );
            let both = times[0] + times[1];
            println!(
                "| {files} | {label} | {both:.2} ms | {:.1}× | {:.2}× | {peak:.1} MiB |",
                both / times[2],
                both / status
            );
        }
    }
}
