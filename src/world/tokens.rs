//! Recognises provider tokens, private keys and passwords in any text.

use std::ops::Range;

use super::providers::PROVIDERS;
use super::secret_names::names_a_secret;
use super::text::among;

pub const REDACTED: &str = "[redacted]";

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

/// The first real-looking token or private key in `text`.
pub fn find(text: &str) -> Option<Token> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    // Looking back from the end of each window skips most of the bytes of prose and code.
    while let Some(window) = bytes.get(start..start + SHORTEST_TOKEN) {
        if let Some(gap) = window.iter().rposition(|&byte| !is_token_byte(byte)) {
            start += gap + 1;
            continue;
        }
        let range = start
            ..start
                + bytes[start..]
                    .iter()
                    .take_while(|&&byte| is_token_byte(byte))
                    .count();
        start = range.end;
        if let Some(what) = provider_of(&text[range.clone()]) {
            return Some(Token { what, range });
        }
    }
    private_key(text)
}

/// The kind of the first token in `text` that was not there `before`.
pub fn find_new(mut text: &str, before: impl FnOnce() -> String) -> Option<&'static str> {
    let before = once_cell::unsync::Lazy::new(before);
    while let Some(token) = find(text) {
        if !before.contains(&text[token.range.clone()]) {
            return Some(token.what);
        }
        text = &text[token.range.end..];
    }
    None
}

fn provider_of(word: &str) -> Option<&'static str> {
    let (what, body) = PROVIDERS.iter().find_map(|(what, prefixes, least)| {
        let body = prefixes
            .split(' ')
            .find_map(|prefix| word.strip_prefix(prefix))?;
        (body.len() >= *least).then_some((*what, body))
    })?;
    let is_prose = body
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || b"_-.".contains(&byte));
    (looks_random(body) && !is_prose && !is_identifier(body)).then_some(what)
}

/// Words joined by underscores, dots or dashes, as in `MAX_RETRY_COUNT` or `getUser.byName`, have no long random run.
fn is_identifier(body: &str) -> bool {
    let is_word = |piece: &str| {
        let letters = piece.trim_end_matches(|character: char| character.is_ascii_digit());
        let case_changes = letters
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        letters.bytes().all(|byte| byte.is_ascii_alphabetic())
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

fn private_key(text: &str) -> Option<Token> {
    const MARK: &str = "PRIVATE KEY-----";
    memchr::memmem::find_iter(text.as_bytes(), MARK).find_map(|at| {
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

/// Programs, and their short flags whose value is a password. The value may be joined to the flag.
const PASSWORD_FLAGS: [(&str, &str); 5] = [
    (
        "mysql mariadb sshpass login twine mongo cqlsh cypher-shell 7z keytool",
        "-p",
    ),
    ("sqlcmd bcp isql osql zip mosquitto", "-P"),
    ("redis valkey", "-a"),
    ("ldap security", "-w"),
    ("openssl", "-k"),
];

/// The value in `name=value`, `-var=name=value` or `"name":"value"`, where the name says that it is secret.
fn assigned_secret(word: &str) -> Option<&str> {
    word.split(['&', '?', ',', ';']).find_map(|pair| {
        let mut separators = pair.match_indices(['=', ':']);
        let (at, _) = separators.find(|(at, _)| {
            names_a_secret(
                pair[..*at]
                    .rsplit(['=', ':', '/'])
                    .next()
                    .unwrap_or_default(),
            )
        })?;
        Some(pair[at + 1..].trim_matches(['"', '\'', '\\', '}']))
            .filter(|value| !value.starts_with("//"))
    })
}

/// The password in `word`, given the word before it and the flags that take one in this text.
fn password_in<'a>(word: &'a str, previous: &str, flags: &[&str]) -> Option<&'a str> {
    let lowercase = previous.to_ascii_lowercase();
    let is_announced = among(&lowercase, "bearer basic password token")
        || flags.contains(&previous)
        || ((previous.starts_with('-') || previous.ends_with(':'))
            && previous.len() > 3
            && names_a_secret(previous));
    if is_announced
        && !among(&word.to_ascii_lowercase(), "bearer basic token")
        && !word.starts_with('-')
    {
        return Some(word);
    }
    let login = if among(previous, "-u -U --user --proxy-user -a --auth") {
        Some(word)
    } else {
        word.strip_prefix("-u").or(word.strip_prefix("--user="))
    };
    let of_login = login
        .and_then(|login| login.split_once([':', '%']))
        .map(|(_, password)| password);
    let glued = flags.iter().find_map(|flag| word.strip_prefix(flag));
    url_password(word)
        .or(of_login)
        .or(glued)
        .or(word.strip_prefix("pass:"))
        .or_else(|| assigned_secret(word))
}

pub fn redact(text: &str) -> String {
    let mut without_tokens = String::new();
    let mut rest = text;
    while let Some(token) = find(rest) {
        without_tokens.extend([&rest[..token.range.start], REDACTED]);
        rest = &rest[token.range.end..];
    }
    without_tokens.push_str(rest);

    let applying = PASSWORD_FLAGS
        .iter()
        .filter(|(programs, _)| programs.split(' ').any(|program| text.contains(program)));
    let mut flags: Vec<_> = applying.map(|(_, flag)| *flag).collect();
    for (statement, keyword) in [
        ("IDENTIFIED ", "BY"),
        ("identified ", "by"),
        ("redis", "AUTH"),
    ] {
        flags.extend(text.contains(statement).then_some(keyword));
    }
    let (mut redacted, mut previous) = (String::new(), "");
    for piece in without_tokens.split_inclusive(char::is_whitespace) {
        let word = piece
            .trim_end()
            .trim_matches(['"', '\'', ',', ';', '{', '}']);
        let password = password_in(word, previous, &flags)
            .filter(|password| !password.is_empty() && !password.starts_with('$'));
        match password.and_then(|password| Some((password, piece.rsplit_once(password)?))) {
            Some((password, _)) if url_password(word).is_some() => {
                redacted += &piece.replace(&format!(":{password}@"), &format!(":{REDACTED}@"))
            }
            Some((_, (before, after))) => redacted.extend([before, REDACTED, after]),
            None => redacted += piece,
        }
        previous = word;
    }
    redacted
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn passwords_are_redacted_however_they_are_passed() {
        for command in [
            "PGPASSWORD=hunter2 psql",
            "psql postgres://app:hunter2@db/app",
            "mysql -phunter2 shop",
            "curl -H 'Authorization: Bearer hunter2' x",
            "curl -u me:hunter2 x",
            "tool --api-key hunter2",
            "sqlcmd -U sa -P hunter2",
            "twine upload -p hunter2",
            "redis-cli -u redis://:hunter2@cache",
            "terraform apply -var=db_password=hunter2",
            "kubectl create secret generic a --from-literal=token=hunter2",
            "mysql -e \"CREATE USER a IDENTIFIED BY 'hunter2'\"",
            "curl -ume:hunter2 x",
            "curl -H X-Api-Key:hunter2 x",
            "curl -H 'Authorization: token hunter2' x",
            "curl -d '{\"password\":\"hunter2\"}' x",
            "sqlcmd 'Server=a;Password=hunter2;'",
            "openssl enc -pass pass:hunter2",
            "keytool -keypass x -password hunter2",
        ] {
            assert!(!redact(command).contains("hunter2"), "{command}");
        }
        assert_eq!(
            redact("mkdir -p src && git push -u origin"),
            "mkdir -p src && git push -u origin"
        );
    }
}
