//! The functions that a program defines.

use std::collections::HashMap;

use super::extent::{body_length, bracketed_length};
use super::lexer::Token;
use crate::base::bounds::{MAX_INLINE_FUNCTIONS, MAX_PARAMETER_TOKENS};

pub struct Function<'t> {
    pub name: &'t str,
    pub parameters: Vec<&'t str>,
    pub body: &'t [Token<'t>],
    pub indent: usize,
    /// Of the whole definition, in tokens.
    pub length: usize,
}

impl<'t> Function<'t> {
    /// The definition that `tokens` starts with, on a line that is indented by `indent`.
    pub fn at(tokens: &'t [Token<'t>], indent: usize) -> Option<Self> {
        let (name, rest) = head(tokens)?;
        let (list, rest) = rest.split_at(parameter_list(rest));
        let is_parameter = |at: usize| {
            at == 0 || matches!(list[at - 1], Token::Symbol("(" | ",") | Token::Line(_))
        };
        let parameters = list
            .iter()
            .enumerate()
            .filter_map(|(at, token)| match token {
                Token::Name(name) if is_parameter(at) => Some(*name),
                _ => None,
            });
        let rest = past_return_type(rest);
        let rest = rest.strip_prefix(&[Token::Symbol("=>")]).unwrap_or(rest);
        let (body, after) = rest.split_at(body_length(rest, indent));
        Some(Self {
            name,
            parameters: parameters.collect(),
            body,
            indent,
            length: tokens.len() - after.len(),
        })
    }
}

#[derive(Default)]
pub struct Functions<'t> {
    definitions: Vec<Function<'t>>,
    /// How often each name occurs other than in a plain call.
    mentions: HashMap<&'t str, usize>,
}

impl<'t> Functions<'t> {
    /// A function may be called above its definition, so all are found first.
    pub fn of(tokens: &'t [Token<'t>]) -> Self {
        let mut functions = Self::default();
        let mut indent = 0;
        for (at, token) in tokens.iter().enumerate() {
            if functions.definitions.len() < MAX_INLINE_FUNCTIONS {
                functions
                    .definitions
                    .extend(Function::at(&tokens[at..], indent));
            }
            match token {
                Token::Line(next) => indent = *next,
                Token::Name(name) if !is_plain_call(tokens, at) => {
                    *functions.mentions.entry(*name).or_default() += 1
                }
                _ => {}
            }
        }
        functions
    }

    pub fn named(&self, name: &str) -> Vec<&Function<'t>> {
        self.definitions
            .iter()
            .filter(|function| function.name == name)
            .collect()
    }

    /// Whether something may call it where that is not seen, as with a method or a callback.
    pub fn has_unseen_callers(&self, name: &str) -> bool {
        let definitions = self.named(name).len();
        definitions == 0 || self.mentions.get(name) > Some(&definitions)
    }
}

/// A definition's name, and the tokens from its parameters on.
fn head<'t>(tokens: &'t [Token<'t>]) -> Option<(&'t str, &'t [Token<'t>])> {
    match tokens {
        [
            Token::Name("def" | "function"),
            Token::Name(name),
            rest @ ..,
        ] => Some((name, rest)),
        [Token::Name(name), Token::Symbol("="), rest @ ..] => {
            let rest = rest.strip_prefix(&[Token::Name("async")]).unwrap_or(rest);
            let is_arrow = rest.get(parameter_list(rest)) == Some(&Token::Symbol("=>"));
            is_arrow.then_some((name, rest))
        }
        _ => None,
    }
}

fn is_plain_call(tokens: &[Token], at: usize) -> bool {
    let is_qualified = matches!(
        tokens[..at].last(),
        Some(Token::Name("def" | "function") | Token::Symbol("." | "?." | "::" | "->"))
    );
    !is_qualified && tokens.get(at + 1) == Some(&Token::Symbol("("))
}

/// The length of `(a, b)`, or of a lone `a`.
fn parameter_list(tokens: &[Token]) -> usize {
    match tokens.first() {
        Some(Token::Symbol("(")) => {
            bracketed_length(&tokens[..tokens.len().min(MAX_PARAMETER_TOKENS)])
        }
        Some(Token::Name(_)) => 1,
        _ => 0,
    }
}

/// Skips TypeScript's `: Type` before the brace, and Python's `-> Type` before the colon.
fn past_return_type<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    let opener = match tokens {
        [Token::Symbol("->"), ..] => ":",
        [
            Token::Symbol(":"),
            Token::Name(_),
            Token::Symbol("{" | "<" | "[" | "|"),
            ..,
        ] => "{",
        _ => return tokens,
    };
    let mut line = tokens
        .iter()
        .take(MAX_PARAMETER_TOKENS)
        .take_while(|token| !matches!(token, Token::Line(_)));
    &tokens[line
        .position(|token| *token == Token::Symbol(opener))
        .unwrap_or(0)..]
}
