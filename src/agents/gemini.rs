//! Gemini CLI.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::adapter::{Adapter, Entries, Evidence, Format, command_line};
use super::answer::{Decision, Reply, as_one_text};
use super::input::{self, Input};
use super::payload::{self, Event, Payload};
use crate::action::{Action, ToolCall};
use crate::base::Dialect;
use crate::base::text::among;

pub static ADAPTER: Adapter = Adapter {
    name: "gemini",
    decode,
    encode,
    entries,
    mark: None,
    folder: ".gemini",
    moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
    user_file: "settings.json",
    project_file: Some(".gemini/settings.json"),
    local_file: None,
    other_files: "",
    format: Format::Hooks,
    evidence: Evidence::RealRuns,
};

const PATH: &str = "file_path absolute_path";
const CONTROL_TOOLS: &str = "glob list_directory web_fetch google_web_search get_internal_docs \
    write_todos update_topic ask_user enter_plan_mode exit_plan_mode activate_skill invoke_agent \
    read_background_output list_background_processes";

fn decode(mut json: Value) -> Result<Payload> {
    let input = Input(&json["tool_input"]);
    let call = || match json["tool_name"]
        .as_str()
        .context("the payload names no tool")?
    {
        // Qwen Code shares the other tools, but has a shell of its own.
        tool @ "run_shell_command" => Ok(ToolCall::new(
            tool,
            input.run_in_native_shell(Dialect::Bash)?,
        )),
        tool => call(tool, input),
    };
    let event = match Input(&json)
        .given("hook_event_name")
        .unwrap_or("BeforeTool")
    {
        "BeforeTool" => Event::Tool(call()?),
        "AfterTool" => Event::ToolEnded(call()?, "AfterTool"),
        "BeforeAgent" => payload::prompt(&json["prompt"]),
        "AfterAgent" => payload::stop(&json),
        "SessionStart" => Event::SessionStart,
        _ => Event::Other,
    };
    let payload = Payload::around(event, &json)?.within(input.given("dir_path"));
    Ok(payload.with_output(&mut json, "tool_response", Some("AfterTool")))
}

pub fn call(tool: &str, input: Input) -> Result<ToolCall> {
    if let Some(call) = input::call_of_server(tool, input) {
        return Ok(call);
    }
    let action = match tool {
        "run_shell_command" => input.run()?,
        "read_file" => input.read(PATH, "offset start_line", "limit"),
        "write_file" => input.write(PATH, "content"),
        "replace" => input.edit(
            PATH,
            vec![input.hunk("old_string", "new_string", "allow_multiple")],
        ),
        "grep_search" | "search_file_content" if input.0["names_only"] == true => Action::Control,
        "grep_search" | "search_file_content" => input.search("path", "include_pattern include"),
        tool if among(tool, CONTROL_TOOLS) => Action::Control,
        _ => input.unknown_tool(),
    };
    Ok(ToolCall::new(tool, action))
}

/// It cannot ask. It obeys exit 2 as well, but then tells the person that the hook failed.
fn encode(decision: &Decision) -> Reply {
    match decision {
        Decision::Pass => Reply::Silence,
        Decision::Tell(text, event) => Reply::context(text, event),
        // After a call, the model gets a denial's reason in place of the output.
        Decision::Replace(output, text) => {
            Reply::Json(json!({ "decision": "deny", "reason": as_one_text(output, text) }))
        }
        Decision::Ask(reason) | Decision::Block(reason) | Decision::SendBack(reason) => {
            Reply::Json(json!({ "decision": "deny", "reason": reason }))
        }
    }
}

fn entries(binary: Option<&Path>) -> Entries {
    let command = command_line(binary, "gemini");
    let hooks =
        json!([{ "name": "hookgate", "type": "command", "command": command, "timeout": 10_000 }]);
    let (for_tools, plain) = (
        json!({ "matcher": ".*", "hooks": hooks }),
        json!({ "hooks": hooks }),
    );
    vec![
        ("BeforeTool", for_tools.clone()),
        ("AfterTool", for_tools),
        ("BeforeAgent", plain.clone()),
        ("AfterAgent", plain),
    ]
}
