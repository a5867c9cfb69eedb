//! Codex's transcripts, which it calls rollouts. Its tools have other names there than in a hook's payload.

use anyhow::Result;
use serde_json::{Value, json};

use super::reader::{Reader, RecordedCall, Session, has_any};
use crate::action::{Action, ToolCall};
use crate::agents::input::{self, Input};
use crate::agents::{codex, payload};
use crate::base::text::{self, among};

pub fn has_written(entry: &Value) -> bool {
    let kinds = "session_meta turn_context response_item event_msg";
    entry["payload"].is_object() && among(&Input(entry).text("type"), kinds)
}

pub struct Rollout;

impl Reader for Rollout {
    fn is_concerned_by(&self, line: &[u8]) -> bool {
        has_any(line, ["_call\"", "\"turn_context\"", "\"session_meta\""])
    }

    fn calls_in(&mut self, entry: &Value, session: &mut Session) -> Vec<RecordedCall> {
        let item = &entry["payload"];
        let fields = Input(item);
        if entry["type"] != "response_item" {
            // A fork repeats its parent's entries after its own first one.
            if entry["type"] == "session_meta" && session.id.is_empty() {
                session.id = fields.text("id");
            }
            if entry["type"] != "event_msg" {
                session.cwd = fields
                    .given("cwd")
                    .map(text::to_path)
                    .or(session.cwd.take());
            }
            return Vec::new();
        }
        let name = fields.text("name");
        let (tool, arguments) = match fields.text("type").as_str() {
            "function_call" => (
                in_namespace(fields.given("namespace"), name),
                input::decoded(&item["arguments"]).into_owned(),
            ),
            "custom_tool_call" => (name, json!({ "input": item["input"] })),
            "local_shell_call" => ("shell".to_owned(), item["action"].clone()),
            _ => {
                // Codex puts the project's instructions and its surroundings before the person's words.
                let message = payload::text_of(&item["content"]);
                if item["role"] == "user"
                    && session.opening.is_empty()
                    && !message.starts_with(['<', '#'])
                {
                    session.opening = message;
                }
                return Vec::new();
            }
        };
        vec![RecordedCall {
            id: fields.given("call_id").map(str::to_owned),
            call: call(&tool, &arguments),
            directory: Input(&arguments).given(input::DIRECTORY).map(str::to_owned),
        }]
    }
}

fn in_namespace(namespace: Option<&str>, name: String) -> String {
    match namespace.filter(|namespace| namespace.starts_with("mcp__")) {
        Some(server) => format!("{}__{name}", server.trim_end_matches('_')),
        None => name,
    }
}

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    match tool {
        "shell" | "container.exec" | "shell_command" | "exec_command" => {
            codex::call("Bash", &json!({ "command": Input(arguments).command() }))
        }
        // No hook sees what is typed into a running program.
        "write_stdin" => Ok(ToolCall::new(tool, Action::Control)),
        _ => codex::call(tool, arguments),
    }
}
