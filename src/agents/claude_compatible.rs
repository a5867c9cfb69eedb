//! What the agents that have borrowed Claude Code's events share. None of them can ask the person.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::adapter::{Entries, command_line};
use super::answer::{Decision, Reply};
use super::input::{self, Input};
use super::payload::{self, Event, Payload};
use crate::action::ToolCall;
use crate::base::text;

/// The fields in which a call's output may come.
pub const OUTPUT: &str = "tool_response tool_output error";

/// Fires in place of `PreToolUse` for a command in a skill's text, as in `` !`git status` ``.
pub const SKILL_COMMAND: &str = "PreSkillShellCommand";

pub type Decoder = fn(&str, &Value) -> Result<ToolCall>;

/// The event that Claude Code has under this name.
pub fn event(name: &str, json: &Value, arguments: &Value, call: Decoder) -> Result<Event> {
    let call = || {
        let tool = Input(json)
            .given("tool_name")
            .context("the payload names no tool")?;
        call(tool, arguments)
    };
    Ok(match name {
        "PreToolUse" | SKILL_COMMAND => Event::Tool(call()?),
        "PostToolUse" => Event::ToolEnded(call()?, "PostToolUse"),
        "PostToolUseFailure" => Event::ToolEnded(call()?, "PostToolUseFailure"),
        "UserPromptSubmit" => payload::prompt(&json["prompt"]),
        "Stop" => payload::stop(json),
        "SessionStart" => Event::SessionStart,
        "DirectoryAdded" => Event::FolderAdded(text::to_path(&Input(json).text("directory"))),
        _ => Event::Other,
    })
}

/// Whether an agent lets the answer to `PostToolUse` replace a call's output.
#[derive(PartialEq)]
pub enum Output {
    Replaceable,
    Final,
}

/// `directory_key` is the argument in which the agent's shell tool takes a directory.
pub fn decode(
    mut json: Value,
    call: Decoder,
    directory_key: &str,
    output: Output,
) -> Result<Payload> {
    let arguments = input::decoded(&json["tool_input"]);
    let name = Input(&json)
        .given("hook_event_name")
        .unwrap_or("PreToolUse");
    let event = event(name, &json, &arguments, call)?;
    let directory = Input(&arguments).directory_of_command(directory_key);
    let payload = Payload::around(event, &json)?.within(directory);
    Ok(payload.with_output(
        &mut json,
        OUTPUT,
        (output == Output::Replaceable).then_some("PostToolUse"),
    ))
}

pub fn encode(decision: &Decision) -> Reply {
    match decision {
        Decision::Pass => Reply::Silence,
        Decision::Tell(text, event) => Reply::context(text, event),
        Decision::Replace(output, text) => Reply::updated_output(output, text),
        Decision::Ask(reason) | Decision::Block(reason) => Reply::denial(reason),
        Decision::SendBack(reason) => Reply::send_back(reason),
    }
}

/// For an agent that reads no refusal in JSON, and gets the exit code unchanged on Windows too.
pub fn encode_by_exit_code(decision: &Decision) -> Reply {
    match decision {
        Decision::Ask(reason) | Decision::Block(reason) | Decision::SendBack(reason) => {
            Reply::Refusal(reason.clone())
        }
        _ => encode(decision),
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
