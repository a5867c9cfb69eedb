//! Follows calls of the program's own functions.

use super::cursor::Cursor;
use super::evaluator::Evaluator;
use super::extent::length_until;
use super::functions::Function;
use super::language::Language;
use super::lexer::Token;
use super::value::{Value, named};
use crate::base::bounds::MAX_REPEATED_STEPS;
use crate::process::Branching;

impl Evaluator<'_, '_> {
    /// Where there are several functions of that name, any may be meant.
    pub fn call_own(&mut self, cursor: Cursor, name: &str, arguments: &[Value]) -> Value {
        if self.is_on_one_item {
            return self
                .returned_by(cursor, name, arguments)
                .unwrap_or_default();
        }
        let is_first_call = self.called.insert(name.to_owned());
        let is_informative = arguments
            .iter()
            .flat_map(Value::texts)
            .any(|text| text.is_known());
        let is_worth_repeating = is_informative || self.steps < MAX_REPEATED_STEPS;
        let is_recursive = self.call_stack.iter().any(|caller| caller == name);
        if is_recursive || !(is_first_call || (is_worth_repeating && self.may_detour())) {
            return Value::Unknown;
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
        Value::Unknown
    }

    /// The value of a function that is one expression, as a test of a file's name often is.
    fn returned_by(&mut self, cursor: Cursor, name: &str, arguments: &[Value]) -> Option<Value> {
        let [function] = cursor.functions.named(name)[..] else {
            return None;
        };
        let is_frame = |token: &Token| {
            token.separates() || matches!(token, Token::Symbol("{") | Token::Name("return"))
        };
        let mut body = cursor.on(function.body);
        body.skip_while(is_frame);
        let expression = body.take(length_until(body.tokens, |_, token| {
            matches!(token, Token::Line(_) | Token::Symbol(";"))
        }));
        if !body.tokens.iter().all(is_frame) || self.call_stack.iter().any(|caller| caller == name)
        {
            return None;
        }
        let outer = self.locals.variables.clone();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.assign(parameter, argument.clone());
        }
        self.call_stack.push(name.to_owned());
        let truth = self.condition(cursor.on(expression)).truth;
        self.call_stack.pop();
        self.locals.variables = outer;
        Some(Value::Truth(truth))
    }

    pub fn enter<'t>(&mut self, cursor: Cursor<'t>, function: &Function<'t>, arguments: &[Value]) {
        let mut outer = self.locals.variables.clone();
        let outer_loops = self.loop_variables.clone();
        let mut positional = arguments
            .iter()
            .filter(|value| !matches!(value, Value::Named(..)));
        for parameter in &function.parameters {
            let argument = positional.next().or_else(|| named(arguments, parameter));
            match argument {
                Some(items) if self.is_a_loops_items(items) => {
                    self.start_loop(parameter, items.clone())
                }
                _ => self.assign(parameter, argument.cloned().unwrap_or_default()),
            }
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
        self.loop_variables = outer_loops;
    }
}
