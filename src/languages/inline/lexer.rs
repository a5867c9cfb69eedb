//! One rough tokenizer for five languages: enough to tell code from strings and comments.

use super::language::Language;
use crate::base::text::unescape;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// `opener` starts an embedded expression, where the string interpolates.
    Text {
        text: String,
        opener: Option<&'static str>,
    },
    /// Backticks in Ruby, Perl and PHP.
    Command(String),
    /// `%w[a b]` in Ruby and `qw(a b)` in Perl.
    Words(&'a str),
    Symbol(&'a str),
    /// A line break, with the next line's indentation.
    Line(usize),
}

impl Token<'_> {
    /// Whether it stands between statements or arguments, and starts none.
    pub fn separates(&self) -> bool {
        match self {
            Token::Symbol(symbol) => !matches!(*symbol, "(" | "[" | "{" | "!"),
            token => matches!(token, Token::Line(_)),
        }
    }

    /// Whether it is this name, or a string that may interpolate it.
    pub fn mentions(&self, variable: &str) -> bool {
        match self {
            Token::Name(name) => *name == variable,
            Token::Text {
                text,
                opener: Some(opener),
            } => {
                let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
                let bare = variable.trim_start_matches('$');
                text.split(opener).skip(1).any(|code| {
                    code.split(|letter| !is_name(letter))
                        .any(|word| word == bare)
                })
            }
            _ => false,
        }
    }

    /// By how much it changes the number of open brackets.
    pub fn bracket_step(&self) -> i32 {
        match self {
            Token::Symbol("(" | "[" | "{") => 1,
            Token::Symbol(")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

const PAIRS: [&str; 11] = [
    "==", "!=", "<=", ">=", "=>", "->", "::", "||", "&&", "??", "?.",
];

pub fn tokens(language: Language, source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    let has_slash_comments = matches!(language, Language::JavaScript | Language::Php);
    while let Some(first) = rest.chars().next() {
        let is_name = |c: char| {
            c.is_alphanumeric() || "_$".contains(c) || (c == '@' && language != Language::Python)
        };
        let until = |closer: &str| rest[1..].find(closer).map_or(rest.len(), |at| at + 1);
        let expects_value = !matches!(
            tokens.last(),
            Some(Token::Name(_) | Token::Text { .. } | Token::Symbol(")" | "]"))
        );
        let length = match first {
            '\n' => {
                tokens.push(Token::Line(
                    rest[1..]
                        .chars()
                        .take_while(|c| matches!(c, ' ' | '\t'))
                        .count(),
                ));
                1
            }
            _ if first.is_whitespace() => first.len_utf8(),
            '#' if language != Language::JavaScript || rest.starts_with("#!") => until("\n"),
            '/' if has_slash_comments && rest.starts_with("//") => until("\n"),
            '/' if has_slash_comments && rest.starts_with("/*") => {
                (until("*/") + 2).min(rest.len())
            }
            '/' if language != Language::Python && expects_value => {
                let (pattern, length) = quoted(rest.lines().next().unwrap_or(rest), "/");
                let flags = rest[length..]
                    .chars()
                    .take_while(char::is_ascii_lowercase)
                    .count();
                if language == Language::JavaScript {
                    let case = if rest[length..length + flags].contains('i') {
                        "(?i)"
                    } else {
                        ""
                    };
                    tokens.push(Token::Text {
                        text: format!("{case}{pattern}"),
                        opener: None,
                    });
                }
                length + flags
            }
            '<' if language == Language::Perl && angle_glob(rest).is_some() => {
                let glob = angle_glob(rest).unwrap_or_default();
                let pattern = Token::Text {
                    text: glob.to_owned(),
                    opener: Some("$"),
                };
                tokens.extend([
                    Token::Name("glob"),
                    Token::Symbol("("),
                    pattern,
                    Token::Symbol(")"),
                ]);
                glob.len() + 2
            }
            'q' | '%' if is_quote_operator(language, rest) => {
                let closer = match rest.as_bytes()[2] {
                    b'(' => ')',
                    b'[' => ']',
                    _ => '}',
                };
                let inside = rest[3..].split(closer).next().unwrap_or_default();
                tokens.push(if rest[1..].starts_with('w') {
                    Token::Words(inside)
                } else {
                    Token::Command(inside.to_owned())
                });
                (inside.len() + 4).min(rest.len())
            }
            '"' | '\'' | '`' => {
                let is_triple = language == Language::Python
                    && (rest.starts_with("\"\"\"") || rest.starts_with("'''"));
                let (body, length) = quoted(rest, &rest[..if is_triple { 3 } else { 1 }]);
                let is_prefix = |token: &mut Token| matches!(token, Token::Name(name) if crate::base::text::among(name, "f r b rb fr rf br"));
                let prefix =
                    tokens.pop_if(|token| language == Language::Python && is_prefix(token));
                let opener = match (language, first) {
                    (Language::Python, _) => {
                        matches!(prefix, Some(Token::Name(name)) if name.contains('f'))
                            .then_some("{")
                    }
                    (Language::JavaScript, '`') => Some("${"),
                    (Language::Ruby, '"') => Some("#{"),
                    (Language::Perl | Language::Php, '"') => Some("$"),
                    _ => None,
                };
                let text = unescape(body);
                tokens.push(if first == '`' && language != Language::JavaScript {
                    Token::Command(text)
                } else {
                    Token::Text { text, opener }
                });
                length
            }
            _ if first.is_ascii_digit()
                || (first == '.'
                    && expects_value
                    && rest[1..].starts_with(|c: char| c.is_ascii_digit())) =>
            {
                let length = rest.find(|c| !is_name(c) && c != '.').unwrap_or(rest.len());
                tokens.push(Token::Name(&rest[..length]));
                length
            }
            _ if is_name(first) => {
                let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
                let length = length
                    + usize::from(language == Language::Ruby && rest[length..].starts_with('?'));
                tokens.push(Token::Name(&rest[..length]));
                length
            }
            _ => {
                let length = if PAIRS.iter().any(|pair| rest.starts_with(pair)) {
                    2
                } else {
                    first.len_utf8()
                };
                tokens.push(Token::Symbol(&rest[..length]));
                length
            }
        };
        rest = &rest[length..];
    }
    tokens
}

/// The pattern of Perl's `<logs/*>`, where `text` starts with one.
fn angle_glob(text: &str) -> Option<&str> {
    let end = 1 + text[1..]
        .find(|character: char| character.is_whitespace() || "<>".contains(character))?;
    Some(&text[1..end]).filter(|glob| text[end..].starts_with('>') && glob.contains('*'))
}

fn is_quote_operator(language: Language, text: &str) -> bool {
    matches!(
        (language, text.as_bytes()),
        (Language::Ruby, [b'%', b'w' | b'x', b'(' | b'[' | b'{', ..])
            | (Language::Perl, [b'q', b'w' | b'x', b'(' | b'[' | b'{', ..])
    )
}

/// The inside of the string that `text` starts with, and the string's whole length.
fn quoted<'a>(text: &'a str, quote: &str) -> (&'a str, usize) {
    let inside = &text[quote.len()..];
    let mut escaped = false;
    let end = inside.char_indices().find(|(at, character)| {
        let closes = !escaped && inside[*at..].starts_with(quote);
        escaped = !escaped && *character == '\\';
        closes
    });
    end.map_or((inside, text.len()), |(at, _)| {
        (&inside[..at], at + 2 * quote.len())
    })
}
