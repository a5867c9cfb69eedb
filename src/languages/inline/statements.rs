//! Follows a program's statements. A loop's body is followed once, with its variable standing for all the items.
//!
//! The tokens show a program's structure only roughly, so nothing counts as dead code: a `return` or an `exit` matters
//! only at the end of a clause, where it keeps that side from being joined with the others.

use std::rc::Rc;

use super::clauses::{self, Clause, Entry};
use super::condition::Condition;
use super::cursor::Cursor;
use super::evaluator::{Evaluator, Locals};
use super::extent::{
    body_length, bracketed_length, condition_length, length_until, ruby_clause_length,
};
use super::functions::Function;
use super::language::Language;
use super::lexer::Token;
use super::value::Value;
use crate::base::Truth;
use crate::base::bounds::MAX_INLINE_DEPTH;
use crate::process::{Branching, Flow, Outcome, Status};

impl Evaluator<'_, '_> {
    /// Follows a body at whose end the sides that have left it go on: that of a function, a loop or a block.
    pub fn scope(&mut self, body: Cursor, indent: usize) {
        self.landing(Flow::Return, |this| this.statements(body, indent));
    }

    fn statements(&mut self, mut cursor: Cursor, mut indent: usize) {
        if self.depth > MAX_INLINE_DEPTH {
            self.is_cut_short = true;
            return;
        }
        self.depth += 1;
        let outer_depth = std::mem::replace(&mut self.statement_depth, self.depth);
        cursor.tokens = without_braces(cursor.tokens);
        while let Some(token) = cursor.tokens.first() {
            if self.process.budget.is_spent() {
                self.is_cut_short = true;
                break;
            }
            if let Token::Line(next) = token {
                indent = *next;
            }
            if token.separates() {
                cursor.next();
            } else {
                self.statement(&mut cursor, indent);
                self.control().flow = Flow::Next;
            }
        }
        self.statement_depth = outer_depth;
        self.depth -= 1;
    }

    fn statement(&mut self, cursor: &mut Cursor, indent: usize) {
        if let Some(function) = Function::at(cursor.tokens, indent) {
            cursor.take(function.length);
            if cursor.functions.has_unseen_callers(function.name) {
                self.enter(*cursor, &function, &[]);
            }
            return;
        }
        let clauses = clauses::take(self.language, cursor, indent);
        if !clauses.is_empty() {
            return self.choose(*cursor, &clauses, indent);
        }
        match (self.language, cursor.tokens) {
            // Perl's `for my $file (LIST)`.
            (
                Language::Perl,
                [
                    Token::Name("for" | "foreach"),
                    Token::Name("my"),
                    Token::Name(name),
                    rest @ ..,
                ],
            ) => {
                cursor.tokens = rest;
                let list = cursor.take(bracketed_length(rest));
                let items = self.value_of(cursor.on(list));
                self.start_loop(name, items);
            }
            (Language::Python, [Token::Name("import" | "from"), ..]) => self.import(cursor),
            (Language::Python, [Token::Name("for" | "while"), ..])
            | (
                Language::JavaScript | Language::Php | Language::Perl,
                [
                    Token::Name("for" | "foreach" | "while"),
                    Token::Symbol("("),
                    ..,
                ],
            ) => {
                cursor.next();
                self.repeat(cursor, indent);
            }
            (_, [Token::Name("try"), Token::Symbol("{" | ":"), ..])
            | (Language::Ruby, [Token::Name("begin"), ..]) => {
                cursor.next();
                self.guarded(cursor, indent);
            }
            (
                _,
                [
                    Token::Name("const" | "let" | "var" | "import"),
                    Token::Symbol("{"),
                    ..,
                ],
            ) => self.renames(cursor),
            _ => {
                let start = *cursor;
                self.step(|this| {
                    *cursor = start;
                    this.item(cursor, false);
                    this.process.status = Status::Success;
                });
            }
        }
    }

    /// A `try` with its handlers.
    fn guarded(&mut self, cursor: &mut Cursor, indent: usize) {
        let body = cursor.take(match self.language {
            Language::Ruby => ruby_clause_length(cursor.tokens),
            _ => body_length(cursor.tokens, indent),
        });
        let mut next = *cursor;
        next.skip_while(|token| matches!(token, Token::Line(_)));
        let mut handlers = Vec::new();
        if let [Token::Name("except" | "catch" | "rescue"), ..] = next.tokens {
            handlers = clauses::take(self.language, &mut next, indent);
            *cursor = next;
        }
        let on_success = handlers.pop_if(|clause| matches!(clause.entry, Entry::Else));
        self.attempt(
            |this| {
                this.statements(next.on(body), indent);
                on_success
                    .iter()
                    .for_each(|clause| this.clause_body(next, clause, indent));
            },
            &handlers,
            |this, handler| this.clause_body(next, handler, indent),
        );
    }

    fn clause_body<'t>(&mut self, cursor: Cursor<'t>, clause: &Clause<'t>, indent: usize) {
        self.statements(cursor.on(clause.body), indent);
        if let Some((flow, status)) = way_out(clause.body) {
            self.control().flow = flow;
            self.process.status = status;
        }
    }

    /// A loop's body may not run at all, unless it is known to have items.
    fn repeat(&mut self, cursor: &mut Cursor, indent: usize) {
        let head = cursor.take(condition_length(self.language, cursor.tokens));
        let body = cursor.take(body_length(cursor.tokens, indent));
        let body = cursor.on(body);
        self.statements(cursor.on(head), indent);
        let variable = head.windows(2).find_map(|pair| match pair {
            [Token::Name(name), Token::Name("in" | "of")] => Some(*name),
            _ => None,
        });
        let is_filled = |value: &&Option<Rc<Value>>| matches!(value.as_deref(), Some(Value::List(items)) if !items.is_empty());
        if variable.is_some_and(|name| self.locals.variables.save(name).all().iter().all(is_filled))
        {
            self.scope(body, indent);
        } else {
            self.may_run(|this| this.scope(body, indent));
        }
    }

    fn choose<'t>(&mut self, cursor: Cursor<'t>, clauses: &[Clause<'t>], indent: usize) {
        let before = self.locals.variables.clone();
        let mut narrowed = Vec::new();
        self.first_that_holds(
            clauses,
            |this, clause| {
                let (tokens, is_negated) = match clause.entry {
                    Entry::If(tokens) => (tokens, false),
                    Entry::Unless(tokens) => (tokens, true),
                    Entry::Undecided => return this.split(Truth::Maybe),
                    Entry::Else => return this.split(Truth::Yes),
                };
                let condition = this.condition(cursor.on(tokens));
                narrowed.extend(
                    condition
                        .tested
                        .iter()
                        .flat_map(|(items, _)| items.names().cloned()),
                );
                let outcome = this.sides_of(&condition);
                if is_negated {
                    outcome.negated()
                } else {
                    outcome
                }
            },
            |this, clause| this.clause_body(cursor, clause, indent),
        );
        // Every file goes on, so the parts need not be kept as alternatives.
        if clauses.iter().all(|clause| way_out(clause.body).is_none()) {
            let assigns = |body: &[Token], name: &str| {
                body.windows(2)
                    .any(|pair| pair == [Token::Name(name), Token::Symbol("=")])
            };
            narrowed.retain(|name| !clauses.iter().any(|clause| assigns(clause.body, name)));
            for name in narrowed {
                self.locals.variables.restore(&name, before.save(&name));
            }
        }
    }

    /// On each side, the variable that the condition tests holds the files that may get there.
    fn sides_of(&mut self, condition: &Condition) -> Outcome<Locals> {
        let Outcome { succeeded, failed } = self.split(condition.truth);
        Outcome {
            succeeded: self.side(succeeded, |this| this.narrow(condition, true)),
            failed: self.side(failed, |this| this.narrow(condition, false)),
        }
    }
}

fn without_braces<'t>(body: &'t [Token<'t>]) -> &'t [Token<'t>] {
    let start = usize::from(matches!(body, [Token::Line(_), ..]));
    match &body[start..] {
        block @ [Token::Symbol("{"), inside @ .., Token::Symbol("}")]
            if bracketed_length(block) == block.len() =>
        {
            inside
        }
        _ => body,
    }
}

/// How a body leaves the code around it, if its last statement does.
fn way_out(body: &[Token]) -> Option<(Flow, Status)> {
    let mut rest = without_braces(body);
    let mut last = rest;
    // A statement that is indented further than the first belongs to a body of its own.
    let (mut first_indent, mut indent) = (None, None);
    while let Some((token, after)) = rest.split_first() {
        if let Token::Line(next) = token {
            indent = Some(*next);
        }
        if token.separates() || *token == Token::Name("then") {
            rest = after;
            continue;
        }
        let length = length_until(rest, |_, token| {
            matches!(token, Token::Line(_) | Token::Symbol(";"))
        });
        (last, rest) = rest.split_at(length.max(1));
        if indent > *first_indent.get_or_insert(indent)
            || last.contains(&Token::Name("if"))
            || last.contains(&Token::Name("unless"))
        {
            last = &[];
        }
    }
    let last = match last {
        [
            Token::Name("sys" | "process" | "os" | "Deno"),
            Token::Symbol("."),
            call @ ..,
        ] => call,
        statement => statement,
    };
    match last {
        [_, Token::Symbol("=" | "."), ..] | [Token::Name("next"), Token::Symbol("("), ..] => None,
        [
            Token::Name("continue" | "next" | "break" | "last" | "return"),
            ..,
        ] => Some((Flow::Return, Status::Success)),
        [Token::Name("exit"), status @ ..] => {
            let is_zero =
                |token: &Token| matches!(token, Token::Symbol("(" | ")") | Token::Name("0"));
            Some((
                Flow::Exit,
                if status.iter().all(is_zero) {
                    Status::Success
                } else {
                    Status::Failure
                },
            ))
        }
        [Token::Name("raise" | "throw" | "die" | "abort"), ..] => {
            Some((Flow::Exit, Status::Failure))
        }
        _ => None,
    }
}
