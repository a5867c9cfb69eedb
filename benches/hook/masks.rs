//! What looking for secrets in a call's output costs.

use serde_json::json;

use crate::measure::{medians, print_header};
use crate::net::{message, program};
use crate::scratch::{PASSES, Scratch};

const LINE: &str =
    "2026-01-02T03:04:05Z INFO request 9fceb02d0ae598e95dc970b74767f19372d61af8 served in 12 ms\n";

pub fn run(scratch: &Scratch) {
    let secrets =
        (0..5).map(|number| format!("SERVICE_{number}_TOKEN=k3v9x1m7q2w8z5n4r{number}\n"));
    let settings = (0..15).map(|number| format!("SETTING_{number}=value\n"));
    scratch.write(".env", &secrets.chain(settings).collect::<String>());
    message(scratch).peak_mib();
    print_header(&["Output of a read", "Both hooks", "Of `true`", "Peak memory"]);
    for (label, bytes, end, rounds) in [
        ("4 KB", 4_000, "", 401),
        ("4 KB with a secret", 4_000, "k3v9x1m7q2w8z5n4r0", 401),
        ("1 MB", 1_000_000, "", 21),
        ("10 MB", 10_000_000, "", 11),
        ("10 MB with a secret", 10_000_000, "k3v9x1m7q2w8z5n4r0", 11),
    ] {
        let (input, output) = (
            json!({ "command": "cat app.log" }),
            LINE.repeat(bytes / LINE.len()) + end,
        );
        let [before, after] = ["PreToolUse", "PostToolUse"]
            .map(|event| scratch.event_with_output(event, "Bash", input.clone(), &output, PASSES));
        let times = medians(
            &[before, after.clone(), program(scratch, "true", "")],
            rounds,
        );
        let both = times[0] + times[1];
        println!(
            "| {label} | {both:.2} ms | {:.1}× | {:.1} MiB |",
            both / times[2],
            after.peak_mib()
        );
    }
}
