//! Cline. A hook file's refusal ends its whole task, so we install a plugin, which can skip one call.
//! The plugin sends what a hook file gets, so both are understood.

use anyhow::Result;
use serde_json::{Value, json};

use super::adapter::{Adapter, Evidence, Format};
use super::answer::{Decision, Reply};
use super::input::{self, Input};
use super::patch;
use super::payload::{Event, Payload};
use crate::action::{Action, Search, ToolCall};
use crate::base::Dialect;
use crate::base::text::{self, among};
use crate::base::{PathStyle, documents};
use crate::languages::powershell;

pub static ADAPTER: Adapter = Adapter {
    name: "cline",
    decode,
    encode,
    entries: |_| Vec::new(),
    mark: None,
    folder: ".cline",
    moved_by: Some(("CLINE_DIR", "")),
    user_file: "plugins/hookgate.js",
    project_file: Some(".cline/plugins/hookgate.js"),
    local_file: None,
    other_files: "",
    format: Format::Plugin(include_str!("cline.js")),
    evidence: Evidence::RealRuns,
};

const PATH: &str = "path file_path filePath";
const CONTROL_TOOLS: &str = "search_codebase fetch_web_content skills ask_question submit_and_exit \
    spawn_agent list_files list_code_definition_names ask_followup_question attempt_completion plan_mode_respond";

fn decode(mut json: Value) -> Result<Payload> {
    let fields = Input(&json);
    let event = match fields.given("hookName").unwrap_or("PreToolUse") {
        "PreToolUse" | "tool_call" => Event::Tool(call_in(&json, "preToolUse")?),
        "PostToolUse" | "tool_result" => {
            Event::ToolEnded(call_in(&json, "postToolUse")?, "PostToolUse")
        }
        "UserPromptSubmit" | "prompt_submit" => {
            let message = super::payload::text_of(&json["userPromptSubmit"]["prompt"]);
            Event::Prompt(as_typed(&message).unwrap_or(&message).to_owned())
        }
        _ => Event::Other,
    };
    let common = json!({
        "workspace_roots": json["workspaceRoots"], "session_id": json["taskId"], "tool_use_id": json["tool_call"]["id"],
    });
    // Only our plugin sends the output, and only it can replace that.
    Ok(Payload::around(event, &common)?.with_output(
        &mut json,
        "tool_response",
        Some("PostToolUse"),
    ))
}

/// Cline wraps a message in `<user_input mode="act">`.
fn as_typed(message: &str) -> Option<&str> {
    let (_, inside) = message.strip_prefix("<user_input")?.split_once('>')?;
    inside.strip_suffix("</user_input>")
}

/// The CLI gives the arguments as they are. The editor has only `summary`, in which each is a string.
fn call_in(json: &Value, summary: &str) -> Result<ToolCall> {
    if let Some(tool) = json["tool_call"]["name"].as_str() {
        return call(tool, &json["tool_call"]["input"]);
    }
    let tool = Input(&json[summary]).text("toolName tool");
    call(&tool, &json[summary]["parameters"])
}

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let action = match tool {
        "run_commands" => {
            let script = as_one_script(&items(arguments, "commands"));
            input::in_native_shell(script, Dialect::Bash)
        }
        "execute_command" => input.run_in_native_shell(Dialect::of_user())?,
        "read_files" => read(&items(arguments, "files paths file_paths")),
        "read_file" => input.read(PATH, "", ""),
        "editor" if input.given("old_text").is_some() => {
            input.edit(PATH, vec![input.hunk("old_text", "new_text", "")])
        }
        "editor" if !arguments["insert_line"].is_null() => input.append(PATH, "new_text"),
        "editor" | "write_to_file" => input.write(PATH, "new_text content"),
        "replace_in_file" => input.append(PATH, "diff"),
        "apply_patch" => patch::action(
            arguments
                .as_str()
                .or(input.given("input"))
                .unwrap_or_default(),
        ),
        "use_mcp_tool" => Input(&input::decoded(&arguments["arguments"]))
            .mcp(&input.text("server_name"), &input.text("tool_name")),
        _ if among(tool, CONTROL_TOOLS) => Action::Control,
        _ => match tool.split_once("__") {
            Some((server, name)) => input.mcp(server, name),
            None => input.unknown_tool(),
        },
    };
    Ok(ToolCall::new(tool, action))
}

/// Cline takes a list under one of `keys`, a bare list, or a single item in place of either.
fn items(arguments: &Value, keys: &str) -> Vec<Value> {
    let listed = keys
        .split(' ')
        .find_map(|key| arguments.get(key))
        .unwrap_or(arguments);
    let unwrapped: Option<Vec<Value>> = listed
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok());
    match (unwrapped, listed) {
        (Some(items), _) => items,
        (None, Value::Array(items)) => items.clone(),
        (None, item) => vec![item.clone()],
    }
}

fn command_line(command: &Value) -> String {
    if let Some(line) = command.as_str() {
        return line.to_owned();
    }
    let mut words = vec![Input(command).text("command cmd")];
    words.extend(
        documents::strings(&command["args"])
            .into_iter()
            .map(text::quote),
    );
    words.join(" ")
}

/// Each command starts in a shell of its own.
fn as_one_script(commands: &[Value]) -> String {
    if let [command] = commands {
        return command_line(command);
    }
    let apart = |command: &Value| {
        let line = command_line(command);
        if PathStyle::native().is_windows() {
            format!("powershell -Command {}", powershell::quote(&line))
        } else {
            format!("bash -c {}", text::quote(&line))
        }
    };
    commands.iter().map(apart).collect::<Vec<_>>().join("\n")
}

/// Reading several files shows what a search for every line would.
fn read(files: &[Value]) -> Action {
    let path = |file: &Value| {
        file.as_str()
            .or(Input(file).given(PATH))
            .unwrap_or_default()
            .to_owned()
    };
    match files {
        [file] => Action::Read {
            path: path(file),
            lines: 0..usize::MAX,
        },
        _ => Action::Search(Search {
            paths: files.iter().map(path).collect(),
            ..Search::default()
        }),
    }
}

fn encode(decision: &Decision) -> Reply {
    Reply::Json(match decision {
        Decision::Pass => json!({ "cancel": false }),
        Decision::Tell(text, _) => json!({ "cancel": false, "contextModification": text }),
        Decision::Replace(output, text) => {
            json!({ "cancel": false, "contextModification": text, "updatedToolOutput": output })
        }
        Decision::Ask(reason) | Decision::Block(reason) | Decision::SendBack(reason) => {
            json!({ "cancel": true, "errorMessage": reason })
        }
    })
}
