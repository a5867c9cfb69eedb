//! What is known of a value in a program.

use std::path::Path;

use crate::base::bounds::{MAX_INLINE_ITEMS, MAX_INLINE_VALUE_BYTES};
use crate::base::{Arg, Truth, text};

#[derive(Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Unknown,
    /// A string or a path.
    Text(Arg),
    /// A list, or all the items that a loop's variable stands for.
    List(Vec<Value>),
    /// The result of a test.
    Truth(Truth),
    /// A keyword argument, or an entry of an object.
    Named(String, Box<Value>),
    /// A module, or anything else known only by its dotted name.
    Module(String),
    File(String),
    /// The `NAME=value` lines of an env file, loaded as a dictionary.
    Settings(String),
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        let text = text.into();
        if text.len() > MAX_INLINE_VALUE_BYTES {
            Value::Unknown
        } else {
            Value::Text(text.into())
        }
    }

    pub fn parent_of(path: &str) -> Self {
        match Path::new(path).parent().filter(|_| text::is_known(path)) {
            Some(parent) if parent == "" => Value::text(format!("{path}/..")),
            Some(parent) => Value::text(text::verbatim(parent)),
            None => Value::Unknown,
        }
    }

    /// The `name`, `stem` or `suffix` of each path.
    pub fn part(&self, which: &str) -> Self {
        match self {
            Value::List(paths) => Value::List(paths.iter().map(|path| path.part(which)).collect()),
            Value::Text(path) if path.is_known() => {
                let name = path.rsplit('/').next().unwrap_or_default();
                let (stem, suffix) =
                    name.split_at(name.rfind('.').filter(|dot| *dot > 0).unwrap_or(name.len()));
                let part = match which {
                    "stem" => stem,
                    "suffix" => suffix,
                    _ => name,
                };
                Value::Text(Arg::swept(part, path.swept))
            }
            _ => Value::Unknown,
        }
    }

    /// Only a test is decided. A loop is followed once, so a flag or a counter may change in ways that are not seen.
    pub fn truth(&self) -> Truth {
        match self {
            Value::Truth(truth) => *truth,
            _ => Truth::Maybe,
        }
    }

    /// Every string that it may be.
    pub fn texts(&self) -> Vec<Arg> {
        match self {
            Value::Text(text) => vec![text.clone()],
            Value::List(items) => items.iter().flat_map(Value::texts).collect(),
            Value::Named(..) => Vec::new(),
            _ => vec![Arg::unknown()],
        }
    }

    pub fn string(&self) -> String {
        crate::base::joined(&self.texts())
    }

    pub fn weight(&self) -> usize {
        match self {
            Value::Text(text) => 1 + text.len() / 100,
            Value::List(items) => 8 + items.iter().map(Value::weight).sum::<usize>(),
            Value::Named(_, value) => 8 + value.weight(),
            _ => 1,
        }
    }

    /// Joins each string that it may be with `other`.
    pub fn joined(&self, separator: &str, other: &Value) -> Value {
        let pair = |left: &Arg, right: &Arg| {
            let text = if separator == "/" && right.starts_with('/') {
                right.text.clone()
            } else {
                format!("{}{separator}{}", left.text, right.text)
            };
            if text.len() > MAX_INLINE_VALUE_BYTES {
                Value::Unknown
            } else {
                Value::Text(Arg::swept(text, left.swept || right.swept))
            }
        };
        let rights = other.texts();
        let mut all: Vec<_> = self
            .texts()
            .iter()
            .flat_map(|left| rights.iter().map(move |right| pair(left, right)))
            .take(MAX_INLINE_ITEMS)
            .collect();
        if all.len() == 1 {
            all.remove(0)
        } else {
            Value::List(all)
        }
    }
}

/// A keyword argument, or an entry of an options object.
pub fn named<'v>(arguments: &'v [Value], names: &str) -> Option<&'v Value> {
    arguments.iter().find_map(|argument| match argument {
        Value::Named(name, value) if text::among(name, names) => Some(&**value),
        Value::List(entries) => named(entries, names),
        _ => None,
    })
}
