//! Each other agent's payload in, and its own kind of refusal out.

use assert_cmd::assert::Assert;

use crate::support::*;

fn send(sandbox: &Sandbox, agent: &str, mut payload: Value) -> Assert {
    payload["cwd"] = json!(sandbox.project);
    sandbox
        .hookgate(&["hook", "--agent", agent])
        .write_stdin(payload.to_string())
        .assert()
}

#[test]
fn codex() {
    let sandbox = Sandbox::dirty();
    let call = |tool, command| json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": { "command": command } });
    send(&sandbox, "codex", call("Bash", "ls"))
        .code(0)
        .stdout("");
    send(&sandbox, "codex", call("Bash", "rm -rf notes"))
        .code(2)
        .stderr(contains("hookgate approve"));
    send(
        &sandbox,
        "codex",
        call(
            "apply_patch",
            "*** Begin Patch\n*** Delete File: .env\n*** End Patch",
        ),
    )
    .code(2)
    .stderr(contains("(dangerous-rm/"));
    sandbox.policy("guards.ddl = \"ask\"");
    send(&sandbox, "codex", call("Bash", "dropdb app"))
        .code(2)
        .stderr(contains("(ddl/data-loss"));
}

#[test]
fn gemini() {
    let sandbox = Sandbox::dirty();
    let call = |tool, input| json!({ "hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": input });
    let denies = || contains(r#""decision":"deny""#);
    send(
        &sandbox,
        "gemini",
        call(
            "run_shell_command",
            json!({ "command": "rm -rf *", "dir_path": "dist" }),
        ),
    )
    .stdout("");
    send(
        &sandbox,
        "gemini",
        call(
            "run_shell_command",
            json!({ "command": "rm -rf *", "dir_path": "notes" }),
        ),
    )
    .stdout(denies());
    send(
        &sandbox,
        "gemini",
        call("read_file", json!({ "file_path": ".env" })),
    )
    .stdout(denies());
}

#[test]
fn cursor() {
    let sandbox = Sandbox::dirty();
    let shell = |command| json!({ "hook_event_name": "beforeShellExecution", "command": command });
    let denies = || contains(r#""permission":"deny""#);
    send(&sandbox, "cursor", shell("ls"))
        .code(0)
        .stdout(denies().not());
    send(&sandbox, "cursor", shell("rm -rf notes")).stdout(denies());
    send(
        &sandbox,
        "cursor",
        json!({ "hook_event_name": "beforeReadFile", "file_path": ".env" }),
    )
    .stdout(denies());
    let delete = json!({ "hook_event_name": "preToolUse", "tool_name": "Delete", "tool_input": { "file_path": ".env" } });
    send(&sandbox, "cursor", delete).stdout(denies());
    sandbox.commit("Work");
    send(
        &sandbox,
        "cursor",
        json!({ "hook_event_name": "stop", "status": "aborted" }),
    )
    .stdout("{}\n");
    send(
        &sandbox,
        "cursor",
        json!({ "hook_event_name": "stop", "loop_count": 0 }),
    )
    .stdout(contains("followup_message"));
}

#[test]
fn copilot() {
    let sandbox = Sandbox::dirty();
    let arguments = json!({ "command": "rm -rf notes" });
    for arguments in [arguments.to_string().into(), arguments] {
        send(
            &sandbox,
            "copilot",
            json!({ "toolName": "bash", "toolArgs": arguments }),
        )
        .stdout(contains(r#""permissionDecision":"deny""#));
    }
    send(
        &sandbox,
        "copilot",
        json!({ "toolName": "bash", "toolArgs": { "command": "ls" } }),
    )
    .code(0)
    .stdout("");
}

#[test]
fn a_patch_is_judged_by_the_file_that_it_leaves() {
    let sandbox = Sandbox::dirty();
    sandbox
        .run("install --agent codex --scope project")
        .success();
    let patch = |hunk: &str| {
        let command = format!(
            "*** Begin Patch\n*** Update File: .codex/hooks.json\n@@\n{hunk}\n*** End Patch"
        );
        send(
            &sandbox,
            "codex",
            json!({ "tool_name": "apply_patch", "tool_input": { "command": command } }),
        )
    };
    patch("-\"command\": \"hookgate hook --agent codex\",\n+\"command\": \"true\",")
        .code(2)
        .stderr(contains("(self-protection/settings"));
    patch("+\"note\": \"ours\",\n \"hooks\": {").code(0);
}

#[test]
fn leaving_a_work_tree_with_its_changes_meets_the_git_guard() {
    let sandbox = Sandbox::clean();
    sandbox.sh("git worktree add -qb trial ../trial");
    let mut payload = sandbox.payload(
        "ExitWorktree",
        json!({ "action": "remove", "discard_changes": true }),
    );
    payload["cwd"] = json!(sandbox.path("../trial"));
    sandbox.hook(&payload).code(0);
    sandbox.write("../trial/idea.md", "Unsaved.\n");
    sandbox.start_session();
    sandbox
        .hook(&payload)
        .code(2)
        .stderr(contains("destructive-git/discard").and(contains("idea.md")));
    sandbox.sh("cd ../trial; git add -A; git commit -qm Idea");
    sandbox
        .hook(&payload)
        .code(2)
        .stderr(contains("destructive-git/branch"));
}

#[test]
fn windsurf_and_vs_code_are_understood_and_codex_opens_no_bare_prompt() {
    let sandbox = Sandbox::dirty();
    let send = |agent: &str, mut payload: Value| {
        payload["cwd"] = json!(sandbox.project);
        sandbox
            .hookgate(&["hook", "--agent", agent])
            .write_stdin(payload.to_string())
            .assert()
    };
    for (command, code) in [("rm -r notes", 2), ("rm -r dist", 0)] {
        send("windsurf", json!({ "agent_action_name": "pre_run_command", "tool_info": { "command_line": command } })).code(code);
        sandbox
            .tool("run_in_terminal", json!({ "command": command }))
            .code(code);
    }
    sandbox
        .tool("create_file", json!({ "filePath": ".env", "content": "" }))
        .code(2)
        .stderr(contains("(dangerous-rm/precious"));
    for (command, code) in [
        ("bash -i", 2),
        ("psql app", 2),
        ("psql -l", 0),
        ("bash scripts/clean.sh", 0),
    ] {
        send("codex", sandbox.bash_payload(command)).code(code);
    }
}

#[test]
fn all_is_every_agent_that_is_found_and_doctor_checks_each() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p ~/.claude ~/.qwen ~/.pi/agent");
    sandbox
        .run("doctor")
        .stdout(contains("qwen is in use here without hookgate"));
    sandbox.run("install --agent all").success();
    sandbox
        .run("doctor")
        .success()
        .stdout(contains("for qwen are current").and(contains("for pi are current")));
    assert!(!sandbox.exists("~/.codex"));
    sandbox.refuses(
        "self-protection/files",
        "echo > ~/.pi/agent/extensions/hookgate.js",
    );
    sandbox.run("uninstall --agent all").success();
    assert!(!sandbox.exists("~/.pi/agent/extensions/hookgate.js"));
}

#[test]
fn cline_is_understood_from_its_cli_and_its_editor() {
    let sandbox = Sandbox::dirty();
    let cancels = |mut payload: Value| {
        payload["workspaceRoots"] = json!([sandbox.project]);
        stdout(&send(&sandbox, "cline", payload).code(0)).contains("\"cancel\":true")
    };
    let from_cli = |name: &str, input: Value| json!({ "hookName": "tool_call", "tool_call": { "name": name, "input": input } });
    let from_editor = |tool: &str, parameters: Value| json!({ "preToolUse": { "toolName": tool, "parameters": parameters } });
    for (dir, is_harmful) in [("notes", true), ("dist", false)] {
        let line = format!("rm -r {dir}");
        for payload in [
            from_cli("run_commands", json!({ "commands": ["cd src", line] })),
            from_cli(
                "run_commands",
                json!({ "command": "rm", "args": ["-r", dir] }),
            ),
            from_editor(
                "run_commands",
                json!({ "commands": json!([line]).to_string() }),
            ),
            from_editor("execute_command", json!({ "command": line })),
        ] {
            assert_eq!(cancels(payload.clone()), is_harmful, "{payload}");
        }
    }
    for (file, is_secret) in [(".env", true), (".gitignore", false)] {
        let files = json!({ "files": [{ "path": "scratch.py" }, { "path": file }] });
        assert_eq!(cancels(from_cli("read_files", files)), is_secret);
    }
}

#[test]
fn kimi_code_s_toml_keeps_all_that_is_not_ours() {
    let sandbox = Sandbox::new();
    let own = "# Mine.\ndefault_model = 'k2'\n\n[[hooks]]\nevent = 'Stop' # ring\ncommand = 'bell'\n\n[models.k2]\nsize = 1\n";
    sandbox.write("~/.kimi-code/config.toml", own);
    sandbox.run("install --agent kimi").success();
    let installed: toml::Table = sandbox.read("~/.kimi-code/config.toml").parse().unwrap();
    assert_eq!(installed["hooks"].as_array().unwrap().len(), 6);
    sandbox
        .run("install --agent kimi")
        .stdout(contains("needs no change"));
    sandbox
        .run("install --agent kimi --scope project")
        .failure()
        .stderr(contains("use --scope user"));
    sandbox.refuses(
        "self-protection/settings",
        "sed -i s/PreToolUse/Stop/ ~/.kimi-code/config.toml",
    );
    sandbox.allows("sed -i s/bell/chime/ ~/.kimi-code/config.toml");
    sandbox.run("uninstall --agent kimi").success();
    assert_eq!(sandbox.read("~/.kimi-code/config.toml"), own);
}

#[test]
fn droid_s_older_hooks_are_not_switched_off_by_a_new_file() {
    let sandbox = Sandbox::new();
    sandbox
        .run("install --agent droid --scope project")
        .success();
    assert!(sandbox.json(".factory/hooks.json")["PreToolUse"].is_array());
    assert!(
        sandbox
            .blocks("echo {} > .factory/hooks.json")
            .contains("self-protection")
    );
    sandbox.write(
        "~/.factory/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"command": "bell"}]}]}}"#,
    );
    sandbox.run("install --agent droid").success();
    assert!(!sandbox.exists("~/.factory/hooks.json"));
    assert!(sandbox.json("~/.factory/settings.json")["hooks"]["PreToolUse"].is_array());
}
