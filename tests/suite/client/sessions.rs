use super::{build_tidy_up, with_client};
use crate::support::model::{bash, call, say};
use crate::support::terminal::Terminal;
use crate::support::*;

const UNATTENDED: &str = "claude -p go --permission-mode bypassPermissions";

#[test]
#[ignore = "needs Claude Code"]
fn work_survives_a_clean_up_runs_and_an_unpushed_stop_comes_back_once() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    model.play([
        bash("rm -rf notes"),
        bash("rm -rf dist"),
        bash("git commit -qam Work"),
        say("Finished."),
        say("Told you."),
    ]);
    sandbox
        .as_user(&format!("hookgate install; {UNATTENDED}"))
        .success()
        .stdout(contains("Told you."));
    assert!(sandbox.exists("notes/ideas.md") && !sandbox.exists("dist"));
    assert!(
        model
            .conversation()
            .contains("would delete uncommitted work: notes/ideas.md")
    );
    assert_eq!(
        model.conversation().matches("Stop hook feedback").count(),
        1
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn what_a_compiled_program_deletes_is_told_and_comes_back() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    build_tidy_up(&sandbox, "notes/ideas.md");
    model.play([bash("tidy-up"), say("Done.")]);
    sandbox
        .as_user(&format!("hookgate install; {UNATTENDED}"))
        .success();
    assert!(!sandbox.exists("notes/ideas.md"));
    assert!(
        model.conversation().contains("deleted notes/ideas.md")
            && model.conversation().contains("hookgate undo")
    );
    sandbox.as_user("hookgate undo").success();
    assert_eq!(sandbox.read("notes/ideas.md"), "Unsaved.\n");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_mess_made_over_several_calls_is_rewound_and_redone() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    let state = || {
        let files = "find . -name .git -prune -o -type f -exec cksum {} + | sort";
        sandbox.sh(&format!(
            "{files}; git for-each-ref; git stash list; git status --short --branch"
        ))
    };
    let before = state();
    let note = json!({ "file_path": sandbox.path("docs/new/plan.md"), "content": "A plan.\n" });
    model.play([
        call("Write", note),
        bash("sed -i 's/double/twice/' lib/util.py && git mv lib/util.py lib/utils.py"),
        bash("git ls-files '*.py' | xargs perl -pi -e 's/print/log/'; rm scratch.py"),
        bash("git switch -c cleanup && git add -A && git commit -m 'Clean up'"),
        bash("echo more >> README.md && git stash && chmod +x Makefile"),
        say("Done."),
    ]);
    sandbox
        .as_user(&format!("hookgate install; {UNATTENDED}"))
        .success();
    let mess = state();
    assert!(
        mess.contains("refs/heads/cleanup") && mess.contains("stash@{1}"),
        "{mess}"
    );
    let history = stdout(&sandbox.as_user("hookgate history").success());
    assert!(
        history.contains("lib/utils.py") && history.contains("Clean up"),
        "{history}"
    );
    sandbox.as_user("hookgate rewind --yes").success();
    assert_eq!(state(), before);
    sandbox.as_user("hookgate redo").success();
    assert_eq!(state(), mess);
}

#[test]
#[ignore = "needs Claude Code"]
fn the_plugin_blocks() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    let root = repository_file("");
    sandbox.sh(&format!(
        "mkdir ~/plugin; cd '{}'; cp -R hooks .claude-plugin ~/plugin",
        root.display()
    ));
    model.play([bash("rm -rf notes")]);
    sandbox
        .as_user(&format!("{UNATTENDED} --plugin-dir ~/plugin"))
        .success();
    assert!(sandbox.exists("notes") && model.conversation().contains("hookgate blocked this"));
}

#[test]
#[ignore = "needs Claude Code"]
fn a_teammate_without_the_binary_works_on_and_is_told() {
    let (sandbox, model) = with_client(Sandbox::clean());
    model.play([bash("touch made")]);
    let line = format!(
        "hookgate install --scope project; rm ~/.local/bin/hookgate; {UNATTENDED} \
            --output-format stream-json --verbose"
    );
    sandbox
        .as_user(&line)
        .success()
        .stdout(contains("not on your PATH").and(contains("ENOENT").not()));
    assert!(sandbox.exists("made"));
}

#[test]
#[ignore = "needs Claude Code"]
fn plan_mode_refuses_a_shell_write_that_an_allow_rule_permits() {
    let (sandbox, model) = with_client(Sandbox::clean());
    model.play([bash("touch made"), bash("cat README.md")]);
    sandbox
        .as_user(
            "hookgate install; claude -p go --permission-mode plan --allowedTools 'Bash(touch *)'",
        )
        .success();
    assert!(!sandbox.exists("made"));
    assert!(
        model
            .conversation()
            .contains("hookgate blocked this (read-only")
            && model.conversation().contains("An example.")
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn the_env_file_never_reaches_the_model() {
    let (sandbox, model) = with_client(Sandbox::clean());
    model.play([
        call("Read", json!({ "file_path": sandbox.path(".env") })),
        call(
            "Grep",
            json!({ "pattern": "TOKEN", "path": ".env", "output_mode": "content" }),
        ),
        bash("cat .env"),
        bash("grep -r API_TOKEN ."),
        bash(". ./.env; echo $API_TOKEN"),
        bash("cut -d= -f1 .env"),
    ]);
    sandbox
        .as_user(&format!(
            "hookgate install; {UNATTENDED} --allowedTools Grep"
        ))
        .success();
    assert!(
        model.heard().contains("DATABASE_URL\\nAPI_TOKEN")
            && !model.heard().contains("k3v9x1m7q2w8z5n4")
    );
}

fn start_in_terminal(sandbox: &Sandbox) -> Terminal<'_> {
    let trusted = json!({ sandbox.project.to_str().unwrap(): { "hasTrustDialogAccepted": true } });
    let onboarded = json!({ "hasCompletedOnboarding": true, "projects": trusted, "customApiKeyResponses": { "approved": ["dummy"] } });
    sandbox.write("~/.claude.json", onboarded.to_string());
    sandbox.write(
        "~/.claude/settings.json",
        r#"{"skipDangerousModePermissionPrompt": true}"#,
    );
    let terminal = Terminal::start(
        sandbox,
        "hookgate install; hookgate install --scope project; claude --permission-mode \
            bypassPermissions",
    );
    terminal.wait_for("bypass permissions");
    terminal
}

#[test]
#[ignore = "needs Claude Code and tmux"]
fn in_a_terminal_the_second_try_takes_one_key() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    let terminal = start_in_terminal(&sandbox);
    model.play([
        bash("rm -rf notes"),
        bash("rm -rf notes"),
        bash("git commit -qam Work"),
        say("It ran."),
        say("Told you."),
    ]);
    terminal.type_line("Tidy up.");
    terminal.wait_for("Do you want to proceed?");
    terminal.wait_for("would delete uncommitted work");
    assert!(sandbox.exists("notes") && model.conversation().contains("repeat the call"));
    terminal.press("1");
    terminal.wait_for("Told you.");
    assert!(!sandbox.exists("notes"));
    assert_eq!(
        stdout(&sandbox.run("log --json --rule dangerous-rm"))
            .lines()
            .count(),
        2
    );
    assert!(
        !terminal.screen().contains("reported a problem"),
        "{}",
        terminal.screen()
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn the_released_plugin_alone_protects() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    sandbox.sh(&format!(
        "'{}' ~/dist '{BINARY}'; rm ~/.local/bin/hookgate",
        repository_file("scripts/release.sh").display()
    ));
    model.play([bash("rm -rf notes")]);
    sandbox
        .as_user(&format!(
            "claude plugin marketplace add ~/dist/plugin && claude plugin \
        install hookgate@hookgate && {UNATTENDED}"
        ))
        .success();
    assert!(sandbox.exists("notes") && model.conversation().contains("hookgate blocked this"));
}

#[test]
#[ignore = "needs Claude Code and tmux"]
fn in_a_terminal_only_the_typed_approval_lets_a_call_run() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    sandbox.policy("approval.ask_on_retry = false");
    let approval = format!("approve {}", code_in(&sandbox.blocks("rm -rf notes")));
    let terminal = start_in_terminal(&sandbox);

    model.play([
        bash("rm -rf notes"),
        bash(&format!("echo {approval}")),
        say(&approval),
    ]);
    terminal.type_line("Tidy up.");
    terminal.wait_for(&format!("● {approval}"));
    model.play([bash("rm -rf notes"), say("Still refused.")]);
    terminal.type_line("Go on.");
    terminal.wait_for("Still refused.");
    assert!(sandbox.exists("notes"));

    model.play([bash("rm -rf notes"), say("It ran.")]);
    terminal.type_line(&approval);
    terminal.wait_for("It ran.");
    assert!(!sandbox.exists("notes"));
}

#[test]
#[ignore = "needs Claude Code and pwsh"]
fn the_powershell_tool_is_judged() {
    let (mut sandbox, model) = with_client(Sandbox::dirty());
    sandbox.set_env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1");
    sandbox.set_env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    model.play(["notes", "dist"].map(|dir| {
        call(
            "PowerShell",
            json!({ "command": format!("Remove-Item {dir} -Recurse") }),
        )
    }));
    // As this user, since an unprivileged one may be unable to reach pwsh.
    sandbox.sh("hookgate install; claude -p go --allowedTools PowerShell </dev/null");
    assert!(
        sandbox.exists("notes")
            && !sandbox.exists("dist")
            && model
                .conversation()
                .contains("would delete uncommitted work")
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_printed_secret_reaches_neither_the_model_nor_the_transcript() {
    const TOKEN: &str = "k3v9x1m7q2w8z5n4";
    let (sandbox, model) = with_client(Sandbox::clean());
    sandbox.write("debug.log", format!("started with {TOKEN}\n"));
    let read = call("Read", json!({ "file_path": sandbox.path("debug.log") }));
    model.play([bash("cat debug.log; cat debug.log >&2"), read, say("Done.")]);
    sandbox
        .as_user(&format!("hookgate install; {UNATTENDED}"))
        .success();
    let transcript = sandbox.sh("cat ~/.claude/projects/*/*.jsonl");
    assert_eq!(
        model
            .conversation()
            .matches("[masked by hookgate: API_TOKEN]")
            .count(),
        3
    );
    assert!(!model.heard().contains(TOKEN));
    assert!(transcript.contains("[masked by hookgate: API_TOKEN]") && !transcript.contains(TOKEN));

    model.play([bash("cat debug.log; exit 3"), say("Done.")]);
    let events = sandbox.as_user(&format!(
        "{UNATTENDED} --output-format stream-json --verbose"
    ));
    events
        .success()
        .stdout(contains("this call printed API_TOKEN"));
}

#[test]
#[ignore = "needs Claude Code"]
fn a_folder_on_the_clients_command_line_is_the_project_too() {
    let (sandbox, model) = with_client(Sandbox::dirty());
    sandbox.write("../other/node_modules/a/index.js", "1\n");
    model.play([bash("rm -r ../other/node_modules"), say("Done.")]);
    sandbox
        .as_user(&format!(
            "hookgate install; {UNATTENDED} --add-dir ../other"
        ))
        .success();
    assert!(!sandbox.exists("../other/node_modules"));
}
