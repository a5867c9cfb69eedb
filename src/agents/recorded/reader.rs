//! What the readers of all transcripts share.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use crate::action::ToolCall;

/// What a transcript has said of its session so far.
#[derive(Default)]
pub struct Session {
    pub id: String,
    /// The first message.
    pub opening: String,
    /// The directory that it began in.
    pub project: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub is_plan_mode: bool,
}

pub struct RecordedCall {
    pub id: Option<String>,
    /// An error where the arguments are not those of the tool.
    pub call: Result<ToolCall>,
    /// The directory that the call names for itself.
    pub directory: Option<String>,
}

/// Follows one transcript, entry by entry.
pub trait Reader {
    /// Most of a transcript is output, which is not worth parsing.
    fn is_concerned_by(&self, line: &[u8]) -> bool;

    fn calls_in(&mut self, entry: &Value, session: &mut Session) -> Vec<RecordedCall>;
}

pub(super) fn has_any<'a>(line: &[u8], marks: impl IntoIterator<Item = &'a str>) -> bool {
    marks
        .into_iter()
        .any(|mark| memchr::memmem::find(line, mark.as_bytes()).is_some())
}
