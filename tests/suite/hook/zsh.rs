//! zsh as a dialect: when it is chosen, what it changes, and how it compares with the real one.

use hookgate::action::{Action, ToolCall};
use hookgate::agents::Payload;
use hookgate::base::Dialect;
use hookgate::effects::Effect;
use hookgate::judge::Judge;

use crate::support::*;

const WHOLE_ARRAY: &str = "dirs=(dist notes); rm -rf $dirs";

fn in_zsh() -> Sandbox {
    let mut sandbox = Sandbox::dirty();
    sandbox.set_env("SHELL", "/bin/zsh");
    sandbox
}

#[test]
fn the_shell_is_the_one_that_the_client_would_choose() {
    for (variables, is_zsh) in [
        (&[("SHELL", "/bin/zsh")][..], true),
        (
            &[("SHELL", "/bin/zsh"), ("CLAUDE_CODE_SHELL", "/bin/bash")],
            false,
        ),
        (
            &[
                ("SHELL", "/bin/bash"),
                ("CLAUDE_CODE_SHELL", "/opt/homebrew/bin/zsh"),
            ],
            true,
        ),
        (&[("SHELL", "/usr/bin/fish")], true),
        (&[("SHELL", "/bin/bash")], false),
    ] {
        let mut sandbox = Sandbox::dirty();
        sandbox.write("~/.local/bin/zsh", "");
        for (name, value) in variables {
            sandbox.set_env(name, value);
        }
        sandbox.judge(WHOLE_ARRAY).code(if is_zsh { 2 } else { 0 });
    }
}

#[test]
fn each_script_keeps_the_rules_of_its_own_shell() {
    let sandbox = in_zsh();
    sandbox.write("of-bash.sh", format!("#!/bin/bash\n{WHOLE_ARRAY}\n"));
    sandbox.write("of-zsh.sh", format!("#!/usr/bin/env zsh\n{WHOLE_ARRAY}\n"));
    for command in [
        "./of-bash.sh",
        "bash of-zsh.sh",
        "sh -c 'd=(dist notes); rm -rf $d'",
    ] {
        sandbox.allows(command);
    }
    for command in [
        "./of-zsh.sh",
        "source of-bash.sh",
        "bash -c 'zsh of-bash.sh'",
    ] {
        sandbox.refuses("dangerous-rm/uncommitted", command);
    }
    let of_gemini =
        json!({ "tool_name": "run_shell_command", "tool_input": { "command": WHOLE_ARRAY } });
    sandbox
        .hookgate(&["hook", "--agent", "gemini"])
        .write_stdin(of_gemini.to_string())
        .assert()
        .stdout("");
}

#[test]
fn what_only_zsh_would_do_is_judged() {
    let sandbox = in_zsh();
    sandbox.write("~/Library/Application Support/App/data.txt", "Mine.\n");
    sandbox.start_session();
    for (rule, refused, passed) in [
        (
            "dangerous-rm/outside",
            "D=\"$HOME/Library/Application Support/App\"; rm -rf $D",
            "D='dist notes'; rm -rf $D",
        ),
        (
            "dangerous-rm/uncommitted",
            "f=notes/ideas.md; rm -rf $f:h",
            "f=dist/bundle.js; rm -rf $f:h",
        ),
        (
            "dangerous-rm/uncommitted",
            "rm **/*.md(.)",
            "rm **/*.md(.m+7)",
        ),
        (
            "dangerous-rm/uncommitted",
            "rm -rf (dist|notes)",
            "rm -rf (dist|coverage)(N/)",
        ),
        (
            "dangerous-rm/uncommitted",
            "echo notes | read d; rm -rf ./$d",
            "p='*'; rm -rf $p",
        ),
        (
            "dangerous-rm/uncommitted",
            "echo no*(e:'rm -rf $REPLY':)",
            "echo *(e:'ls $REPLY':)",
        ),
        (
            "dangerous-rm/uncommitted",
            "cp -r none* notes ../kept/; rm -rf notes",
            "cp -r notes ../kept; rm -rf notes",
        ),
        ("dangerous-rm/precious", "echo >!.env", "echo >>!.env"),
        ("dangerous-rm/precious", ": > .env*", ": > *.log"),
        (
            "dangerous-rm/unset-variable",
            "rm -rf $NONE/x",
            "rm -rf ${NONE:?}/x",
        ),
        (
            "dangerous-rm/unset-variable",
            "rm -rf ${NONE:h}/x",
            "rm -rf ${NONE:-dist}/x",
        ),
        (
            "secrets/",
            "source .env; echo ${(U)API_TOKEN}",
            "source .env; echo ${#API_TOKEN}",
        ),
        (
            "dangerous-rm/unset-variable",
            "f=notes/a/b; rm -rf ${f:h1}",
            "f=dist/a; rm -rf ${f:h}",
        ),
        (
            "dangerous-rm/uncommitted",
            "rm -rf notes(/)",
            "rm -rf notes(.)",
        ),
        ("secrets/", "< .env", "< README.md"),
    ] {
        sandbox.refuses(rule, refused);
        sandbox.allows(passed);
    }
}

fn tree() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.local/bin/show.sh",
        "#!/bin/sh\nfor word; do printf '[%s]' \"$word\"; done; echo\n",
    );
    sandbox.sh("mv ~/.local/bin/show.sh ~/.local/bin/show; mkdir -p src/deep lib docs empty logs; ln -s docs link
        for file in top.md .hidden src/a.py src/f.txt src/deep/b.py lib/c.py docs/d.md; do echo text > $file; done
        touch logs/run1.txt logs/run02.txt logs/run3.txt none.txt; touch -t 202001010000 old.md; echo >> none.txt");
    sandbox
}

fn words_shown(sandbox: &Sandbox, script: &str) -> String {
    let (payload, mut shown) = (
        Payload::outside_session(sandbox.project.clone()),
        String::new(),
    );
    let call = ToolCall::new("Bash", Action::Run(script.to_owned(), Dialect::Zsh));
    Judge::new(&payload, &Default::default()).watched_verdict(&call, &mut |effect, _| {
        if let Effect::Run { words, .. } = effect
            && words[0] == "show"
        {
            shown.extend(words[1..].iter().map(|word| format!("[{word}]")));
            shown.push('\n');
        }
    });
    shown
}

#[test]
#[ignore = "needs zsh"]
fn words_expand_as_in_the_real_zsh() {
    let test = concat!(module_path!(), "::words_expand_as_in_the_real_zsh");
    Sandbox::inside(test, "tree", tree, |sandbox| {
        let listing =
            std::fs::read_to_string(repository_file("tests/cases/zsh-words.txt")).unwrap();
        let scripts = listing
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let differing = scripts
            .map(|line| line.replace('⏎', "\n"))
            .filter_map(|script| {
                let real = sandbox
                    .command("zsh")
                    .args(["-fc", &script])
                    .output()
                    .unwrap();
                let [real, errors] =
                    [real.stdout, real.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
                let ours = words_shown(sandbox, &script);
                (real != ours || real.is_empty())
                    .then(|| format!("{script}\nzsh:\n{real}{errors}ours:\n{ours}"))
            });
        let differing: Vec<_> = differing.collect();
        assert!(differing.is_empty(), "{}", differing.join("\n"));
    });
}

#[test]
fn patterns_and_modifiers_that_multiply_are_cut_short() {
    let sandbox = in_zsh();
    sandbox.allows(&format!("ls *{}", "!(q)".repeat(40)));
    sandbox.allows(&format!(
        "a=\"'\"; echo $a{} ${{({})a}}",
        ":q".repeat(90),
        "q".repeat(90)
    ));
    sandbox.refuses("limit", &format!("ls {}", "<->".repeat(20_000)));
}
