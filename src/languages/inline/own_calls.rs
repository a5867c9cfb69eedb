//! Follows calls of the program's own functions.

use super::cursor::Cursor;
use super::evaluator::Evaluator;
use super::functions::Function;
use super::language::Language;
use super::lexer::Token;
use super::value::{Value, named};
use crate::process::Branching;

impl Evaluator<'_, '_> {
    /// Where there are several functions of that name, any may be meant.
    pub fn call_own(&mut self, cursor: Cursor, name: &str, arguments: &[Value]) {
        let is_first_call = self.called.insert(name.to_owned());
        if self.call_stack.iter().any(|caller| caller == name)
            || !(is_first_call || self.may_detour())
        {
            return;
        }
        self.call_stack.push(name.to_owned());
        let (start, mut ended) = (self.onward(), None);
        for function in cursor.functions.named(name) {
            let end = self.side(start.clone(), |this| {
                this.enter(cursor.on(&[]), function, arguments)
            });
            ended = self.either(ended, end);
        }
        self.go_on_from(ended, None);
        self.call_stack.pop();
    }

    pub fn enter<'t>(&mut self, cursor: Cursor<'t>, function: &Function<'t>, arguments: &[Value]) {
        let mut outer = self.locals.variables.clone();
        let mut positional = arguments
            .iter()
            .filter(|value| !matches!(value, Value::Named(..)));
        for parameter in &function.parameters {
            let argument = positional.next().or_else(|| named(arguments, parameter));
            self.assign(parameter, argument.cloned().unwrap_or_default());
        }
        self.scope(cursor.on(function.body), function.indent);
        let assigns_outside = self.language == Language::JavaScript
            || function
                .body
                .iter()
                .any(|token| matches!(token, Token::Name("global" | "nonlocal")));
        if assigns_outside {
            let hidden = std::mem::replace(&mut outer, self.locals.variables.clone());
            for parameter in &function.parameters {
                outer.restore(*parameter, hidden.save(parameter));
            }
        }
        self.locals.variables = outer;
    }
}
