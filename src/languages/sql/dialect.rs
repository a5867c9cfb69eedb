//! Splits SQL into statements and tokens, by the quoting of its engine.

use sqlparser::dialect::{GenericDialect, MySqlDialect, PostgreSqlDialect};
use sqlparser::tokenizer::{Token as Lexeme, Tokenizer};

use super::classify::Token;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Postgres,
    MySql,
    Other,
}

impl Dialect {
    pub fn named(name: &str) -> Self {
        match name {
            "postgres" => Dialect::Postgres,
            "mysql" => Dialect::MySql,
            _ => Dialect::Other,
        }
    }

    /// The statements of `text`, and the line at which reading failed.
    pub fn statements(self, text: &str) -> (Vec<Vec<Token>>, Option<usize>) {
        let dialect: &dyn sqlparser::dialect::Dialect = match self {
            Dialect::Postgres => &PostgreSqlDialect {},
            Dialect::MySql => &MySqlDialect {},
            Dialect::Other => &GenericDialect {},
        };
        let mut lexemes = Vec::new();
        let failure = Tokenizer::new(dialect, text)
            .tokenize_with_location_into_buf(&mut lexemes)
            .err();
        let mut statements = vec![Vec::new()];
        for lexeme in lexemes {
            let token = match lexeme.token {
                Lexeme::Whitespace(_) => continue,
                Lexeme::SemiColon => {
                    statements.push(Vec::new());
                    continue;
                }
                Lexeme::Word(word) if word.quote_style.is_none() => {
                    Token::Word(word.value.to_uppercase())
                }
                Lexeme::Word(word) => Token::Literal(word.value),
                Lexeme::DollarQuotedString(body) => Token::Literal(body.value),
                Lexeme::SingleQuotedString(text)
                | Lexeme::DoubleQuotedString(text)
                | Lexeme::Number(text, _) => Token::Literal(text),
                other => Token::Symbol(other.to_string()),
            };
            if let Some(statement) = statements.last_mut() {
                statement.push(token);
            }
        }
        (
            statements,
            failure.map(|error| error.location.line as usize),
        )
    }
}
