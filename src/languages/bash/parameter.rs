//! `$NAME` and `${NAME…}`.

use std::rc::Rc;

use super::Bash;
use super::ast::{Parameter, Part};
use super::fields::Fields;
use crate::base::bounds::MAX_TRIMMED;
use crate::base::{Arg, text, wildcard};
use crate::process::Flow;

impl Bash<'_, '_> {
    pub(super) fn expand_parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        fields: &mut Fields,
    ) {
        let index = parameter
            .index
            .as_ref()
            .map(|index| self.expand_whole(index).text);
        let values = self.parameter_values(parameter, index.as_deref());
        let is_unknown = values
            .iter()
            .flatten()
            .any(|value| value.starts_with(text::UNKNOWN));
        let is_empty = values.iter().flatten().all(|value| value.is_empty());
        let is_missing = values.is_none() || (is_empty && parameter.operator.starts_with(':'));
        let is_list = matches!(index.as_deref().unwrap_or(&parameter.name), "@" | "*");
        let mut guarded = false;
        match parameter.operator {
            ":-" | "-" if is_missing => return self.expand_into(&parameter.operand, fields),
            ":+" | "+" if is_missing => return fields.push("", quoted),
            ":+" | "+" => return self.expand_into(&parameter.operand, fields),
            ":=" | "=" if is_missing => {
                let value = self.expand_whole(&parameter.operand);
                fields.push_value(&value, quoted);
                return self.set(&parameter.name, value);
            }
            ":?" | "?" if is_missing => self.control.flow = Flow::Exit,
            ":?" | "?" | ":-" | ":=" => guarded = true,
            _ if values.is_none() && self.scope.options.nounset && !is_list => {
                self.control.flow = Flow::Exit
            }
            _ => {}
        }
        let is_blind = !guarded && (values.is_none() || is_unknown);
        let mut values = values.unwrap_or_else(|| vec![Arg::default()]);
        if parameter.prefix == Some(b'#') {
            let length = if is_list {
                values.len()
            } else {
                values.first().map_or(0, |value| value.len())
            };
            return fields.push(
                &if is_unknown {
                    Arg::unknown()
                } else {
                    length.to_string().into()
                },
                true,
            );
        }
        if is_list && parameter.operator == ":" {
            let skipped = self
                .expand_whole(&parameter.operand)
                .trim()
                .parse::<usize>()
                .unwrap_or(0);
            values.drain(
                ..skipped
                    .saturating_sub(usize::from(index.is_none()))
                    .min(values.len()),
            );
        } else {
            for value in &mut values {
                self.modify(parameter, value);
            }
        }
        for (position, mut value) in values.into_iter().enumerate() {
            if position > 0 && quoted && index.as_deref().unwrap_or(&parameter.name) == "*" {
                fields.push(" ", true);
            } else if position > 0 {
                fields.next_field();
            }
            value.blind = if guarded {
                None
            } else {
                value
                    .blind
                    .or(is_blind.then(|| parameter.name.as_str().into()))
            };
            fields.push_value(&value, quoted);
        }
    }

    pub(super) fn positional(&self) -> Rc<[Arg]> {
        self.scope.positional.pick(&self.process.choice).clone()
    }

    /// An unknown word may stand for any number of arguments.
    fn positional_count(&mut self) -> Arg {
        let arguments = self.positional();
        if arguments.iter().any(|word| word.starts_with(text::UNKNOWN)) {
            return Arg::unknown();
        }
        arguments.len().to_string().into()
    }

    pub(super) fn set_positional(&mut self, arguments: &[Arg]) {
        self.scope.positional = Rc::<[Arg]>::from(arguments).into();
    }

    /// All that a variable or a special parameter holds.
    pub(super) fn named_values(&mut self, name: &str) -> Option<Vec<Arg>> {
        Some(match name {
            "@" | "*" => self.positional().to_vec(),
            "#" => vec![self.positional_count()],
            "" | "?" | "$" | "!" | "-" => vec![Arg::unknown()],
            name => match name.parse::<usize>() {
                Ok(number @ 1..) => vec![self.positional().get(number - 1)?.clone()],
                _ => self.values_of(name)?,
            },
        })
    }

    fn parameter_values(&mut self, parameter: &Parameter, index: Option<&str>) -> Option<Vec<Arg>> {
        let values = self.named_values(&parameter.name)?;
        if matches!(parameter.name.as_str(), "@" | "*") {
            return Some(values);
        }
        match (index.map_or(Ok(0), str::parse::<usize>), parameter.prefix) {
            (Ok(_), Some(b'!')) => self.values_of(values.first()?),
            (Ok(_), _) if matches!(&values[..], [only] if only.starts_with(text::UNKNOWN)) => {
                Some(values)
            }
            (Ok(position), _) => Some(vec![values.into_iter().nth(position)?]),
            (Err(_), None | Some(b'#')) if matches!(index, Some("@" | "*")) => Some(values),
            (Err(_), _) => Some(vec![Arg::unknown()]),
        }
    }

    /// A secret is one in any letter case.
    pub(super) fn in_other_case(&self, value: &str, change: fn(&str) -> String) -> String {
        let (secrets, changed) = (&self.process.world.secrets, change(value));
        if let Some(source) = secrets.source_in(value) {
            secrets.note(&changed, source);
        }
        changed
    }

    pub(super) fn modify(&mut self, parameter: &Parameter, value: &mut Arg) {
        let operator = parameter.operator;
        let modified = match operator {
            "^^" | "^" => Some(self.in_other_case(value, str::to_uppercase)),
            ",," | "," => Some(self.in_other_case(value, str::to_lowercase)),
            "#" | "##" | "%" | "%%" => {
                trim(value, &self.expand_pattern(&parameter.operand), operator)
            }
            "/" | "//" => {
                let may_anchor = matches!(parameter.operand.first(), Some(Part::Bare(_)));
                replace(
                    value,
                    &self.expand_whole(&parameter.operand),
                    operator,
                    may_anchor,
                )
            }
            ":" => slice(value, &self.expand_whole(&parameter.operand)),
            _ => return,
        };
        value.text = modified.unwrap_or_else(|| Arg::unknown().text);
    }
}

/// `operand` is `from/to`. Only plain text is looked for.
fn replace(value: &str, operand: &str, operator: &str, may_anchor: bool) -> Option<String> {
    let (from, to) = operand.split_once('/').unwrap_or((operand, ""));
    if from.is_empty() || wildcard::has_wildcard(from) || value.len() * to.len() >= 1 << 20 {
        return None;
    }
    let replaced = match (from.strip_prefix('#'), from.strip_prefix('%')) {
        _ if operator == "//" => Some(value.replace(from, to)),
        (Some(start), _) if may_anchor => {
            value.strip_prefix(start).map(|rest| format!("{to}{rest}"))
        }
        (_, Some(end)) if may_anchor => value.strip_suffix(end).map(|rest| format!("{rest}{to}")),
        _ => Some(value.replacen(from, to, 1)),
    };
    Some(replaced.unwrap_or_else(|| value.to_owned()))
}

fn trim(value: &str, glob: &str, operator: &str) -> Option<String> {
    if value.len() > MAX_TRIMMED {
        return None;
    }
    let mut cuts: Vec<_> = value
        .char_indices()
        .map(|(at, _)| at)
        .chain([value.len()])
        .collect();
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    let halves = cuts.into_iter().map(|at| value.split_at(at));
    let mut halves = halves.map(|(head, tail)| {
        if operator.starts_with('#') {
            (head, tail)
        } else {
            (tail, head)
        }
    });
    Some(
        halves
            .find(|(removed, _)| wildcard::matches(glob, removed))
            .map_or(value, |(_, kept)| kept)
            .to_owned(),
    )
}

fn slice(value: &str, bounds: &str) -> Option<String> {
    let (offset, length) = bounds
        .split_once(':')
        .map_or((bounds, None), |(offset, length)| (offset, Some(length)));
    if !text::is_known(value) {
        return None;
    }
    let offset: isize = offset.trim().parse().ok()?;
    let start = if offset < 0 {
        value.chars().count().saturating_sub(offset.unsigned_abs())
    } else {
        offset as usize
    };
    Some(
        value
            .chars()
            .skip(start)
            .take(length.map_or(Some(usize::MAX), |length| length.trim().parse().ok())?)
            .collect(),
    )
}
