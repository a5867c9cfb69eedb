//! Reads a database's address from a framework's settings. They may be code, which is never run, so this knows only
//! literals, and lookups in the environment with their defaults.

use super::address::{Address, Parts};
use super::variables::Variables;

pub fn addresses(source: &str, markers: &str, variables: &Variables) -> Vec<Address> {
    let is_comment = |line: &&str| {
        ["#", "//"]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    let lines: Vec<_> = source.lines().filter(|line| !is_comment(line)).collect();
    let whole = lines.join("\n");
    let chosen = match markers {
        "" => whole.clone(),
        _ => Vec::from_iter(markers.split(' ').flat_map(|it| blocks(&lines, it))).join("\n"),
    };
    let constants = pairs(&whole);
    let values = pairs(&chosen).into_iter().map(|(key, expression)| {
        let is_constant = expression.starts_with(char::is_uppercase);
        let defined = constants.iter().find(|(name, _)| *name == expression);
        let expression = defined
            .filter(|_| is_constant)
            .map_or(expression, |it| it.1);
        (key, evaluate(expression, variables))
    });
    // Settings may have several databases, or another for each side of a condition.
    let (mut groups, mut has_begun) = (vec![Vec::new()], false);
    for (key, value) in values {
        let begins_one = key == "ENGINE" || Parts::default().set_url(&value);
        if begins_one && has_begun {
            groups.push(Vec::new());
        }
        has_begun |= begins_one;
        let last = groups.len() - 1;
        groups[last].push((key, value));
    }
    groups
        .iter()
        .flat_map(|group| addresses_in(group))
        .collect()
}

/// Whatever key it stands under, a URL says more than the keys beside it.
fn addresses_in(group: &[(&str, String)]) -> Vec<Address> {
    let mut parts = Parts::default();
    for (_, value) in group {
        parts.set_url(value);
    }
    for (key, value) in group {
        parts.set(&key.rsplit('.').next().unwrap_or(key).to_lowercase(), value);
    }
    parts.addresses()
}

/// Each line that has `marker`, with the deeper lines that follow it.
fn blocks<'a>(lines: &[&'a str], marker: &str) -> Vec<&'a str> {
    let (mut chosen, mut open_at) = (Vec::new(), None);
    for line in lines.iter().filter(|line| !line.trim().is_empty()) {
        let depth = line.len() - line.trim_start().len();
        open_at = open_at.filter(|start| depth > *start);
        open_at = open_at.or(line.contains(marker).then_some(depth));
        chosen.extend(open_at.map(|_| line));
    }
    chosen
}

/// Each `key: value` or `key = value`, at any depth. A value that opens a table is none.
fn pairs(mut rest: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    while let Some((before, after)) = rest.split_once([':', '=']) {
        let before = before.trim_end().trim_end_matches(['"', '\'']);
        let mut words = before.rsplit(|it: char| !it.is_alphanumeric() && !"_.-".contains(it));
        rest = after.trim_start_matches(['>', ' ', '\t']);
        if !rest.starts_with(['{', '[']) {
            let (value, after) = rest.split_at(length_of_expression(rest));
            found.push((words.next().unwrap_or_default(), value.trim()));
            rest = after;
        }
    }
    found
}

fn length_of_expression(text: &str) -> usize {
    let (mut depth, mut quote) = (0, None);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            (Some(open), _) if letter == open || letter == '\n' => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}' | ',' | '\n') if depth == 0 => return at,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// The strings and numbers in an expression, and the names that follow `env.`, in order.
fn literals(expression: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = expression;
    while !rest.is_empty() {
        let (code, quoted) = rest.split_at(rest.find(['"', '\'', '`']).unwrap_or(rest.len()));
        let words = code.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it));
        found.extend(words.filter_map(|word| {
            let number = word.parse::<u16>().is_ok().then_some(word);
            word.strip_prefix("process.env.").or(number)
        }));
        let mut letters = quoted.chars();
        let string = letters
            .next()
            .and_then(|it| letters.as_str().split_once(it));
        found.extend(string.map(|(string, _)| string));
        rest = string.map_or("", |(_, after)| after);
    }
    found
}

/// Empty where the value cannot be known.
fn evaluate(expression: &str, variables: &Variables) -> String {
    let is_code = expression.contains("process.env.") || expression.contains(['(', '[']);
    let literals = literals(expression);
    let value = match literals.as_slice() {
        [string, ..] if expression.starts_with(['"', '\'', '`']) => string,
        _ if !is_code => expression.split(" #").next().unwrap_or_default(),
        [url, ..] if url.contains("://") => url,
        [name, defaults @ ..] => {
            let default = defaults.last().copied();
            variables.get(name).or(default).unwrap_or_default()
        }
        [] => "",
    };
    variables.expand(value)
}
