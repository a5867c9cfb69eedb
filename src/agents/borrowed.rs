//! What the agents that have borrowed Claude Code's events share. None of them can ask the person.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::adapter::{Entries, command_line};
use super::answer::{Decision, Reply};
use super::input::{self, Input};
use super::payload::{self, Event, Payload};
use crate::action::ToolCall;

pub fn decode(json: &Value, call: fn(&str, &Value) -> Result<ToolCall>) -> Result<Payload> {
    let arguments = input::decoded(&json["tool_input"]);
    let call = || {
        call(
            json["tool_name"]
                .as_str()
                .context("the payload names no tool")?,
            &arguments,
        )
    };
    let event = match Input(json).given("hook_event_name").unwrap_or("PreToolUse") {
        "PreToolUse" => Event::Tool(call()?),
        "PostToolUse" => Event::ToolEnded(call()?, "PostToolUse"),
        "PostToolUseFailure" => Event::ToolEnded(call()?, "PostToolUseFailure"),
        "UserPromptSubmit" => Event::Prompt,
        "Stop" => payload::stop(json),
        "SessionStart" => Event::SessionStart,
        _ => Event::Other,
    };
    Ok(Payload::around(event, json)?.within(Input(&arguments).given("workdir directory")))
}

pub fn encode(decision: &Decision) -> Reply {
    match decision {
        Decision::Pass => Reply::Silence,
        Decision::Tell(text, event) => Reply::context(text, event),
        Decision::Ask(reason) | Decision::Block(reason) | Decision::SendBack(reason) => {
            Reply::Refusal(reason.clone())
        }
    }
}

pub fn entries(binary: Option<&Path>, agent: &str, after_a_call: &[&'static str]) -> Entries {
    let hooks =
        json!([{ "type": "command", "command": command_line(binary, agent), "timeout": 10 }]);
    let for_tools = ["PreToolUse"]
        .iter()
        .chain(after_a_call)
        .map(|event| (*event, json!({ "matcher": ".*", "hooks": hooks })));
    for_tools
        .chain(["UserPromptSubmit", "Stop"].map(|event| (event, json!({ "hooks": hooks }))))
        .collect()
}
