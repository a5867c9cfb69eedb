//! Seeded properties that hold in every language. `@` stands for the code that a form holds.

use proptest::prelude::*;
use proptest::sample::select;

use super::properties::{commands, is_blocked, is_plain, quoted, runner};
use crate::support::Sandbox;

#[derive(Debug)]
struct Dialect {
    /// The bash command that runs a program's text.
    launcher: &'static str,
    /// The statement that starts a program with these words.
    start: fn(&[&str]) -> String,
    /// Two statements, one after the other.
    sequence: &'static str,
    /// Each surely runs what it holds. `#` stands for the depth at which it is used.
    certain: &'static [&'static str],
    /// Each may or may not.
    undecided: &'static [&'static str],
}

const DIALECTS: &[Dialect] = &[
    Dialect {
        launcher: "pwsh -c",
        start: |words| format!("& '{}'", words.join("' '")),
        sequence: "; ",
        certain: &[
            "& { @ }",
            "function Step# { @ }; Step#",
            "try { @ } finally { }",
            "foreach ($item in 1) { @ }",
            "1 | ForEach-Object { @ }",
            "if ($true) { @ }",
        ],
        undecided: &[
            "if (pytest) { @ }",
            "if (pytest) { } else { @ }",
            "pytest && $(@)",
            "pytest || $(@)",
            "while (pytest) { @ }",
            "switch (tool) { 'safe' { @ } }",
            "try { pytest } catch { @ }",
            "function Step# { if (pytest) { return }; @ }; Step#",
            "foreach ($item in 1) { if (pytest) { break }; @ }",
        ],
    },
    Dialect {
        launcher: "cmd /c",
        start: |words| words.join(" "),
        sequence: " & ",
        certain: &["(@)", "(echo ready & @)", "(if exist README.md (@))"],
        undecided: &[
            "(pytest && (@))",
            "(pytest || (@))",
            "(pytest & if errorlevel 1 (@))",
        ],
    },
    Dialect {
        launcher: "python3 -c",
        start: |words| format!("subprocess.run({words:?})"),
        sequence: "\n",
        certain: &[
            "def step#():\n @\nstep#()",
            "try:\n @\nfinally:\n pass",
            "for item in [1]:\n @",
        ],
        undecided: &[
            "if ready():\n @",
            "if ready():\n pass\nelse:\n @",
            "try:\n check()\nexcept OSError:\n @",
            "while ready():\n @",
            "for item in found():\n @",
            "def step#():\n if ready():\n  return\n @\nstep#()",
        ],
    },
    Dialect {
        launcher: "node -e",
        start: |words| format!("child_process.spawnSync({:?}, {:?})", words[0], &words[1..]),
        sequence: "; ",
        certain: &[
            "function step#() { @ } step#()",
            "try { @ } finally { }",
            "[1].forEach(item => { @ })",
        ],
        undecided: &[
            "if (ready()) { @ }",
            "if (ready()) { } else { @ }",
            "try { check() } catch (error) { @ }",
            "while (ready()) { @ }",
            "switch (mode()) { case 1: @ }",
            "function step#() { if (ready()) return; @ } step#()",
        ],
    },
    Dialect {
        launcher: "ruby -e",
        start: |words| format!("system({:?})", words.join(" ")),
        sequence: "; ",
        certain: &["begin; @; end", "[1].each do |item| @; end"],
        undecided: &[
            "if ready then @; end",
            "unless ready; @; end",
            "begin; check; rescue; @; end",
        ],
    },
];

impl Dialect {
    fn statement(&self, command: &str) -> String {
        (self.start)(&command.split_whitespace().collect::<Vec<_>>())
    }

    fn call(&self, source: &str) -> String {
        format!("{} {}", self.launcher, quoted(source))
    }
}

/// The first form is the innermost.
fn nested(statement: String, forms: &[&str]) -> String {
    forms
        .iter()
        .enumerate()
        .fold(statement, |inner, (depth, form)| {
            form.replace('#', &depth.to_string())
                .replace('@', &inner.replace('\n', "\n "))
        })
}

fn forms(
    of: fn(&Dialect) -> Vec<&'static str>,
) -> impl Strategy<Value = (&'static Dialect, Vec<&'static str>)> {
    select(Vec::from_iter(DIALECTS)).prop_flat_map(move |dialect| {
        (
            Just(dialect),
            proptest::collection::vec(select(of(dialect)), 1..4),
        )
    })
}

#[test]
fn a_program_has_the_same_verdict_wherever_it_is_started() {
    // The shells have commands of their own by the other names.
    let is_a_program = |command: &str| {
        let name = command.split(' ').next().unwrap_or_default();
        [
            "git",
            "kubectl",
            "terraform",
            "docker",
            "dropdb",
            "npm",
            "npx",
            "aws",
        ]
        .contains(&name)
    };
    let mut programs = commands();
    programs.retain(|(command, _)| is_plain(command) && is_a_program(command));
    let sandbox = Sandbox::dirty();
    // Inline code may keep what a program prints, so there it is not known to be shown.
    programs.retain(|(command, is_refused)| {
        !is_refused || !sandbox.blocks(command).contains("(secrets/reveal")
    });
    let strategy = (
        select(programs),
        forms(|dialect| [dialect.certain, dialect.undecided].concat()),
    );
    let outcome = runner(400).run(&strategy, |((command, verdict), (dialect, forms))| {
        let call = dialect.call(&nested(dialect.statement(&command), &forms));
        prop_assert_eq!(is_blocked(&sandbox, &call), verdict, "{}", call);
        Ok(())
    });
    outcome.unwrap();
}

const PROTECTED: &[(&str, &str)] = &[
    ("git stash", "git reset --hard"),
    ("git commit -am wip", "git checkout -- ."),
    ("git stash -u", "git clean -fd"),
    ("git push origin spike", "git branch -D spike"),
    ("git stash apply", "git stash drop"),
];

fn check_protection(of: fn(&Dialect) -> Vec<&'static str>, is_refused: bool) {
    let sandbox = Sandbox::dirty();
    let outcome = runner(200).run(
        &(select(PROTECTED), forms(of)),
        |((step, harm), (dialect, forms))| {
            let statements = [
                nested(dialect.statement(step), &forms),
                dialect.statement(harm),
            ];
            let call = dialect.call(&statements.join(dialect.sequence));
            prop_assert_eq!(is_blocked(&sandbox, &call), is_refused, "{}", call);
            Ok(())
        },
    );
    outcome.unwrap();
}

#[test]
fn a_protective_step_that_surely_runs_counts() {
    check_protection(|dialect| dialect.certain.to_vec(), false);
}

#[test]
fn a_protective_step_that_may_not_run_does_not() {
    check_protection(|dialect| dialect.undecided.to_vec(), true);
}
