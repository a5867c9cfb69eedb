//! Edits a settings file in place, leaving every other byte as it was.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::entries::is_ours;
use crate::agents::Adapter;
use crate::world::text;

/// The file's text and its value; an absent or blank file is an empty object. As strict as the client is.
pub fn read(path: &Path) -> Result<(String, Value)> {
    let source = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let source = if text::without_bom(&source).trim().is_empty() {
        "{}\n".to_owned()
    } else {
        source
    };
    let value: Value = serde_json::from_str(text::without_bom(&source))
        .with_context(|| format!("{} is not valid JSON", path.display()))?;
    ensure!(
        value.is_object(),
        "{} is not a JSON object at line 1",
        path.display()
    );
    Ok((source, value))
}

/// An agent's file as it is, and as it should be with hookgate in it, or without. `None` is no file.
pub fn before_and_after(
    adapter: &Adapter,
    path: &Path,
    wanted: Wanted,
) -> Result<[Option<String>; 2]> {
    let binary = match wanted {
        Wanted::Absent => None,
        Wanted::OnPath => Some(None),
        Wanted::At(binary) => Some(Some(binary)),
    };
    if adapter.script.is_some() {
        return Ok([
            std::fs::read_to_string(path).ok(),
            binary.and_then(|binary| adapter.plugin(binary)),
        ]);
    }
    let (before, _) = read(path)?;
    let entries = binary.map(adapter.entries).unwrap_or_default();
    let after = with_entries(&before, &entries, adapter.needs_version)
        .with_context(|| path.display().to_string())?;
    Ok([Some(before), Some(after)])
}

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Absent,
    OnPath,
    At(&'a Path),
}

pub fn has_hookgate(adapter: &Adapter, path: &Path) -> bool {
    before_and_after(adapter, path, Wanted::Absent).is_ok_and(|[before, after]| before != after)
}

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
pub fn with_entries(source: &str, wanted: &[(&str, Value)], needs_version: bool) -> Result<String> {
    let body = text::without_bom(source);
    let root = CstRootNode::parse(body, &Default::default())?;
    let settings = root.object_value_or_set();
    let mut missing = wanted.to_vec();
    if let Some(hooks) = settings.object_value("hooks") {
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
    if needs_version && !wanted.is_empty() && settings.get("version").is_none() {
        settings.append("version", input(&1.into()));
    }
    let line_of = |key: &str| {
        body.lines()
            .position(|line| line.contains(&format!("\"{key}\"")))
            .map_or(1, |line| line + 1)
    };
    for (event, entry) in missing {
        let hooks = settings
            .object_value_or_create("hooks")
            .with_context(|| format!("`hooks` is not an object at line {}", line_of("hooks")))?;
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
