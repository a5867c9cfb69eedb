//! Other agents' tool calls, by the names that Claude Code gives their tools and fields.

use serde_json::{Value, json};

use super::{Agent, ToolCall};
use crate::world::text;

const TOOLS: &[(&str, &str)] = &[
    ("Bash", "run_shell_command bash shell Shell"),
    ("Read", "read_file view view_image"),
    ("Write", "write_file create"),
    ("Edit", "replace edit"),
    ("Grep", "grep_search search_file_content grep rg"),
    ("Glob", "glob list_directory"),
    ("WebFetch", "web_fetch google_web_search web_search fetch_copilot_cli_documentation get_internal_docs"),
    ("TodoWrite", "write_todos update_plan update_topic report_intent"),
    ("AskUserQuestion", "ask_user"),
    ("EnterPlanMode", "enter_plan_mode"),
    ("ExitPlanMode", "exit_plan_mode"),
    ("Skill", "skill activate_skill"),
    ("Agent", "task invoke_agent spawn_agent read_agent write_agent list_agents"),
    ("BashOutput", "read_bash list_bash read_background_output list_background_processes"),
];

const FIELDS: &[(&str, &str)] = &[
    ("file_path", "absolute_path"),
    ("content", "file_text"),
    ("content", "contents"),
    ("old_string", "old_str"),
    ("new_string", "new_str"),
    ("replace_all", "allow_multiple"),
    ("glob", "include_pattern"),
];

pub fn call(tool: &str, mut input: Value, agent: Agent) -> ToolCall {
    if let Value::String(encoded) = &input {
        if encoded.starts_with("*** Begin Patch") {
            return ToolCall { tool: "apply_patch".into(), input: json!({ "command": encoded }) };
        }
        input = serde_json::from_str(encoded).unwrap_or_else(|_| json!({ "command": encoded }));
    }
    let tool = match TOOLS.iter().find(|(_, theirs)| text::among(tool, theirs)) {
        Some((ours, _)) => (*ours).to_owned(),
        None if agent == Agent::Gemini && tool.starts_with("mcp_") => {
            tool.splitn(3, '_').collect::<Vec<_>>().join("__")
        }
        None => tool.to_owned(),
    };
    if let Value::Object(fields) = &mut input {
        for (ours, theirs) in FIELDS {
            if let Some(value) = fields.remove(*theirs) {
                fields.insert((*ours).to_owned(), value);
            }
        }
        // Gemini CLI and Cursor print the matching lines unless they are asked for names.
        if agent != Agent::Copilot && tool == "Grep" && fields.get("names_only") != Some(&true.into()) {
            fields.entry("output_mode").or_insert("content".into());
        }
    }
    ToolCall { tool, input }
}

/// The directory in which the call runs, where it names one.
pub fn directory(call: &ToolCall) -> Option<&str> {
    ["dir_path", "workdir", "working_directory"].into_iter().find_map(|key| call.input[key].as_str())
}
