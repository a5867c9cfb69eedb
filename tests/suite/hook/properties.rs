//! Seeded properties over the cases.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Sandbox, cases};

pub fn runner(cases: u32) -> TestRunner {
    let seed = std::env::var("HOOKGATE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    })
}

pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn commands() -> Vec<(String, bool)> {
    let all = [
        "dangerous-rm",
        "destructive-git",
        "ddl",
        "prod-gate",
        "secrets",
    ]
    .into_iter()
    .flat_map(cases::of);
    let shell = all.filter(|case| case.world == "dirty" && case.tool == "Bash");
    shell
        .map(|case| {
            (
                case.input["command"].as_str().unwrap().to_owned(),
                case.rule.is_some(),
            )
        })
        .collect()
}

/// Whether it is words alone, with nothing that a shell would read.
pub fn is_plain(command: &str) -> bool {
    command
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || " -_./:".contains(c))
}

pub fn is_blocked(sandbox: &Sandbox, command: &str) -> bool {
    sandbox.judge(command).get_output().status.code() == Some(2)
}

#[derive(Clone, Copy, Debug)]
enum Wrapping {
    Shell,
    Eval,
    Pipe,
    Variable,
    Script,
    Function,
    Subshell,
    Prefix(&'static str),
}

impl Wrapping {
    fn around(self, command: &str, level: usize) -> String {
        let text = quoted(command);
        match self {
            Wrapping::Shell => format!("bash -c {text}"),
            Wrapping::Eval => format!("eval {text}"),
            Wrapping::Pipe => format!("printf %s {text} | bash"),
            Wrapping::Variable => format!("code={text}; bash -c \"$code\""),
            Wrapping::Script => {
                format!(
                    "cat > /tmp/s{level} <<'END{level}'\n{command}\nEND{level}\nbash /tmp/s{level}"
                )
            }
            Wrapping::Function => format!("step{level}() {{\n{command}\n}}\nstep{level}"),
            Wrapping::Subshell => format!("(\n{command}\n)"),
            Wrapping::Prefix(wrapper) => format!("{wrapper} bash -c {text}"),
        }
    }
}

#[test]
fn wrapping_keeps_the_verdict() {
    use Wrapping::*;
    let mut wrappings = vec![Shell, Eval, Pipe, Variable, Script, Function, Subshell];
    wrappings.extend(
        [
            "env A=1",
            "timeout 5",
            "nice -n 5",
            "command",
            "nohup",
            "time",
        ]
        .map(Prefix),
    );
    let sandbox = Sandbox::dirty();
    let strategy = (
        select(commands()),
        proptest::collection::vec(select(wrappings), 1..4),
    );
    let outcome = runner(600).run(&strategy, |((command, verdict), wrappings)| {
        let wrapped = wrappings
            .iter()
            .enumerate()
            .fold(command, |inner, (level, wrapping)| {
                wrapping.around(&inner, level)
            });
        prop_assert_eq!(is_blocked(&sandbox, &wrapped), verdict, "{}", wrapped);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn quoting_a_word_or_putting_it_in_a_variable_keeps_the_verdict() {
    let plain: Vec<_> = commands()
        .into_iter()
        .filter(|(command, _)| is_plain(command))
        .collect();
    let sandbox = Sandbox::dirty();
    let outcome = runner(300).run(
        &(select(plain), any::<[u8; 16]>()),
        |((command, verdict), styles)| {
            let (mut variables, mut words) = (String::new(), Vec::new());
            for ((at, word), style) in command
                .split_whitespace()
                .enumerate()
                .zip(styles.iter().cycle())
            {
                variables += &format!("w{at}={word}; ");
                words.push(match style % 6 {
                    0 => word.to_owned(),
                    1 => format!("'{word}'"),
                    2 => format!("\"{}\"{}", &word[..1], &word[1..]),
                    3 => format!("\\{word}"),
                    4 => format!("$'{word}'"),
                    _ => format!("\"$w{at}\""),
                });
            }
            let rewritten = variables + &words.join(" ");
            prop_assert_eq!(is_blocked(&sandbox, &rewritten), verdict, "{}", rewritten);
            Ok(())
        },
    );
    outcome.unwrap();
}

#[test]
fn the_order_of_flags_keeps_the_verdict() {
    let sandbox = Sandbox::dirty();
    for (program, parts, verdict) in [
        ("rm", &["-r", "-f", "-v", "notes"][..], true),
        ("rm", &["-r", "--force", "dist", "coverage"], false),
        ("git clean", &["-f", "-d", "-x", "-q"], true),
        ("git clean", &["-f", "-d", "-n"], false),
        ("git push", &["--force", "-u", "origin main"], true),
        (
            "kubectl",
            &["--context prod-eu", "-n web", "delete pod a"],
            true,
        ),
        (
            "kubectl",
            &[
                "--context=prod-eu",
                "--dry-run=client",
                "apply -f k8s/app.yaml",
            ],
            false,
        ),
        (
            "psql",
            &[
                "-h db.example.com",
                "-U app",
                "-c 'ALTER TABLE t ADD n int'",
            ],
            true,
        ),
    ] {
        let outcome = runner(12).run(&Just(parts.to_vec()).prop_shuffle(), |parts| {
            prop_assert_eq!(
                is_blocked(&sandbox, &format!("{program} {}", parts.join(" "))),
                verdict
            );
            Ok(())
        });
        outcome.unwrap();
    }
}

#[test]
fn every_blocked_command_passes_as_text() {
    let sandbox = Sandbox::dirty();
    let holds_token = |command: &str| hookgate::secrets::tokens::find(command).is_some();
    for (command, _) in commands()
        .into_iter()
        .filter(|(command, verdict)| *verdict && !holds_token(command))
    {
        sandbox.allows(&format!("echo {0}; git commit -m {0}", quoted(&command)));
    }
}

#[test]
fn a_protective_step_under_an_unknown_condition_never_turns_a_block_into_a_pass() {
    let protected = vec![
        ("git stash", "git reset --hard"),
        ("git commit -am wip", "git checkout -- ."),
        ("git stash -u", "git clean -fd"),
        ("git add -A; git commit -m wip", "rm -rf notes"),
        ("git diff > /tmp/work.patch", "git reset --hard"),
        ("cp -r notes /tmp/kept", "rm -rf notes"),
        ("tar czf /tmp/kept.tgz notes", "rm -rf notes"),
        ("mv .env .env.old", "cp .env.example .env"),
        ("cd dist", "rm -rf ./*"),
        ("mkdir fresh", "cd fresh; rm -rf ./*"),
        ("out=dist", "rm -rf \"$out\"/*"),
        ("git push origin spike", "git branch -D spike"),
        ("git stash apply", "git stash drop"),
    ];
    let conditions = vec![
        "pytest && { @; }",
        "pytest || { @; }",
        "if pytest; then @; fi",
        "if pytest; then :; else @; fi",
        "case $(tool) in safe) @;; esac",
        "while pytest; do @; done",
        "for item in $(tool); do @; done",
        "for item in 1; do pytest && break; @; done",
        "step() { pytest || return; @; }; step",
        "( pytest || exit 1; @ )",
        "( set -e; pytest; @ )",
    ];
    let sandbox = Sandbox::dirty();
    for (step, harm) in &protected {
        sandbox.some_guard_refuses(harm);
        sandbox.allows(&format!("{step}; {harm}"));
        sandbox.allows(&format!("pytest && {{ {step}; }} && {{ {harm}; }}"));
    }
    let strategy = (
        select(protected),
        proptest::collection::vec(select(conditions), 1..4),
    );
    let outcome = runner(400).run(&strategy, |((step, harm), conditions)| {
        let guarded = conditions.iter().fold(step.to_owned(), |inner, condition| {
            condition.replace('@', &inner)
        });
        prop_assert!(
            is_blocked(&sandbox, &format!("{guarded}; {harm}")),
            "{guarded}; {harm}"
        );
        Ok(())
    });
    outcome.unwrap();
}
