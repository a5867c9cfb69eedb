//! What the standard libraries' calls make of strings, paths and lists.

use super::comparisons::Relation;
use super::evaluator::Evaluator;
use super::library::Call;
use super::library_rows::ValueCall;
use super::value::Value;
use crate::base::Arg;
use crate::base::bounds::{MAX_FORMAT_ARGUMENTS, MAX_STRING_PIECES};

impl Evaluator<'_, '_> {
    pub fn value_call(&mut self, does: ValueCall, call: &Call) -> Option<Value> {
        Some(match (does, &call.positional[..]) {
            (ValueCall::PassOn, values) => {
                self.shown(values.first().copied().unwrap_or(call.receiver))
            }
            (ValueCall::Nothing, _) => Value::Unknown,
            (ValueCall::ExtendQuery, _) => {
                Value::Module(format!("{}.{}", call.module()?, call.name))
            }
            (ValueCall::Map, [function, items]) => {
                let function = match function {
                    Value::Module(name) => name.clone(),
                    name => name.string(),
                };
                let (module, name) = function.rsplit_once('.').unwrap_or(("", &function));
                self.call(
                    &Value::Module(module.to_owned()),
                    name,
                    std::slice::from_ref(*items),
                )
            }
            (ValueCall::Format, [Value::Text(template), values @ ..]) => {
                formatted(template, values)
            }
            (ValueCall::Get, _) => self.index(call.receiver.clone(), &call.argument(0)),
            (ValueCall::Items, _) => self.items_of(call.argument(0)),
            (ValueCall::Parent, _) => Value::parent_of(&call.text(0)),
            (ValueCall::ExpandHome, _) => {
                let home = self.environment_variable("HOME").string();
                let expand = |path: Arg| match path.strip_prefix('~').or(path.strip_prefix("$HOME"))
                {
                    Some(rest) => Value::text(format!("{home}{rest}")),
                    None => Value::text(path.text),
                };
                Value::List(call.argument(0).texts().into_iter().map(expand).collect())
            }
            (ValueCall::JoinPath, [first, parts @ ..]) => parts
                .iter()
                .fold((*first).clone(), |path, part| path.joined("/", part)),
            (ValueCall::Split, [Value::Text(text)]) => pieces(
                text.split_whitespace()
                    .map(|word| word.trim_matches(['\'', '"'])),
            ),
            (ValueCall::Split, [Value::Text(text), separator, ..]) => {
                pieces(text.split(&separator.string()))
            }
            (ValueCall::BaseName, [path]) => path.part("name"),
            (ValueCall::Suffix, [path]) => path.part("suffix"),
            (ValueCall::SplitSuffix, [path @ Value::Text(_)]) => {
                Value::List(vec![Value::Unknown, path.part("suffix")])
            }
            (ValueCall::LowerCase, [Value::Text(text)]) => {
                Value::Text(Arg::swept(text.to_lowercase(), text.swept))
            }
            (ValueCall::StartsWith, [text, start]) => {
                self.compare(text, Relation::StartsWith, start)
            }
            (ValueCall::EndsWith, [text, end]) => self.compare(text, Relation::EndsWith, end),
            (ValueCall::Contains, [whole, part]) => self.contains(whole, part),
            (ValueCall::MatchesWildcard, [text, pattern]) => {
                self.compare(text, Relation::MatchesWildcard, pattern)
            }
            (ValueCall::SearchRegex, [pattern, text]) => {
                self.compare(text, Relation::MatchesRegex, pattern)
            }
            (ValueCall::MatchRegexAtStart, [pattern, text]) => {
                let anchored = Value::text("^(?:")
                    .joined("", pattern)
                    .joined("", &Value::text(")"));
                self.compare(text, Relation::MatchesRegex, &anchored)
            }
            (ValueCall::AddItems, [Value::List(items), added @ ..]) => {
                let added = added.iter().flat_map(|value| match value {
                    Value::List(more) => &more[..],
                    one => std::slice::from_ref(*one),
                });
                Value::List(items.iter().chain(added).cloned().collect())
            }
            (ValueCall::Only, [value]) => (*value).clone(),
            _ => return None,
        })
    }
}

fn formatted(template: &str, values: &[&Value]) -> Value {
    let fill = |text: String, value: &&Value| text.replacen("{}", &value.string(), 1);
    let filled = values
        .iter()
        .take(MAX_FORMAT_ARGUMENTS)
        .fold(template.to_owned(), fill);
    if filled.contains('{') {
        Value::Unknown
    } else {
        Value::text(filled)
    }
}

fn pieces<'p>(pieces: impl Iterator<Item = &'p str>) -> Value {
    Value::List(pieces.take(MAX_STRING_PIECES).map(Value::text).collect())
}
