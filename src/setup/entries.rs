//! Our entries among a client's settings.

use std::path::Path;

use serde_json::{Value, json};

use crate::agents::claude;

/// Whether a handler runs hookgate as a hook. A person's own may mention it too.
pub fn is_ours(handler: &Value) -> bool {
    invocation(handler).is_some()
}

/// The program that one of our handlers starts.
pub fn invocation(handler: &Value) -> Option<&str> {
    let command = handler["command"].as_str().or(handler["bash"].as_str())?;
    if command.starts_with("if command -v hookgate ") && command.contains("exec hookgate hook") {
        return Some("hookgate");
    }
    let (program, verb) = match handler["args"].as_array() {
        Some(args) => (
            command,
            args.first().and_then(Value::as_str).unwrap_or_default(),
        ),
        None => {
            let quote = command
                .chars()
                .next()
                .filter(|first| matches!(first, '\'' | '"'));
            let (program, rest) = match quote {
                Some(quote) => command[1..].split_once(&format!("{quote} "))?,
                None => command.split_once(' ').unwrap_or((command, "hook")),
            };
            (program, rest.split(' ').next().unwrap_or_default())
        }
    };
    let runs_a_guard = verb == "hook" || crate::policy::Guard::named(verb).is_some();
    (program.rsplit('/').next() == Some("hookgate") && runs_a_guard).then_some(program)
}

/// Settings that run this very binary, for a client that hookgate starts or a CI job.
pub fn settings_for(binary: Option<&Path>) -> Value {
    let hooks: serde_json::Map<_, _> = (claude::ADAPTER.entries)(binary)
        .into_iter()
        .map(|(event, entry)| (event.to_owned(), json!([entry])))
        .collect();
    json!({ "hooks": hooks })
}
