use crate::support::*;

const USER: &str = "~/.claude/settings.json";

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q");
    sandbox.run("install").success();
    sandbox
}

#[test]
fn it_tells_protected_from_unprotected() {
    Sandbox::new()
        .run("doctor")
        .code(1)
        .stdout(contains("hookgate install"));
    let sandbox = installed();
    sandbox
        .run("doctor")
        .success()
        .stdout(contains("warning").not());
    assert!(!sandbox.exists("~/.local/state/hookgate/log.jsonl"));
}

#[test]
fn it_finds_each_way_that_the_settings_lose_the_hook() {
    let sandbox = installed();
    let good = sandbox.read(USER);
    for (settings, cause) in [
        (
            good.replacen('{', "{\"disableAllHooks\": true,", 1),
            "disableAllHooks",
        ),
        (
            good.replacen('{', "{\"permissions\": {\"allow\": \"Bash\"},", 1),
            "wrong type",
        ),
        (good.replacen('{', "{\"list\": [1,],", 1), "not valid JSON"),
        (good.replace(BINARY, "/absent/hookgate"), "missing"),
        (good.replace("\"*\"", "\"Read\""), "matcher"),
    ] {
        sandbox.write(USER, settings);
        sandbox
            .run("doctor")
            .code(1)
            .stdout(contains(cause).and(contains("fix:")));
    }
}

#[test]
fn it_accepts_two_scopes_and_finds_subdirectories_and_a_broken_policy() {
    let sandbox = installed();
    sandbox.run("install --scope local").success();
    sandbox
        .run("doctor")
        .success()
        .stdout(contains("warning").not());
    sandbox.run("uninstall").success();
    sandbox.write("src/a", "");
    sandbox
        .hookgate(&["doctor"])
        .current_dir(sandbox.path("src"))
        .assert()
        .code(1)
        .stdout(contains("subdirectory"));
    sandbox.policy("[guard]");
    sandbox
        .run("doctor")
        .code(1)
        .stdout(contains("policy check"));
}

#[test]
fn it_finds_a_stale_binary_and_an_alias_that_skips_hooks() {
    let sandbox = installed();
    sandbox.sh(&format!(
        "printf '#!/bin/sh\\n[ $1 = hook ] && exec {BINARY} hook\\necho hookgate 0.0.1' > \
            ~/hookgate; chmod +x ~/hookgate"
    ));
    sandbox.write(
        USER,
        sandbox
            .read(USER)
            .replace(BINARY, sandbox.path("~/hookgate").to_str().unwrap()),
    );
    sandbox.write("~/.zshrc", "alias claude='claude --bare'\n");
    sandbox
        .run("doctor")
        .stdout(contains("stale").and(contains(".zshrc starts the client with --bare")));
}
