//! Edits the `[[hooks]]` tables in a TOML file, leaving the rest as it was.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::entries::is_ours;
use crate::base::text;

fn table_for(event: &str, handler: &Value) -> Table {
    let mut table = Table::new();
    table["event"] = value(event);
    table["command"] = value(handler["command"].as_str().unwrap_or_default());
    table["timeout"] = value(handler["timeout"].as_i64().unwrap_or_default());
    table
}

fn is_our_table(table: &Table) -> bool {
    is_ours(&json!({ "command": table.get("command").and_then(Item::as_str) }))
}

/// `source` with exactly the `wanted` hookgate entries, which may be none.
pub fn with_entries(source: &str, wanted: &[(&str, Value)]) -> Result<String> {
    let body = text::without_bom(source);
    let mut settings: DocumentMut = body.parse().context("it is not valid TOML")?;
    let mut hooks = match settings.remove("hooks") {
        None => ArrayOfTables::new(),
        Some(item) if item.as_array().is_some_and(|list| list.is_empty()) => ArrayOfTables::new(),
        Some(item) => item
            .into_array_of_tables()
            .ok()
            .context("`hooks` is not a list of tables")?,
    };
    let tables: Vec<Table> = wanted
        .iter()
        .map(|(event, handler)| table_for(event, handler))
        .collect();
    let present = hooks.iter().filter(|table| is_our_table(table));
    if present
        .map(Table::to_string)
        .eq(tables.iter().map(Table::to_string))
    {
        return Ok(source.to_owned());
    }
    hooks.retain(|table| !is_our_table(table));
    hooks.extend(tables);
    settings["hooks"] = Item::ArrayOfTables(hooks);
    Ok(format!(
        "{}{settings}",
        &source[..source.len() - body.len()]
    ))
}
