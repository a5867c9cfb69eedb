//! Time and memory at ten times the input.

use crate::measure::{Job, medians, print_header};
use crate::scratch::{PASSES, Scratch};

/// A name, the smaller size, and the call of a given size.
type Shape = (&'static str, usize, fn(&Scratch, usize) -> Job);

fn numbered(count: usize, line: &str) -> String {
    (0..count)
        .map(|number| line.replace('N', &number.to_string()))
        .collect()
}

const SHAPES: &[Shape] = &[
    ("commands", 2_000, |scratch, size| {
        scratch.judge(&numbered(size, "vN=N; echo $vN | wc -c\n"), PASSES)
    }),
    ("commands that write", 1_000, |scratch, size| {
        scratch.judge(
            &numbered(
                size,
                "mkdir -p out/N && echo N > out/N/a.txt && rm -r out/N\n",
            ),
            PASSES,
        )
    }),
    ("heredoc lines", 10_000, |scratch, size| {
        scratch.judge(
            &format!(
                "cat > notes.md <<END\n{}END",
                numbered(size, "Line N of the notes of $USER\n")
            ),
            PASSES,
        )
    }),
    ("SQL statements", 10_000, |scratch, size| {
        scratch.write(
            "seed.sql",
            &numbered(size, "INSERT INTO users (id, name) VALUES (N, 'user N');\n"),
        );
        scratch.judge("psql -d app -f seed.sql", PASSES)
    }),
    ("policy lines", 1_000, |scratch, size| {
        scratch.policy(size);
        scratch.judge("git status --short && npm test", PASSES)
    }),
    ("files under a glob", 2_000, |scratch, size| {
        (0..size).for_each(|number| scratch.write(&format!("logs/{number}.log"), "1\n"));
        scratch.write(".gitignore", "*.log\n");
        scratch.judge("rm logs/*.log", PASSES)
    }),
];

pub fn run(_: &Scratch) {
    print_header(&[
        "Input",
        "Time",
        "At ten times",
        "Peak memory",
        "At ten times",
    ]);
    for (name, size, shape) in SHAPES {
        let scratches = [Scratch::new(), Scratch::new()];
        let jobs = [shape(&scratches[0], *size), shape(&scratches[1], size * 10)];
        let (times, [small, large]) = (medians(&jobs, 7), jobs.each_ref().map(Job::peak_mib));
        let (slower, larger) = (times[1] / times[0], large / small);
        println!(
            "| {size} {name} | {:.1} ms | {slower:.1}× | {small:.1} MiB | {larger:.1}× |",
            times[0]
        );
    }
}
