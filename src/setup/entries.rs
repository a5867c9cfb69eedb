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
    let command = ["command", "bash", "powershell"]
        .into_iter()
        .find_map(|key| handler[key].as_str())?;
    let is_shared = command
        .trim_start_matches("if ")
        .starts_with("command -v hookgate ");
    if is_shared && command.contains(" hookgate hook") {
        return Some("hookgate");
    }
    let (program, verb) = match handler["args"].as_array() {
        Some(args) => (
            command,
            args.first().and_then(Value::as_str).unwrap_or_default(),
        ),
        None => first_two_words(command.trim_start_matches("& "))?,
    };
    let runs_a_guard = verb == "hook" || crate::policy::Guard::named(verb).is_some();
    let name = program.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    (name == "hookgate" && runs_a_guard).then_some(program)
}

/// Without a second word, hookgate runs as a hook.
fn first_two_words(command: &str) -> Option<(&str, &str)> {
    let (program, rest) = match command.chars().next()? {
        quote @ ('\'' | '"') => command[1..].split_once(&format!("{quote} "))?,
        _ => command.split_once(' ').unwrap_or((command, "hook")),
    };
    Some((program, rest.split(' ').next()?))
}

/// Settings that run this very binary, for a client that hookgate starts or a CI job.
pub fn settings_for(binary: Option<&Path>) -> Value {
    let hooks: serde_json::Map<_, _> = (claude::ADAPTER.entries)(binary)
        .into_iter()
        .map(|(event, entry)| (event.to_owned(), json!([entry])))
        .collect();
    json!({ "hooks": hooks })
}
