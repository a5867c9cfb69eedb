//! The names that a program gives to functions: its own, and those that it imports.

use super::cursor::{Cursor, Function};
use super::evaluator::Evaluator;
use super::lexer::Token;
use super::value::Value;
use crate::base::bounds::{MAX_BODY_TOKENS, MAX_INLINE_FUNCTIONS, MAX_PARAMETER_TOKENS};
use crate::base::text::among;

const INERT_IMPORTS: &str = "import from as os sys json re pathlib Path math datetime \
    collections itertools csv ast glob yaml tomllib time sqlite3 pprint base64 hashlib textwrap \
    statistics Counter defaultdict path subprocess shutil platform functools operator string \
    decimal fractions random uuid typing dataclasses enum difflib fnmatch urllib parse struct \
    xml etree ElementTree html unicodedata importlib metadata inspect OrderedDict timedelta \
    timezone date";

impl Evaluator<'_, '_> {
    pub fn import(&mut self, cursor: &mut Cursor) {
        let mut previous = ["", ""].map(str::to_owned);
        cursor.skip_while(|token| {
            if let Token::Name(name) = token {
                if previous[1] == "as" {
                    self.variables
                        .insert(name.to_string(), Value::Module(previous[0].clone()));
                } else {
                    self.is_opaque |= !among(name, INERT_IMPORTS);
                }
                previous = [std::mem::take(&mut previous[1]), name.to_string()];
            }
            !matches!(token, Token::Line(_) | Token::Symbol(";"))
        });
    }

    /// JavaScript's `const { rmSync: remove }` and `import { rm as remove }`.
    pub fn renames(&mut self, cursor: &mut Cursor) {
        while cursor.eat("}").is_none() && cursor.next().is_some() {
            if let [
                Token::Name(original),
                Token::Symbol(":") | Token::Name("as"),
                Token::Name(name),
                ..,
            ] = cursor.tokens
            {
                self.variables
                    .insert(name.to_string(), Value::Module(format!(".{original}")));
            }
        }
    }

    /// A function may be called above its definition.
    pub fn hoist_functions(&mut self, cursor: &mut Cursor) {
        let all = cursor.tokens;
        for (at, pair) in all.windows(2).enumerate() {
            if let [Token::Name("function" | "def"), Token::Name(name)] = pair
                && cursor.mentions.get(name) > Some(&1)
            {
                let indent = if let Some(Token::Line(indent)) = all[..at].last() {
                    *indent
                } else {
                    0
                };
                cursor.tokens = &all[at + 2..];
                self.definition(cursor, name, indent);
            }
        }
        cursor.tokens = all;
        self.definitions = 0;
    }

    /// Starts at the parameters. The body is then walked with them unknown, unless nothing mentions the function.
    pub fn definition<'t>(&mut self, cursor: &mut Cursor<'t>, name: &'t str, indent: usize) {
        let (list, rest) = cursor.tokens.split_at(parameter_list(cursor.tokens));
        let is_parameter = |at: usize| {
            at == 0 || matches!(list[at - 1], Token::Symbol("(" | ",") | Token::Line(_))
        };
        let parameters: Vec<_> = list
            .iter()
            .enumerate()
            .filter_map(|(at, token)| {
                if let Token::Name(name) = token {
                    is_parameter(at).then_some(*name)
                } else {
                    None
                }
            })
            .collect();
        self.variables.extend(
            parameters
                .iter()
                .map(|parameter| (parameter.to_string(), Value::Unknown)),
        );
        cursor.tokens = rest;
        skip_return_type(cursor);
        cursor.eat("=>");
        if cursor.mentions.get(name) == Some(&1) {
            cursor.tokens = &cursor.tokens[body_length(cursor.tokens, indent)..];
        } else if self.definitions < MAX_INLINE_FUNCTIONS {
            self.definitions += 1;
            let start = &cursor.tokens[..cursor.tokens.len().min(MAX_BODY_TOKENS)];
            cursor.functions.insert(
                name,
                Function {
                    parameters,
                    body: &start[..body_length(start, indent)],
                },
            );
        }
    }

    /// Walks the body of one of the program's own functions again, now that its arguments are known.
    pub fn enter(&mut self, cursor: &mut Cursor, name: &str, arguments: &[Value]) {
        let is_informative = arguments
            .iter()
            .any(|argument| argument.texts().iter().any(|text| text.is_known()));
        if !is_informative || !self.may_detour() {
            return;
        }
        // Taking it out keeps a function that calls itself from being followed for ever.
        let Some((name, function)) = cursor.functions.remove_entry(name) else {
            return;
        };
        let bind = |(parameter, argument): (&&str, &Value)| {
            (
                parameter.to_string(),
                self.variables
                    .insert(parameter.to_string(), argument.clone())
                    .unwrap_or_default(),
            )
        };
        let hidden: Vec<_> = function
            .parameters
            .iter()
            .zip(arguments)
            .map(bind)
            .collect();
        let after_call = std::mem::replace(&mut cursor.tokens, function.body);
        self.walk(cursor);
        cursor.tokens = after_call;
        self.variables.extend(hidden);
        cursor.functions.insert(name, function);
    }
}

pub fn is_arrow_function(tokens: &[Token]) -> bool {
    tokens.get(parameter_list(tokens)) == Some(&Token::Symbol("=>"))
}

/// The length of `(a, b)`, or of a lone `a`.
fn parameter_list(tokens: &[Token]) -> usize {
    match tokens.first() {
        Some(Token::Symbol("(")) => {
            let mut open = 0;
            let closes = |token: &Token| {
                open += i32::from(*token == Token::Symbol("("))
                    - i32::from(*token == Token::Symbol(")"));
                open == 0
            };
            tokens
                .iter()
                .take(MAX_PARAMETER_TOKENS)
                .position(closes)
                .map_or(0, |at| at + 1)
        }
        Some(Token::Name(_)) => 1,
        _ => 0,
    }
}

/// A body ends with its closing brace, or before the next line of code that is indented no further than `indent`.
pub fn body_length(tokens: &[Token], indent: usize) -> usize {
    let (is_braced, is_python) = (
        tokens.first() == Some(&Token::Symbol("{")),
        tokens.first() == Some(&Token::Symbol(":")),
    );
    let mut open = 0;
    for (at, token) in tokens.iter().enumerate() {
        match (token, tokens.get(at + 1)) {
            (Token::Symbol("(" | "[" | "{"), _) => open += 1,
            (Token::Symbol("}"), _) if is_braced && open == 1 => return at + 1,
            (Token::Symbol(")" | "]" | "}"), _) if open == 0 => return at,
            (Token::Symbol(")" | "]" | "}"), _) => open -= 1,
            (Token::Symbol(";"), _) if open == 0 && !is_python => return at,
            (Token::Line(_), Some(Token::Line(_))) => {}
            (Token::Line(next), _) if open == 0 && *next <= indent => return at,
            _ => {}
        }
    }
    tokens.len()
}

/// TypeScript's `: Type` before the brace, and Python's `-> Type` before the colon.
fn skip_return_type(cursor: &mut Cursor) {
    let opener = match cursor.tokens {
        [Token::Symbol("->"), ..] => ":",
        [
            Token::Symbol(":"),
            Token::Name(_),
            Token::Symbol("{" | "<" | "[" | "|"),
            ..,
        ] => "{",
        _ => return,
    };
    let mut line = cursor
        .tokens
        .iter()
        .take(MAX_PARAMETER_TOKENS)
        .take_while(|token| !matches!(token, Token::Line(_)));
    if let Some(at) = line.position(|token| *token == Token::Symbol(opener)) {
        cursor.tokens = &cursor.tokens[at..];
    }
}
