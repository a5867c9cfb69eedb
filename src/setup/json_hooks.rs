//! Edits the hooks in a JSON file, leaving every other byte as it was.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::entries::is_ours;
use crate::agents::Format;
use crate::base::text;

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}

fn value_of(node: &CstNode) -> Value {
    serde_json::from_str(&node.to_string()).unwrap_or_default()
}

/// `source` with exactly the `wanted` hookgate entries, which may be none.
pub fn with_entries(source: &str, wanted: &[(&str, Value)], format: Format) -> Result<String> {
    let body = text::without_bom(source);
    let root = CstRootNode::parse(body, &Default::default())?;
    let settings = root.object_value_or_set();
    let mut missing = wanted.to_vec();
    if format == Format::Events {
        remove_others(&settings, &mut missing);
    } else if let Some(hooks) = settings.object_value("hooks") {
        let had_events = !hooks.properties().is_empty();
        remove_others(&hooks, &mut missing);
        if had_events
            && hooks.properties().is_empty()
            && wanted.is_empty()
            && let Some(hooks) = settings.get("hooks")
        {
            hooks.remove();
        }
    }
    if format == Format::VersionedHooks && !wanted.is_empty() && settings.get("version").is_none() {
        settings.append("version", input(&1.into()));
    }
    let line_of = |key: &str| {
        body.lines()
            .position(|line| line.contains(&format!("\"{key}\"")))
            .map_or(1, |line| line + 1)
    };
    for (event, entry) in missing {
        let hooks = if format == Format::Events {
            settings.clone()
        } else {
            settings
                .object_value_or_create("hooks")
                .with_context(|| format!("`hooks` is not an object at line {}", line_of("hooks")))?
        };
        hooks
            .array_value_or_create(event)
            .with_context(|| format!("`{event}` is not a list at line {}", line_of(event)))?
            .append(input(&entry));
    }
    Ok(format!("{}{root}", &source[..source.len() - body.len()]))
}

/// Removes hookgate's entries, except those that stand just as `missing` wants them, which it strikes from there.
fn remove_others(hooks: &CstObject, missing: &mut Vec<(&str, Value)>) {
    for property in hooks.properties() {
        let event = property
            .name()
            .and_then(|name| name.decoded_value().ok())
            .unwrap_or_default();
        let Some(groups) = hooks
            .array_value(&event)
            .filter(|groups| !groups.elements().is_empty())
        else {
            continue;
        };
        for group in groups.elements() {
            if let Some(position) = missing
                .iter()
                .position(|(wanted, entry)| *wanted == event && *entry == value_of(&group))
            {
                missing.remove(position);
                continue;
            }
            let handlers = group
                .as_object()
                .and_then(|group| group.array_value("hooks"))
                .map_or_else(|| vec![group.clone()], |list| list.elements());
            let (ours, theirs): (Vec<_>, Vec<_>) = handlers
                .into_iter()
                .partition(|handler| is_ours(&value_of(handler)));
            if theirs.is_empty() && !ours.is_empty() {
                group.remove()
            } else {
                for handler in ours {
                    handler.remove();
                }
            }
        }
        if groups.elements().is_empty() {
            property.remove();
        }
    }
}
