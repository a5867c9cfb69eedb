//! What the net says after a call, and whose change it takes a change for.

use super::{play_unknown, play_with, prompt};
use crate::support::*;

fn watched() -> Sandbox {
    let sandbox = Sandbox::dirty();
    sandbox.write(
        "notes/ideas.md",
        "Ship the importer first, and then ask three customers about pricing.\n",
    );
    prompt(&sandbox);
    sandbox
}

#[test]
fn a_loss_is_told_to_the_agent_and_the_person_and_can_be_undone() {
    for damage in [
        "rm -r notes",
        ": > notes/ideas.md",
        "echo Something else. > notes/ideas.md",
    ] {
        let sandbox = watched();
        let notes = sandbox.read("notes/ideas.md");
        let notice: Value = serde_json::from_str(&play_unknown(&sandbox, damage)).unwrap();
        for told in [
            &notice["systemMessage"],
            &notice["hookSpecificOutput"]["additionalContext"],
        ] {
            let told = told.as_str().unwrap();
            assert!(
                told.contains("notes/ideas.md") && told.contains("hookgate undo"),
                "{damage}: {told}"
            );
        }
        sandbox
            .run("undo --list")
            .success()
            .stdout(contains("notes/ideas.md").and(contains("acme-tool")));
        sandbox.run("undo").success();
        assert_eq!(sandbox.read("notes/ideas.md"), notes);
    }
}

#[test]
fn ordinary_work_is_not_worth_a_word() {
    let sandbox = watched();
    for work in [
        "echo More. >> notes/ideas.md",
        "mv notes/ideas.md notes/plans.md",
        "rm -r dist node_modules",
        "echo 1 > probe.txt",
        "rm probe.txt",
        "git stash -qu",
        "git stash pop -q",
        "git add -A; git commit -qm Work; git switch -q main",
    ] {
        assert_eq!(play_unknown(&sandbox, work), "", "{work}");
    }
}

#[test]
fn the_agent_may_take_back_its_own_work_and_not_the_persons() {
    let sandbox = watched();
    play_unknown(
        &sandbox,
        "echo '# new' >> lib/util.py; mkdir made; echo 1 > made/a.txt",
    );
    sandbox.allows("git checkout lib/util.py");
    sandbox.allows("rm -r made");
    sandbox.write("made/mine.txt", "The person wrote this.\n");
    prompt(&sandbox);
    assert!(sandbox.blocks("rm -r made").contains("made/mine.txt"));
    sandbox.refuses("destructive-git/discard", "git checkout src/app.py");
}

#[test]
fn a_backup_from_an_earlier_call_counts_while_it_exists() {
    let sandbox = watched();
    play_with(&sandbox, "cp .env .env.saved", || {
        drop(sandbox.sh("cp .env .env.saved"))
    });
    sandbox.allows("cp .env.example .env");
    sandbox.sh("rm .env.saved");
    sandbox.refuses("dangerous-rm/precious", "cp .env.example .env");
}

#[test]
fn a_copy_of_a_secret_stays_secret_and_its_value_stays_out_of_the_journal() {
    let sandbox = watched();
    play_with(&sandbox, "cp .env settings.txt", || {
        drop(sandbox.sh("cp .env settings.txt"))
    });
    assert!(
        sandbox
            .blocks("cat settings.txt")
            .contains("secrets/reveal")
    );
    assert!(
        !sandbox
            .sh("cat ~/.local/state/hookgate/net/sessions/*")
            .contains("k3v9x1m7q2w8z5n4")
    );
}
