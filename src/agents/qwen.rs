//! Qwen Code, which has Claude Code's events and Gemini CLI's tools.

use anyhow::Result;
use serde_json::Value;

use super::adapter::{Adapter, Format};
use super::input::Input;
use super::{claude, claude_compatible, gemini};
use crate::action::{Action, ToolCall};

pub static ADAPTER: Adapter = Adapter {
    name: "qwen",
    decode: |json| claude_compatible::decode(&json, call, "directory"),
    encode: claude_compatible::encode,
    entries: |binary| {
        claude_compatible::entries(binary, "qwen", &["PostToolUse", "PostToolUseFailure"])
    },
    mark: None,
    folder: ".qwen",
    moved_by: None,
    user_file: "settings.json",
    project_file: Some(".qwen/settings.json"),
    local_file: None,
    other_files: "",
    format: Format::Hooks,
};

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    match tool {
        "tool_call" => call(
            &Input(arguments).text("name"),
            &super::input::decoded(&arguments["arguments"]),
        ),
        "edit" => claude::call("Edit", arguments),
        "agent" | "todo_write" | "skill" | "ask_user_question" => {
            Ok(ToolCall::new(tool, Action::Control))
        }
        _ if tool.starts_with("mcp__") => claude::call(tool, arguments),
        _ => gemini::call(tool, Input(arguments)),
    }
}
