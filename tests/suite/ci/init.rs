use crate::support::*;

const ALL: &str = "review fix interactive nightly-tests plan deploy";

fn init(sandbox: &Sandbox, arguments: &str) -> assert_cmd::assert::Assert {
    sandbox.run(
        format!("ci init --hookgate-from https://example.com/hookgate.tar.gz#{} {arguments}", "a".repeat(64))
            .trim_end(),
    )
}

#[test]
fn it_detects_the_project_lists_what_is_needed_and_never_overwrites() {
    let sandbox = Sandbox::clean();
    sandbox.run("ci init").code(1).stderr(contains("--hookgate-from"));
    sandbox.run("ci init --hookgate-from https://example.com/hookgate.git#main").code(1);
    init(&sandbox, "")
        .success()
        .stdout(contains("branch: main").and(contains("npm test")).and(contains("ANTHROPIC_API_KEY")));
    assert_eq!(sandbox.sh("ls .github/workflows"), "hookgate-fix.yml\nhookgate-interactive.yml\nhookgate-review.yml");
    sandbox.write(".github/hookgate/review.md", "Ours.");
    init(&sandbox, "review").code(1).stderr(contains("--force"));
    assert_eq!(sandbox.read(".github/hookgate/review.md"), "Ours.");
    init(&sandbox, "review --force").success();
}

#[test]
fn a_test_command_cannot_become_an_expression() {
    let sandbox = Sandbox::clean();
    init(&sandbox, "--test-command=${{secrets.KEY}}").code(1).stderr(contains("plain text"));
    assert!(!sandbox.exists(".github"));
}

#[test]
fn every_workflow_is_clean_under_our_lint() {
    let sandbox = Sandbox::clean();
    init(&sandbox, ALL).success();
    sandbox.run("ci lint --threshold note --format json").success().stdout("[]\n");
}

#[test]
#[ignore = "needs actionlint and zizmor"]
fn every_workflow_is_clean_under_actionlint_and_zizmor() {
    let sandbox = Sandbox::clean();
    init(&sandbox, ALL).success();
    sandbox.sh("actionlint; zizmor --offline .github/workflows");
    sandbox
        .run(&format!("ci init --force --hookgate-from https://example.com/hookgate.git#{} {ALL}", "a".repeat(40)))
        .success();
    sandbox.sh("actionlint; zizmor --offline .github/workflows");
}
