//! Wildcard matching for the shell, git and our own tables. Nothing is compiled, so a pattern that is never asked is free.

use std::collections::BTreeSet;

use super::bounds::{MAX_CLASS_BYTES, MAX_GROUP_STEPS};

pub fn has_wildcard(pattern: &str) -> bool {
    let mut bytes = pattern.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'*' | b'?' => return true,
            b'[' if pattern.ends_with(']')
                || bytes.clone().take(MAX_CLASS_BYTES).any(|byte| byte == b']') =>
            {
                return true;
            }
            b'!' | b'@' | b'+' if bytes.peek() == Some(&b'(') => return true,
            _ => {}
        }
    }
    false
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '\\' | '*' | '?' | '[' | '(') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub fn unescape(pattern: &str) -> String {
    let mut characters = pattern.chars();
    std::iter::from_fn(|| {
        characters.next().map(|c| {
            if c == '\\' {
                characters.next().unwrap_or(c)
            } else {
                c
            }
        })
    })
    .collect()
}

/// Matches the whole of `text`; `*` crosses slashes.
pub fn matches(pattern: &str, text: &str) -> bool {
    if (pattern.match_indices('(')).any(|(at, _)| pattern[..at].ends_with(['!', '@', '+'])) {
        let steps_left = MAX_GROUP_STEPS;
        let ends = GroupMatcher { text, steps_left }.ends(pattern, [0].into());
        return ends.is_none_or(|ends| ends.contains(&text.len()));
    }
    let (mut rest, mut unmatched) = (pattern, text);
    let mut last_star: Option<(&str, &str)> = None;
    loop {
        if let Some(after) = rest.strip_prefix('*') {
            rest = after;
            last_star = Some((rest, unmatched));
            continue;
        }
        let mut characters = unmatched.chars();
        let Some(character) = characters.next() else {
            return rest.is_empty();
        };
        if let Some(after) = match_one(rest, character) {
            (rest, unmatched) = (after, characters.as_str());
            continue;
        }
        let Some((after_star, from)) = last_star else {
            return false;
        };
        let mut characters = from.chars();
        characters.next();
        (rest, unmatched) = (after_star, characters.as_str());
        last_star = Some((rest, unmatched));
    }
}

/// Matches a pattern with extended groups, such as `!(dist|src)` or `*.@(js|ts)`, by the offsets at which each of its
/// elements can end. Trying the choices one by one would multiply them.
struct GroupMatcher<'a> {
    text: &'a str,
    steps_left: usize,
}

type Offsets = BTreeSet<usize>;

impl GroupMatcher<'_> {
    /// `None` once it has taken too many steps.
    fn ends(&mut self, mut pattern: &str, mut at: Offsets) -> Option<Offsets> {
        while let Some(&first) = at.first().filter(|_| !pattern.is_empty()) {
            self.steps_left = self.steps_left.checked_sub(at.len() + pattern.len() / 8)?;
            if let Some((choices, after)) = group_at(pattern) {
                at = match pattern.as_bytes()[0] {
                    b'@' => self.ends_of_any(&choices, &at)?,
                    b'+' => self.ends_of_several(&choices, at)?,
                    _ => self.ends_of_none(&choices, &at)?,
                };
                pattern = after;
            } else if let Some(after) = pattern.strip_prefix('*') {
                (pattern, at) = (after, self.offsets_from(first));
            } else {
                let element = pattern;
                let step = |offset: usize| {
                    let character = self.text[offset..].chars().next()?;
                    pattern = match_one(element, character)?;
                    Some(offset + character.len_utf8())
                };
                at = at.into_iter().filter_map(step).collect();
            }
        }
        Some(at)
    }

    fn offsets_from(&self, start: usize) -> Offsets {
        let all = start..=self.text.len();
        all.filter(|at| self.text.is_char_boundary(*at)).collect()
    }

    fn ends_of_any(&mut self, choices: &[&str], starts: &Offsets) -> Option<Offsets> {
        let mut ends = Offsets::new();
        for choice in choices {
            ends.extend(self.ends(choice, starts.clone())?);
        }
        Some(ends)
    }

    fn ends_of_several(&mut self, choices: &[&str], mut starts: Offsets) -> Option<Offsets> {
        let mut ends = Offsets::new();
        while !starts.is_empty() {
            starts = &self.ends_of_any(choices, &starts)? - &ends;
            ends.extend(&starts);
        }
        Some(ends)
    }

    fn ends_of_none(&mut self, choices: &[&str], starts: &Offsets) -> Option<Offsets> {
        let mut ends = Offsets::new();
        for &start in starts {
            self.steps_left = self.steps_left.checked_sub(self.text.len() - start)?;
            ends.extend(&self.offsets_from(start) - &self.ends_of_any(choices, &[start].into())?);
        }
        Some(ends)
    }
}

/// The choices of the group that `pattern` starts with, and what follows it.
fn group_at(pattern: &str) -> Option<(Vec<&str>, &str)> {
    let body = pattern.strip_prefix(['!', '@', '+'])?.strip_prefix('(')?;
    let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0);
    let mut bytes = body.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b'|' | b')' if depth == 0 => {
                choices.push(&body[start..at]);
                start = at + 1;
                if byte == b')' {
                    return Some((choices, &body[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// What is left of `pattern` once its first element has matched `character`.
fn match_one(pattern: &str, character: char) -> Option<&str> {
    let mut characters = pattern.chars();
    let matched = match characters.next()? {
        '?' => true,
        '\\' => characters.next().unwrap_or('\\') == character,
        '[' => match match_class(characters.as_str(), character) {
            Some((matched, rest)) => return matched.then_some(rest),
            None => character == '[',
        },
        literal => literal == character,
    };
    matched.then_some(characters.as_str())
}

fn match_class(class: &str, character: char) -> Option<(bool, &str)> {
    let body = class.strip_prefix(['!', '^']);
    let (negated, mut rest) = (body.is_some(), body.unwrap_or(class));
    let mut matched = false;
    loop {
        if let Some((name, after)) = rest
            .strip_prefix("[:")
            .and_then(|named| named.split_once(":]"))
        {
            matched |= match name {
                "digit" => character.is_ascii_digit(),
                "upper" => character.is_uppercase(),
                "lower" => character.is_lowercase(),
                "alpha" => character.is_alphabetic(),
                "space" | "blank" => character.is_whitespace(),
                _ => character.is_alphanumeric(),
            };
            rest = after;
        } else {
            let mut characters = rest.chars();
            let low = characters.next()?;
            let is_range = characters
                .as_str()
                .strip_prefix('-')
                .is_some_and(|after| !after.starts_with(']'));
            let high = if is_range { characters.nth(1)? } else { low };
            matched |= (low..=high).contains(&character);
            rest = characters.as_str();
        }
        if let Some(after) = rest.strip_prefix(']') {
            return Some((matched != negated, after));
        }
    }
}

/// Matches a relative path, or a directory above it, as `.gitignore` does: `*` stays within a name, `**` crosses
/// directories, and a pattern without a slash matches a name at any depth.
pub fn covers(pattern: &str, path: &str) -> bool {
    if let Some((before, rest)) = pattern.split_once('{')
        && let Some((choices, after)) = rest.split_once('}')
    {
        return choices
            .split(',')
            .any(|choice| covers(&format!("{before}{choice}{after}"), path));
    }
    let pattern = pattern.trim_end_matches('/');
    if !pattern.contains('/') {
        return pattern == "." || path.split('/').any(|name| matches(pattern, name));
    }
    let parts = |text| {
        str::split(text, '/')
            .filter(|part| !matches!(*part, "" | "."))
            .collect::<Vec<_>>()
    };
    covers_parts(&parts(pattern), &parts(path))
}

fn covers_parts(pattern: &[&str], path: &[&str]) -> bool {
    match (pattern, path) {
        ([], _) => true,
        (["**", rest @ ..], _) => {
            (0..=path.len()).any(|skipped| covers_parts(rest, &path[skipped..]))
        }
        ([first, rest @ ..], [name, deeper @ ..]) => {
            matches(first, name) && covers_parts(rest, deeper)
        }
        _ => false,
    }
}

/// Whether `text` matches one of the space-separated `patterns`.
pub fn any_of(patterns: &str, text: &str) -> bool {
    // The tables are long and are asked about every path, and most of their patterns fail on the first or last byte.
    let agree = |own: Option<&u8>, theirs| {
        own == theirs
            || matches!(
                own,
                None | Some(b'*' | b'?' | b'[' | b']' | b'(' | b')' | b'!' | b'@' | b'+' | b'\\')
            )
    };
    let may_match = |pattern: &[u8]| {
        agree(pattern.first(), text.as_bytes().first())
            && agree(pattern.last(), text.as_bytes().last())
    };
    patterns
        .split_ascii_whitespace()
        .any(|pattern| may_match(pattern.as_bytes()) && matches(pattern, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_as_the_shell_does() {
        for (pattern, text) in [
            ("*.py", "a.py"),
            ("a?c", "abc"),
            ("[a-c]x", "bx"),
            ("[!a]", "b"),
            ("!(a|b)", "c"),
        ] {
            assert!(matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [
            ("*.py", "a.pyc"),
            (r"\*", "a"),
            ("[[:digit:]]", "x"),
            ("!(a|b)", "b"),
        ] {
            assert!(!matches(pattern, text), "{pattern} {text}");
        }
    }

    #[test]
    fn path_patterns_cover_what_is_below_them() {
        assert!(
            covers("src", "src/a/b.rs")
                && covers("*.md", "docs/a.md")
                && covers("src/**/*.{rs,py}", "src/b.py")
        );
        assert!(!covers("src/*.rs", "src/a/b.rs") && !covers("/src", "lib/src/a.rs"));
    }
}
