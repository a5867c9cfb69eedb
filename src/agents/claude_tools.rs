//! Claude Code's built-in tools. Other agents borrow their names and arguments, in whole or in part.

use anyhow::Result;
use serde_json::Value;

use super::input::{self, Input};
use super::{patch, vscode_tools};
use crate::action::{Action, ToolCall};
use crate::base::text::among;
use crate::base::{documents, wildcard};

const PATH: &str = "file_path notebook_path path";
const CONTROL_TOOLS: &str = "Glob LS LSP NotebookRead WebSearch WebFetch Agent Task* Todo* \
    ExitPlanMode EnterPlanMode AskUserQuestion StructuredOutput ToolSearch Skill SlashCommand \
    BashOutput KillShell KillBash ListMcpResources* ReadMcpResource* CronList SendMessage \
    SendUserMessage ListAgents ReportFindings Sleep ScheduleWakeup WaitForMcpServers RefreshMcpTools \
    SubagentHandback ReadNotifications PushNotification ProposeSkills ProposeGoal \
    ShowOnboardingRolePicker OfferChromeSetup";
/// The values of `action` or `method` with which a tool for claude.ai only reads.
const READING_ACTIONS: &str = "list get read list_types list_assets list_runs get_run_log status watch unwatch \
    project_info project_read project_search project_memory_list project_memory_read";

pub fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let hunk = |edit| Input(edit).hunk("old_string", "new_string", "replace_all");
    let action = match tool {
        "Bash" => input.run()?,
        "PowerShell" | "powershell" => input.run_powershell()?,
        // Without a command it listens to a WebSocket.
        "Monitor" => input.run().unwrap_or(Action::Control),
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
        "ExitWorktree" => exit_worktree(arguments),
        "Projects" | "Artifact" | "RemoteTrigger" => on_claude_ai(input),
        _ if wildcard::any_of(CONTROL_TOOLS, tool) => Action::Control,
        _ => return other_call(tool, input),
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

fn on_claude_ai(input: Input) -> Action {
    if input
        .given("action method")
        .is_some_and(|action| among(action, READING_ACTIONS))
    {
        return Action::Control;
    }
    let named =
        ["local_path", "file_path", "file_paths"].map(|key| documents::strings(&input.0[key]));
    Action::Upload {
        paths: named.into_iter().flatten().map(str::to_owned).collect(),
        text: input.text("content"),
        host: "claude.ai",
    }
}

fn other_call(tool: &str, input: Input) -> Result<ToolCall> {
    let of_server = tool
        .strip_prefix("mcp__")
        .map(|name| name.rsplit_once("__").unwrap_or(("", name)));
    let action = match of_server {
        // A front end may serve its own stand-ins for these.
        Some((_, "AskUserQuestion" | "ExitPlanMode" | "EnterPlanMode" | "TodoWrite")) => {
            Action::Control
        }
        Some((server, tool)) => input.mcp(server, tool),
        None => match input::call_of_server(tool, input) {
            Some(call) => return Ok(call),
            // VS Code runs these entries with tools of its own, and sets nothing that would tell it apart.
            None => vscode_tools::action(tool, input)?.unwrap_or_else(|| input.unknown_tool()),
        },
    };
    Ok(ToolCall::new(tool, action))
}
