//! Compares one item of a loop with strings and patterns.

use super::evaluator::Evaluator;
use super::value::Value;
use crate::base::{Truth, wildcard};

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Is,
    StartsWith,
    EndsWith,
    Contains,
    MatchesWildcard,
    MatchesRegex,
}

impl Evaluator<'_, '_> {
    /// Whether `subject` stands in that relation to any of `wanted`. Only a loop's item is compared: other variables may
    /// change from round to round in ways that are not seen.
    pub fn compare(&mut self, subject: &Value, relation: Relation, wanted: &Value) -> Value {
        let choices = wanted.texts();
        let (Value::Text(subject), true, false) =
            (subject, self.is_on_one_item, choices.is_empty())
        else {
            return Value::Truth(Truth::Maybe);
        };
        let truths = choices.iter().map(|choice| {
            // The names that `os.walk` yields are held as whole paths.
            let is_walked = subject.swept && subject.starts_with('/') && !choice.contains('/');
            let name = subject.rsplit('/').next().unwrap_or_default();
            match (subject.is_known() && choice.is_known(), is_walked) {
                (true, true) => self.relates(name, relation, choice),
                (true, false) => self.relates(subject, relation, choice),
                (false, _) => Truth::Maybe,
            }
        });
        Value::Truth(truths.fold(Truth::No, Truth::or))
    }

    /// Whether a list has `part` as an item, or a string has it anywhere.
    pub fn contains(&mut self, whole: &Value, part: &Value) -> Value {
        match whole {
            Value::List(_) => self.compare(part, Relation::Is, whole),
            _ => self.compare(whole, Relation::Contains, part),
        }
    }

    /// The value of `left` and `right` with the words of an operator between them, such as `not in`.
    pub fn related_by(&mut self, operator: &[&str], left: &Value, right: &Value) -> Value {
        let holds = match (operator, right) {
            (["==" | "!=", ..] | ["eq" | "ne"], Value::Text(text)) if text.swept => {
                self.compare(right, Relation::Is, left)
            }
            (["==" | "!=", ..] | ["eq" | "ne"], _) => self.compare(left, Relation::Is, right),
            (["in"] | ["not", "in"], _) => self.contains(right, left),
            _ => return Value::Unknown,
        };
        let is_negated = matches!(operator, ["!=" | "ne" | "not", ..]);
        Value::Truth(if is_negated {
            !holds.truth()
        } else {
            holds.truth()
        })
    }

    fn relates(&mut self, found: &str, relation: Relation, wanted: &str) -> Truth {
        Truth::from(match relation {
            Relation::Is => found == wanted,
            Relation::StartsWith => found.starts_with(wanted),
            Relation::EndsWith => found.ends_with(wanted),
            Relation::Contains => found.contains(wanted),
            Relation::MatchesWildcard => wildcard::matches(wanted, found),
            Relation::MatchesRegex => {
                let compiled = self
                    .regexes
                    .entry(wanted.to_owned())
                    .or_insert_with(|| regex::Regex::new(wanted).ok());
                return compiled.as_ref().map(|regex| regex.is_match(found)).into();
            }
        })
    }
}
