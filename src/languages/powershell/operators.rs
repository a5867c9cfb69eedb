//! Binary operators. They ignore letter case, unless their name starts with `c`.

use regex::{Regex, RegexBuilder};

use super::value::Value;
use crate::base::{Arg, Truth, wildcard};
use crate::world::World;

pub fn regex(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern)
        .case_insensitive(true)
        .size_limit(1 << 20)
        .build()
        .ok()
}

pub fn is_like(text: &str, glob: &str) -> bool {
    wildcard::matches(
        &glob.to_lowercase().replace('\\', "\\\\"),
        &text.to_lowercase(),
    )
}

fn test(operator: &str, left: &Value, right: &Value, world: &World) -> Truth {
    if let Some(positive) = operator
        .strip_prefix("not")
        .or((operator == "ne").then_some("eq"))
    {
        return !test(positive, left, right, world);
    }
    if operator == "contains" {
        return test("in", right, left, world);
    }
    let (ours, theirs) = (left.arg(world), right.arg(world));
    if !ours.is_known() || !theirs.is_known() {
        return Truth::Maybe;
    }
    let order = || Some(left.number(world)?.cmp(&right.number(world)?));
    Truth::from(match operator {
        "eq" => Some(ours.eq_ignore_ascii_case(&theirs)),
        "like" => Some(is_like(&ours, &theirs)),
        "match" => regex(&theirs).map(|regex| regex.is_match(&ours)),
        "in" => Some(
            right
                .items()
                .iter()
                .any(|item| item.text(world).eq_ignore_ascii_case(&ours)),
        ),

        "lt" => order().map(|order| order.is_lt()),
        "le" => order().map(|order| order.is_le()),
        "gt" => order().map(|order| order.is_gt()),
        "ge" => order().map(|order| order.is_ge()),
        _ => None,
    })
}

fn rewrite(operator: &str, text: &str, arguments: &[Value], world: &World) -> Option<Vec<Value>> {
    let regex = regex(&arguments.first()?.text(world))?;
    let second = arguments.get(1);
    Some(match operator {
        "replace" => vec![Value::of(
            regex.replace_all(text, second.map(|new| new.text(world)).unwrap_or_default()),
        )],
        _ => regex
            .splitn(
                text,
                second
                    .and_then(|count| count.text(world).parse().ok())
                    .unwrap_or(usize::MAX),
            )
            .map(Value::of)
            .collect(),
    })
}

fn add(left: Value, right: Value, world: &World) -> Value {
    match (left, right.number(world)) {
        (Value::List(items), _) => Value::List([items, right.unrolled()].concat()),
        (Value::Null, _) if !matches!(right, Value::Text(_)) => right,
        (left, addend) => match left.number(world).zip(addend) {
            Some((ours, theirs)) => Value::of(ours.saturating_add(theirs).to_string()),
            None => {
                let start = left.arg(world);
                Value::Text(Arg {
                    text: start.text.clone() + &right.text(world),
                    ..start
                })
            }
        },
    }
}

pub fn apply(operator: &str, left: Value, right: Value, world: &World) -> Value {
    let operator = operator.trim_start_matches('-').to_lowercase();
    let operator = match operator.strip_prefix(['c', 'i']) {
        Some(plain)
            if crate::base::text::among(
                plain,
                "eq ne like notlike match notmatch replace split",
            ) =>
        {
            plain
        }
        _ => &operator,
    };
    let is_list = matches!(left, Value::List(_) | Value::Lines(_));
    match operator {
        "+" => add(left, right, world),
        "??" => {
            if matches!(left, Value::Null) {
                right
            } else {
                left
            }
        }
        "and" => Value::decided(left.truth(world).and(right.truth(world))),
        "or" => Value::decided(left.truth(world).or(right.truth(world))),
        "join" => Value::of(
            left.items()
                .iter()
                .map(|item| item.text(world))
                .collect::<Vec<_>>()
                .join(&right.text(world)),
        ),
        "f" => {
            let filled = right.items().into_iter().enumerate();
            Value::of(filled.fold(left.text(world), |text, (position, value)| {
                text.replace(&format!("{{{position}}}"), &value.text(world))
            }))
        }
        "replace" | "split" => {
            let arguments = right.items();
            let rewritten = |item: &Value| {
                rewrite(operator, &item.text(world), &arguments, world)
                    .unwrap_or_else(|| vec![Value::derived(std::slice::from_ref(item), world)])
            };
            let items: Vec<_> = left.items().iter().flat_map(rewritten).collect();
            if operator == "split" {
                Value::List(items)
            } else {
                Value::collect(items)
            }
        }
        "eq" | "ne" | "like" | "notlike" | "match" | "notmatch" if is_list => Value::List(
            left.items()
                .into_iter()
                .filter(|item| test(operator, item, &right, world) != Truth::No)
                .collect(),
        ),
        _ => Value::decided(test(operator, &left, &right, world)),
    }
}
