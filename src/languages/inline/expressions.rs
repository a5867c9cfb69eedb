//! Works out the strings and paths that expressions stand for, and follows the calls in them.

use super::cursor::Cursor;
use super::evaluator::Evaluator;
use super::extent::{bracketed_length, condition_length, is_block, length_until};
use super::language::Language;
use super::lexer::Token;
use super::library::{changes_its_list, is_bracketless};
use super::value::Value;
use crate::base::Truth;
use crate::base::bounds::{
    MAX_COMPREHENSION_DEPTH, MAX_INLINE_DEPTH, MAX_INLINE_ITEMS, MAX_LOOKAHEAD, MAX_REPEATED_STEPS,
    MAX_STRING_PIECES,
};
use crate::base::text::{UNKNOWN, among};
use crate::process::{Branching, Follow};

impl Evaluator<'_, '_> {
    /// Follows all the tokens. Their value is known only if they are one expression.
    pub fn value_of(&mut self, mut cursor: Cursor) -> Value {
        cursor.skip_while(|token| token.separates());
        let mut value = self.expression(&mut cursor);
        cursor.skip_while(|token| matches!(token, Token::Line(_)));
        while !cursor.tokens.is_empty() {
            self.sequence(&mut cursor, false);
            value = Value::Unknown;
        }
        value
    }

    /// Expressions up to a closing bracket.
    fn sequence(&mut self, cursor: &mut Cursor, is_arguments: bool) -> Vec<Value> {
        let mut values = Vec::new();
        let is_bound = self.bind_comprehension(*cursor);
        while cursor.eat(") ] }").is_none() {
            match cursor.tokens {
                [] => break,
                [token, ..] if token.separates() => drop(cursor.next()),
                // The rest of a comprehension has been followed first.
                [Token::Name("for"), ..] if is_bound => {
                    _ = cursor.take(length_until(cursor.tokens, |_, _| false));
                }
                _ => {
                    let value = self.item(cursor, is_arguments);
                    values.extend(value.filter(|_| values.len() < MAX_INLINE_ITEMS));
                }
            }
        }
        values
    }

    /// An expression, an entry, an assignment or the head of a loop. Among arguments, `name = value` is an entry.
    pub fn item(&mut self, cursor: &mut Cursor, is_argument: bool) -> Option<Value> {
        let ([
            Token::Name(name),
            Token::Symbol(sign @ ("=" | ":" | "=>")),
            rest @ ..,
        ]
        | [
            Token::Name(name),
            Token::Name(sign @ ("in" | "of")),
            rest @ ..,
        ]) = cursor.tokens
        else {
            let value = self.expression(cursor);
            if cursor.eat("as").is_some()
                && let Some(Token::Name(name)) = cursor.next()
            {
                self.assign(name, value.clone());
            }
            return Some(value);
        };
        cursor.tokens = rest;
        // Python's `finally:` is followed by statements.
        if (*name, *sign) == ("finally", ":") {
            return None;
        }
        let value = self.expression(cursor);
        let expression = cursor.on(&rest[..rest.len() - cursor.tokens.len()]);
        match (*sign, value) {
            ("in", source) => {
                let items = self.items_of(source);
                self.start_loop(name, items);
            }
            ("of", items) => self.start_loop(name, items),
            ("=", value) if !is_argument => self.assign_from(name, expression, value),
            (_, value) if value.weight() > 2 * MAX_INLINE_ITEMS => return None,
            (_, value) => return Some(Value::Named(name.to_string(), Box::new(value))),
        }
        None
    }

    /// Python names a comprehension's variable after using it, so look ahead for `for NAME in`. Returns
    /// whether there is one.
    fn bind_comprehension(&mut self, mut cursor: Cursor) -> bool {
        if self.language != Language::Python
            || self.depth - self.statement_depth > MAX_COMPREHENSION_DEPTH
        {
            return false;
        }
        let seen = &cursor.tokens[..cursor.tokens.len().min(MAX_LOOKAHEAD)];
        cursor.take(length_until(seen, |_, token| *token == Token::Name("for")));
        if cursor.tokens.first() != Some(&Token::Name("for")) {
            return false;
        }
        loop {
            cursor.skip_while(|token| matches!(token, Token::Line(_)));
            match cursor.tokens {
                [Token::Name("for"), ..] => {
                    cursor.next();
                    // Of several names, the last holds the files, as with `os.walk`.
                    while let [Token::Name(_), Token::Symbol(","), rest @ ..] = cursor.tokens {
                        cursor.tokens = rest;
                    }
                    self.item(&mut cursor, false);
                }
                [Token::Name("if"), rest @ ..] => {
                    cursor.tokens = rest;
                    let tokens = cursor.take(condition_length(self.language, rest));
                    let condition = self.condition(cursor.on(tokens));
                    self.narrow(&condition, true);
                }
                _ => return true,
            }
        }
    }

    fn expression(&mut self, cursor: &mut Cursor) -> Value {
        self.steps += usize::from(!self.is_on_one_item);
        if self.depth > MAX_INLINE_DEPTH {
            self.is_cut_short = true;
            cursor.next();
            return Value::Unknown;
        }
        self.depth += 1;
        let mut value = self.operand(cursor);
        let operators = if matches!(self.language, Language::Perl | Language::Php) {
            ". || ??"
        } else {
            "+ / % || ?? or"
        };
        while let Some(operator) = cursor.eat(operators) {
            let right = if among(operator, "|| ?? or") {
                self.only_if(!value.truth(), cursor, Self::operand)
            } else {
                self.operand(cursor)
            };
            value = match (operator, value) {
                ("+" | ".", left) => left.joined("", &right),
                ("/", left) => left.joined("/", &right),
                ("%", Value::Text(format)) => {
                    Value::text(format.replacen("%s", &right.string(), 1))
                }
                ("||" | "or", Value::Truth(left)) => Value::Truth(left.or(right.truth())),
                (_, Value::Text(left)) if !left.is_empty() => Value::Text(left),
                (_, Value::Text(_)) => right,
                _ => Value::Unknown,
            };
        }
        let value = self.tested(cursor, value);
        self.depth -= 1;
        value
    }

    /// What may follow a value and only test it.
    fn tested(&mut self, cursor: &mut Cursor, mut value: Value) -> Value {
        const OPERATORS: &str = "== != is in not eq ne < > <= >= - *";
        while let Some(first) = cursor.eat(OPERATORS) {
            let rest = std::iter::from_fn(|| cursor.eat("== != = in not < > *"));
            let operator: Vec<_> = std::iter::once(first).chain(rest).collect();
            let right = self.operand(cursor);
            value = self.related_by(&operator, &value, &right);
        }
        let seen = &cursor.tokens[..cursor.tokens.len().min(MAX_LOOKAHEAD)];
        match cursor.tokens.first() {
            Some(Token::Symbol("&&") | Token::Name("and")) => {
                cursor.next();
                match self.only_if(value.truth(), cursor, Self::expression) {
                    Value::Truth(next) => Value::Truth(value.truth().and(next)),
                    next => next,
                }
            }
            Some(Token::Symbol("?")) => {
                cursor.next();
                let first = self.only_if(value.truth(), cursor, Self::expression);
                cursor.eat(":").map_or(Value::Unknown, |_| {
                    self.one_of(value.truth(), first, cursor)
                })
            }
            Some(Token::Name("if")) if self.language == Language::Python => {
                let end = length_until(seen, |_, token| {
                    matches!(
                        token,
                        Token::Name("else" | "for") | Token::Symbol(":" | ",")
                    )
                });
                if seen.get(end) != Some(&Token::Name("else")) {
                    return value;
                }
                let condition = &cursor.take(end + 1)[1..end];
                let truth = self.condition(cursor.on(condition)).truth;
                self.one_of(truth, value, cursor)
            }
            _ => value,
        }
    }

    /// Follows the part of an expression at the cursor, which runs only where `truth` holds.
    fn only_if(
        &mut self,
        truth: Truth,
        cursor: &mut Cursor,
        part: fn(&mut Self, &mut Cursor) -> Value,
    ) -> Value {
        let mut value = Value::Unknown;
        match truth {
            Truth::No => {
                _ = cursor.take(length_until(cursor.tokens, |_, token| {
                    matches!(
                        token,
                        Token::Line(_)
                            | Token::Symbol("," | ";" | ":" | "?" | "||")
                            | Token::Name("or" | "if" | "for" | "end")
                    )
                }))
            }
            Truth::Maybe if !self.is_on_one_item && self.is_running() => {
                self.for_value(|this| this.may_run(|this| value = part(this, cursor)))
            }
            _ => value = part(self, cursor),
        }
        value
    }

    /// `first` if `truth` holds, and else the expression at the cursor.
    fn one_of(&mut self, truth: Truth, first: Value, cursor: &mut Cursor) -> Value {
        let second = self.only_if(!truth, cursor, Self::expression);
        // Each decision has the whole statement followed again, with the functions inside it.
        let may_repeat = self.steps < MAX_REPEATED_STEPS && !self.is_on_one_item;
        match truth {
            _ if first == second => first,
            Truth::Maybe if !may_repeat => Value::List(vec![first, second]),
            _ if self.process.choice.decide(truth) => first,
            _ => second,
        }
    }

    fn operand(&mut self, cursor: &mut Cursor) -> Value {
        while cursor.eat("await new const let var my").is_some() {
            if matches!(
                cursor.tokens,
                [_, Token::Symbol("=") | Token::Name("in" | "of"), ..]
            ) {
                return Value::Named(String::new(), Box::default());
            }
        }
        if cursor.eat("! not typeof").is_some() {
            cursor.skip_while(|token| {
                matches!(token, Token::Symbol("!") | Token::Name("not" | "typeof"))
            });
            self.expression(cursor);
            return Value::Unknown;
        }
        if matches!(cursor.tokens.first(), Some(Token::Symbol(")" | "]" | "}"))) {
            return Value::Unknown;
        }
        if let [Token::Symbol("{"), inside @ ..] = cursor.tokens
            && is_block(self.language, inside)
        {
            let block = cursor.take(bracketed_length(cursor.tokens));
            if !self.is_on_one_item {
                self.scope(cursor.on(block), 0);
            }
            return Value::Unknown;
        }
        if let [
            Token::Name(variable),
            Token::Symbol("."),
            Token::Name(method),
            rest @ ..,
        ] = cursor.tokens
            && changes_its_list(method)
            && let Some(list @ Value::List(_)) = self.lookup(variable).cloned()
        {
            cursor.tokens = rest;
            let longer = self.member(cursor, list, method);
            self.assign(variable, longer);
            return Value::Unknown;
        }
        let mut value = match cursor.next() {
            Some(Token::Text { text, opener }) => self.interpolate(text, *opener),
            Some(Token::Words(words)) => Value::List(
                words
                    .split_whitespace()
                    .take(MAX_STRING_PIECES)
                    .map(Value::text)
                    .collect(),
            ),
            Some(Token::Command(command)) => self.call(
                &Value::Module(String::new()),
                "system",
                &[Value::text(command)],
            ),
            Some(Token::Symbol(bracket @ ("(" | "[" | "{"))) => {
                match self.sequence(cursor, false) {
                    mut one if *bracket == "(" && one.len() == 1 => one.remove(0),
                    items => Value::List(items),
                }
            }
            Some(Token::Name(name)) if name.starts_with(|first: char| first.is_ascii_digit()) => {
                Value::text(*name)
            }
            Some(Token::Name(name)) => {
                match self.lookup(if *name == "ARGV" { "argv" } else { name }) {
                    Some(value) if cursor.tokens.first() != Some(&Token::Symbol("(")) => {
                        value.clone()
                    }
                    // Another name for a library's function.
                    Some(Value::Module(original))
                        if original.contains('.') || self.language == Language::Python =>
                    {
                        let original = original.clone();
                        let (module, name) = original.rsplit_once('.').unwrap_or(("", &original));
                        self.member(cursor, Value::Module(module.to_owned()), name)
                    }
                    _ => self.member(cursor, Value::Module(String::new()), name),
                }
            }
            _ => Value::Unknown,
        };
        loop {
            value = match cursor.tokens {
                [Token::Line(_), Token::Symbol("."), ..] => {
                    cursor.next().map_or(Value::Unknown, |_| value)
                }
                [
                    Token::Symbol(dot @ ("." | "?." | "::" | "->")),
                    Token::Name(name),
                    ..,
                ] if *dot != "."
                    || !name.starts_with('$')
                    || self.language == Language::JavaScript =>
                {
                    cursor.tokens = &cursor.tokens[2..];
                    self.member(cursor, value, name)
                }
                [Token::Symbol(bracket @ ("[" | "{")), ..]
                    if *bracket == "["
                        || matches!(&value, Value::Module(name) if name == "$ENV") =>
                {
                    let is_slice = cursor
                        .tokens
                        .iter()
                        .take(3)
                        .any(|token| *token == Token::Symbol(":"));
                    cursor.next();
                    let index = self
                        .sequence(cursor, false)
                        .into_iter()
                        .next()
                        .unwrap_or_default();
                    if is_slice {
                        Value::Unknown
                    } else {
                        self.index(value, &index)
                    }
                }
                _ => return value,
            };
        }
    }

    fn member(&mut self, cursor: &mut Cursor, receiver: Value, name: &str) -> Value {
        if let (
            "filter",
            Value::List(_),
            [_, Token::Name(parameter), Token::Symbol("=>"), rest @ ..]
            | [
                _,
                _,
                Token::Name(parameter),
                _,
                Token::Symbol("=>"),
                rest @ ..,
            ],
        ) = (name, &receiver, cursor.tokens)
        {
            cursor.tokens = rest;
            let tokens = cursor.take(length_until(rest, |_, _| false));
            cursor.next();
            self.start_loop(parameter, receiver);
            let condition = self.condition(cursor.on(tokens));
            self.narrow(&condition, true);
            return self.lookup(parameter).cloned().unwrap_or_default();
        }
        if among(name, "forEach map each some") {
            let parameter = cursor.tokens.iter().take(5).find_map(|token| {
                if let Token::Name(name) = token {
                    Some(*name).filter(|name| !among(name, "do async function"))
                } else {
                    None
                }
            });
            if let Some(parameter) = parameter {
                self.start_loop(parameter, receiver.clone());
            }
        }
        let may_omit_brackets = !matches!(self.language, Language::Python | Language::JavaScript)
            && is_bracketless(name);
        let arguments = match cursor.tokens {
            [Token::Symbol("("), ..]
                if !among(
                    name,
                    "if for while in of return and or not elif switch catch",
                ) =>
            {
                cursor.next();
                self.sequence(cursor, true)
            }
            [
                Token::Text {
                    opener: Some("${"), ..
                },
                ..,
            ] if !among(name, "return in of case") => {
                vec![self.operand(cursor)]
            }
            [Token::Name("if" | "unless" | "do" | "end"), ..] if may_omit_brackets => Vec::new(),
            [Token::Text { .. } | Token::Words(_) | Token::Name(_), ..] if may_omit_brackets => {
                let mut arguments = vec![self.expression(cursor)];
                while cursor.eat(",").is_some() {
                    arguments.push(self.expression(cursor));
                }
                arguments
            }
            _ if may_omit_brackets && self.language == Language::Ruby => Vec::new(),
            _ => return self.attribute(receiver, name),
        };
        if matches!(&receiver, Value::Module(module) if module.is_empty())
            && !cursor.functions.named(name).is_empty()
        {
            return self.call_own(*cursor, name, &arguments);
        }
        self.call(&receiver, name, &arguments)
    }

    fn interpolate(&mut self, text: &str, opener: Option<&str>) -> Value {
        let (Some(opener), ..MAX_INLINE_DEPTH) = (opener, self.depth) else {
            return Value::text(text);
        };
        let mut pieces = text.split(opener);
        let mut value = Value::text(pieces.next().unwrap_or_default());
        for piece in pieces.take(MAX_STRING_PIECES) {
            let (code, rest) = match opener {
                "$" => {
                    let (name, rest) = piece.split_at(
                        piece
                            .find(|c: char| !c.is_alphanumeric() && !"_{}".contains(c))
                            .unwrap_or(piece.len()),
                    );
                    (format!("${name}"), rest)
                }
                _ => piece
                    .split_once('}')
                    .map_or((UNKNOWN.to_string(), piece), |(code, rest)| {
                        (code.to_owned(), rest)
                    }),
            };
            value = value
                .joined("", &self.evaluate(&code))
                .joined("", &Value::text(rest));
        }
        value
    }
}
