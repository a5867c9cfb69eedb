//! Which of a loop's files reach each branch of an `if`, and the code after it.

use super::cursor::Cursor;
use super::evaluator::Evaluator;
use super::filter::Filter;
use super::language::Language;
use super::lexer::Token;
use super::names::body_length;
use super::value::Value;
use crate::base::bounds::MAX_BODY_TOKENS;

/// The value that a variable takes where a branch ends.
pub struct BranchEnd {
    tokens_left: usize,
    variable: String,
    files: Value,
}

impl Evaluator<'_, '_> {
    /// Applies the condition that `tokens` starts with to the loop variable that it tests.
    pub fn narrow(&mut self, tokens: &[Token]) -> Option<(Filter, Vec<Value>)> {
        let condition = &tokens[..condition_length(self.language, tokens)];
        let is_list = |name: &str| matches!(self.variables.get(name), Some(Value::List(_)));
        let filter = Filter::of(condition, &self.variables, &is_list)?;
        let Some(Value::List(all)) = self.variables.remove(&filter.variable) else {
            return None;
        };
        self.variables
            .insert(filter.variable.clone(), filter.passing(&all));
        Some((filter, all))
    }

    /// Narrows for the `if` whose condition `tokens` starts with. The nearest end comes last; there is none if the
    /// condition picks no files.
    pub fn enter_branch(&mut self, tokens: &[Token], indent: usize) -> Vec<BranchEnd> {
        let Some((filter, all)) = self.narrow(tokens) else {
            return Vec::new();
        };
        let end_at = |rest: &[Token], files| BranchEnd {
            tokens_left: rest.len(),
            variable: filter.variable.clone(),
            files,
        };
        let (body, after_body) = self.split_body(self.past_condition(tokens), indent);
        let otherwise = end_at(after_body, filter.failing(&all));
        if leaves(body) {
            return vec![otherwise];
        }
        let (last_body, after_all) = self.split_alternatives(after_body, indent);
        let remaining = if leaves(last_body) {
            filter.passing(&all)
        } else {
            Value::List(all)
        };
        vec![end_at(after_all, remaining), otherwise]
    }

    pub fn leave_ended_branches(&mut self, ends: &mut Vec<BranchEnd>, cursor: &Cursor) {
        while let Some(end) = ends.pop_if(|end| end.tokens_left >= cursor.tokens.len()) {
            self.variables.insert(end.variable, end.files);
        }
    }

    fn past_condition<'t>(&self, tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
        &tokens[condition_length(self.language, tokens)..]
    }

    /// The body that `tokens` starts with, and what follows it.
    fn split_body<'t>(
        &self,
        mut tokens: &'t [Token<'t>],
        indent: usize,
    ) -> (&'t [Token<'t>], &'t [Token<'t>]) {
        if let [Token::Line(_), Token::Symbol("{"), ..] = tokens {
            tokens = &tokens[1..];
        }
        let seen = &tokens[..tokens.len().min(MAX_BODY_TOKENS)];
        let length = if self.language == Language::Ruby {
            seen.iter()
                .take_while(|token| !matches!(token, Token::Name("end" | "else" | "elsif")))
                .count()
        } else {
            body_length(seen, indent)
        };
        tokens.split_at(length)
    }

    /// Skips the `elif` and `else` branches. Gives the body of an `else` that is the only one, and what follows them all.
    fn split_alternatives<'t>(
        &self,
        mut tokens: &'t [Token<'t>],
        indent: usize,
    ) -> (&'t [Token<'t>], &'t [Token<'t>]) {
        let start = tokens.len();
        while start - tokens.len() < MAX_BODY_TOKENS {
            let next = match tokens {
                [Token::Symbol(";"), Token::Line(_), rest @ ..]
                | [Token::Symbol(";"), rest @ ..] => rest,
                [Token::Line(next), rest @ ..] if *next == indent => rest,
                rest => rest,
            };
            match next {
                [Token::Name("else"), Token::Name("if"), rest @ ..]
                | [Token::Name("elif" | "elsif"), rest @ ..] => {
                    tokens = self.split_body(self.past_condition(rest), indent).1;
                }
                [Token::Name("else"), rest @ ..] => {
                    let (body, after) = self.split_body(rest, indent);
                    let is_only = tokens.len() == start;
                    return (if is_only { body } else { &[] }, after);
                }
                _ => break,
            }
        }
        (&[], tokens)
    }
}

/// Whether a body ends by going on to the next file, or to none.
fn leaves(body: &[Token]) -> bool {
    let is_word = |token: &&Token| !matches!(token, Token::Line(_) | Token::Symbol(";" | "}"));
    matches!(
        body.iter().rfind(is_word),
        Some(Token::Name("continue" | "next" | "return" | "break"))
    )
}

/// The length of the condition of an `if` statement or of a comprehension.
fn condition_length(language: Language, tokens: &[Token]) -> usize {
    let is_bracketed = !matches!(language, Language::Python | Language::Ruby)
        && tokens.first() == Some(&Token::Symbol("("));
    let mut open = 0;
    for (at, token) in tokens.iter().enumerate() {
        open += token.bracket_step();
        match token {
            // Stopping at the next condition keeps the work linear in unbalanced code.
            Token::Name("if" | "elif" | "elsif") => return at,
            _ if open < 0 => return at,
            _ if open > 0 => {}
            _ if is_bracketed => return at + 1,
            Token::Symbol(":" | ";") | Token::Name("for" | "then") => return at,
            Token::Line(_) if language != Language::Python => return at,
            _ => {}
        }
    }
    tokens.len()
}
