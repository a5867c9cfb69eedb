//! Where each agent keeps its hooks, and the entries that run hookgate there.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::protocol::Agent;
use crate::world::{dirs, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// Every project of this user.
    User,
    /// Everyone on this project; commit the file.
    Project,
    /// This user on this project.
    Local,
}

/// Tells a teammate without the binary how to get it, once, so that tool calls need no such check.
const NOTICE_OR_RUN: &str = "if command -v hookgate >/dev/null 2>&1; then exec hookgate hook; fi; echo '{\"systemMessage\": \
    \"This project uses hookgate, which is not on your PATH, so no call is checked. To install it, run install/install.sh from a \
    checkout of hookgate.\"}'";

pub fn settings_path(agent: Agent, scope: Scope, project: &Path) -> Result<PathBuf> {
    let base = if scope == Scope::User { dirs::home() } else { project.to_owned() };
    Ok(match (agent, scope) {
        (Agent::Claude, Scope::User) => dirs::claude().join("settings.json"),
        (Agent::Claude, Scope::Project) => base.join(".claude/settings.json"),
        (Agent::Claude, Scope::Local) => base.join(".claude/settings.local.json"),
        (_, Scope::Local) => bail!("{} has no local settings; use --scope user or --scope project", agent.name()),
        (Agent::Codex, _) => base.join(".codex/hooks.json"),
        (Agent::Gemini, _) => base.join(".gemini/settings.json"),
        (Agent::Cursor, _) => base.join(".cursor/hooks.json"),
        (Agent::Copilot, Scope::User) => base.join(".copilot/hooks/hookgate.json"),
        (Agent::Copilot, Scope::Project) => base.join(".github/hooks/hookgate.json"),
    })
}

/// Each event with its entry. `binary` is absent from shared settings, which find hookgate on the PATH.
pub fn entries(agent: Agent, binary: Option<&Path>) -> Vec<(&'static str, Value)> {
    let program = binary.map_or("hookgate".into(), text::from_os);
    let line = format!("{} hook --agent {}", text::quote(&program), agent.name());
    let handler = json!({ "type": "command", "command": program, "args": ["hook"], "timeout": 10 });
    match agent {
        Agent::Claude => {
            let at_start = if binary.is_some() {
                handler.clone()
            } else {
                json!({ "type": "command", "command": NOTICE_OR_RUN, "timeout": 10 })
            };
            vec![
                ("PreToolUse", json!({ "matcher": "*", "hooks": [handler] })),
                ("Stop", json!({ "hooks": [handler] })),
                ("SessionStart", json!({ "matcher": "startup", "hooks": [at_start] })),
            ]
        }
        Agent::Codex => {
            let hooks = json!([{ "type": "command", "command": line, "timeout": 10 }]);
            vec![("PreToolUse", json!({ "matcher": ".*", "hooks": hooks })), ("Stop", json!({ "hooks": hooks }))]
        }
        Agent::Gemini => {
            let hooks = json!([{ "name": "hookgate", "type": "command", "command": line, "timeout": 10_000 }]);
            vec![("BeforeTool", json!({ "matcher": ".*", "hooks": hooks })), ("AfterAgent", json!({ "hooks": hooks }))]
        }
        Agent::Cursor => ["beforeShellExecution", "beforeReadFile", "beforeMCPExecution", "stop"]
            .into_iter()
            .map(|event| (event, json!({ "command": line })))
            .chain([("preToolUse", json!({ "command": line, "matcher": "Write|Delete|Grep" }))])
            .collect(),
        // Copilot denies a call whose hook fails, which would lock out a teammate without the binary.
        Agent::Copilot => {
            let line =
                if binary.is_some() { line } else { format!("command -v hookgate >/dev/null || exit 0; {line}") };
            let handler = json!({ "type": "command", "bash": line, "timeoutSec": 10 });
            vec![("preToolUse", handler.clone()), ("agentStop", handler)]
        }
    }
}

/// Whether a handler runs hookgate.
pub fn is_ours(handler: &Value) -> bool {
    let command = handler["command"].as_str().or(handler["bash"].as_str()).unwrap_or_default();
    let program = if handler["args"].is_array() { command } else { command.split(" hook").next().unwrap_or_default() };
    program.trim_matches(['\'', '"']).rsplit('/').next() == Some("hookgate") || command.contains("command -v hookgate ")
}

/// Settings that run this very binary, for a client that hookgate starts or a CI job.
pub fn settings_for(binary: Option<&Path>) -> Value {
    let hooks: serde_json::Map<_, _> =
        entries(Agent::Claude, binary).into_iter().map(|(event, entry)| (event.to_owned(), json!([entry]))).collect();
    json!({ "hooks": hooks })
}
