//! Recognises provider tokens, private keys and passwords in any text.

use std::ops::Range;

use super::provider::Provider;
use crate::base::table::Words;

static PROVIDERS: &[Provider] = include!(concat!(env!("OUT_DIR"), "/providers.rs"));

const SHORTEST_TOKEN: usize = 20;
const PLACEHOLDERS: &str =
    "example your xxxx placeholder dummy fake sample changeme redacted replace 0000000";

pub struct Token {
    pub what: &'static str,
    pub range: Range<usize>,
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// The first real-looking token in `text`, or else its first private key.
pub fn find(text: &str) -> Option<Token> {
    of_providers(text)
        .next()
        .or_else(|| private_keys(text).next())
}

/// Every token and private key, in their order. A token that seems to stand within a key is part of it.
pub fn all(text: &str) -> Vec<Token> {
    let mut all: Vec<_> = of_providers(text).chain(private_keys(text)).collect();
    all.sort_by_key(|token| token.range.start);
    all.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    all
}

fn of_providers(text: &str) -> impl Iterator<Item = Token> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        // Looking back from the end of each window skips most of the bytes of prose and code.
        while let Some(window) = bytes.get(start..start + SHORTEST_TOKEN) {
            if let Some(gap) = window.iter().rposition(|&byte| !is_token_byte(byte)) {
                start += gap + 1;
                continue;
            }
            let length = bytes[start..]
                .iter()
                .take_while(|&&byte| is_token_byte(byte))
                .count();
            let range = start..start + length;
            start = range.end;
            if let Some(what) = provider_of(&text[range.clone()]) {
                return Some(Token { what, range });
            }
        }
        None
    })
}

/// The kind of the first token in `text` that was not there `before`.
pub fn find_new(text: &str, before: impl FnOnce() -> String) -> Option<&'static str> {
    let before = once_cell::unsync::Lazy::new(before);
    let is_new = |token: &Token| !before.contains(&text[token.range.clone()]);
    all(text).into_iter().find(is_new).map(|token| token.what)
}

fn provider_of(word: &str) -> Option<&'static str> {
    let (what, body) = PROVIDERS.iter().find_map(|provider| {
        let body = provider
            .prefixes
            .0
            .split(' ')
            .find_map(|prefix| word.strip_prefix(prefix))?;
        (body.len() >= provider.shortest).then_some((provider.what.0, body))
    })?;
    let is_prose = body
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || b"_-.".contains(&byte));
    (looks_random(body) && !is_prose && !is_identifier(body)).then_some(what)
}

/// Words joined by underscores, dots or dashes, as in `MAX_RETRY_COUNT` or `getUser.byName`, have no long random run.
pub(super) fn is_identifier(body: &str) -> bool {
    let is_word = |piece: &str| {
        let letters = piece.trim_end_matches(|character: char| character.is_ascii_digit());
        let case_changes = letters
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        // The shortest are such as `2x`.
        (letters.len() <= 2 || letters.bytes().all(|byte| byte.is_ascii_alphabetic()))
            && case_changes.count() * 4 <= letters.len()
            && piece.len() < 16
    };
    body.split(['_', '-', '.']).all(is_word)
}

fn looks_random(body: &str) -> bool {
    let lower = body.to_ascii_lowercase();
    let distinct = body
        .bytes()
        .fold(0u128, |seen, byte| seen | 1 << (byte & 127))
        .count_ones();
    distinct >= 8
        && !PLACEHOLDERS
            .split(' ')
            .any(|placeholder| lower.contains(placeholder))
}

fn private_keys(text: &str) -> impl Iterator<Item = Token> {
    const MARK: &str = "PRIVATE KEY-----";
    memchr::memmem::find_iter(text.as_bytes(), MARK).filter_map(|at| {
        // What follows the line that ends a key is no part of it.
        let label = text[..at].rsplit("-----").next()?;
        (!label.starts_with("END ")).then_some(())?;
        let start = at + MARK.len();
        let body = text[start..].split("-----").next()?;
        let mut lines = body.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        let is_real = lines.any(|line| line.len() >= 40 && looks_random(line));
        is_real.then_some(Token {
            what: "a private key",
            range: start..start + body.len(),
        })
    })
}

/// The password in `scheme://user:password@host`.
pub fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', ' ']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1).filter(|password| !password.is_empty())
}

/// Whether `content` is a certificate or a public key, and no more.
pub fn is_public_pem(content: &str) -> bool {
    content.contains("-----BEGIN") && !content.contains("PRIVATE KEY")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prefix_names_its_own_provider_from_its_shortest_length() {
        let token = |prefix: &str, length: usize| {
            let body = "q8Zr4LmW2xTn7VbK1sYd9HcF3gJp6AeU5oNi".chars().cycle();
            prefix.chars().chain(body.take(length)).collect::<String>()
        };
        for provider in PROVIDERS {
            for prefix in provider.prefixes.0.split(' ') {
                let kind = |length| find(&token(prefix, length)).map(|token| token.what);
                assert_eq!(kind(provider.shortest), Some(provider.what.0), "{prefix}");
                assert_ne!(kind(8), Some(provider.what.0), "{prefix}");
            }
        }
    }

    #[test]
    fn placeholders_are_not_tokens() {
        assert!(
            find(&format!(
                "key = 'ghp_{}'",
                "q8Zr4LmW2xTn7VbK1sYd9HcF3gJp6AeU5oNi"
            ))
            .is_some()
        );
        assert!(find("AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx").is_none());
    }
}
