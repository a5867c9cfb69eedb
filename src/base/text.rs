//! Text that is known only in part. Private-use characters stand for the gaps, so that partial knowledge survives
//! concatenation, pipes and a second round of parsing.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::PathStyle;
pub use super::os_text::{raw_byte, to_posix_path, verbatim};
use crate::platform;

/// Stands for text that cannot be known before the command runs.
pub const UNKNOWN: char = '\u{10FF00}';
/// Stands for unknown text that was derived from a secret.
pub const SECRET: char = '\u{10FF01}';

pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains([UNKNOWN, SECRET])
}

/// A path of this machine, as hookgate stores and shows it.
pub fn from_os(path: impl AsRef<OsStr>) -> String {
    PathStyle::native().spell(path)
}

/// The reverse of `from_os`.
pub fn to_path(text: &str) -> PathBuf {
    PathStyle::native().path(text)
}

/// Paths as one text, for a file or a fact that lists them.
pub fn from_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    Vec::from_iter(paths.into_iter().map(from_os)).join("\0")
}

pub fn to_paths(listed: &str) -> Vec<PathBuf> {
    listed.split_terminator('\0').map(to_path).collect()
}

/// A path as git lists it.
pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    platform::os_string(bytes.to_vec()).into()
}

/// Whether `word` is one of the space-separated `words`, the form that our tables take.
pub fn among(word: &str, words: &str) -> bool {
    words
        .split_ascii_whitespace()
        .any(|candidate| candidate == word)
}

/// One line of at most `limit` characters, fit to show.
pub fn excerpt(text: &str, limit: usize) -> String {
    let shown = |character: char| match character {
        UNKNOWN | SECRET => '…',
        // These reorder what a terminal shows.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}' | '\u{61c}' => {
            '?'
        }
        _ if character.is_control() => ' ',
        _ => character,
    };
    let mut characters = text.trim().chars().map(shown);
    let mut line: String = characters.by_ref().take(limit).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

/// "a, b, c and 4 more".
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    list_up_to(3, items)
}

pub fn list_up_to(most: usize, items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let named = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `text` as one shell word.
pub fn quote(text: &str) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.quote(text).unwrap_or_default().into_owned()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hexadecimal(&<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// The seconds in a span such as `30m`, `12h` or `7d`.
pub fn seconds(span: &str) -> Option<i64> {
    let units = [
        ('s', 1),
        ('m', 60),
        ('h', 3600),
        ('d', 86_400),
        ('w', 604_800),
    ];
    let in_unit = |(unit, length)| {
        span.strip_suffix(unit)?
            .parse::<i64>()
            .ok()?
            .checked_mul(length)
    };
    units.into_iter().find_map(in_unit)
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The lower-case words of a name, split at punctuation and at camel-case humps.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for character in name.chars() {
        if after_lower && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = character.is_ascii_lowercase();
        spaced.push(if character.is_ascii_alphanumeric() {
            character.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Backslash escapes as in `$'…'`, `printf` and `echo -e`.
pub fn unescape(escaped: &str) -> String {
    let mut plain = String::with_capacity(escaped.len());
    let mut rest = escaped;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let mut number = |skip: usize, radix: u32, most: usize| {
            let digits = after[skip..]
                .chars()
                .take(most)
                .take_while(|digit| digit.is_digit(radix))
                .count();
            rest = &after[skip + digits..];
            u32::from_str_radix(&after[skip..skip + digits], radix).unwrap_or(0)
        };
        match after.chars().next() {
            Some('x') => plain.push(raw_byte(number(1, 16, 2) as u8)),
            Some('0'..='7') => plain.push(raw_byte(number(0, 8, 3) as u8)),
            Some('u') => plain.extend(char::from_u32(number(1, 16, 4))),
            Some(letter) => {
                rest = &after[letter.len_utf8()..];
                match letter {
                    'n' => plain.push('\n'),
                    't' => plain.push('\t'),
                    'r' => plain.push('\r'),
                    '\\' | '\'' | '"' => plain.push(letter),
                    _ => plain.extend(['\\', letter]),
                }
            }
            None => rest = "",
        }
    }
    plain + rest
}

pub fn unlines<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    lines
        .into_iter()
        .fold(String::new(), |text, line| text + line.as_ref() + "\n")
}

/// Whether `prod` or its kin is a word of `name`, and not as in `non-prod`.
pub fn names_production(name: &str) -> bool {
    // Every variable that a command uses comes here.
    let lowercase = name.to_ascii_lowercase();
    if !["prod", "prd", "live"]
        .iter()
        .any(|word| lowercase.contains(word))
    {
        return false;
    }
    let words = name_words(name);
    words.iter().enumerate().any(|(at, word)| {
        let is_negated = at > 0 && among(&words[at - 1], "non pre not");
        among(
            word.trim_end_matches(|character: char| character.is_ascii_digit()),
            "prod production prd live",
        ) && !is_negated
    })
}

pub fn is_this_machine(host: &str) -> bool {
    host.is_empty()
        || among(host, "localhost ::1 0.0.0.0 host.docker.internal .")
        || (host.starts_with("127.") && !host.contains(char::is_alphabetic))
        || host.ends_with(".localhost")
}

/// The name that `given` is most likely a misspelling of.
pub fn nearest<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    names.min_by_key(|name| strsim::damerau_levenshtein(&given.to_lowercase(), name))
}
