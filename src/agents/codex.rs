//! Codex CLI, which has Claude Code's events.

use anyhow::Result;
use serde_json::{Value, json};

use super::adapter::{Adapter, Evidence, Format};
use super::answer::{Decision, Reply, as_one_text};
use super::claude_compatible::Output;
use super::input::Input;
use super::{claude_compatible, claude_tools};
use crate::action::{Action, ToolCall};
use crate::base::Dialect;
use crate::base::text::among;

pub static ADAPTER: Adapter = Adapter {
    name: "codex",
    decode: |json| claude_compatible::decode(json, call, "workdir", Output::Replaceable),
    encode,
    entries: |binary| claude_compatible::entries(binary, "codex", &["PostToolUse"]),
    mark: None,
    folder: ".codex",
    moved_by: Some(("CODEX_HOME", "")),
    user_file: "hooks.json",
    project_file: Some(".codex/hooks.json"),
    local_file: None,
    other_files: "*/.codex/config.toml */.codex/*.config.toml",
    format: Format::Hooks,
    evidence: Evidence::RealRuns,
};

/// The model gets a block's reason in place of the output, and the turn goes on.
fn encode(decision: &Decision) -> Reply {
    match decision {
        Decision::Replace(output, text) => {
            Reply::Json(json!({ "decision": "block", "reason": as_one_text(output, text) }))
        }
        _ => claude_compatible::encode(decision),
    }
}

/// Codex can type into a running program, and fires no hook for that.
fn waits_for_typing(command: &str) -> bool {
    let words: Vec<_> = command.split_whitespace().collect();
    let Some((program, rest)) = words.split_first() else {
        return false;
    };
    let is_plain = !command.contains(['|', '<', ';', '&', '\n', '\'', '"']);
    match program.rsplit('/').next().unwrap_or_default() {
        shell if among(shell, "sh bash zsh dash fish pwsh") => rest
            .iter()
            .all(|flag| among(flag, "-i -l --login --norc --noprofile")),
        client if among(client, "psql mysql mariadb sqlite3 mongosh") => {
            is_plain && rest.len() <= 1 && !rest.iter().any(|word| word.starts_with('-'))
        }
        _ => false,
    }
}

pub(super) fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let action = match tool {
        "shell" | "Bash" if waits_for_typing(&input.text("command")) => Action::OpenPrompt,
        // On Windows too the tool is named Bash.
        "shell" | "Bash" => input.run_in_native_shell(Dialect::of_user())?,
        "view_image" => input.read("path", "", ""),
        "update_plan" | "web_search" | "spawn_agent" | "wait_agent" | "request_user_input" => {
            Action::Control
        }
        _ => return claude_tools::call(tool, arguments),
    };
    Ok(ToolCall::new(tool, action))
}
