//! Where a condition, a body or a statement ends, as far as the tokens show.

use super::language::Language;
use super::lexer::Token;

/// The position of the first token outside brackets that `ends` accepts, or of a bracket that closes an outer one.
pub fn length_until(tokens: &[Token], mut ends: impl FnMut(usize, &Token) -> bool) -> usize {
    let mut open = 0;
    for (at, token) in tokens.iter().enumerate() {
        if open == 0 && ends(at, token) {
            return at;
        }
        open += token.bracket_step();
        if open < 0 {
            return at;
        }
    }
    tokens.len()
}

/// The length of the brackets that `tokens` starts with, and of what they hold.
pub fn bracketed_length(tokens: &[Token]) -> usize {
    length_until(tokens, |at, _| at > 0)
}

/// The length of the condition of an `if` statement or of a comprehension.
pub fn condition_length(language: Language, tokens: &[Token]) -> usize {
    match (language, tokens) {
        (Language::Python, _) => length_until(tokens, |_, token| {
            matches!(token, Token::Symbol(":") | Token::Name("for"))
        }),
        (Language::Ruby, _) | (_, [Token::Name(_) | Token::Symbol("!" | "-"), ..]) => {
            length_until(tokens, |_, token| {
                matches!(
                    token,
                    Token::Symbol(";") | Token::Name("then") | Token::Line(_)
                )
            })
        }
        _ => bracketed_length(tokens),
    }
}

/// A body ends with its closing brace, or before the next line of code that is indented no further than `indent`.
pub fn body_length(tokens: &[Token], indent: usize) -> usize {
    match tokens {
        [Token::Symbol("{"), ..] => return bracketed_length(tokens),
        [Token::Line(_), Token::Symbol("{"), ..] => return 1 + bracketed_length(&tokens[1..]),
        _ => {}
    }
    let is_python = tokens.first() == Some(&Token::Symbol(":"));
    length_until(tokens, |at, token| match (token, tokens.get(at + 1)) {
        (Token::Symbol(";"), _) => !is_python,
        (Token::Line(_), Some(Token::Line(_))) => false,
        (Token::Line(next), _) => *next <= indent,
        _ => false,
    })
}

/// One clause of Ruby's `if`, `case` or `begin`, which ends at the next clause or at its own `end`.
pub fn ruby_clause_length(tokens: &[Token]) -> usize {
    let mut open = 0;
    length_until(tokens, |at, token| {
        let starts_statement = at == 0
            || matches!(
                tokens[at - 1],
                Token::Line(_) | Token::Symbol(";" | "=" | "|") | Token::Name("then")
            );
        match token {
            Token::Name("end" | "else" | "elsif" | "when" | "rescue" | "ensure") if open == 0 => {
                return true;
            }
            Token::Name("end") => open -= 1,
            Token::Name("do" | "begin" | "case" | "def") => open += 1,
            Token::Name("if" | "unless" | "while" | "until" | "for") if starts_statement => {
                open += 1
            }
            _ => {}
        }
        false
    })
}

/// Whether braces hold statements, and not the entries of an object.
pub fn is_block(language: Language, inside: &[Token]) -> bool {
    let mut words = inside
        .iter()
        .filter(|token| !matches!(token, Token::Line(_)));
    let is_object = matches!(
        (words.next(), words.next()),
        (None | Some(Token::Symbol("}" | "." | "[")), _)
            | (_, Some(Token::Symbol(":" | "=>" | "," | "}")))
    );
    language != Language::Python && !is_object
}
