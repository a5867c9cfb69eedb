//! Claude Code.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::adapter::{Adapter, Entries, Format, Scope};
use super::answer::{Decision, Reply};
use super::input::Input;
use super::payload::Payload;
use super::{claude_compatible, patch};
use crate::action::{Action, ToolCall};
use crate::base::{dirs, documents, text, wildcard};
use crate::world::World;

pub static ADAPTER: Adapter = Adapter {
    name: "claude",
    decode,
    encode,
    entries,
    mark: None,
    folder: ".claude",
    moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
    user_file: "settings.json",
    project_file: Some(".claude/settings.json"),
    local_file: Some(".claude/settings.local.json"),
    other_files: "*/managed-settings.json */managed-settings.d/*.json */hookgate/hooks/hooks.json",
    format: Format::Hooks,
};

const PATH: &str = "file_path notebook_path path";
const CONTROL_TOOLS: &str = "Glob LS LSP NotebookRead WebSearch WebFetch Agent Task* Todo* \
    ExitPlanMode EnterPlanMode AskUserQuestion StructuredOutput ToolSearch Skill SlashCommand \
    BashOutput KillShell KillBash ListMcpResources* ReadMcpResource* CronList SendMessage \
    SendUserMessage ListAgents ReportFindings Sleep ScheduleWakeup";

/// Without the test, the client would tell a teammate who lacks the binary that every call's hook has failed.
const RUN_IF_PRESENT: &str = "if command -v hookgate >/dev/null 2>&1; then exec hookgate hook; fi";
const NOTICE: &str = "echo '{\"systemMessage\": \"This project uses hookgate, which is not on \
    your PATH, so no call is checked. To install it, run install/install.sh from a checkout of \
    hookgate.\"}'";

fn decode(mut json: Value) -> Result<Payload> {
    let fields = Input(&json);
    let name = fields
        .given("hook_event_name")
        .context("the payload names no hook event")?;
    let event = claude_compatible::event(name, &json, &json["tool_input"], call)?;
    let payload = Payload {
        transcript: fields.given("transcript_path").map(text::to_path),
        prompt_id: fields.given("prompt_id").map(str::to_owned),
        ..Payload::around(event, &json)?
    };
    Ok(payload.with_output(&mut json, claude_compatible::OUTPUT, Some("PostToolUse")))
}

/// Other agents borrow these tools' names and arguments, in whole or in part.
pub fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let hunk = |edit| Input(edit).hunk("old_string", "new_string", "replace_all");
    let action = match tool {
        "Bash" => input.run()?,
        "PowerShell" | "powershell" => input.run_powershell()?,
        "Monitor" => input.run().unwrap_or(Action::Unknown),
        "Read" => input.read(PATH, "offset", "limit"),
        "Write" => input.write(PATH, "content"),
        "Edit" => input.edit(PATH, vec![hunk(arguments)]),
        "MultiEdit" => input.edit(
            PATH,
            documents::items(&arguments["edits"])
                .iter()
                .map(hunk)
                .collect(),
        ),
        "NotebookEdit" => input.append(PATH, "new_source"),
        "Delete" => input.delete(PATH),
        "Grep" if arguments["output_mode"] == "content" => input.search("path paths", "glob"),
        "Grep" => Action::Control,
        "apply_patch" => patch::action(&input.text("command input")),
        // VS Code's Copilot runs these entries with tools of its own.
        "run_in_terminal" => input.run_in_native_shell()?,
        "read_file" => input.read("filePath", "startLine offset", "limit"),
        "create_file" => input.write("filePath", "content"),
        "replace_string_in_file" => {
            input.edit("filePath", vec![input.hunk("oldString", "newString", "")])
        }
        "ExitWorktree" => exit_worktree(arguments),
        _ => other_tool(tool, input),
    };
    Ok(ToolCall::new(tool, action))
}

fn exit_worktree(arguments: &Value) -> Action {
    if arguments["action"] != "remove" {
        Action::Control
    } else if arguments["discard_changes"] == true {
        Action::DiscardWorktree
    } else {
        Action::Unknown
    }
}

fn other_tool(tool: &str, input: Input) -> Action {
    match tool
        .strip_prefix("mcp__")
        .map(|name| name.rsplit_once("__").unwrap_or(("", name)))
    {
        // A front end may serve its own stand-ins for these.
        Some((_, "AskUserQuestion" | "ExitPlanMode" | "EnterPlanMode" | "TodoWrite")) => {
            Action::Control
        }
        Some((server, tool)) => input.mcp(server, tool),
        None if wildcard::any_of(CONTROL_TOOLS, tool) => Action::Control,
        None => Action::Unknown,
    }
}

fn encode(decision: &Decision) -> Reply {
    match decision {
        Decision::Pass => Reply::Silence,
        Decision::Tell(text, event) => Reply::context(text, event),
        Decision::Replace(output, text) => Reply::updated_output(output, text),
        Decision::Ask(reason) => Reply::permission("ask", reason),
        // In a terminal, the client shows a refused stop as a hook's failure.
        Decision::SendBack(reason)
            if std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry == "cli") =>
        {
            Reply::context(reason, "Stop")
        }
        Decision::SendBack(reason) => Reply::send_back(reason),
        Decision::Block(reason) => Reply::denial(reason),
    }
}

fn entries(binary: Option<&Path>) -> Entries {
    let in_shell =
        |command: String| json!({ "type": "command", "command": command, "timeout": 10 });
    let (handler, at_start) = match binary {
        Some(binary) => {
            let handler = json!({ "type": "command", "command": text::verbatim(binary), "args": ["hook"], "timeout": 10 });
            (handler.clone(), handler)
        }
        None => (
            in_shell(RUN_IF_PRESENT.into()),
            in_shell(format!("{RUN_IF_PRESENT}; {NOTICE}")),
        ),
    };
    vec![
        ("PreToolUse", json!({ "matcher": "*", "hooks": [handler] })),
        ("PostToolUse", json!({ "matcher": "*", "hooks": [handler] })),
        (
            "PostToolUseFailure",
            json!({ "matcher": "*", "hooks": [handler] }),
        ),
        ("UserPromptSubmit", json!({ "hooks": [handler] })),
        ("DirectoryAdded", json!({ "hooks": [handler] })),
        ("Stop", json!({ "hooks": [handler] })),
        (
            "SessionStart",
            json!({ "matcher": "startup", "hooks": [at_start] }),
        ),
    ]
}

/// Whether `path` is a plan file or the client's memory, which it writes in every mode.
pub fn is_own_note(world: &World, path: &Path) -> bool {
    let folder = dirs::real(&ADAPTER.user_folder());
    let is_memory = path
        .strip_prefix(folder.join("projects"))
        .is_ok_and(|below| below.iter().nth(1) == Some("memory".as_ref()));
    if is_memory || path.starts_with(folder.join("plans")) {
        return true;
    }
    let Some(project) = world.project.roots().first() else {
        return false;
    };
    let configured = [Scope::Local, Scope::Project, Scope::User]
        .into_iter()
        .find_map(|scope| {
            let settings = world.document(&ADAPTER.settings_path(scope, project).ok()?);
            Some(world.disk().resolve(
                project,
                &text::to_path(settings["plansDirectory"].as_str()?),
                true,
            ))
        });
    configured.is_some_and(|plans| {
        path == plans || (path.starts_with(plans) && path.extension() == Some("md".as_ref()))
    })
}
