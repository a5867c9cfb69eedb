//! Codex CLI, which has Claude Code's events.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::adapter::{Adapter, Entries, command_line};
use super::answer::{Decision, Reply};
use super::claude;
use super::input::{self, Input};
use super::payload::{self, Event, Payload};
use crate::action::{Action, ToolCall};

pub static ADAPTER: Adapter = Adapter {
    name: "codex",
    decode,
    encode,
    entries,
    mark: None,
    folder: ".codex",
    moved_by: Some(("CODEX_HOME", "")),
    user_file: "hooks.json",
    project_file: ".codex/hooks.json",
    local_file: None,
    other_files: "",
    needs_version: false,
};

fn decode(json: Value) -> Result<Payload> {
    let arguments = input::decoded(&json["tool_input"]);
    let call = || call(json["tool_name"].as_str().context("the payload names no tool")?, &arguments);
let event = match Input(&json).given("hook_event_name").unwrap_or("PreToolUse") {
"PreToolUse" => Event::Tool(call()?),
"PostToolUse" => Event::ToolEnded(call()?, "PostToolUse"),
"UserPromptSubmit" => Event::Prompt,
"Stop" => payload::stop(&json),
        "SessionStart" => Event::SessionStart,
        _ => Event::Other,
    };
    Ok(Payload::around(event, &json)?.within(Input(&arguments).given("workdir")))
}

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let action = match tool {
        "shell" => input.run()?,
        "view_image" => input.read("path", "", ""),
        "update_plan" | "web_search" | "spawn_agent" | "wait_agent" | "request_user_input" => Action::Control,
        _ => return claude::call(tool, arguments),
    };
    Ok(ToolCall::new(tool, action))
}

/// It lets a call through when told to ask.
fn encode(decision: &Decision) -> Reply {
    match decision {
        Decision::Pass => Reply::Silence,
Decision::Tell(text, event) => Reply::context(text, event),
        Decision::Ask(reason) | Decision::Block(reason) | Decision::SendBack(reason) => Reply::Refusal(reason.clone()),
    }
}

fn entries(binary: Option<&Path>) -> Entries {
    let hooks = json!([{ "type": "command", "command": command_line(binary, "codex"), "timeout": 10 }]);
    let (for_tools, plain) = (json!({ "matcher": ".*", "hooks": hooks }), json!({ "hooks": hooks }));
vec![("PreToolUse", for_tools.clone()), ("PostToolUse", for_tools), ("UserPromptSubmit", plain.clone()), ("Stop", plain)]
}
