//! Kimi Code, which has Claude Code's events and nearly its tools.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::adapter::{Adapter, Entries, Evidence, Format, command_line};
use super::claude_compatible::Output;
use super::input::Input;
use super::{claude_compatible, claude_tools};
use crate::action::{Action, ToolCall};
use crate::base::text::among;

pub static ADAPTER: Adapter = Adapter {
    name: "kimi",
    decode: |json| claude_compatible::decode(json, call, "cwd", Output::Final),
    encode: claude_compatible::encode_by_exit_code,
    entries,
    mark: None,
    folder: ".kimi-code",
    moved_by: Some(("KIMI_CODE_HOME", "")),
    user_file: "config.toml",
    project_file: None,
    local_file: None,
    other_files: "",
    format: Format::Tables,
    evidence: Evidence::RealRuns,
};

const EVENTS: [&str; 5] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "UserPromptSubmit",
    "Stop",
];
const CONTROL_TOOLS: &str =
    "AgentSwarm FetchURL WaitFor CreateGoal GetGoal UpdateGoal SetGoalBudget";

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let action = match tool {
        "Read" | "ReadMediaFile" => input.read("path", "line_offset", "n_lines"),
        "Write" if arguments["mode"] == "append" => input.append("path", "content"),
        _ if among(tool, CONTROL_TOOLS) => Action::Control,
        _ => return claude_tools::call(tool, arguments),
    };
    Ok(ToolCall::new(tool, action))
}

/// A key that Kimi Code does not know makes it reject the whole file.
fn entries(binary: Option<&Path>) -> Entries {
    let handler = json!({ "command": command_line(binary, "kimi"), "timeout": 10 });
    EVENTS.map(|event| (event, handler.clone())).into()
}
