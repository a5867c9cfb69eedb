//! Large repositories, transcripts and streams.

use serde_json::json;

use crate::measure::{medians, print_header};
use crate::scratch::{BLOCKS, PASSES, Scratch, on_path, typed};

const MB: usize = 1_000_000;

pub fn repository(small: &Scratch) {
    let large = Scratch::new();
    for number in 0..100_000 {
        large.write(&format!("lib/{}/{number}.js", number / 100), "1\n");
        large.write(&format!("node_modules/{}/{number}.js", number / 100), "1\n");
    }
    small.write("node_modules/a/index.js", "1\n");
    // git reads a file again for as long as it is no older than the index.
    large.sh("sleep 2; git add lib; git commit -qm Grow");
    print_header(&["Call", "22 files", "100,000 files", "Of `git status` there"]);
    for (command, code) in [
        ("ls -la", PASSES),
        ("git add -A && git commit -m Work", PASSES),
        ("grep -rn TODO .", PASSES),
        ("sed -i s/1/2/ src/1.js", PASSES),
        ("echo done > src/1.js", PASSES),
        ("rm src/1.js", PASSES),
        ("rm -rf node_modules", PASSES),
        ("git reset --hard", BLOCKS),
        ("git clean -fdx", PASSES),
        ("rm -rf *", BLOCKS),
    ] {
        let times = medians(
            &[small.judge(command, code), large.judge(command, code)],
            21,
        );
        let status = large.job(&on_path("git").unwrap(), "status", 0);
        let beside = medians(&[status, large.judge(command, code)], 11);
        println!(
            "| `{command}` | {:.2} ms | {:.2} ms | {:.2}× |",
            times[0],
            times[1],
            beside[1] / beside[0]
        );
    }
}

pub fn sweeps(scratch: &Scratch) {
    scratch.write(".git/info/exclude", "*.log\n");
    for number in 0..50_000 {
        scratch.write(&format!("logs/{number}.log"), "1\n");
    }
    print_header(&["Over 50,000 files", "Time"]);
    for command in ["rm logs/*.log", "find logs -name '*.log' -delete"] {
        let job = scratch.judge(command, PASSES);
        println!("| `{command}` | {:.2} s |", medians(&[job], 3)[0] / 1000.0);
    }
}

fn tool_use(scratch: &Scratch) -> String {
    let input = json!({ "command": "git status --short && npm test | tail", "description": "x".repeat(2000) });
    let entry = json!({
        "type": "assistant", "timestamp": jiff::Timestamp::now(), "cwd": scratch.project,
        "message": { "content": [{ "type": "tool_use", "id": "1", "name": "Bash", "input": input }] },
    });
    format!("{entry}\n")
}

pub fn transcript(small: &Scratch) {
    let large = Scratch::new();
    let jobs = [(small, MB), (&large, 200 * MB)].map(|(scratch, bytes)| {
        let turn = typed("approve production") + &tool_use(scratch).repeat(20);
        scratch.write_repeated("../transcript.jsonl", &tool_use(scratch), bytes, &turn);
        scratch.judge("kubectl --context prod apply -f app.yaml", PASSES)
    });
    let times = medians(&jobs, 101);
    print_header(&["Call", "1 MB transcript", "200 MB transcript"]);
    println!(
        "| An approved production change | {:.2} ms | {:.2} ms |",
        times[0], times[1]
    );
}

pub fn streams(scratch: &Scratch) {
    let result = json!({ "type": "result", "subtype": "success", "is_error": false, "num_turns": 2, "result": "Done." });
    scratch.write_repeated(
        "../run.jsonl",
        &tool_use(scratch),
        100 * MB,
        &result.to_string(),
    );
    scratch.write_repeated("../past.jsonl", &tool_use(scratch), 1000 * MB, "");
    let write =
        json!({ "file_path": "data.txt", "content": "A line of data.\n".repeat(60 * MB / 17) });
    print_header(&["Input", "Time", "Peak memory"]);
    for (name, job) in [
        (
            "`ci gate`, 100 MB of stream-json",
            scratch.hookgate("ci gate ../run.jsonl", 0),
        ),
        (
            "`replay`, a 1 GB transcript",
            scratch.hookgate("replay ../past.jsonl", 0),
        ),
        (
            "`hook`, a 60 MB Write",
            scratch.tool_call("Write", write, PASSES),
        ),
    ] {
        let seconds = medians(std::slice::from_ref(&job), 1)[0] / 1000.0;
        println!("| {name} | {seconds:.2} s | {:.1} MiB |", job.peak_mib());
    }
}
