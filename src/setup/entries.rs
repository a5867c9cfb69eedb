//! Our entries among a client's settings.

use std::path::Path;

use serde_json::{Value, json};

use crate::agents::claude;

/// Whether a handler runs hookgate.
pub fn is_ours(handler: &Value) -> bool {
    let command = handler["command"].as_str().or(handler["bash"].as_str()).unwrap_or_default();
    let program = if handler["args"].is_array() { command } else { command.split(" hook").next().unwrap_or_default() };
    program.trim_matches(['\'', '"']).rsplit('/').next() == Some("hookgate") || command.contains("command -v hookgate ")
}

/// Settings that run this very binary, for a client that hookgate starts or a CI job.
pub fn settings_for(binary: Option<&Path>) -> Value {
    let hooks: serde_json::Map<_, _> = (claude::ADAPTER.entries)(binary)
        .into_iter()
        .map(|(event, entry)| (event.to_owned(), json!([entry])))
        .collect();
    json!({ "hooks": hooks })
}
