//! Finds the clauses of a statement that may or may not run them.

use super::cursor::Cursor;
use super::extent::{
    body_length, bracketed_length, condition_length, length_until, ruby_clause_length,
};
use super::language::Language;
use super::lexer::Token;
use crate::base::bounds::MAX_LOOKAHEAD;

pub enum Entry<'t> {
    If(&'t [Token<'t>]),
    Unless(&'t [Token<'t>]),
    /// A handler of errors, or a case of a switch.
    Undecided,
    Else,
}

pub struct Clause<'t> {
    pub entry: Entry<'t>,
    pub body: &'t [Token<'t>],
}

/// Takes the clauses of the statement at the cursor, of which at most one runs. Other statements have none.
pub fn take<'t>(language: Language, cursor: &mut Cursor<'t>, indent: usize) -> Vec<Clause<'t>> {
    if !starts_clauses(language, cursor.tokens) {
        return with_modifier(language, cursor).into_iter().collect();
    }
    let mut clauses = vec![clause(language, cursor, indent)];
    loop {
        let mut next = *cursor;
        next.eat(";");
        let gap = next.take(
            next.tokens
                .iter()
                .take_while(|token| matches!(token, Token::Line(_)))
                .count(),
        );
        let is_outer = language == Language::Python && gap.last() != Some(&Token::Line(indent));
        let goes_on = match (&clauses[clauses.len() - 1].entry, next.tokens) {
            (Entry::Else, _) => false,
            (
                Entry::If(_) | Entry::Unless(_),
                [Token::Name("else" | "elif" | "elsif" | "elseif"), ..],
            ) => true,
            (Entry::Undecided, [Token::Name("else"), ..]) => {
                matches!(language, Language::Ruby | Language::Python)
            }
            (Entry::Undecided, [Token::Name("when" | "rescue" | "except" | "catch"), ..]) => true,
            _ => false,
        };
        if is_outer || !goes_on {
            return clauses;
        }
        *cursor = next;
        clauses.push(clause(language, cursor, indent));
    }
}

fn starts_clauses(language: Language, tokens: &[Token]) -> bool {
    match (language, tokens) {
        (_, [_, Token::Symbol("=" | "."), ..]) => false,
        (_, [Token::Name("if"), ..])
        | (Language::Python, [Token::Name("except" | "else" | "case"), ..])
        | (Language::Ruby, [Token::Name("unless" | "when" | "rescue"), ..])
        | (Language::Perl, [Token::Name("unless"), ..])
        | (Language::JavaScript | Language::Php, [Token::Name("catch" | "case"), ..])
        | (
            Language::JavaScript | Language::Php,
            [Token::Name("default"), Token::Symbol(":"), ..],
        ) => true,
        _ => false,
    }
}

fn clause<'t>(language: Language, cursor: &mut Cursor<'t>, indent: usize) -> Clause<'t> {
    if let [Token::Name("else"), Token::Name("if"), ..] = cursor.tokens {
        cursor.next();
    }
    let keyword = cursor.next();
    let mut head = || cursor.take(condition_length(language, cursor.tokens));
    let entry = match (keyword, language) {
        (Some(Token::Name("if" | "elif" | "elsif" | "elseif")), _) => Entry::If(head()),
        (Some(Token::Name("unless")), _) => Entry::Unless(head()),
        // In Python, the `else` of a loop comes here too, as a first clause.
        (Some(Token::Name("else")), _) => Entry::Else,
        (_, Language::Python | Language::Ruby) => {
            head();
            Entry::Undecided
        }
        (Some(Token::Name("catch")), _) => {
            if cursor.tokens.first() == Some(&Token::Symbol("(")) {
                cursor.take(bracketed_length(cursor.tokens));
            }
            Entry::Undecided
        }
        _ => return switch_case(cursor),
    };
    let length = match (language, cursor.tokens) {
        (Language::Ruby, tokens) => ruby_clause_length(tokens),
        (Language::Python, tokens)
        | (_, tokens @ ([Token::Symbol("{"), ..] | [_, Token::Symbol("{"), ..])) => {
            body_length(tokens, indent)
        }
        (_, tokens) => {
            let tokens = &tokens[..body_length(tokens, indent)];
            length_until(tokens, |_, token| *token == Token::Name("else"))
        }
    };
    Clause {
        entry,
        body: cursor.take(length),
    }
}

/// One case may fall through to the next, so each is a statement of its own.
fn switch_case<'t>(cursor: &mut Cursor<'t>) -> Clause<'t> {
    cursor.take(length_until(cursor.tokens, |_, token| {
        *token == Token::Symbol(":")
    }));
    let length = length_until(cursor.tokens, |_, token| {
        matches!(token, Token::Name("case" | "default"))
    });
    Clause {
        entry: Entry::Undecided,
        body: cursor.take(length),
    }
}

/// Ruby's and Perl's `statement if condition`.
fn with_modifier<'t>(language: Language, cursor: &mut Cursor<'t>) -> Option<Clause<'t>> {
    if !matches!(language, Language::Ruby | Language::Perl) {
        return None;
    }
    let seen = &cursor.tokens[..cursor.tokens.len().min(MAX_LOOKAHEAD)];
    let length = length_until(seen, |_, token| {
        matches!(
            token,
            Token::Line(_) | Token::Symbol(";" | "{" | "|") | Token::Name("if" | "unless" | "do")
        )
    });
    let (body, [Token::Name(keyword @ ("if" | "unless")), rest @ ..]) =
        cursor.tokens.split_at(length)
    else {
        return None;
    };
    if matches!(body.last(), None | Some(Token::Symbol("="))) {
        return None;
    }
    cursor.tokens = rest;
    let condition = cursor.take(length_until(rest, |_, token| {
        matches!(
            token,
            Token::Line(_) | Token::Symbol(";") | Token::Name("end")
        )
    }));
    let entry = if *keyword == "if" {
        Entry::If(condition)
    } else {
        Entry::Unless(condition)
    };
    Some(Clause { entry, body })
}
