//! The specs against their own examples, and a team's specs in its policy.

use std::collections::BTreeMap;

use hookgate::judge::examples;
use hookgate::spec::Written;

use crate::support::*;

fn written() -> BTreeMap<String, Written> {
    let files = std::fs::read_dir(repository_file("specs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    files
        .flat_map(|file| {
            toml::from_str::<BTreeMap<_, _>>(&std::fs::read_to_string(file).unwrap()).unwrap()
        })
        .collect()
}

fn explain(sandbox: &Sandbox, command: &str) -> Value {
    serde_json::from_str(&stdout(
        &sandbox
            .hookgate(&["explain", "--json", "--", command])
            .assert(),
    ))
    .unwrap()
}

#[test]
fn every_example_has_its_effects_and_every_name_an_example() {
    let test = concat!(
        module_path!(),
        "::every_example_has_its_effects_and_every_name_an_example"
    );
    Sandbox::inside(test, "dirty", Sandbox::dirty, |sandbox| {
        let mut wrong = Vec::new();
        for (name, written) in written() {
            let checked = examples::check(&written.examples, &Default::default(), &sandbox.project);
            wrong.extend(checked.faults);
            let names = written.spec.names().map(str::to_owned).chain([name]);
            for name in names.filter(|name| !name.contains([' ', '*'])) {
                if !checked
                    .programs
                    .iter()
                    .any(|program| program.starts_with(&name))
                {
                    wrong.push(format!("{name} is in no example"));
                }
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    });
}

const TEAM: &str = r#"
[programs.tidy]
values = "--keep"
when = [{ verb = "status", does = "read" }, { verb = "purge", deletes_tree = "$@" }]
examples."deletes notes" = ["tidy purge --keep 3 notes"]
"#;

#[test]
fn a_team_describes_its_own_program() {
    let mut sandbox = Sandbox::dirty();
    sandbox.policy(TEAM);
    assert!(
        sandbox
            .blocks("tidy purge --keep 3 notes")
            .contains("notes/ideas.md")
    );
    sandbox.run("policy check").success();
    assert!(
        explain(&sandbox, "tidy status")["specs"][0]["from"]
            .as_str()
            .unwrap()
            .ends_with("hookgate.toml")
    );
    sandbox.mode = "plan";
    sandbox.allows("tidy status");
    sandbox.refuses("read-only/unknown", "tidy sweep");
    sandbox.refuses("read-only/unknown", "tidy status --and-purge");
}

#[test]
fn policy_check_runs_a_teams_examples() {
    let sandbox = Sandbox::dirty();
    sandbox.policy(&TEAM.replace("values = \"--keep\"", ""));
    sandbox
        .run("policy check")
        .failure()
        .stdout(contains("deletes 3"));
}

#[test]
fn a_lock_keeps_a_spec_from_calling_a_known_program_a_read() {
    let sandbox = Sandbox::dirty();
    sandbox.policy(&format!("[programs.rm]\nany_flag = true\n{TEAM}"));
    sandbox.allows("rm -rf notes");
    sandbox.write(
        "~/.config/hookgate/policy.toml",
        "locked = [\"dangerous-rm\"]",
    );
    sandbox.refuses("dangerous-rm/uncommitted", "rm -rf notes");
    sandbox.refuses("dangerous-rm/uncommitted", "tidy purge notes");
}
