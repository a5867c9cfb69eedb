//! A position in a program's tokens.

use super::functions::Functions;
use super::lexer::Token;
use crate::base::text::among;

#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub tokens: &'t [Token<'t>],
    /// Those that the whole program defines.
    pub functions: &'t Functions<'t>,
}

impl<'t> Cursor<'t> {
    /// A cursor for a part of the same program.
    pub fn on(self, tokens: &'t [Token<'t>]) -> Self {
        Self { tokens, ..self }
    }

    pub fn next(&mut self) -> Option<&'t Token<'t>> {
        self.tokens.split_off_first()
    }

    pub fn take(&mut self, length: usize) -> &'t [Token<'t>] {
        let (taken, rest) = self.tokens.split_at(length);
        self.tokens = rest;
        taken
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
        self.take(self.tokens.iter().take_while(|token| skips(token)).count());
    }
}
