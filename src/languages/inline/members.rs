//! What a value's attributes and items are.

use super::evaluator::Evaluator;
use super::library_rows::ModuleKind;
use super::system::INI_PARSER;
use super::value::Value;
use crate::base::Arg;
use crate::base::bounds::MAX_STRING_PIECES;
use crate::base::documents::setting;
use crate::base::text::among;

impl Evaluator<'_, '_> {
    pub fn attribute(&mut self, receiver: Value, name: &str) -> Value {
        match receiver {
            Value::Module(module) if self.is_environment(&module) => {
                self.environment_variable(name)
            }
            Value::Module(_) if name == "argv" => self.lookup(name).cloned().unwrap_or_default(),
            Value::Module(module) if module == "Dir" && name == "home" => {
                self.environment_variable("HOME")
            }
            Value::Module(module) if module.is_empty() => Value::Module(name.to_owned()),
            Value::Module(module) if module.len() < 200 => {
                Value::Module(format!("{module}.{name}"))
            }
            Value::Text(path) if name == "parent" => Value::parent_of(&path),
            paths @ (Value::Text(_) | Value::List(_)) if among(name, "name stem suffix") => {
                paths.part(name)
            }
            entries @ (Value::Text(_) | Value::List(_)) if name == "path" => entries,
            settings @ Value::Settings(_) if name == "parsed" => settings,
            settings @ Value::Settings(_) => self.index(settings, &Value::text(name)),
            Value::Text(settings) => self.index(Value::Text(settings), &Value::text(name)),
            _ => Value::Unknown,
        }
    }

    pub fn index(&mut self, value: Value, index: &Value) -> Value {
        if let (Value::Module(_) | Value::Settings(_), Value::List(keys)) = (&value, index) {
            return Value::List(
                keys.iter()
                    .take(MAX_STRING_PIECES)
                    .map(|key| self.index(value.clone(), key))
                    .collect(),
            );
        }
        let key = if let Value::Module(bare) = index {
            bare.clone()
        } else {
            index.string()
        };
        match value {
            Value::Module(module) if module == "Dir" => Value::List(
                self.process
                    .glob(&key)
                    .into_iter()
                    .map(Value::Text)
                    .collect(),
            ),
            Value::Module(module) if self.is_environment(&module) => {
                self.environment_variable(&key)
            }
            Value::Module(module) if module == INI_PARSER => {
                self.lookup(&module).cloned().unwrap_or_default()
            }
            Value::List(items) => key
                .parse()
                .ok()
                .and_then(|position: usize| items.into_iter().nth(position))
                .unwrap_or_default(),
            Value::Text(Arg { text: settings, .. }) | Value::Settings(settings) => {
                let found = settings
                    .lines()
                    .filter_map(setting)
                    .find(|(name, _)| *name == key);
                found.map_or(Value::Unknown, |(_, value)| Value::text(value))
            }
            _ => Value::Unknown,
        }
    }

    /// What a loop over `source` yields: a file's lines, a dictionary's names.
    pub fn items_of(&mut self, source: Value) -> Value {
        let is_dictionary = matches!(source, Value::Settings(_))
            || matches!(&source, Value::Module(name) if self.is_environment(name));
        match self.shown(&source) {
            Value::Text(lines) if is_dictionary => Value::List(
                lines
                    .lines()
                    .filter_map(setting)
                    .map(|(name, _)| Value::text(name))
                    .collect(),
            ),
            items => items,
        }
    }

    /// What printing a value would show.
    pub fn shown(&mut self, value: &Value) -> Value {
        match value {
            Value::Module(module) if self.is_environment(module) => {
                Value::text(self.process.environment())
            }
            Value::File(file) => self.content(file),
            Value::Settings(lines) => Value::text(lines),
            value => value.clone(),
        }
    }

    pub fn environment_variable(&mut self, name: &str) -> Value {
        self.process.env(name).map_or(Value::Unknown, Value::text)
    }

    fn is_environment(&self, module: &str) -> bool {
        self.is_module(module, ModuleKind::Environment)
    }
}
