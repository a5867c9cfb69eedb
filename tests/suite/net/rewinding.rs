//! `hookgate rewind` and `hookgate redo`, on files.

use super::{Agent, lines, turns};
use crate::support::*;

const FILES: &str = "find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort";

/// Turn N makes the file N.txt.
fn after_three_turns() -> Sandbox {
    let sandbox = Sandbox::clean();
    let agent = Agent::of(&sandbox);
    for number in 1..=3 {
        agent.is_told(&format!("Turn {number}"));
        agent.writes(&format!("{number}.txt"), "text\n");
        agent.is_told("A question.");
        agent.runs("acme-tool", "true");
    }
    sandbox
}

#[test]
fn a_codemod_over_many_files_and_calls_is_taken_back_and_redone() {
    let sandbox = Sandbox::dirty();
    (0..61).for_each(|number| {
        sandbox.write(
            &format!("pkg/{}/{number}.py", number % 4),
            lines(&format!("name{number}"), 9),
        )
    });
    sandbox.sh("git add pkg/[01]; git commit -qm Half");
    let agent = Agent::of(&sandbox);
    agent.is_told("Rename everything.");
    let before = sandbox.sh(FILES);
    for (number, script) in [
        "for f in pkg/*/*.py; do sed s/name/label/ $f > x; mv x $f; done",
        "mv pkg/0 pkg/zero; mkdir -p empty/inner",
        "rm -r pkg/1; echo now a file > pkg/1",
        "rm scratch.py; mkdir scratch.py; ln -s ../README.md scratch.py/link",
        "rm shared-docs; chmod +x README.md",
        "for f in pkg/2/*; do cp $f $f.bak; : > $f; done",
    ]
    .iter()
    .enumerate()
    {
        agent.runs(&format!("codemod {number}"), script);
    }
    let after = sandbox.sh(FILES);
    sandbox.run("rewind --yes").success();
    assert_eq!(sandbox.sh(FILES), before);
    assert_eq!(sandbox.mode_of("README.md"), 0o644);
    sandbox.run("redo").success();
    assert_eq!(sandbox.sh(FILES), after);
    sandbox.run("redo").code(1);
    sandbox.run("rewind --yes").success();
    assert_eq!(sandbox.sh(FILES), before);
}

#[test]
fn it_goes_back_by_turns_by_time_or_to_an_id() {
    let left = |sandbox: &Sandbox| {
        sandbox
            .sh("ls ?.txt 2>/dev/null || true")
            .replace('\n', " ")
    };
    for (reach, expected) in [
        ("1", "1.txt 2.txt"),
        ("2", "1.txt"),
        ("9", ""),
        ("20m", ""),
        ("ID", "1.txt"),
    ] {
        let sandbox = after_three_turns();
        let second = turns(&sandbox, "")[3]["id"].as_str().unwrap().to_owned();
        sandbox
            .run(&format!("rewind {} --yes", reach.replace("ID", &second)))
            .success();
        assert_eq!(left(&sandbox), expected, "{reach}");
    }
    let sandbox = after_three_turns();
    for (command, expected) in [
        ("rewind -y", "1.txt 2.txt"),
        ("rewind -y", "1.txt"),
        ("redo", "1.txt 2.txt"),
        ("redo", "1.txt 2.txt 3.txt"),
        ("rewind -y --file 1.txt", "2.txt 3.txt"),
    ] {
        sandbox.run(command).success();
        assert_eq!(left(&sandbox), expected, "{command}");
    }
}

#[test]
fn it_changes_nothing_unless_it_is_agreed_to_and_understood() {
    let sandbox = after_three_turns();
    sandbox
        .run("rewind")
        .code(1)
        .stdout(contains("3.txt"))
        .stderr(contains("--yes"));
    sandbox
        .run("rewind --dry-run")
        .success()
        .stdout(contains("-text"));
    for (options, cause) in [
        ("0", "number of turns"),
        ("soon", "number of turns"),
        ("0123abcd", "has no"),
        ("--session nobody", "nothing to rewind"),
    ] {
        sandbox
            .run(&format!("rewind {options} --yes"))
            .code(1)
            .stderr(contains(cause));
    }
    assert!(sandbox.exists("3.txt"));
}

#[test]
fn the_persons_edits_are_merged_wherever_they_fell() {
    let sandbox = Sandbox::clean();
    let edit =
        |from: &str, to: &str| format!("sed 's/^{from}$/{to}/' plan.md > x; cat x > plan.md; rm x");
    sandbox.write("plan.md", lines("a", 30));
    let agent = Agent::of(&sandbox);
    agent.is_told("Edit the plan.");
    agent.runs("first", &edit("a a2", "agent"));
    sandbox.sh(&edit("a a12", "between"));
    agent.runs("second", &edit("a a20", "agent"));
    sandbox.sh(&format!("{}; chmod 600 plan.md", edit("a a28", "after")));
    sandbox
        .run("rewind --yes")
        .success()
        .stdout(contains("merge"));
    assert_eq!(
        sandbox.read("plan.md"),
        lines("a", 30)
            .replace("a a12", "between")
            .replace("a a28", "after")
    );
    assert_eq!(sandbox.mode_of("plan.md"), 0o600);
}

#[test]
fn a_collision_is_left_and_the_advice_overrules_it() {
    let sandbox = after_three_turns();
    sandbox.write("3.txt", "mine\n");
    let advice = stderr(&sandbox.run("rewind --yes").code(1));
    assert_eq!(sandbox.read("3.txt"), "mine\n");
    let command = advice
        .split('`')
        .nth(1)
        .unwrap()
        .strip_prefix("hookgate ")
        .unwrap();
    sandbox.run(&format!("{command} --yes")).success();
    assert!(!sandbox.exists("3.txt") && sandbox.exists("2.txt"));
    sandbox.run("redo").success();
    assert_eq!(sandbox.read("3.txt"), "mine\n");
}

#[test]
fn it_works_outside_the_project_and_from_a_subfolder_without_git() {
    let sandbox = Sandbox::new();
    sandbox.write("pages/a.html", "old\n");
    sandbox.write("~/Documents/letter.txt", "Dear all,\n");
    let agent = Agent::of(&sandbox);
    agent.is_told("Improve it.");
    agent.runs("seo", "echo new > pages/a.html");
    agent.writes("~/Documents/letter.txt", "Hi\n");
    agent.writes("~/Documents/new/note.txt", "Note\n");
    sandbox
        .hookgate(&["rewind", "--yes"])
        .current_dir(sandbox.path("pages"))
        .assert()
        .success();
    assert_eq!(
        [
            sandbox.read("pages/a.html"),
            sandbox.read("~/Documents/letter.txt")
        ],
        ["old\n", "Dear all,\n"]
    );
    assert!(!sandbox.exists("~/Documents/new"));
    sandbox.run("redo").success();
    assert_eq!(sandbox.read("~/Documents/new/note.txt"), "Note\n");
}

#[test]
fn a_file_that_cannot_be_saved_is_not_written_over() {
    let sandbox = Sandbox::clean();
    sandbox.policy("net.max_mib = 1\nnet.store_mib = 1");
    let agent = Agent::of(&sandbox);
    agent.is_told("Render it.");
    agent.runs("acme-tool", "head -c 2000000 /dev/zero > video.mp4");
    sandbox
        .run("rewind --yes --force")
        .code(1)
        .stderr(contains("cannot be saved first"));
    assert!(sandbox.exists("video.mp4"));
}

#[test]
fn a_file_that_had_no_copy_when_it_was_moved_goes_back_to_its_name() {
    let sandbox = Sandbox::clean();
    sandbox.policy("net.max_mib = 1");
    sandbox.write("video.mov", super::noise(0, 3 << 20));
    let agent = Agent::of(&sandbox);
    agent.is_told("Rename it.");
    assert_eq!(agent.runs("acme-tool", "mv video.mov intro.mov"), "");
    sandbox.run("rewind --yes").success();
    assert!(
        std::fs::read(sandbox.path("video.mov")).unwrap() == super::noise(0, 3 << 20)
            && !sandbox.exists("intro.mov")
    );
}

#[test]
fn what_holds_a_file_that_cannot_be_put_back_stays() {
    for (script, afterwards, holder) in [
        (
            "mv notes/ideas.md plans.md",
            "echo Other. > notes/ideas.md",
            "cat plans.md",
        ),
        (
            "git stash -qu",
            "mkdir notes; echo Other. > notes/ideas.md",
            "git show stash@{0}^3:notes/ideas.md",
        ),
        (
            "mv ~/Documents papers",
            "true",
            "sed s/placeholder/Unsaved./ papers/taxes.pdf",
        ),
        ("mv nested moved", "true", "cat moved/ideas.md"),
    ] {
        let sandbox = Sandbox::dirty();
        sandbox.sh("echo nested moved | tr ' ' '\\n' > .git/info/exclude; cp -r notes nested; cd nested; touch -t 202001010000 *; git init -q; git add -A; git commit -qm Start");
        let agent = Agent::of(&sandbox);
        agent.is_told("Tidy up.");
        agent.runs("acme-tool", script);
        sandbox.sh(afterwards);
        sandbox
            .run("rewind --yes")
            .code(1)
            .stderr(contains("may hold what cannot be restored"));
        assert_eq!(sandbox.sh(holder), "Unsaved.", "{script}");
    }
}

#[test]
fn what_holds_such_a_file_stays_through_renames_and_edits() {
    for (first, afterwards) in [
        ("mv notes/ideas.md one.md", "echo Other. > notes/ideas.md"),
        ("mv ~/draft.md one.md", "true"),
    ] {
        let sandbox = Sandbox::dirty();
        sandbox.write("~/draft.md", "Unsaved.\n");
        std::thread::sleep(std::time::Duration::from_millis(50));
        let agent = Agent::of(&sandbox);
        agent.is_told("Tidy up.");
        for script in [
            first,
            "echo More. >> one.md",
            "mv one.md two.md",
            "echo End. >> two.md",
        ] {
            agent.runs("acme-tool", script);
        }
        sandbox.sh(afterwards);
        sandbox.run("rewind --yes").code(1);
        assert_eq!(sandbox.read("two.md"), "Unsaved.\nMore.\nEnd.\n", "{first}");
    }
}

#[test]
fn an_undo_leaves_a_moved_file_whose_old_name_is_taken() {
    let sandbox = Sandbox::dirty();
    let agent = Agent::of(&sandbox);
    agent.is_told("Tidy up.");
    agent.runs("acme-tool", "mv notes/ideas.md archive.md; rm scratch.py");
    sandbox.write("notes/ideas.md", "Other.\n");
    sandbox.run("undo").code(1);
    assert!(sandbox.exists("scratch.py") && sandbox.exists("archive.md"));
}

#[test]
fn a_folder_that_stays_is_not_called_removed() {
    let sandbox = Sandbox::clean();
    let agent = Agent::of(&sandbox);
    agent.is_told("Start a library.");
    agent.runs("acme-tool", "git init -q sub; echo x > sub/a.txt");
    sandbox
        .run("rewind --yes")
        .success()
        .stdout(contains("leave    sub/, which is not empty").and(contains("1 change made")));
}

#[test]
fn a_file_that_the_same_call_had_git_ignore_comes_back() {
    let sandbox = Sandbox::clean();
    sandbox.write("tmp/draft.md", lines("draft", 20));
    let agent = Agent::of(&sandbox);
    agent.is_told("Tidy up.");
    assert!(
        agent
            .runs(
                "acme-tool",
                "echo tmp/ >> .gitignore; echo junk > tmp/draft.md"
            )
            .contains("draft.md")
    );
    sandbox.run("rewind --yes").success();
    assert_eq!(sandbox.read("tmp/draft.md"), lines("draft", 20));
}
