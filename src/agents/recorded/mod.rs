//! The calls of a past session, as an agent's transcript has them.

mod claude;
mod codex;
mod reader;

use serde_json::Value;

pub use reader::{Reader, RecordedCall, Session};

/// The reader for a transcript that has this entry, if only one agent writes such entries.
pub fn reader_for(entry: &Value) -> Option<Box<dyn Reader>> {
    if codex::has_written(entry) {
        Some(Box::new(codex::Rollout))
    } else if claude::has_written(entry) {
        Some(Box::new(claude::Transcript::default()))
    } else {
        None
    }
}
