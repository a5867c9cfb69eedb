//! Windsurf.

use anyhow::Result;
use serde_json::{Value, json};

use super::adapter::{Adapter, command_line};
use super::borrowed;
use super::input::Input;
use super::payload::{Event, Payload};
use crate::action::{Action, ToolCall};
use crate::world::documents;

const EVENTS: [&str; 7] = [
    "pre_run_command",
    "pre_read_code",
    "pre_write_code",
    "pre_mcp_tool_use",
    "post_run_command",
    "post_write_code",
    "pre_user_prompt",
];

pub static ADAPTER: Adapter = Adapter {
    name: "windsurf",
    decode,
    encode: borrowed::encode,
    entries: |binary| {
        EVENTS
            .map(|event| {
                (
                    event,
                    json!({ "command": command_line(binary, "windsurf") }),
                )
            })
            .into()
    },
    mark: None,
    folder: ".codeium/windsurf",
    moved_by: None,
    user_file: "hooks.json",
    project_file: ".windsurf/hooks.json",
    local_file: None,
    other_files: "",
    needs_version: false,
    script: None,
};

fn decode(json: Value) -> Result<Payload> {
    let (fields, info) = (Input(&json), Input(&json["tool_info"]));
    let name = fields.text("agent_action_name");
    let (moment, tool) = name.split_once('_').unwrap_or_default();
    let hunks = documents::items(&info.0["edits"])
        .iter()
        .map(|edit| Input(edit).hunk("old_string", "new_string", ""));
    let action = match tool {
        "run_command" => Some(Action::Run(info.text("command_line"))),
        "read_code" => Some(info.read("file_path", "", "")),
        "write_code" => Some(info.edit("file_path", hunks.collect())),
        "mcp_tool_use" => Some(
            Input(&info.0["mcp_tool_arguments"])
                .mcp(&info.text("mcp_server_name"), &info.text("mcp_tool_name")),
        ),
        _ => None,
    };
    let event = match (moment, action.map(|action| ToolCall::new(tool, action))) {
        ("pre", Some(call)) => Event::Tool(call),
        ("post", Some(call)) => Event::ToolEnded(call, "post"),
        ("pre", None) if tool == "user_prompt" => Event::Prompt,
        _ => Event::Other,
    };
    Ok(Payload {
        session: fields.text("trajectory_id"),
        ..Payload::around(event, &json)?.within(info.given("cwd"))
    })
}
