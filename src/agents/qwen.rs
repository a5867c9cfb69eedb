//! Qwen Code, which has Claude Code's events and Gemini CLI's tools.

use anyhow::Result;
use serde_json::{Value, json};

use super::adapter::{Adapter, Evidence, Format};
use super::answer::{Decision, Reply, as_one_text};
use super::claude_compatible::Output;
use super::input::Input;
use super::{claude_compatible, claude_tools, gemini};
use crate::action::{Action, ToolCall};

pub static ADAPTER: Adapter = Adapter {
    name: "qwen",
    decode: |json| claude_compatible::decode(json, call, "directory", Output::Replaceable),
    encode,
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
    evidence: Evidence::RealRuns,
};

/// The model gets a stop's reason in place of the output, and the turn goes on all the same.
fn encode(decision: &Decision) -> Reply {
    match decision {
        Decision::Replace(output, text) => {
            Reply::Json(json!({ "continue": false, "stopReason": as_one_text(output, text) }))
        }
        _ => claude_compatible::encode(decision),
    }
}

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    match tool {
        "tool_call" => call(
            &Input(arguments).text("name"),
            &super::input::decoded(&arguments["arguments"]),
        ),
        "edit" => claude_tools::call("Edit", arguments),
        "agent" | "todo_write" | "skill" | "ask_user_question" => {
            Ok(ToolCall::new(tool, Action::Control))
        }
        _ if tool.starts_with("mcp__") => claude_tools::call(tool, arguments),
        _ => gemini::call(tool, Input(arguments)),
    }
}
