use super::write_result;
use crate::support::*;

/// The names of the checks that fail, once `script` has played the agent's part.
fn failed(script: &str, options: &str) -> Vec<String> {
    let sandbox = Sandbox::clean();
    sandbox.policy("gate.allowed_dependencies = [\"serde*\"]");
    let (base, result) = (sandbox.commit("Policy"), write_result(&sandbox, json!({})));
    sandbox.sh(script);
    let run = sandbox.run(format!("ci gate {result} --json --base {base} {options}").trim_end());
    let report: Value = serde_json::from_str(&stdout(&run)).unwrap();
    let checks = report["failures"]
        .as_array()
        .unwrap()
        .iter()
        .map(|failure| failure["check"].as_str().unwrap().to_owned());
    let checks: Vec<_> = checks.collect();
    run.code(i32::from(!checks.is_empty()));
    checks
}

#[test]
fn every_recorded_result_gets_its_exit_code() {
    let fixture =
        |name: &str| std::fs::read(repository_file(&format!("tests/fixtures/{name}"))).unwrap();
    let expected: serde_json::Map<_, _> =
        serde_json::from_slice(&fixture("expected-gate.json")).unwrap();
    let sandbox = Sandbox::new();
    for (name, code) in expected {
        let run = sandbox
            .hookgate(&["ci", "gate", "-"])
            .write_stdin(fixture(&format!("results/{name}")))
            .assert();
        run.append_context("result", name)
            .code(code.as_i64().unwrap() as i32);
    }
}

#[test]
fn it_fails_closed() {
    let sandbox = Sandbox::new();
    for result in [
        "",
        "{}",
        "[]",
        "null",
        r#"{"type":"result","subtype":"succ"#,
        r#"{"type":"result","subtype":"success"}"#,
    ] {
        sandbox
            .hookgate(&["ci", "gate", "-"])
            .write_stdin(result)
            .assert()
            .code(3);
    }
    sandbox.run("ci gate absent.json").code(3);
    sandbox.run("ci gate absent.json --nonsense").code(2);
}

#[test]
fn ceilings_and_expected_denials_come_from_the_base_commit() {
    let sandbox = Sandbox::clean();
    let denial = json!({ "tool_name": "Bash", "tool_input": { "command": "npm outdated" } });
    let gate = format!(
        "ci gate {}",
        write_result(&sandbox, json!({ "permission_denials": [denial] }))
    );
    sandbox.policy("gate.expected_denials = [\"Bash(npm *)\"]");
    sandbox.run(&gate).code(3).stdout(contains("npm outdated"));
    sandbox.commit("Expect it");
    sandbox.run(&gate).code(0);
    sandbox.run(&format!("{gate} --base HEAD~1")).code(3);
    sandbox.run(&format!("{gate} --max-turns 2")).code(4);
    sandbox.run(&format!("{gate} --max-cost-usd 0.2")).code(4);
}

#[test]
fn every_kind_of_change_counts() {
    for script in [
        "echo x >> README.md",
        "echo x >> README.md; git add -A; git show HEAD:README.md > README.md",
        "echo x >> README.md; git commit -qam x",
        "touch new",
        "touch new; echo new >> .git/info/exclude",
        "chmod +x README.md",
        "git mv README.md src/README.md",
        "git update-index --assume-unchanged README.md; echo x >> README.md",
        "ln -s ~/Documents src/link",
    ] {
        assert_eq!(failed(script, "--allow src/**"), ["allow"], "{script}");
    }
    assert_eq!(
        failed(
            "echo x >> src/app.py; touch dist/new",
            "--expect src/*.py --allow docs"
        ),
        [""; 0]
    );
    assert_eq!(
        failed("touch new", "--expect src/*.py --allow docs"),
        ["expect", "allow"]
    );
    assert_eq!(failed("touch new", "--no-changes"), ["no-changes"]);
}

#[test]
fn a_secret_fails_even_if_a_later_commit_removes_it() {
    let leak = format!("echo 'KEY = \"{}\"' >> src/app.py", fake_token());
    assert_eq!(failed(&leak, ""), ["secret"]);
    assert_eq!(
        failed(
            &format!("{leak}; git commit -qam x; git revert --no-edit HEAD"),
            ""
        ),
        ["secret"]
    );
    let sandbox = Sandbox::new();
    let result = write_result(
        &sandbox,
        json!({ "structured_output": { "reason": fake_token() } }),
    );
    sandbox
        .run(&format!("ci gate {result}"))
        .code(1)
        .stdout(contains(fake_token()).not());
}

#[test]
fn a_new_dependency_must_be_listed() {
    for script in [
        r#"echo '{"devDependencies": {"left-pad": "1"}}' > package.json"#,
        r"printf '[dependencies]\nserde = { package = \042evil\042 }' > Cargo.toml",
        r"printf '[project]\ndependencies = [\042requests>=2\042]' > pyproject.toml",
        "echo flask==3 > requirements.txt",
        "echo 'require example.com/lib v1.0.0' > go.mod",
        "echo flask > requirements.txt; echo 'gate.allowed_dependencies = [\"*\"]' > \
            .claude/hookgate.toml",
    ] {
        assert_eq!(failed(script, ""), ["dependency"], "{script}");
    }
    assert_eq!(
        failed(
            r"printf '[dependencies]\nserde_json = \0421\042' > Cargo.toml",
            ""
        ),
        [""; 0]
    );
}

#[test]
fn a_fix_may_not_weaken_tests() {
    for script in [
        "rm tests/test_app.py",
        "printf 'def test_app():\\n    pass\\n' > tests/test_app.py",
        "printf '@pytest.mark.skip\\ndef test_app():\\n    assert 1 + 1 == 2\\n' > \
            tests/test_app.py",
    ] {
        assert_eq!(failed(script, "--profile fix"), ["tests"], "{script}");
    }
}

#[test]
fn the_tests_run_only_after_the_other_checks_pass() {
    assert_eq!(failed(":", "--run true"), [""; 0]);
    assert_eq!(failed(":", "--run false"), ["run"]);
    assert_eq!(
        failed("touch new", "--no-changes --run false"),
        ["no-changes"]
    );
}

#[test]
fn structured_output_must_fit_the_schema() {
    let sandbox = Sandbox::new();
    sandbox.write("schema.json", r#"{"required": ["verdict"]}"#);
    for (output, code) in [
        (json!(null), 1),
        (json!({}), 1),
        (json!({ "verdict": 1 }), 0),
    ] {
        let result = write_result(&sandbox, json!({ "structured_output": output }));
        sandbox
            .run(&format!("ci gate {result} --schema schema.json"))
            .code(code);
    }
}

#[test]
fn in_actions_model_text_stays_text() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("GITHUB_ACTIONS", "true");
    sandbox.set_env("GITHUB_RUN_ID", "4711");
    sandbox.set_env("GITHUB_OUTPUT", sandbox.path("output"));
    sandbox.set_env("GITHUB_STEP_SUMMARY", sandbox.path("summary"));
    let hostile = "x\n::add-mask::y\nverdict=pass\n##[error]z <img src=a> ![a](b)";
    let result = write_result(
        &sandbox,
        json!({ "is_error": true, "result": hostile, "session_id": hostile }),
    );
    let printed = stdout(
        &sandbox
            .run(&format!("ci gate {result} --show-answer"))
            .code(3),
    );
    let commands: Vec<_> = printed
        .lines()
        .filter(|line| line.starts_with("::") || line.contains("##["))
        .collect();
    assert!(
        commands.len() == 1 && commands[0].starts_with("::error title=hookgate"),
        "{printed}"
    );
    assert_eq!(sandbox.sh("grep ^verdict= output"), "verdict=fail");
    let summary = sandbox.read("summary");
    assert!(
        summary.contains("4711") && !summary.contains("<img") && !summary.contains("![a]"),
        "{summary}"
    );
}
