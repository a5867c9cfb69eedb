//! `((…))`, `$((…))` and `let`. Only a number, or a comparison of two, is worked out.

use super::Bash;
use crate::base::bounds::MAX_COUNTED_ROUNDS;
use crate::base::{Arg, text};

impl Bash<'_, '_> {
    /// The expression's value, if it can be told. The variables that it assigns become unknown.
    pub(super) fn arithmetic(&mut self, expression: &str) -> Option<i64> {
        self.set_unknown(assigned_names(expression));
        number(expression).or_else(|| comparison(expression).map(i64::from))
    }

    /// The counter and its values, for a loop's header such as `i = 0; i < n; i++`.
    pub(super) fn counted(&self, header: &str) -> Option<(String, Vec<Arg>)> {
        let header = header.replace(' ', "");
        let [start, test, step] = header.split(';').collect::<Vec<_>>()[..] else {
            return None;
        };
        let value = |text: &str| number(text).or_else(|| number(self.values_of(text)?.first()?));
        let (name, first) = start.split_once('=')?;
        let bound = test.strip_prefix(name)?.strip_prefix('<')?;
        let last = match bound.strip_prefix('=') {
            Some(last) => value(last)?,
            None => value(bound)?.checked_sub(1)?,
        };
        let first = value(first)?;
        let steps_by_one = text::among(&step.replacen(name, "", 1), "++ +=1");
        let is_short = last.checked_sub(first)? < MAX_COUNTED_ROUNDS;
        (steps_by_one && is_short).then(|| {
            (
                name.to_owned(),
                (first..=last).map(|it| it.to_string().into()).collect(),
            )
        })
    }
}

fn number(text: &str) -> Option<i64> {
    text.trim().parse().ok()
}

fn comparison(expression: &str) -> Option<bool> {
    let is_operator = |character: char| "<>=!".contains(character);
    let (left, rest) = expression.split_at(expression.find(is_operator)?);
    let right = rest.trim_start_matches(is_operator);
    let order = number(left)?.cmp(&number(right)?);
    match rest.strip_suffix(right)? {
        "==" => Some(order.is_eq()),
        "!=" => Some(order.is_ne()),
        "<" => Some(order.is_lt()),
        "<=" => Some(order.is_le()),
        ">" => Some(order.is_gt()),
        ">=" => Some(order.is_ge()),
        _ => None,
    }
}

fn assigned_names(expression: &str) -> Vec<&str> {
    let starts_name = |character: char| character.is_ascii_alphabetic() || character == '_';
    let ends_name = |character: char| !starts_name(character) && !character.is_ascii_digit();
    let mut names = Vec::new();
    let mut rest = expression;
    while let Some(start) = rest.find(starts_name) {
        let (before, from_name) = rest.split_at(start);
        let (name, after) =
            from_name.split_at(from_name.find(ends_name).unwrap_or(from_name.len()));
        let is_stepped = ["++", "--"]
            .iter()
            .any(|step| before.trim_end().ends_with(step) || after.trim_start().starts_with(step));
        if is_stepped || starts_with_assignment(after.trim_start()) {
            names.push(name);
        }
        rest = after;
    }
    names
}

fn starts_with_assignment(text: &str) -> bool {
    const OPERATORS: &str = "= += -= *= /= %= &= |= ^= <<= >>=";
    !text.starts_with("==")
        && OPERATORS
            .split(' ')
            .any(|operator| text.starts_with(operator))
}
