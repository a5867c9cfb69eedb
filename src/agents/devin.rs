//! Devin, the default agent of the editor that was Windsurf. It has Claude Code's events, and runs its entries too.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::adapter::{Adapter, Entries, Evidence, Format, command_line};
use super::claude_compatible::{self, Output};
use super::claude_tools;
use super::input::{self, Input};
use crate::action::{Action, ToolCall};
use crate::base::text::among;

pub static ADAPTER: Adapter = Adapter {
    name: "devin",
    decode: |json| claude_compatible::decode(json, call, input::DIRECTORY, Output::Final),
    encode: claude_compatible::encode_by_exit_code,
    entries,
    mark: Some("DEVIN_PROJECT_DIR"),
    folder: ".config/devin",
    moved_by: None,
    user_file: "config.json",
    project_file: Some(".devin/hooks.v1.json"),
    local_file: None,
    other_files: "*/.devin/config.json */.devin/config.local.json",
    format: Format::Events,
    evidence: Evidence::Documentation,
};

const CONTROL_TOOLS: &str = "glob get_output kill_shell webfetch todo_write exit_plan_mode skill run_subagent \
    read_subagent request_scope mcp_list_servers mcp_list_tools";

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let action = match tool {
        "read" | "notebook_read" => claude_tools::call("Read", arguments)?.action,
        "write" => claude_tools::call("Write", arguments)?.action,
        "edit" => claude_tools::call("Edit", arguments)?.action,
        "grep" => input.search("path", "glob_pattern"),
        "write_to_process" => input::in_users_shell(input.text("text_input")),
        "mcp_call_tool" => {
            let (server, name) = (input.text("server_name"), input.text("tool_name"));
            return claude_tools::call(
                &format!("mcp__{server}__{name}"),
                &input::decoded(&arguments["arguments"]),
            );
        }
        _ if among(tool, CONTROL_TOOLS) => Action::Control,
        // Its shell, `exec`, is among these.
        _ => return claude_tools::call(tool, arguments),
    };
    Ok(ToolCall::new(tool, action))
}

fn entries(binary: Option<&Path>) -> Entries {
    let hooks =
        json!([{ "type": "command", "command": command_line(binary, "devin"), "timeout": 10 }]);
    let events = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"];
    events
        .map(|event| (event, json!({ "matcher": "", "hooks": hooks })))
        .into()
}
