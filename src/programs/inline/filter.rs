//! The tests by which a program picks among the files that it has listed.

use super::lexer::Token;
use super::value::Value;

const MAX_TOKENS: usize = 64;

/// Keeps the files that pass `test`, which follows the variable that holds them: `.endswith(".log")`, `== "a"`.
/// `false` if it is not a test of the name, its beginning or its end.
pub fn narrow(files: &mut Vec<Value>, test: &[Token]) -> bool {
    let (mut method, mut wanted) = ("", Vec::new());
    let is_within = |token: &&Token| !matches!(token, Token::Line(_) | Token::Symbol(")" | ":"));
    for token in test.iter().take(MAX_TOKENS).take_while(is_within) {
        match token {
            Token::Name("not" | "or") | Token::Symbol("!=" | "||") => return false,
            Token::Name(word) if wanted.is_empty() => method = word,
            Token::Text { text, .. } => wanted.push(text),
            _ => {}
        }
    }
    let passes: fn(&str, &str) -> bool = match method {
        _ if wanted.is_empty() => return false,
        "endswith" | "endsWith" | "suffix" => |name, end| name.ends_with(end),
        "startswith" | "startsWith" => |name, start| name.starts_with(start),
        "" | "name" | "in" => |name, whole| name == whole,
        _ => return false,
    };
    files.retain(|file| {
        wanted
            .iter()
            .any(|text| passes(file.string().rsplit('/').next().unwrap_or_default(), text))
    });
    true
}
