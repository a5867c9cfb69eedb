//! `$NAME` and `${NAME…}` in zsh, in the order of "Rules" in its manual, zshexpn(1).

use std::borrow::Borrow;
use std::collections::HashSet;
use std::ops::Range;

use crate::base::bounds::MAX_PARTS;
use crate::base::{Arg, text, wildcard};
use crate::languages::bash::Bash;
use crate::languages::bash::ast::{Parameter, Part};
use crate::languages::bash::fields::{Fields, Handling};
use crate::process::Flow;

/// The flags that are followed. Any other makes the value unknown.
const KNOWN_FLAGS: &str = "@=~^fs0zjFULqQuoOnMP%v";

enum Value {
    Scalar(Arg),
    List(Vec<Arg>),
}

impl Value {
    fn items(&mut self) -> &mut [Arg] {
        match self {
            Self::Scalar(value) => std::slice::from_mut(value),
            Self::List(values) => values,
        }
    }

    fn into_items(self) -> Vec<Arg> {
        match self {
            Self::Scalar(value) => vec![value],
            Self::List(values) => values,
        }
    }

    fn joined(self, separator: &str) -> Arg {
        let items = self.into_items();
        let texts: Vec<_> = items.iter().map(|item| item.text.as_str()).collect();
        Arg {
            text: texts.join(separator),
            ..items.first().cloned().unwrap_or_default()
        }
    }

    fn unknown() -> Self {
        Self::Scalar(Arg::unknown())
    }
}

impl Bash<'_, '_> {
    pub(in crate::languages::bash) fn is_array(&self, name: &str) -> bool {
        self.process
            .context
            .variables
            .get(name)
            .is_some_and(|variable| variable.is_array)
    }

    pub(in crate::languages::bash) fn expand_zsh_parameter(
        &mut self,
        parameter: &Parameter,
        is_quoted: bool,
        fields: &mut Fields,
    ) {
        let items = self.evaluate(parameter, is_quoted).into_items();
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                fields.next_field();
            }
            self.push_item(parameter, item, is_quoted, fields);
        }
    }

    fn push_item(
        &mut self,
        parameter: &Parameter,
        mut item: Arg,
        is_quoted: bool,
        fields: &mut Fields,
    ) {
        let options = self.scope.options;
        let globs = !is_quoted && (options.globs_values || parameter.has_flag('~'));
        if let Some((home, rest)) = globs.then(|| self.tilde(&item)).flatten() {
            item.text = home + rest;
        }
        let splits = !is_quoted && options.splits_values;
        fields.push_as(
            &item,
            Handling {
                is_quoted,
                splits,
                globs,
            },
        );
    }

    /// `a${^list}b` is a word for each element. `None` for any other word.
    pub(in crate::languages::bash) fn distribute(
        &mut self,
        word: &[impl Borrow<Part>],
    ) -> Option<Vec<Fields>> {
        let (at, parameter, is_quoted) =
            word.iter()
                .enumerate()
                .find_map(|(at, part)| match part.borrow() {
                    Part::Parameter { parameter, quoted } if parameter.has_flag('^') => {
                        Some((at, parameter, *quoted))
                    }
                    _ => None,
                })?;
        let mut words = Vec::new();
        for item in self.evaluate(parameter, is_quoted).into_items() {
            self.process.count_step();
            if self.process.budget.is_spent() {
                break;
            }
            let mut fields = Fields::splitting(self.separators());
            for (position, part) in word.iter().enumerate() {
                if position == at {
                    self.push_item(parameter, item.clone(), is_quoted, &mut fields);
                } else {
                    self.expand_part(part.borrow(), position == 0, &mut fields);
                }
            }
            words.push(fields);
        }
        Some(words)
    }

    /// zsh expands variables before braces, so that `{1..$n}` counts.
    pub(in crate::languages::bash) fn range_bound(&self, part: &Part) -> Option<String> {
        let Part::Parameter { parameter, .. } = part else {
            return None;
        };
        let is_plain = parameter.operator.is_empty()
            && parameter.prefix.is_none()
            && parameter.index.is_none();
        let values = (self.is_zsh() && is_plain).then(|| self.values_of(&parameter.name))??;
        match &values[..] {
            [number] if number.parse::<u32>().is_ok() => Some(number.text.clone()),
            _ => None,
        }
    }

    fn evaluate(&mut self, parameter: &Parameter, is_quoted: bool) -> Value {
        let index = parameter
            .index
            .as_ref()
            .map(|index| self.expand_whole(index).text);
        let mut value = self.subject(parameter, is_quoted);
        if let Some(index) = &index {
            value = value.and_then(|value| self.subscript(value, index));
        }
        let mut value = self.or_default(parameter, value, is_quoted);
        let stays_list = parameter.has_flag('@')
            || parameter.name == "@"
            || index.as_deref() == Some("@")
            || parameter.prefix == Some(b'#');
        if is_quoted && !stays_list && matches!(value, Value::List(_)) {
            value = Value::Scalar(value.joined(joiner(parameter).unwrap_or(" ")));
        }
        let value = self.operate(parameter, value);
        let value = match (parameter.prefix, value) {
            (None, value) => value,
            (Some(b'#'), Value::Scalar(text)) if text.is_known() => {
                Value::Scalar(text.chars().count().to_string().into())
            }
            (Some(b'#'), Value::List(items)) if items.iter().all(Arg::is_known) => {
                Value::Scalar(items.len().to_string().into())
            }
            _ => Value::unknown(),
        };
        let mut value = self.join_and_split(parameter, value);
        self.check_size(
            value.items().len(),
            value.items().iter().map(|item| item.len()).sum(),
        );
        for item in value.items() {
            self.apply_flags(parameter, item);
            // What is not followed may have made it anything.
            if item.starts_with(text::UNKNOWN) && parameter.operator == ":" {
                item.blind
                    .get_or_insert_with(|| parameter.name.as_str().into());
            }
        }
        in_order(parameter, value)
    }

    /// What the name, or the expansion in its place, stands for; `None` when it is unset.
    fn subject(&mut self, parameter: &Parameter, is_quoted: bool) -> Option<Value> {
        let value = match parameter.inner.as_deref() {
            None => self.variable(&parameter.name)?,
            Some([Part::Parameter { parameter, quoted }]) => self.evaluate(parameter, *quoted),
            Some([Part::Substitution { quoted: false, .. }]) if !is_quoted => {
                let mut fields = Fields::splitting(self.separators());
                self.expand_into(parameter.inner.as_ref()?, &mut fields);
                Value::List(fields.into_values())
            }
            Some(_) => Value::Scalar(self.expand_whole(parameter.inner.as_ref()?)),
        };
        if parameter.has_flag('P') {
            let name = value.joined(" ");
            return if name.is_known() {
                self.variable(&name)
            } else {
                Some(Value::unknown())
            };
        }
        Some(value)
    }

    fn variable(&mut self, name: &str) -> Option<Value> {
        let mut values = match name {
            "" => return None,
            "@" | "*" | "argv" => return Some(Value::List(self.positional().to_vec())),
            name => self.named_values(name)?,
        };
        Some(if values.len() == 1 && !self.is_array(name) {
            Value::Scalar(values.remove(0))
        } else {
            Value::List(values)
        })
    }

    /// Elements, or a string's characters, counted from 1, and from the end where negative.
    fn subscript(&self, value: Value, index: &str) -> Option<Value> {
        if matches!(index, "@" | "*") {
            return Some(value);
        }
        let number = |text: &str| match text.trim().parse::<isize>() {
            Ok(number) => Some(number),
            Err(_) => self.values_of(text.trim())?.first()?.parse().ok(),
        };
        let (first, last) = index.split_once(',').unwrap_or((index, index));
        let Some(bounds) = number(first).zip(number(last)) else {
            return Some(Value::unknown());
        };
        match value {
            Value::Scalar(text) if text.is_known() => {
                let characters: Vec<_> = text.chars().collect();
                Some(Value::Scalar(
                    String::from_iter(&characters[positions(bounds, characters.len())]).into(),
                ))
            }
            Value::List(items) if !items.iter().any(|item| item.starts_with(text::UNKNOWN)) => {
                let picked = &items[positions(bounds, items.len())];
                if index.contains(',') {
                    Some(Value::List(picked.to_vec()))
                } else {
                    picked.first().cloned().map(Value::Scalar)
                }
            }
            _ => Some(Value::unknown()),
        }
    }

    /// Applies the operators that ask whether there is a value, and marks one that is missing or unknown.
    fn or_default(
        &mut self,
        parameter: &Parameter,
        mut value: Option<Value>,
        is_quoted: bool,
    ) -> Value {
        let operator = parameter.operator;
        let is_empty = |value: &mut Value| value.items().iter().all(|item| item.is_empty());
        let is_missing = value
            .as_mut()
            .is_none_or(|value| operator.starts_with(':') && is_empty(value));
        let is_guarded = matches!(operator, ":?" | "?" | ":-" | ":=");
        match operator {
            ":-" | "-" if is_missing => return self.operand_value(parameter, is_quoted),
            ":+" | "+" if is_missing => return Value::Scalar(Arg::default()),
            ":+" | "+" => return self.operand_value(parameter, is_quoted),
            ":=" | "=" if is_missing => {
                let assigned = self.expand_whole(&parameter.operand);
                self.set(&parameter.name, assigned.clone());
                return Value::Scalar(assigned);
            }
            ":?" | "?" if is_missing => self.control.flow = Flow::Exit,
            _ if value.is_none() && self.scope.options.nounset => self.control.flow = Flow::Exit,
            _ => {}
        }
        let is_unset = value.is_none();
        let mut value = value.unwrap_or(Value::Scalar(Arg::default()));
        for item in value.items() {
            if is_guarded {
                item.blind = None;
            } else if parameter.inner.is_none() && (is_unset || item.starts_with(text::UNKNOWN)) {
                item.blind
                    .get_or_insert_with(|| parameter.name.as_str().into());
            }
        }
        value
    }

    fn operand_value(&mut self, parameter: &Parameter, is_quoted: bool) -> Value {
        if parameter.has_flag('%') {
            // `${(%):-%x}` is how a script asks for its own file.
            let is_own_file = text::among(&self.expand_whole(&parameter.operand), "%x %N");
            let own_file = self
                .variable(self.own_file_variable())
                .filter(|_| is_own_file);
            return own_file.unwrap_or_else(Value::unknown);
        }
        if is_quoted {
            return Value::Scalar(self.expand_whole(&parameter.operand));
        }
        match self.expand_all(std::slice::from_ref(&parameter.operand)) {
            (items, blind) if items.is_empty() => Value::Scalar(Arg {
                blind,
                ..Arg::default()
            }),
            (mut items, _) if items.len() == 1 => Value::Scalar(items.remove(0)),
            (items, _) => Value::List(items),
        }
    }

    fn operate(&mut self, parameter: &Parameter, mut value: Value) -> Value {
        match parameter.operator {
            ":#" => {
                let (pattern, keeps_matches) = (
                    self.expand_pattern(&parameter.operand),
                    parameter.has_flag('M'),
                );
                return filtered(value, |item| {
                    wildcard::matches(&pattern, item) == keeps_matches
                });
            }
            ":|" | ":*" => {
                let name = self.expand_whole(&parameter.operand);
                let others = self.values_of(&name).unwrap_or_default();
                let others: HashSet<_> = others.iter().map(|other| other.text.as_str()).collect();
                return filtered(value, |item| {
                    others.contains(item) == (parameter.operator == ":*")
                });
            }
            ":" => {
                let operand = self.expand_whole(&parameter.operand);
                if operand.starts_with(|first: char| first.is_ascii_alphabetic()) {
                    for item in value.items() {
                        self.apply_modifiers(&operand, item);
                    }
                    return value;
                }
                if let Value::List(items) = value {
                    // Among the arguments, offset 0 is the script's own name.
                    let own_name = usize::from(matches!(parameter.name.as_str(), "@" | "*"));
                    return sliced(items, &operand, own_name)
                        .map_or_else(Value::unknown, Value::List);
                }
            }
            _ if parameter.has_flag('M') => return Value::unknown(),
            _ => {}
        }
        for item in value.items() {
            self.modify(parameter, item);
        }
        value
    }

    /// The flags for letter case and quoting.
    fn apply_flags(&self, parameter: &Parameter, item: &mut Arg) {
        for flag in &parameter.flags {
            match flag.letter {
                'U' => self.apply_modifiers("u", item),
                'L' => self.apply_modifiers("l", item),
                'q' => self.apply_modifiers("q", item),
                'Q' => self.apply_modifiers("Q", item),
                letter if KNOWN_FLAGS.contains(letter) => {}
                _ => item.text = Arg::unknown().text,
            }
        }
    }

    fn join_and_split(&self, parameter: &Parameter, mut value: Value) -> Value {
        if let Some(joiner) = joiner(parameter) {
            value = Value::Scalar(value.joined(joiner));
        }
        let separator = match parameter.flag('s') {
            Some(flag) => Some(flag.argument.as_str()),
            None if parameter.has_flag('f') => Some("\n"),
            None => parameter.has_flag('0').then_some("\0"),
        };
        if separator.is_none() && !parameter.has_flag('=') && !parameter.has_flag('z') {
            return value;
        }
        let blanks = self.separators().unwrap_or_else(|| " \t\n".into());
        let whole = value.joined(separator.unwrap_or(" "));
        let pieces: Vec<_> = match separator {
            Some(separator) => whole.split(separator).take(MAX_PARTS + 1).collect(),
            None => whole
                .split(|letter| blanks.contains(letter))
                .take(MAX_PARTS + 1)
                .collect(),
        };
        let keeps_empty = whole.is_empty() || (separator.is_some() && parameter.has_flag('@'));
        let pieces = pieces
            .into_iter()
            .filter(|piece| keeps_empty || !piece.is_empty());
        Value::List(
            pieces
                .map(|piece| Arg {
                    blind: whole.blind.clone(),
                    ..Arg::swept(piece, whole.swept)
                })
                .collect(),
        )
    }
}

fn joiner(parameter: &Parameter) -> Option<&str> {
    let given = parameter.flag('j').map(|flag| flag.argument.as_str());
    given.or(parameter.has_flag('F').then_some("\n"))
}

/// The positions, counted from 0, that a subscript's first and last number stand for.
pub(super) fn positions((first, last): (isize, isize), count: usize) -> Range<usize> {
    let counted_from_1 = |number: isize| match usize::try_from(number) {
        Ok(number) => number,
        Err(_) => (count + 1).saturating_sub(number.unsigned_abs()),
    };
    let end = counted_from_1(last).min(count);
    counted_from_1(first).saturating_sub(1).min(end)..end
}

/// `bounds` is `offset` or `offset:length`.
fn sliced(items: Vec<Arg>, bounds: &str, own_name: usize) -> Option<Vec<Arg>> {
    let (offset, length) = match bounds.split_once(':') {
        Some((offset, length)) => (offset, length.trim().parse().ok()?),
        None => (bounds, usize::MAX),
    };
    let offset: isize = offset.trim().parse().ok()?;
    let skipped = match usize::try_from(offset) {
        Ok(offset) => offset.saturating_sub(own_name),
        Err(_) => items.len().saturating_sub(offset.unsigned_abs()),
    };
    Some(items.into_iter().skip(skipped).take(length).collect())
}

/// What cannot be known is kept.
fn filtered(value: Value, keep: impl Fn(&str) -> bool) -> Value {
    let keep = |item: &Arg| !item.is_known() || keep(item);
    match value {
        Value::Scalar(item) => Value::Scalar(Some(item).filter(keep).unwrap_or_default()),
        Value::List(items) => Value::List(items.into_iter().filter(keep).collect()),
    }
}

fn in_order(parameter: &Parameter, mut value: Value) -> Value {
    if let Value::List(items) = &mut value {
        if parameter.has_flag('u') {
            let mut seen = HashSet::new();
            items.retain(|item| seen.insert(item.text.clone()));
        }
        if parameter.has_flag('o') || parameter.has_flag('O') || parameter.has_flag('n') {
            let length = |item: &Arg| {
                if parameter.has_flag('n') {
                    item.len()
                } else {
                    0
                }
            };
            items.sort_by(|a, b| (length(a), &a.text).cmp(&(length(b), &b.text)));
        }
        if parameter.has_flag('O') {
            items.reverse();
        }
    }
    value
}
