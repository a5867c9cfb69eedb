//! A position in a program's tokens.

use std::collections::HashMap;

use super::lexer::Token;
use crate::base::text::among;

pub struct Function<'t> {
    pub parameters: Vec<&'t str>,
    pub body: &'t [Token<'t>],
}

#[derive(Default)]
pub struct Cursor<'t> {
    pub tokens: &'t [Token<'t>],
    /// How often the whole program mentions each name.
    pub mentions: HashMap<&'t str, usize>,
    /// The functions defined so far.
    pub functions: HashMap<&'t str, Function<'t>>,
}

impl<'t> Cursor<'t> {
    pub fn new(tokens: &'t [Token<'t>]) -> Self {
        let mut mentions = HashMap::new();
        for token in tokens {
            if let Token::Name(name) = token {
                *mentions.entry(*name).or_default() += 1;
            }
        }
        Self {
            tokens,
            mentions,
            ..Self::default()
        }
    }

    pub fn next(&mut self) -> Option<&'t Token<'t>> {
        self.tokens.split_off_first()
    }

    pub fn eat(&mut self, symbols: &str) -> Option<&'t str> {
        let (Token::Symbol(symbol) | Token::Name(symbol)) = self.tokens.first()? else {
            return None;
        };
        among(symbol, symbols)
            .then(|| self.next())?
            .map(|_| *symbol)
    }

    pub fn skip_while(&mut self, mut skips: impl FnMut(&Token) -> bool) {
        self.tokens = &self.tokens[self.tokens.iter().take_while(|token| skips(token)).count()..];
    }
}
