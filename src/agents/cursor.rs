//! Cursor.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::adapter::{Adapter, Entries, Evidence, Format, command_line};
use super::answer::{Decision, Reply};
use super::claude_tools;
use super::input::{self, Input};
use super::payload::{self, Event, Payload};
use crate::action::ToolCall;
use crate::base::Dialect;

pub static ADAPTER: Adapter = Adapter {
    name: "cursor",
    decode,
    encode,
    entries,
    mark: Some("CURSOR_PROJECT_DIR"),
    folder: ".cursor",
    moved_by: None,
    user_file: "hooks.json",
    project_file: Some(".cursor/hooks.json"),
    local_file: None,
    other_files: "",
    format: Format::VersionedHooks,
    evidence: Evidence::Documentation,
};

/// How the name of an MCP tool begins, which is the only kind whose output can be replaced.
const MCP: &str = "MCP:";

fn decode(mut json: Value) -> Result<Payload> {
    let arguments = input::decoded(&json["tool_input"]);
    let tool = || {
        json["tool_name"]
            .as_str()
            .context("the payload names no tool")
    };
    let is_repeat = json["loop_count"].as_u64() > Some(0) || json["status"] == "aborted";
    let name = Input(&json)
        .given("hook_event_name")
        .unwrap_or("preToolUse");
    let server = Input(&json).given("mcp_server_name").unwrap_or("cursor");
    let call = |tool: &str, arguments| match tool.strip_prefix(MCP) {
        Some(tool) => call(&format!("mcp__{server}__{tool}"), arguments),
        None => call(tool, arguments),
    };
    let event = match name {
        "beforeShellExecution" => Event::Tool(call("Shell", &json)?),
        "beforeReadFile" => Event::Tool(call("Read", &json)?),
        "beforeMCPExecution" => Event::Tool(call(
            &format!("{MCP}{}", tool()?.trim_start_matches(MCP)),
            &arguments,
        )?),
        "preToolUse" | "PreToolUse" => Event::Tool(call(tool()?, &arguments)?),
        "postToolUseFailure" | "PostToolUseFailure" => {
            Event::ToolEnded(call(tool()?, &arguments)?, "PostToolUseFailure")
        }
        "postToolUse" | "PostToolUse" => {
            Event::ToolEnded(call(tool()?, &arguments)?, "postToolUse")
        }
        "beforeSubmitPrompt" | "UserPromptSubmit" => payload::prompt(&json["prompt"]),
        "stop" | "Stop" if !is_repeat => payload::stop(&json),
        "SessionStart" => Event::SessionStart,
        _ => Event::Other,
    };
    let is_of_mcp = tool().is_ok_and(|tool| tool.starts_with(MCP));
    let mut payload = Payload {
        // It reads `ask` at the other events too, and lets the call through.
        can_ask: matches!(name, "beforeShellExecution" | "beforeMCPExecution"),
        ..Payload::around(event, &json)?.within(Input(&arguments).given("working_directory"))
    };
    if let Event::Tool(call) | Event::ToolEnded(call, _) = &mut payload.event {
        // Only some events have an id, so it cannot tie the end of a call to its start.
        call.id = None;
    }
    Ok(payload.with_output(
        &mut json,
        "tool_output error_message",
        is_of_mcp.then_some("postToolUse"),
    ))
}

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let action = match tool {
        "Shell" => input.run_in_native_shell(Dialect::of_user())?,
        "Write" => input.write("file_path path", "content contents"),
        "Grep" if input.given("output_mode").is_none() => input.search("path file_path", "glob"),
        _ => return claude_tools::call(tool, arguments),
    };
    Ok(ToolCall::new(tool, action))
}

fn encode(decision: &Decision) -> Reply {
    let permission = |permission: &str, reason: &str| {
        Reply::Json(
            json!({ "permission": permission, "user_message": reason, "agent_message": reason }),
        )
    };
    match decision {
        // It may take an empty answer for a broken hook, and block.
        Decision::Pass => Reply::Json(json!({})),
        Decision::Tell(text, _) => Reply::Json(json!({ "additional_context": text })),
        Decision::Replace(output, text) => Reply::Json(
            json!({ "updated_mcp_tool_output": input::decoded(output), "additional_context": text }),
        ),
        Decision::Ask(reason) => permission("ask", reason),
        Decision::Block(reason) => permission("deny", reason),
        Decision::SendBack(reason) => Reply::Json(json!({ "followup_message": reason })),
    }
}

fn entries(binary: Option<&Path>) -> Entries {
    let command = command_line(binary, "cursor");
    let events = [
        "beforeShellExecution",
        "beforeReadFile",
        "beforeMCPExecution",
        "beforeSubmitPrompt",
        "stop",
    ];
    let mut entries = Vec::from(events.map(|event| (event, json!({ "command": command }))));
    entries.push((
        "preToolUse",
        json!({ "command": command, "matcher": "Write|Delete|Grep" }),
    ));
    // Only these two can tell the model anything after a call.
    let after_a_call = json!({ "command": command, "matcher": "Shell|Write|Delete|MCP:.*" });
    entries
        .extend(["postToolUse", "postToolUseFailure"].map(|event| (event, after_a_call.clone())));
    entries
}
