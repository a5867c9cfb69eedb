//! Walks a program's tokens once, keeping track of the strings that its variables hold. Every branch counts as taken,
//! by the files that its condition picks, and every function that is mentioned again as called.

use super::cursor::Cursor;
use super::evaluator::Evaluator;
use super::filter::Filter;
use super::json_edits::JsonEdits;
use super::language::Language;
use super::lexer::{Token, tokens};
use super::names::is_arrow_function;
use super::value::Value;
use crate::base::bounds::{
    MAX_COMPREHENSION_DEPTH, MAX_DETOURS, MAX_INLINE_DEPTH, MAX_INLINE_ITEMS, MAX_LOOKAHEAD,
    MAX_STRING_PIECES,
};
use crate::base::text::{UNKNOWN, among};
use crate::effects::{Coverage, Gap};

/// Calls that Ruby, Perl and PHP programs write without brackets.
const BRACKETLESS: &str = "unlink rmtree remove_tree rm_rf rm_r rm rm_f delete system exec puts \
    print say echo p write open execute glob mkdir rmdir rename";

impl Evaluator<'_, '_> {
    pub fn run(mut self, source: &str) -> Coverage {
        let tokens = tokens(self.language, source);
        self.json_edits = JsonEdits::of(&tokens);
        let mut cursor = Cursor::new(&tokens);
        self.hoist_functions(&mut cursor);
        self.walk(&mut cursor);
        if let Some(session) = self.session.take() {
            session.finish(self.process);
        }
        if self.detours > MAX_DETOURS {
            Coverage::Partial(Gap::Budget)
        } else if self.is_opaque {
            Coverage::Partial(Gap::Code)
        } else {
            Coverage::Complete
        }
    }

    /// Counts a walk of code out of its place, since such walks can multiply.
    pub fn may_detour(&mut self) -> bool {
        self.detours += 1;
        self.detours <= MAX_DETOURS
    }

    pub fn evaluate(&mut self, source: &str) -> Value {
        self.walk(&mut Cursor::new(&tokens(self.language, source)))
    }

    pub fn walk(&mut self, cursor: &mut Cursor) -> Value {
        let mut last = None;
        while !cursor.tokens.is_empty() {
            last = self.sequence(cursor, false).into_iter().next().or(last);
        }
        last.unwrap_or_default()
    }

    /// Expressions up to a closing bracket. In `(…)`, `name = value` is a keyword argument.
    fn sequence(&mut self, cursor: &mut Cursor, is_arguments: bool) -> Vec<Value> {
        let (mut values, mut indent) = (Vec::new(), 0);
        self.bind_comprehension(cursor.tokens);
        let mut branch_ends = Vec::new();
        loop {
            self.leave_ended_branches(&mut branch_ends, cursor);
            if cursor.eat(") ] }").is_some() {
                break;
            }
            match cursor.tokens {
                [] => break,
                [Token::Line(next), ..] => indent = cursor.next().map_or(0, |_| *next),
                [
                    Token::Name("def" | "function"),
                    Token::Name(name),
                    rest @ ..,
                ] => {
                    cursor.tokens = rest;
                    self.definition(cursor, name, indent);
                }
                [
                    Token::Name(name),
                    Token::Symbol("="),
                    Token::Name("async"),
                    rest @ ..,
                ]
                | [Token::Name(name), Token::Symbol("="), rest @ ..]
                    if is_arrow_function(rest) =>
                {
                    cursor.tokens = rest;
                    self.definition(cursor, name, indent);
                }
                [Token::Name("else"), Token::Name("if"), ..] => drop(cursor.next()),
                [Token::Name("if" | "elif" | "elsif"), condition @ ..] => {
                    cursor.next();
                    let ends = self.enter_branch(condition, indent);
                    if !ends.is_empty() {
                        // As a statement, `name in …` would be read as the head of a loop.
                        self.expression(cursor);
                    }
                    branch_ends.extend(ends);
                }
                [Token::Name("import" | "from"), ..] if self.language == Language::Python => {
                    self.import(cursor)
                }
                [
                    Token::Name("const" | "let" | "var" | "import"),
                    Token::Symbol("{"),
                    ..,
                ] => self.renames(cursor),
                [
                    Token::Name(name),
                    Token::Symbol(sign @ ("=" | ":" | "=>")),
                    ..,
                ]
                | [Token::Name(name), Token::Name(sign @ ("in" | "of")), ..] => {
                    cursor.tokens = &cursor.tokens[2..];
                    let value = self.expression(cursor);
                    let value = if value.weight() > 2 * MAX_INLINE_ITEMS {
                        Value::Unknown
                    } else {
                        value
                    };
                    match (*sign, value) {
                        (":" | "=>", value) => {
                            values.push(Value::Named(name.to_string(), Box::new(value)))
                        }
                        ("=", value) if is_arguments => {
                            values.push(Value::Named(name.to_string(), Box::new(value)))
                        }
                        ("in", source) => {
                            let items = self.items_of(source);
                            self.variables.insert(name.to_string(), items);
                        }
                        (_, value) => drop(self.variables.insert(name.to_string(), value)),
                    }
                }
                [Token::Symbol(symbol), ..] if !among(symbol, "( [ { !") => drop(cursor.next()),
                _ => {
                    let value = self.expression(cursor);
                    if cursor.eat("as").is_some()
                        && let Some(Token::Name(name)) = cursor.next()
                    {
                        self.variables.insert(name.to_string(), value.clone());
                    }
                    values.extend((values.len() < MAX_INLINE_ITEMS).then_some(value));
                }
            }
        }
        values
    }

    /// Python names a comprehension's variable after using it, so look ahead for `for NAME in`.
    fn bind_comprehension(&mut self, tokens: &[Token]) {
        if self.language != Language::Python || !(1..=MAX_COMPREHENSION_DEPTH).contains(&self.depth)
        {
            return;
        }
        let mut open = 0;
        for (at, token) in tokens.iter().enumerate().take(MAX_LOOKAHEAD) {
            match (token, &tokens[at..]) {
                (Token::Symbol("(" | "[" | "{"), _) => open += 1,
                (Token::Symbol(")" | "]" | "}"), _) if open == 0 => return,
                (Token::Symbol(")" | "]" | "}"), _) => open -= 1,
                (
                    _,
                    [
                        Token::Name("for"),
                        Token::Name(name),
                        Token::Name("in"),
                        source @ ..,
                    ],
                ) if open == 0 => {
                    let items = self.expression(&mut Cursor {
                        tokens: source,
                        ..Cursor::default()
                    });
                    let items = self.items_of(items);
                    self.variables.insert(name.to_string(), items);
                    let filter = source
                        .iter()
                        .take(MAX_LOOKAHEAD)
                        .position(|token| *token == Token::Name("if"));
                    if let Some(at) = filter {
                        self.narrow(&source[at + 1..]);
                    }
                }
                _ => {}
            }
        }
    }

    fn expression(&mut self, cursor: &mut Cursor) -> Value {
        if self.depth > MAX_INLINE_DEPTH {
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
            let right = self.operand(cursor);
            value = match (operator, value) {
                ("+" | ".", left) => left.joined("", &right),
                ("/", left) => left.joined("/", &right),
                ("%", Value::Text(format)) => {
                    Value::text(format.replacen("%s", &right.string(), 1))
                }
                (_, Value::Text(left)) if !left.is_empty() => Value::Text(left),
                (_, Value::Text(_)) => right,
                _ => Value::Unknown,
            };
        }
        let value = self.condition(cursor, value);
        self.depth -= 1;
        value
    }

    /// What may follow a value and only test it. A choice between two values may be either.
    fn condition(&mut self, cursor: &mut Cursor, mut value: Value) -> Value {
        const TESTS: &str = "== != is in not";
        while cursor.eat(TESTS).is_some() {
            while cursor.eat(TESTS).or_else(|| cursor.eat("=")).is_some() {}
            self.operand(cursor);
            value = Value::Unknown;
        }
        let is_python_choice = || {
            let mut line = cursor
                .tokens
                .iter()
                .take(MAX_LOOKAHEAD)
                .take_while(|token| !matches!(token, Token::Line(_)));
            self.language == Language::Python && line.any(|token| *token == Token::Name("else"))
        };
        let separator = match cursor.tokens.first() {
            Some(Token::Symbol("&&") | Token::Name("and")) => "",
            Some(Token::Symbol("?")) => ":",
            Some(Token::Name("if")) if is_python_choice() => "else",
            _ => return value,
        };
        cursor.next();
        let next = self.expression(cursor);
        match cursor.eat(separator) {
            Some("else") => Value::List(vec![value, self.expression(cursor)]),
            Some(_) => Value::List(vec![next, self.expression(cursor)]),
            None if separator.is_empty() => next,
            None => Value::Unknown,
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
                match self
                    .variables
                    .get(if *name == "ARGV" { "argv" } else { name })
                {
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
            Value::List(files),
            [_, Token::Name(parameter), Token::Symbol("=>"), rest @ ..],
        ) = (name, &receiver, cursor.tokens)
        {
            cursor.next();
            self.sequence(cursor, true);
            let with_bracket = rest.len().saturating_sub(cursor.tokens.len());
            let condition = &rest[..with_bracket.saturating_sub(1)];
            let filter = Filter::of(condition, &self.variables, &|name| name == *parameter);
            return filter.map_or(Value::Unknown, |filter| filter.passing(files));
        }
        if among(name, "forEach map each") {
            let parameter = cursor.tokens.iter().take(5).find_map(|token| {
                if let Token::Name(name) = token {
                    Some(*name).filter(|name| !among(name, "do async function"))
                } else {
                    None
                }
            });
            if let Some(parameter) = parameter {
                self.variables
                    .insert(parameter.to_owned(), receiver.clone());
            }
        }
        let may_omit_brackets = !matches!(self.language, Language::Python | Language::JavaScript);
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
            [Token::Text { .. } | Token::Words(_) | Token::Name(_), ..]
                if may_omit_brackets && among(name, BRACKETLESS) =>
            {
                let mut arguments = vec![self.expression(cursor)];
                while cursor.eat(",").is_some() {
                    arguments.push(self.expression(cursor));
                }
                arguments
            }
            _ if self.language == Language::Ruby
                && among(name, "delete_all destroy_all read rmtree flushall flushdb") =>
            {
                Vec::new()
            }
            _ => return self.attribute(receiver, name),
        };
        if matches!(&receiver, Value::Module(module) if module.is_empty())
            && cursor.functions.contains_key(name)
        {
            self.enter(cursor, name, &arguments);
            return Value::Unknown;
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
