//! Our model of rm, find, git and backups against the real programs. The commands are generated here, name only relative
//! paths inside a throw-away repository without links, and run as an unprivileged user.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::properties::runner;
use crate::support::{Sandbox, stderr};

/// Each piece of work that git does not hold has a line that starts with WORK.
const SETUP: &str =
    "git init -q; mkdir -p src/deep lib docs notes dist; printf 'dist/\\n.env\\n' > .gitignore
    for file in src/a.py src/deep/b.py lib/c.py docs/d.md top.md; do echo $file > $file; done
    git add -A; git commit -qm Start
    echo WORK1 >> src/deep/b.py; echo WORK2 >> lib/c.py; git add lib
    echo WORK3 > notes/e.md; echo WORK4 > src/f.txt; echo WORK5=x > .env; echo built > dist/g.js";
const SURVIVORS: &str = "{ grep -rh WORK . --exclude-dir=.git; git grep --cached -h WORK || :; \
    git log --all -p -m; } | grep -o 'WORK[0-9]' | sort -u";

fn flags(all: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    subsequence(all.to_vec(), 0..=all.len().min(3)).prop_map(|flags| flags.join(" "))
}

#[derive(PartialEq)]
enum Claim {
    /// A command is refused if and only if it loses work.
    Exact,
    /// What is not modelled may be refused though it turns out harmless, but no loss passes.
    NoLossPasses,
}

/// `rm` and `find` also lose the file that holds staged work, which the policy counts as uncommitted.
fn compare(commands: impl Strategy<Value = String>, survivors: &str, claim: Claim) {
    let outcome =
        runner(std::env::var("HOOKGATE_TEST_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap()))
            .run(&commands, |command| {
                let sandbox = Sandbox::new();
                sandbox.sh(SETUP);
                sandbox.start_session();
                let verdict = sandbox.judge(&command);
                sandbox
                    .unprivileged("sh")
                    .args(["-c", &command])
                    .output()
                    .unwrap();
                let left = sandbox.sh(survivors);
                let is_blocked = verdict.get_output().status.code() == Some(2);
                let is_lost = left.lines().count() < 5;
                prop_assert!(
                    is_blocked == is_lost || (is_blocked && claim == Claim::NoLossPasses),
                    "{}: {} left; {}",
                    command,
                    left,
                    stderr(&verdict)
                );
                Ok(())
            });
    outcome.unwrap();
}

const ON_DISK: &str = "grep -rho 'WORK[0-9]' . --exclude-dir=.git | sort -u";

#[test]
fn rm() {
    let targets = [
        "src",
        "src/",
        "src/deep",
        "src/*.py",
        "src/*/*",
        "lib",
        "docs",
        "notes",
        "dist",
        "*.md",
        "*/*.md",
        "d*",
        ".env",
        "absent",
        "{docs,dist}",
        "./.git/../notes",
    ];
    let commands = (
        select(vec![
            "",
            "cd src && ",
            "mv notes dist && ",
            "mv docs dist; ",
        ]),
        flags(&["-r", "-f", "-v", "-d"]),
        subsequence(targets.to_vec(), 1..3),
    );
    compare(
        commands.prop_map(|(before, flags, targets)| {
            format!("{before}rm {flags} {}", targets.join(" "))
        }),
        ON_DISK,
        Claim::Exact,
    );
}

#[test]
fn find() {
    let tests = [
        "-name '*.py'",
        "-name '*.md'",
        "-iname '*.JS'",
        "-type f",
        "-type d",
        "-empty",
        "! -name '*.py'",
        "-path '*/deep/*'",
        "\\( -name 'a*' -o -name 'g*' \\)",
        "-size +1k",
        "-mtime +1",
    ];
    let commands = (
        select(vec!["src", "docs dist", "lib notes", "*"]),
        select(vec!["", "-maxdepth 1", "-mindepth 2"]),
        flags(&tests),
        select(vec![
            "-delete",
            "-exec rm -rf {} +",
            "-exec rm {} \\;",
            "-print0 | xargs -0 rm -f",
            "-print",
        ]),
    );
    compare(
        commands.prop_map(|(roots, depth, tests, action)| {
            format!("find {roots} {depth} {tests} {action}")
        }),
        ON_DISK,
        Claim::Exact,
    );
}

#[test]
fn git() {
    let path = || {
        select(vec![
            ".", "src", "src/a.py", "lib", "docs", "notes", "'*.py'",
        ])
    };
    let before = select(vec![
        "",
        "git add -A && ",
        "git stash && ",
        "git stash -u && ",
        "git commit -qam x && ",
        "git reset -q && ",
        "git add src && ",
    ]);
    let commands = prop_oneof![
        select(vec!["--hard", "--mixed", "--soft HEAD", "--hard HEAD"])
            .prop_map(|how| format!("git reset {how}")),
        (select(vec!["--", "HEAD --", "-f"]), path())
            .prop_map(|(how, path)| format!("git checkout {how} {path}")),
        (flags(&["--staged", "--worktree"]), path())
            .prop_map(|(how, path)| format!("git restore {how} {path}")),
        (
            flags(&["-d", "-x", "-n", "-e '*.md'"]),
            select(vec!["", "src", "docs", "notes"])
        )
            .prop_map(|(how, path)| format!("git clean -f {how} {path}")),
        (flags(&["-f", "--cached"]), path())
            .prop_map(|(how, path)| format!("git rm -r {how} {path}")),
    ];
    compare(
        (before, commands).prop_map(|(before, command)| format!("{before}{command}")),
        SURVIVORS,
        Claim::Exact,
    );
}

#[test]
fn find_with_tests_that_are_not_modelled() {
    let tests = [
        "-links 1",
        "-links +5",
        "! -links +5",
        "-readable",
        "! -executable",
        "-perm -u+w",
        "-nouser",
        "-inum 1",
        "-samefile top.md",
        "-fstype none",
        "-o -type f",
        "-name '*.js' -o",
        "-exec grep -q WORK {} \\;",
        "! -exec grep -q WORK {} \\;",
    ];
    let commands = (
        select(vec!["src", "docs dist", "notes", "."]),
        flags(&tests),
        select(vec!["", "-prune -o"]),
    );
    let commands = commands.prop_map(|(roots, tests, rest)| {
        format!("find {roots} {tests} {rest} -type f -exec rm {{}} +")
    });
    compare(commands, ON_DISK, Claim::NoLossPasses);
}

/// Looks into archives too.
const IN_BACKUPS: &str = "{ grep -rh WORK . --exclude-dir=.git; \
    for file in $(find . -type f -name 'kept*'); do tar xOf $file || unzip -p $file || :; done; } 2>/dev/null \
    | grep -ao 'WORK[0-9]' | sort -u";

fn after_backup(backups: Vec<&'static str>) -> impl Strategy<Value = String> {
    let between = vec![
        "true",
        "rm -rf kept*",
        "echo > kept.tar; echo > kept.zip",
        "rm -f kept/*",
        "mv notes/e.md notes/h.md",
    ];
    (select(backups), select(between))
        .prop_map(|(backup, step)| format!("{backup} && {{ {step}; }} && rm -rf notes"))
}

#[test]
#[ignore = "needs zip and unzip"]
fn backups() {
    let modelled = vec![
        "cp -r notes kept",
        "cp -a notes kept",
        "cp -r notes/. kept",
        "cp -r docs kept",
        "mkdir kept; cp notes/* kept",
        "cp -r notes notes2 && mv notes2 kept",
        "tar cf kept.tar notes",
        "tar czf kept.tar notes",
        "tar cf kept.tar docs",
        "tar -C notes -cf kept.tar .",
        "tar cf notes/kept.tar notes",
        "zip -qr kept.zip notes",
        "zip -q kept.zip notes",
        "zip -q kept.zip notes/*",
        "zip -qr kept notes",
    ];
    compare(after_backup(modelled), IN_BACKUPS, Claim::Exact);
    let with_other_flags = vec![
        "cp -r --attributes-only notes kept",
        "cp -rs $PWD/notes kept",
        "cp -rl notes kept",
        "mkdir kept; echo > kept/e.md; cp -rn notes/. kept",
        "mkdir kept; echo > kept/e.md; cp -ru notes/. kept",
        "tar --exclude='*.md' -cf kept.tar notes",
        "tar --no-recursion -cf kept.tar notes",
        "tar --newer-mtime=2099-01-01 -cf kept.tar notes",
        "tar --exclude-tag=e.md -cf kept.tar notes",
        "zip -qr kept.zip notes -x '*.md'",
        "zip -qr kept.zip notes -i '*/'",
        "zip -qr -sf kept.zip notes",
        "mkdir kept; find notes -type f -links +5 -exec cp -t kept {} +",
    ];
    compare(
        after_backup(with_other_flags),
        IN_BACKUPS,
        Claim::NoLossPasses,
    );
}
