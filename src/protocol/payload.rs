//! A hook's input, in Claude Code's terms whichever agent sent it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Agent, translate};
use crate::world::{dirs, text};

pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;

pub struct ToolCall {
    pub tool: String,
    pub input: Value,
}

impl ToolCall {
    pub fn bash(command: &str) -> Self {
        Self { tool: "Bash".into(), input: json!({ "command": command }) }
    }
}

pub enum Event {
    Tool(ToolCall),
    /// `quiet` while background tasks run, or when a hook has already sent this stop back.
    Stop {
        quiet: bool,
    },
    SessionStart,
    Other,
}

pub struct Payload {
    pub event: Event,
    pub cwd: PathBuf,
    pub project_dir: PathBuf,
    pub session: String,
    pub transcript: Option<PathBuf>,
    pub prompt_id: Option<String>,
    pub is_plan_mode: bool,
}

impl Payload {
    /// The surroundings of a call that a person asks about.
    pub fn outside_session(cwd: PathBuf) -> Self {
        let (event, project_dir) = (Event::Other, cwd.clone());
        Self { event, cwd, project_dir, session: String::new(), transcript: None, prompt_id: None, is_plan_mode: false }
    }

    pub fn parse(bytes: &[u8], agent: Agent) -> Result<Self> {
        let source = String::from_utf8_lossy(bytes);
        // JavaScript strings may hold half a surrogate pair, which must not get a call past the guards.
        let repaired = || {
            ["8", "9", "a", "b", "c", "d", "e", "f"]
                .iter()
                .fold(source.to_string(), |source, digit| source.replace(&format!("\\ud{digit}"), "\\uff"))
        };
        let mut json: Value = serde_json::from_str(text::without_bom(&source))
            .or_else(|_| serde_json::from_str(&repaired()))
            .context("the payload is not JSON")?;
        ensure!(json.is_object(), "the payload is not a JSON object");
        let string = |names: &str| {
            names.split(' ').find_map(|name| json[name].as_str().filter(|value| !value.is_empty())).map(str::to_owned)
        };
        let workspace = json["workspace_roots"][0].as_str().map(PathBuf::from);
        let mut cwd = string("cwd").map(PathBuf::from).or(workspace.clone()).map_or_else(std::env::current_dir, Ok)?;
        let project_dir = dirs::from_env("CLAUDE_PROJECT_DIR").or(workspace).unwrap_or_else(|| cwd.clone());
        let (session, prompt_id) =
            (string("session_id sessionId conversation_id").unwrap_or_default(), string("prompt_id"));
        let transcript = string("transcript_path").map(PathBuf::from).filter(|_| agent == Agent::Claude);
        let (tool, is_plan_mode) = (string("tool_name toolName"), json["permission_mode"] == "plan");
        // Copilot CLI names no event.
        let default_event = match agent {
            Agent::Claude => "",
            _ if json["stopReason"].is_string() => "Stop",
            _ => "PreToolUse",
        };
        let event = match string("hook_event_name").as_deref().unwrap_or(default_event) {
            "" => anyhow::bail!("the payload names no hook event"),
            "beforeShellExecution" => call("Bash", json!({ "command": json["command"] }), agent)?,
            "beforeReadFile" => call("Read", json!({ "file_path": json["file_path"] }), agent)?,
            "beforeMCPExecution" => {
                call(&format!("mcp__cursor__{}", tool.unwrap_or_default()), json["tool_input"].take(), agent)?
            }
            "PreToolUse" | "preToolUse" | "BeforeTool" => {
                let input =
                    ["tool_input", "toolArgs"].into_iter().find(|key| !json[key].is_null()).map(|key| json[key].take());
                call(&tool.context("the payload names no tool")?, input.unwrap_or_default(), agent)?
            }
            "Stop" | "stop" | "AfterAgent" => {
                let is_busy = json["background_tasks"].as_array().is_some_and(|tasks| !tasks.is_empty());
                let is_repeat = json["stop_hook_active"] == true || json["loop_count"].as_u64() > Some(0);
                Event::Stop { quiet: is_busy || is_repeat || json["status"] == "aborted" }
            }
            "SessionStart" => Event::SessionStart,
            _ => Event::Other,
        };
        if let Event::Tool(call) = &event
            && agent != Agent::Claude
        {
            cwd.extend(translate::directory(call));
        }
        Ok(Self { event, cwd, project_dir, session, transcript, prompt_id, is_plan_mode })
    }
}

fn call(tool: &str, input: Value, agent: Agent) -> Result<Event> {
    let call = match agent {
        Agent::Claude => ToolCall { tool: tool.to_owned(), input },
        _ => translate::call(tool, input, agent),
    };
    ensure!(call.tool != "Bash" || call.input["command"].is_string(), "the Bash call carries no command");
    Ok(Event::Tool(call))
}
