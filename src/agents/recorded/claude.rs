//! Claude Code's transcripts.

use serde_json::Value;

use super::reader::{Reader, RecordedCall, Session, has_any};
use crate::agents::input::Input;
use crate::agents::{claude, payload};
use crate::base::documents;
use crate::base::text::{self, among};

const OWN_TYPES: &str = "progress summary file-history-snapshot queue-operation permission-mode last-prompt ai-title custom-title";
/// Where the client keeps its plans and its memory, on any machine.
const OWN_NOTES: [&str; 2] = ["/.claude/plans/", "/.claude/projects/"];

pub fn has_written(entry: &Value) -> bool {
    let kind = Input(entry).text("type");
    let is_message = among(&kind, "user assistant") && !entry["message"]["content"].is_null();
    is_message || among(&kind, OWN_TYPES) || entry["permissionMode"].is_string()
}

#[derive(Default)]
pub struct Transcript {
    /// The id of an ExitPlanMode call that the person has yet to answer.
    leaving_plan_mode: Option<String>,
}

impl Reader for Transcript {
    fn is_concerned_by(&self, line: &[u8]) -> bool {
        has_any(
            line,
            ["\"tool_use\"", "\"permissionMode\""]
                .into_iter()
                .chain(self.leaving_plan_mode.as_deref()),
        )
    }

    fn calls_in(&mut self, entry: &Value, session: &mut Session) -> Vec<RecordedCall> {
        let fields = Input(entry);
        if let Some(id) = fields.given("sessionId") {
            session.id = id.to_owned();
        }
        if let Some(mode) = fields.given("permissionMode") {
            session.is_plan_mode = mode == "plan";
        }
        if entry["type"] == "user"
            && entry["isMeta"] != true
            && entry["isSidechain"] != true
            && session.opening.is_empty()
        {
            session.opening = payload::text_of(&entry["message"]["content"]);
        }
        session.cwd = fields.given("cwd").map(text::to_path);
        let mut calls = Vec::new();
        for block in blocks_of(entry) {
            let id = block["id"].as_str().map(str::to_owned);
            if block["name"] == "ExitPlanMode" {
                self.leaving_plan_mode.clone_from(&id);
            } else if self
                .leaving_plan_mode
                .take_if(|id| block["tool_use_id"] == **id)
                .is_some()
            {
                session.is_plan_mode &= block["is_error"] == true;
            }
            if block["type"] == "tool_use" {
                let call = claude::own_call(
                    &Input(block).text("name"),
                    &with_notes_here(&block["input"]),
                );
                calls.push(RecordedCall {
                    id,
                    call,
                    directory: None,
                });
            }
        }
        calls
    }
}

/// A `progress` entry wraps a subagent's message.
fn blocks_of(entry: &Value) -> &[Value] {
    let entry = if entry["type"] == "progress" {
        &entry["data"]["message"]
    } else {
        entry
    };
    documents::items(&entry["message"]["content"])
}

/// A plan or a memory that was written on another machine would be in this user's folder here.
fn with_notes_here(input: &Value) -> Value {
    let mut input = input.clone();
    let path = Input(&input).text("file_path").replace('\\', "/");
    if let Some(start) = OWN_NOTES.iter().find_map(|folder| path.find(folder)) {
        let below = &path[start + "/.claude/".len()..];
        input["file_path"] = text::from_os(claude::ADAPTER.user_folder().join(below)).into();
    }
    input
}
