//! Windsurf.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::adapter::{Adapter, Entries, Evidence, Format, command_line, serves_windows};
use super::claude_compatible;
use super::input::{self, Input};
use super::payload::{Event, Payload};
use crate::action::ToolCall;
use crate::base::documents;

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
    encode: claude_compatible::encode_by_exit_code,
    entries,
    mark: None,
    folder: ".codeium/windsurf",
    moved_by: None,
    user_file: "hooks.json",
    project_file: Some(".windsurf/hooks.json"),
    local_file: None,
    other_files: "",
    format: Format::Hooks,
    evidence: Evidence::Documentation,
};

fn decode(json: Value) -> Result<Payload> {
    let (fields, info) = (Input(&json), Input(&json["tool_info"]));
    let name = fields.text("agent_action_name");
    let (moment, tool) = name.split_once('_').unwrap_or_default();
    let hunks = documents::items(&info.0["edits"])
        .iter()
        .map(|edit| Input(edit).hunk("old_string", "new_string", ""));
    let action = match tool {
        "run_command" => Some(input::in_users_shell(info.text("command_line"))),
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
        ("pre", None) if tool == "user_prompt" => Event::Prompt(info.text("user_prompt")),
        _ => Event::Other,
    };
    Ok(Payload {
        session: fields.text("trajectory_id"),
        ..Payload::around(event, &json)?.within(info.given("cwd"))
    })
}

fn entries(binary: Option<&Path>) -> Entries {
    let line = command_line(binary, "windsurf");
    let mut handler = json!({ "command": line });
    if serves_windows(binary) {
        handler["powershell"] = format!("{line}; exit $LASTEXITCODE").into();
    }
    EVENTS.map(|event| (event, handler.clone())).into()
}
