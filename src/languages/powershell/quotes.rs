//! PowerShell's quotation marks. A typographic one opens and closes a string as its plain twin does.

use std::borrow::Cow;

use super::words::{skip_space, starts_string, string_length};

const TYPOGRAPHIC_SINGLE: [char; 4] = ['‘', '’', '‚', '‛'];
const TYPOGRAPHIC_DOUBLE: [char; 3] = ['“', '”', '„'];

fn plain(letter: char) -> char {
    if TYPOGRAPHIC_SINGLE.contains(&letter) {
        '\''
    } else if TYPOGRAPHIC_DOUBLE.contains(&letter) {
        '"'
    } else {
        letter
    }
}

/// `text` as one string, in which nothing is expanded.
pub fn quote(text: &str) -> String {
    if !text.contains(TYPOGRAPHIC_SINGLE) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for letter in text.chars() {
        if matches!(plain(letter), '"' | '$' | '`') {
            quoted.push('`');
        }
        quoted.push(letter);
    }
    quoted + "\""
}

/// `source` for a parser that knows only plain marks. Those that are just text, as in `"it’s"`, stay as they are.
pub fn with_plain_marks(source: &str) -> Cow<'_, str> {
    if source.chars().all(|letter| plain(letter) == letter) {
        return source.into();
    }
    let all_plain: String = source.chars().map(plain).collect();
    let mut originals = source.chars();
    let mut result = String::new();
    let mut rest = all_plain.as_str();
    while !rest.is_empty() {
        let (piece, following) = rest.split_at(piece_length(rest));
        for ((at, letter), original) in piece.char_indices().zip(&mut originals) {
            let is_mark = match piece.as_bytes() {
                [b'@', ..] => at == 1 || at + 2 == piece.len(),
                [b'`', ..] => false,
                [mark @ (b'\'' | b'"'), ..] => letter == char::from(*mark),
                _ => true,
            };
            result.push(if is_mark { letter } else { original });
        }
        rest = following;
    }
    result.into()
}

/// The length of the string, comment, escape or letter that `text` starts with.
fn piece_length(text: &str) -> usize {
    if starts_string(text.as_bytes()) {
        return string_length(text, 0);
    }
    let skipped = text.len() - skip_space(text).len();
    if skipped > 0 {
        return skipped;
    }
    let letters = if text.starts_with('`') { 2 } else { 1 };
    text.chars().take(letters).map(char::len_utf8).sum()
}
