//! PowerShell's values, as far as they can be known.

use std::rc::Rc;

use crate::base::text::{SECRET, UNKNOWN};
use crate::base::{Arg, Truth, path_style};
use crate::disk::Stream;
use crate::world::World;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    /// A string or a number, and anything that cannot be known.
    Text(Arg),
    /// A file or a folder, by its full path.
    Item(Arg),
    List(Vec<Value>),
    Table(Vec<(String, Value)>),
    /// A script block's source.
    Block(Rc<str>),
    /// The lines of a file or of a program's output, read only if something looks at them.
    Lines(Stream),
}

impl Value {
    pub fn unknown() -> Self {
        Value::Text(Arg::unknown())
    }

    pub fn of(text: impl Into<String>) -> Self {
        Value::Text(text.into().into())
    }

    pub fn decided(answer: impl Into<Truth>) -> Self {
        match answer.into() {
            Truth::Maybe => Value::unknown(),
            known => Value::Bool(known == Truth::Yes),
        }
    }

    /// What a pipeline's output becomes in a variable.
    pub fn collect(mut values: Vec<Value>) -> Self {
        if values.len() > 1 {
            Value::List(values)
        } else {
            values.pop().unwrap_or(Value::Null)
        }
    }

    /// The result of something that is not followed. It keeps any secret that went in.
    pub fn derived(inputs: &[Value], world: &World) -> Self {
        let holds_secret = inputs
            .iter()
            .any(|input| input.stream(world).secret().is_some());
        Value::of(if holds_secret { SECRET } else { UNKNOWN })
    }

    /// The values that it sends down a pipeline, with lines left unread.
    pub fn unrolled(self) -> Vec<Value> {
        match self {
            Value::List(items) => items,
            Value::Null => Vec::new(),
            single => vec![single],
        }
    }

    pub fn items(&self) -> Vec<Value> {
        match self {
            Value::List(items) => items.iter().flat_map(Value::items).collect(),
            Value::Lines(stream) => stream
                .text()
                .lines()
                .map(|line| Value::Text(Arg::swept(line, stream.swept)))
                .collect(),
            Value::Null => Vec::new(),
            single => vec![single.clone()],
        }
    }

    pub fn arg(&self, world: &World) -> Arg {
        match self {
            Value::Null => Arg::default(),
            Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
            Value::Text(text) => text.clone(),
            Value::Item(path) => as_shown(path.clone(), world),
            Value::List(items) => items
                .iter()
                .map(|item| item.text(world))
                .collect::<Vec<_>>()
                .join(" ")
                .into(),
            Value::Table(_) => self.json(world).to_string().into(),
            Value::Block(source) => source.to_string().into(),
            Value::Lines(stream) => stream.text().trim_end_matches('\n').into(),
        }
    }

    pub fn text(&self, world: &World) -> String {
        self.arg(world).text
    }

    pub fn number(&self, world: &World) -> Option<i64> {
        self.text(world).parse().ok()
    }

    pub fn stream(&self, world: &World) -> Stream {
        match self {
            Value::Lines(stream) => stream.clone(),
            Value::List(items) => items.iter().map(|item| item.stream(world)).collect(),
            Value::Null => Stream::default(),
            _ => world.tainted(self.text(world) + "\n"),
        }
    }

    pub fn json(&self, world: &World) -> serde_json::Value {
        match self {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::List(items) => items.iter().map(|item| item.json(world)).collect(),
            Value::Table(fields) => fields
                .iter()
                .map(|(key, value)| (key.clone(), value.json(world)))
                .collect(),
            _ => self.text(world).into(),
        }
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        match json {
            serde_json::Value::Null => Value::Null,
            serde_json::Value::Bool(flag) => Value::Bool(*flag),
            serde_json::Value::String(text) => Value::of(text),
            serde_json::Value::Array(items) => {
                Value::List(items.iter().map(Value::from_json).collect())
            }
            serde_json::Value::Object(fields) => Value::Table(
                fields
                    .iter()
                    .map(|(key, value)| (key.clone(), Value::from_json(value)))
                    .collect(),
            ),
            serde_json::Value::Number(number) => Value::of(number.to_string()),
        }
    }

    pub fn truth(&self, world: &World) -> Truth {
        match self {
            Value::Bool(flag) => (*flag).into(),
            Value::List(items) if items.len() == 1 => items[0].truth(world),
            Value::List(items) => (!items.is_empty()).into(),
            _ => Some(self.arg(world))
                .filter(Arg::is_known)
                .map(|text| !text.is_empty() && text.text != "0")
                .into(),
        }
    }
}

/// A path as PowerShell prints it, and so as a script's filters expect it.
pub fn as_shown(mut path: Arg, world: &World) -> Arg {
    if world.style.is_windows() {
        path.text = path_style::in_windows(&path);
    }
    path
}
