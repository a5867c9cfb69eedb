//! What a program in any language does to the keys of a JSON document that it loads and writes back.

use serde_json::Value;

use super::language::Language;
use super::lexer::{Token, tokens};
use crate::base::bounds::{MAX_JSON_EDIT_TOKENS, MAX_JSON_EDITS};
use crate::base::text::among;

#[derive(Clone)]
enum Change {
    Set(Value),
    Remove,
    /// Filters out the items that hold this text.
    RemoveHolding(String),
}

#[derive(Clone, Default)]
pub struct JsonEdits(Vec<(Vec<String>, Change)>);

impl JsonEdits {
    /// jq's paths and literals are spelled as JavaScript's are.
    pub fn of_jq(filter: &str) -> Self {
        Self::of(&tokens(Language::JavaScript, &filter.replace("|=", "=")))
    }

    pub(super) fn of(all: &[Token]) -> Self {
        let mut edits = Vec::new();
        let mut at = 0;
        while at < all.len() && edits.len() < MAX_JSON_EDITS {
            let (keys, length) = path(&all[at..]);
            let after = &all[at + length..all.len().min(at + length + MAX_JSON_EDIT_TOKENS)];
            let is_deleted = all[..at]
                .iter()
                .rev()
                .take(2)
                .any(|token| matches!(token, Token::Name("del" | "delete" | "unset")));
            edits.extend(edits_at(keys, after, is_deleted));
            at += length.max(1);
        }
        Self(edits)
    }

    /// The document after the edits; `None` if there are none, or `json` is no document.
    pub fn applied_to(&self, json: &str) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let mut document =
            serde_json::from_str(if json.trim().is_empty() { "{}" } else { json }).ok()?;
        for (keys, change) in &self.0 {
            apply(&mut document, keys, change);
        }
        Some(format!("{document:#}\n"))
    }
}

/// The keys of `.a["b"].c` at the start of `tokens`, and how many tokens they take.
fn path(tokens: &[Token]) -> (Vec<String>, usize) {
    let (mut keys, mut rest) = (Vec::new(), tokens);
    loop {
        let (key, after) = match rest {
            [Token::Symbol("."), Token::Name(_), Token::Symbol("("), ..] => break,
            [Token::Symbol("."), Token::Name(key), after @ ..] => (*key, after),
            [Token::Symbol("."), Token::Text { text, .. }, after @ ..]
            | [
                Token::Symbol("["),
                Token::Text { text, .. },
                Token::Symbol("]"),
                after @ ..,
            ] => (text.as_str(), after),
            _ => break,
        };
        keys.push(key.to_owned());
        rest = after;
    }
    (keys, tokens.len() - rest.len())
}

fn edits_at(
    mut keys: Vec<String>,
    after: &[Token],
    is_deleted: bool,
) -> Vec<(Vec<String>, Change)> {
    let change = match after {
        [
            Token::Symbol("."),
            Token::Name("pop" | "delete"),
            Token::Symbol("("),
            Token::Text { text, .. },
            ..,
        ] => {
            keys.push(text.clone());
            Some(Change::Remove)
        }
        [Token::Symbol("."), Token::Name("clear"), ..] => Some(Change::Remove),
        [
            Token::Symbol("."),
            Token::Name("update"),
            Token::Symbol("("),
            object @ ..,
        ]
        | [Token::Symbol("+" | "*"), Token::Symbol("="), object @ ..]
        | [Token::Symbol("+" | "*"), object @ ..] => {
            let Some(Value::Object(fields)) = literal(&mut { object }) else {
                return Vec::new();
            };
            return fields
                .into_iter()
                .map(|(key, value)| ([keys.clone(), vec![key]].concat(), Change::Set(value)))
                .collect();
        }
        [Token::Symbol("="), value @ ..] if !keys.is_empty() => literal(&mut { value })
            .map(Change::Set)
            .or_else(|| filtering(value)),
        _ => is_deleted.then(|| filtering(after).unwrap_or(Change::Remove)),
    };
    if keys.is_empty() {
        Vec::new()
    } else {
        Vec::from_iter(change.map(|change| (keys, change)))
    }
}

/// A filter most often names what it takes out, in its longest string.
fn filtering(tokens: &[Token]) -> Option<Change> {
    let statement = tokens
        .iter()
        .take_while(|token| !matches!(token, Token::Symbol(";") | Token::Line(0)));
    let test = statement.skip_while(
        |token| !matches!(token, Token::Name(name) if among(name, "select filter reject if")),
    );
    let strings = test.filter_map(|token| {
        if let Token::Text { text, .. } = token {
            Some(text)
        } else {
            None
        }
    });
    strings
        .max_by_key(|text| text.len())
        .map(|text| Change::RemoveHolding(text.clone()))
}

/// The value that `tokens` start with, if all of it is spelled out.
fn literal(tokens: &mut &[Token]) -> Option<Value> {
    match next(tokens)? {
        Token::Name("true" | "True") => Some(true.into()),
        Token::Name("false" | "False") => Some(false.into()),
        Token::Name("null" | "None" | "nil" | "undefined" | "empty") => Some(Value::Null),
        Token::Name(number) => number.parse::<i64>().ok().map(Value::from),
        Token::Text { text, .. } => Some(text.clone().into()),
        Token::Symbol("[") => {
            std::iter::from_fn(|| (!closes(tokens)).then(|| literal(tokens))).collect()
        }
        Token::Symbol("{") => {
            std::iter::from_fn(|| (!closes(tokens)).then(|| field(tokens))).collect()
        }
        _ => None,
    }
}

fn field(tokens: &mut &[Token]) -> Option<(String, Value)> {
    let key = match next(tokens)? {
        Token::Name(key) => (*key).to_owned(),
        Token::Text { text, .. } => text.clone(),
        _ => return None,
    };
    next(tokens).filter(|colon| **colon == Token::Symbol(":"))?;
    Some((key, literal(tokens)?))
}

fn next<'a, 't>(tokens: &mut &'a [Token<'t>]) -> Option<&'a Token<'t>> {
    std::iter::from_fn(|| tokens.split_off_first())
        .find(|token| !matches!(token, Token::Line(_) | Token::Symbol(",")))
}

fn closes(tokens: &mut &[Token]) -> bool {
    let mut ahead = *tokens;
    let is_closed = matches!(next(&mut ahead), Some(Token::Symbol("]" | "}")));
    if is_closed {
        *tokens = ahead;
    }
    is_closed
}

fn apply(document: &mut Value, keys: &[String], change: &Change) {
    let (Some((key, deeper)), Value::Object(fields)) = (keys.split_first(), document) else {
        return;
    };
    if !fields.contains_key(key) && !matches!(change, Change::Set(_)) {
        // The program may hold a part of the document in a variable.
        for part in fields.values_mut() {
            apply(part, keys, change);
        }
        return;
    }
    match (deeper, change) {
        ([], Change::Set(value)) => drop(fields.insert(key.clone(), value.clone())),
        ([], Change::Remove) => drop(fields.shift_remove(key)),
        ([], Change::RemoveHolding(text)) => match &mut fields[key] {
            Value::Array(items) => items.retain(|item| !item.to_string().contains(text)),
            Value::Object(parts) => {
                parts.retain(|name, part| name != text && !part.to_string().contains(text))
            }
            _ => {}
        },
        (deeper, _) => apply(
            fields.entry(key).or_insert(serde_json::json!({})),
            deeper,
            change,
        ),
    }
}
