//! The cost of the net: of a whole call, with the hook before it and the hook after it, and of its commands.

use serde_json::{Value, json};

use crate::measure::{Job, medians, print_header};
use crate::scratch::{PASSES, Scratch, on_path};

const ROUNDS: usize = 21;

/// The hooks around one call, and between them what the call does.
pub struct Call(pub Vec<Job>);

impl Call {
    fn new(scratch: &Scratch, tool: &str, input: &Value, changed_file: Option<&str>) -> Self {
        let [before, after] = ["PreToolUse", "PostToolUse"]
            .map(|event| scratch.event(event, tool, input.clone(), PASSES));
        let change = changed_file.map_or(":".to_owned(), |file| format!("echo $$ >> {file}"));
        Self(vec![before, shell(scratch, &change), after])
    }

    pub fn bash(scratch: &Scratch, command: &str, changed_file: Option<&str>) -> Self {
        Self::new(
            scratch,
            "Bash",
            &json!({ "command": command }),
            changed_file,
        )
    }

    pub fn edit(scratch: &Scratch) -> Self {
        let input = json!({ "file_path": scratch.project.join("src/0.js"), "old_string": "edit", "new_string": "change" });
        Self::new(scratch, "Edit", &input, Some("src/0.js"))
    }

    /// The milliseconds of both hooks, and those of `other`, which takes turns with them.
    pub fn time_beside(&self, other: Job) -> (f64, f64) {
        let times = medians(&[&self.0[..], &[other]].concat(), ROUNDS);
        (times[0] + times[2], times[3])
    }

    pub fn peak_mib(&self) -> f64 {
        self.0.iter().map(Job::peak_mib).fold(0.0, f64::max)
    }
}

pub fn shell(scratch: &Scratch, script: &str) -> Job {
    let mut job = scratch.job(&on_path("sh").unwrap(), "-c", 0);
    job.argv.push(script.to_owned());
    job
}

pub fn program(scratch: &Scratch, name: &str, arguments: &str) -> Job {
    scratch.job(&on_path(name).unwrap(), arguments, 0)
}

pub fn message(scratch: &Scratch) -> Job {
    scratch.event("UserPromptSubmit", "", json!({}), PASSES)
}

fn with_files(folder: &str, count: usize) -> Scratch {
    let scratch = Scratch::new();
    for number in 0..count {
        scratch.write(
            &format!("{folder}/{}/{number}.js", number / 100),
            &format!("export default {number}\n"),
        );
    }
    scratch
}

fn with_committed_files(count: usize) -> Scratch {
    let scratch = with_files("lib", count);
    // git reads a file again for as long as it is no older than the index.
    scratch
        .sh("sleep 2; git add lib; git commit -qm Grow; git repack -qad; echo Notes. > notes.md");
    scratch
}

pub fn calls(_: &Scratch) {
    print_header(&[
        "Files",
        "Call",
        "Both hooks",
        "Of `true`",
        "Of `git status`",
        "Peak memory",
    ]);
    for files in [20_000, 100_000] {
        let scratch = with_committed_files(files);
        let started = std::time::Instant::now();
        let peak = message(&scratch).peak_mib();
        println!(
            "| {files} | The first look | {} ms | | | {peak:.1} MiB |",
            started.elapsed().as_millis()
        );
        for (label, call) in [
            ("`ls -la`", Call::bash(&scratch, "ls -la", None)),
            ("Edit", Call::edit(&scratch)),
            (
                "`npm test`, which changes nothing",
                Call::bash(&scratch, "npm test", None),
            ),
            (
                "An unknown program that changes a file",
                Call::bash(&scratch, "acme-tool", Some("src/1.js")),
            ),
        ] {
            let (both, nothing) = call.time_beside(program(&scratch, "true", ""));
            let (beside_status, status) = call.time_beside(program(&scratch, "git", "status"));
            println!(
                "| {files} | {label} | {both:.2} ms | {:.1}× | {:.2}× | {:.1} MiB |",
                both / nothing,
                beside_status / status,
                call.peak_mib()
            );
        }
    }
}

pub fn history(_: &Scratch) {
    print_header(&[
        "What",
        "Time",
        "Against",
        "Its time",
        "Ratio",
        "Peak memory",
    ]);
    edits_among_unsaved_files();
    calls_after_many();
    rewind_of_many_files();
    growth_of_the_store();
}

fn print_row(what: &str, time: f64, against: &str, other_time: f64, peak: f64) {
    println!(
        "| {what} | {time:.2} ms | {against} | {other_time:.2} ms | {:.2}× | {peak:.1} MiB |",
        time / other_time
    );
}

/// The milliseconds of two calls that take turns.
fn time_both(one: &Call, other: &Call) -> (f64, f64) {
    let times = medians(&[&one.0[..], &other.0].concat(), 5 * ROUNDS);
    (times[0] + times[2], times[3] + times[5])
}

fn edits_among_unsaved_files() {
    let scratches = [9000, 10].map(|count| with_files("src", count));
    let [many, few] = scratches.each_ref().map(|scratch| {
        medians(&[message(scratch)], 3);
        Call::edit(scratch)
    });
    let (among_many, among_few) = time_both(&many, &few);
    print_row(
        "An Edit among 9,000 unsaved files",
        among_many,
        "One among 10",
        among_few,
        many.peak_mib(),
    );
}

fn calls_after_many() {
    let (old, new) = (Scratch::new(), Scratch::new());
    for turn in 0..200 {
        medians(&[message(&old)], 1);
        medians(
            &Call::bash(
                &old,
                &format!("acme-tool {turn}"),
                Some(&format!("src/{}.js", turn % 20)),
            )
            .0,
            50,
        );
    }
    medians(&[message(&new)], 1);
    let [late, early] =
        [&old, &new].map(|scratch| Call::bash(scratch, "acme-tool", Some("src/new.js")));
    let (late_time, early_time) = time_both(&late, &early);
    print_row(
        "A call after 10,000 that each changed a file",
        late_time,
        "One in a new history",
        early_time,
        late.peak_mib(),
    );
    let listings = [&old, &new].map(|scratch| scratch.hookgate("history", 0));
    let times = medians(&listings, ROUNDS);
    print_row(
        "`history` after those",
        times[0],
        "The same in a new history",
        times[1],
        listings[0].peak_mib(),
    );
}

fn rewind_of_many_files() {
    let scratch = with_committed_files(1000);
    let codemod = || shell(&scratch, "for file in lib/*/*; do echo $$ >> $file; done");
    let Call(hooks) = Call::bash(&scratch, "codemod", None);
    let turn = [
        message(&scratch),
        hooks[0].clone(),
        codemod(),
        hooks[2].clone(),
    ];
    let (rewind, restore) = (
        scratch.hookgate("rewind --yes", 0),
        program(&scratch, "git", "restore lib"),
    );
    let times = medians(
        &[&turn[..], &[rewind.clone(), codemod(), restore]].concat(),
        9,
    );
    medians(&turn, 1);
    print_row(
        "A rewind of 1,000 files",
        times[4],
        "`git restore`",
        times[6],
        rewind.peak_mib(),
    );
}

fn growth_of_the_store() {
    let scratch = Scratch::new();
    let mib = || {
        scratch.sh("du -sk ~/.local/state/hookgate | cut -f1 > ~/size");
        std::fs::read_to_string(scratch.home.join("size"))
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    };
    scratch.sh("head -c 100000000 /dev/urandom > data.bin");
    medians(&[message(&scratch)], 3);
    let (before, call) = (mib(), Call::bash(&scratch, "acme-tool", Some("data.bin")));
    let times = medians(&call.0, 20);
    println!(
        "\nTwenty calls that each add a line to a file of 100 MB grow the store from {before:.1} to {:.1} MiB. Each costs {:.0} ms and {:.1} MiB.",
        mib(),
        times[0] + times[2],
        call.peak_mib()
    );
}
