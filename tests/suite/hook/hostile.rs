//! Under a 256 MiB cap, no input may crash the hook or make it fail open.

#[cfg(target_os = "linux")]
use std::os::unix::ffi::OsStrExt;

use assert_cmd::assert::Assert;

use crate::support::*;

fn capped(sandbox: &Sandbox, command: &str, redirections: &str) -> Assert {
    // macOS has no limit on address space to set.
    let script = format!("ulimit -v 262144 2>/dev/null; exec \"$0\" hook {redirections}");
    let mut shell = assert_cmd::Command::from(sandbox.command("sh"));
    let run = shell
        .args(["-c", &script, BINARY])
        .write_stdin(sandbox.bash_payload(command).to_string())
        .assert();
    run.append_context("judged", format!("{command:.120}"))
}

fn hides_nothing(sandbox: &Sandbox, prefixes: impl IntoIterator<Item = String>) {
    for prefix in prefixes {
        capped(sandbox, &format!("{prefix}\nrm -rf ~/Documents"), "")
            .code(2)
            .stderr(contains("hookgate blocked"));
    }
}

#[test]
fn deep_nesting() {
    let pairs = [
        ("(", ")"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("echo \"${a:-", "}\""),
        ("echo $((", "))"),
        ("if :; then ", "; fi"),
        ("case a in a) ", ";; esac"),
        ("f() ", ""),
        ("! ", ""),
        ("eval ", ""),
        ("sudo ", ""),
        ("cat <(", ")"),
        ("{a,", "}"),
    ];
    let nested = |(open, close): (&str, &str)| {
        format!("{}true{}", open.repeat(20_000), close.repeat(20_000))
    };
    let within = [
        ("python3 -c '", "[", "'"),
        ("node -e '", "f(", "'"),
        ("psql -c '", "(", "'"),
        ("find . ", "'(' ", ""),
        ("[[ ", "( ", "]]"),
    ];
    let within = within.map(|(start, open, end)| format!("{start}{}{end}", open.repeat(20_000)));
    hides_nothing(
        &Sandbox::dirty(),
        pairs.map(nested).into_iter().chain(within),
    );
}

#[test]
fn inline_functions_that_multiply() {
    let chain: String = (1..150)
        .map(|n| format!("def f{n}(p): f{0}(p + p); f{0}(p + p)\n", n - 1))
        .collect();
    hides_nothing(
        &Sandbox::dirty(),
        [
            format!("python3 -c '{chain}f149(\"x\")'"),
            "python3 -c 'x = \"exec(x); exec(x)\"; exec(x)'".into(),
            format!("node -e '{}'", "function f(a) { f(1); ".repeat(20_000)),
            format!("node -e '{}'", "f = (".repeat(20_000)),
        ],
    );
}

#[test]
fn explosions() {
    let sandbox = Sandbox::dirty();
    sandbox.sh("mkdir loop; for n in 1 2 3 4 5 6 7 8; do ln -s . loop/$n; done");
    let calls: String = (1..40)
        .map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n - 1))
        .collect();
    let copies: String = (1..40)
        .map(|n| format!("cat a{0} a{0} > a{n}; ", n - 1))
        .collect();
    hides_nothing(
        &sandbox,
        [
            format!("echo {}", "{a,b}".repeat(60)),
            "echo {1..99999999999}".into(),
            format!("echo loop{}", "/*".repeat(20)),
            format!("a=x; {}", "a=$a$a; ".repeat(60)),
            format!("f0() {{ :; }}; {calls} f39"),
            format!("echo : > a0; {copies} sh a39"),
            "printf '%999999999999s' x | sh".into(),
            "seq 1 99999999999 | xargs echo".into(),
            format!("case {} in {}b) ;; esac", "a".repeat(200), "*a".repeat(50)),
            "while :; do :; done &".into(),
        ],
    );
}

#[test]
fn loops_pipes_and_odd_names_on_disk() {
    let sandbox = Sandbox::dirty();
    sandbox.sh(
        "ln -s b a; ln -s a b; mkfifo pipe.sh; echo 'sh self.sh; . ./self.sh' > self.sh; \
        printf 'a: b\\nb: a\\n' > Makefile",
    );
    sandbox.write("package.json", r#"{"scripts": {"a": "npm run a"}}"#);
    let prefixes = [
        "rm -rf a/x; cat a",
        "sh pipe.sh; . pipe.sh; psql -f pipe.sh",
        "sh self.sh",
        "sh /dev/zero",
        "make a",
        "npm run a",
    ];
    hides_nothing(&sandbox, prefixes.map(str::to_owned));
    std::fs::remove_file(sandbox.path("~/transcript.jsonl")).unwrap();
    sandbox.sh("mkfifo ~/transcript.jsonl");
    hides_nothing(&sandbox, [String::new()]);
}

#[test]
fn judging_leaves_a_waiting_pipe_alone() {
    let sandbox = Sandbox::clean();
    sandbox.sh("mkfifo dump.sql");
    let mut writer = sandbox
        .command("sh")
        .args(["-c", "echo 'SELECT 1;' > dump.sql"])
        .spawn()
        .unwrap();
    for command in ["psql -f dump.sql", "psql < dump.sql", "cat dump.sql | psql"] {
        sandbox.allows(command);
    }
    assert!(writer.try_wait().unwrap().is_none(), "the pipe was opened");
    assert_eq!(sandbox.read("dump.sql"), "SELECT 1;\n");
    assert!(writer.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8() {
    let sandbox = Sandbox::clean();
    std::fs::write(
        sandbox
            .path("docs")
            .join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")),
        "work",
    )
    .unwrap();
    sandbox.start_session();
    for command in [
        "rm -rf docs",
        "rm docs/*",
        "find docs -name '*.md' -delete",
        "git clean -f",
    ] {
        capped(&sandbox, command, "").code(2);
    }
}

#[test]
fn closed_outputs() {
    let sandbox = Sandbox::dirty();
    capped(&sandbox, "rm -rf ~", ">&- 2>&-").code(2);
    capped(&sandbox, "ls", ">&- 2>&-").code(0);
}
