//! No bound and no stall ends in a silent pass.

use crate::support::*;

#[test]
fn a_large_folder_hides_nothing() {
    let sandbox = Sandbox::clean();
    sandbox.sh(
        "mkdir -p pkg/a pkg/z/deep; cd pkg/a; seq 21000 | sed s/$/.pyc/ | xargs touch; \
        echo 1 > ../z/deep/new.py",
    );
    sandbox.start_session();
    sandbox.blocks("find pkg -name new.py | xargs rm");
    sandbox.policy("paths.protected = [\"new.py\"]");
    assert!(
        sandbox
            .blocks("rm -rf pkg")
            .contains("dangerous-rm/protected")
    );
}

#[test]
fn sql_is_read_in_utf_16_and_refused_with_a_code_past_its_limit() {
    let sandbox = Sandbox::clean();
    sandbox.write(
        "wide.sql",
        "\u{feff}DROP TABLE users;"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert!(
        sandbox
            .blocks("sqlcmd -i wide.sql")
            .contains("ddl/data-loss")
    );
    sandbox.write("long.sql", " ".repeat(33 << 20) + "DROP TABLE users;");
    let refusal = sandbox.blocks("psql app -f long.sql");
    sandbox.run("log").stdout(contains("larger than 32 MiB"));
    sandbox.append_to_transcript(&typed(&format!("approve {}", code_in(&refusal))));
    sandbox.allows("psql app -f long.sql");
}

fn with_git(script: &str) -> Sandbox {
    let sandbox = Sandbox::dirty();
    sandbox.write("~/git.sh", script);
    sandbox.put_on_path(sandbox.path("~/git.sh"), "git");
    sandbox
}

#[test]
fn a_git_that_hangs_costs_only_its_own_facts() {
    let sandbox = with_git("#!/bin/sh\nexec sleep 20\n");
    assert!(
        sandbox
            .blocks("git branch -D spike; rm -rf ~/Documents")
            .contains("dangerous-rm/outside")
    );
    sandbox.policy("on_error = \"block\"");
    assert!(
        sandbox
            .blocks("git branch -D spike")
            .contains("git did not answer")
    );
}

#[test]
fn without_git_the_person_is_told() {
    let mut sandbox = Sandbox::dirty();
    sandbox.set_env("PATH", "/nonexistent");
    sandbox
        .judge("git branch -D spike")
        .code(0)
        .stdout(contains("cannot run git"));
}

#[test]
fn a_file_name_cannot_steer_the_terminal() {
    let sandbox = Sandbox::dirty();
    sandbox.write("notes/a\u{1b}[2J\u{202e}.md", "Unsaved.");
    sandbox.start_session();
    let refusal = sandbox.blocks("rm -r notes");
    assert!(!(refusal + &stdout(&sandbox.run("log"))).contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn the_first_lines_of_huge_files_cost_little_memory() {
    let sandbox = Sandbox::dirty();
    for number in 0..12 {
        let name = format!("data/{number}.csv");
        sandbox.write(&name, "notes\n");
        let file = std::fs::File::options()
            .write(true)
            .open(sandbox.path(&name));
        file.unwrap().set_len(31 << 20).unwrap();
    }
    sandbox.allows("h=$(head -qn1 data/*.csv)");
    sandbox.blocks("rm -r $(head -qn1 data/*.csv)");
}
