//! A command's words. The parser library cuts them at places where PowerShell does not, so they are read again here.

use crate::base::bounds::MAX_NESTING;

#[derive(Debug)]
pub enum Piece<'a> {
    Literal(String),
    /// A variable, or something in parentheses or braces.
    Expression(&'a str),
}

#[derive(Debug, Default)]
pub struct Word<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub is_quoted: bool,
    /// A comma follows, so the next word is in the same list.
    pub continues: bool,
}

#[derive(Debug)]
pub enum Token<'a> {
    Word(Word<'a>),
    /// `-Name`; with a colon, its value is the next word.
    Parameter {
        name: &'a str,
        has_colon: bool,
    },
    Splat(&'a str),
    /// Its target is the next word, unless it ends in `&1`.
    Redirection(&'a str),
}

impl<'a> Word<'a> {
    fn push(&mut self, letter: char) {
        match self.pieces.last_mut() {
            Some(Piece::Literal(text)) => text.push(letter),
            _ => self.pieces.push(Piece::Literal(letter.into())),
        }
    }

    /// Takes the escape, variable or letter at the start of `text`, and returns what follows it.
    fn take(&mut self, text: &'a str) -> &'a str {
        let mut letters = text.chars();
        let first = letters.next().unwrap_or_default();
        let length = if first == '$' {
            variable_length(text)
        } else {
            0
        };
        if length > 0 {
            self.pieces.push(Piece::Expression(&text[..length]));
            return &text[length..];
        }
        let escaped = if first == '`' { letters.next() } else { None };
        self.push(match escaped {
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            other => other.unwrap_or(first),
        });
        letters.as_str()
    }

    /// The inside of a double-quoted string.
    fn expand(&mut self, mut text: &'a str, doubles_quotes: bool) {
        while !text.is_empty() {
            text = self.take(if doubles_quotes && text.starts_with("\"\"") {
                &text[1..]
            } else {
                text
            });
        }
    }

    /// A whole string, with its quotes.
    pub fn add_string(&mut self, string: &'a str) {
        self.is_quoted = true;
        self.pieces.push(Piece::Literal(String::new()));
        let is_here = string.starts_with('@');
        let inside = match string.split_once('\n').filter(|_| is_here) {
            Some((_, lines)) => lines
                .rsplit_once('\n')
                .map_or("", |(inside, _)| inside.trim_end_matches('\r')),
            None => string
                .get(1..string.len().saturating_sub(1))
                .unwrap_or_default(),
        };
        if string.trim_start_matches('@').starts_with('"') {
            self.expand(inside, !is_here);
        } else {
            self.pieces.push(Piece::Literal(if is_here {
                inside.to_owned()
            } else {
                inside.replace("''", "'")
            }));
        }
    }
}

fn name_length(text: &str) -> usize {
    text.find(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .unwrap_or(text.len())
}

fn variable_length(text: &str) -> usize {
    let rest = &text[1..];
    if rest.starts_with(['(', '{']) {
        return 1 + group_length(rest, 0);
    }
    let length = name_length(rest);
    let scoped = rest[length..].strip_prefix(':').map_or(0, name_length);
    match (length, scoped) {
        (0, _) => 0,
        (_, 0) => 1 + length,
        _ => 2 + length + scoped,
    }
}

pub fn string_length(text: &str, depth: usize) -> usize {
    if let Some(quote) = text.strip_prefix('@').and_then(|rest| rest.chars().next()) {
        return text
            .find(&format!("\n{quote}@"))
            .map_or(text.len(), |end| end + 3);
    }
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() {
        at += match (bytes[0], bytes[at], bytes.get(at + 1)) {
            (b'"', b'`', _) => 2,
            (b'"', b'$', Some(b'(')) => 1 + group_length(&text[at + 1..], depth + 1),
            (quote, this, next) if this == quote && next == Some(&quote) => 2,
            (quote, this, _) if this == quote => return at + 1,
            _ => 1,
        };
    }
    text.len()
}

pub fn starts_string(text: &[u8]) -> bool {
    matches!(
        text,
        [b'\'' | b'"', ..] | [b'@', b'\'' | b'"', b'\r' | b'\n', ..]
    )
}

/// From an opening bracket to the one that closes it.
fn group_length(text: &str, depth: usize) -> usize {
    let (bytes, mut at, mut open) = (text.as_bytes(), 0, 0);
    while at < bytes.len() && depth < MAX_NESTING {
        match bytes[at] {
            _ if starts_string(&bytes[at..]) => at += string_length(&text[at..], depth) - 1,
            b'#' if bytes[at - 1].is_ascii_whitespace() => at += text[at..].find('\n').unwrap_or(0),
            b'`' => at += 1,
            b'(' | b'{' | b'[' => open += 1,
            b')' | b'}' | b']' if open == 1 => return at + 1,
            b')' | b'}' | b']' => open -= 1,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// An expression that starts a word takes its members, calls and indexes with it.
fn leading_expression_length(text: &str) -> usize {
    let mut length = match text.as_bytes() {
        [b'$', ..] => variable_length(text),
        [b'(' | b'{', ..] => group_length(text, 0),
        [b'@', b'(' | b'{', ..] => 1 + group_length(&text[1..], 0),
        _ => 0,
    };
    while length > 0 {
        let rest = &text[length..];
        let member = rest.strip_prefix('.').map_or(0, name_length);
        if member > 0 {
            length += 1
                + member
                + if rest[1 + member..].starts_with('(') {
                    group_length(&rest[1 + member..], 0)
                } else {
                    0
                };
        } else if rest.starts_with('[') {
            length += group_length(rest, 0);
        } else {
            break;
        }
    }
    length
}

pub fn skip_space(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        text = match text.as_bytes() {
            [b'`', b'\r' | b'\n', ..] => &text[1..],
            [b'<', b'#', ..] => text.split_once("#>").map_or("", |(_, rest)| rest),
            [b'#', ..] => text.split_once('\n').map_or("", |(_, rest)| rest),
            _ => return text,
        };
    }
}

fn word(text: &str) -> (Word<'_>, &str) {
    let mut word = Word::default();
    let (expression, mut rest) = text.split_at(leading_expression_length(text));
    word.pieces
        .extend((!expression.is_empty()).then_some(Piece::Expression(expression)));
    let stands_alone = expression.starts_with(['(', '{', '@']);
    while !stands_alone
        && !rest.is_empty()
        && !rest.starts_with(|letter: char| letter.is_whitespace() || ",(".contains(letter))
    {
        if starts_string(rest.as_bytes()) {
            let (string, following) = rest.split_at(string_length(rest, 0));
            let is_first = word.pieces.is_empty();
            word.add_string(string);
            rest = following;
            // A word that starts with a string ends with it.
            if is_first {
                break;
            }
        } else {
            rest = word.take(rest);
        }
    }
    let after_comma = skip_space(rest).strip_prefix(',');
    word.continues = after_comma.is_some();
    (word, after_comma.unwrap_or(rest))
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), skip_space(source));
    while !rest.is_empty() {
        let after_stream = rest
            .strip_prefix(['1', '2', '3', '4', '5', '6', '*'])
            .unwrap_or(rest);
        let parameter = rest
            .strip_prefix(['-', '–', '—'])
            .filter(|name| name.starts_with(char::is_alphabetic))
            .map(|name| name.split_at(name_length(name)));
        let (token, following) = match (parameter, rest.strip_prefix('@').map_or(0, name_length)) {
            _ if after_stream.starts_with('>') => {
                let following = after_stream
                    .trim_start_matches('>')
                    .trim_start_matches("&1");
                (
                    Token::Redirection(&rest[..rest.len() - following.len()]),
                    following,
                )
            }
            (Some((name, after)), _)
                if after.is_empty()
                    || after.starts_with(|next: char| next == ':' || next.is_whitespace()) =>
            {
                (
                    Token::Parameter {
                        name,
                        has_colon: after.starts_with(':'),
                    },
                    after.strip_prefix(':').unwrap_or(after),
                )
            }
            (_, length @ 1..)
                if rest[1 + length..]
                    .chars()
                    .next()
                    .is_none_or(char::is_whitespace) =>
            {
                (Token::Splat(&rest[1..=length]), &rest[1 + length..])
            }
            _ => {
                let (word, following) = word(rest);
                (Token::Word(word), following)
            }
        };
        tokens.push(token);
        rest = skip_space(following);
    }
    tokens
}
