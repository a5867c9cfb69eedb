//! The tests by which a program picks among the files that it has listed.

use std::collections::HashMap;

use super::lexer::Token;
use super::value::Value;
use crate::base::bounds::MAX_CONDITION_DEPTH;
use crate::base::text::{self, among};

/// What a condition asks of one variable's name. Its other parts, such as a file's age, are left out.
pub struct Filter {
    pub variable: String,
    test: Test,
}

enum Test {
    Not(Box<Test>),
    Any(Vec<Test>),
    All(Vec<Test>),
    Compares(Part, Relation, Vec<String>),
}

#[derive(Clone, Copy)]
enum Part {
    Path,
    Name,
    Suffix,
}

#[derive(Clone, Copy)]
enum Relation {
    Is,
    StartsWith,
    EndsWith,
}

impl Filter {
    /// The filter on the first name that the condition tests and `may_hold_files` accepts.
    pub fn of(
        condition: &[Token],
        variables: &HashMap<String, Value>,
        may_hold_files: &dyn Fn(&str) -> bool,
    ) -> Option<Self> {
        let mut parser = Parser {
            variables,
            may_hold_files,
            subject: None,
        };
        let test = parser.test(condition, 0)?;
        Some(Self {
            variable: parser.subject?,
            test,
        })
    }

    pub fn passing(&self, files: &[Value]) -> Value {
        self.select(files, true)
    }

    pub fn failing(&self, files: &[Value]) -> Value {
        self.select(files, false)
    }

    /// An unknown name stays on both sides: it may stand for the rest of a listing that was cut.
    fn select(&self, files: &[Value], outcome: bool) -> Value {
        let is_selected = |file: &&Value| {
            let path = file.string();
            !text::is_known(&path) || self.test.holds_for(&path) == outcome
        };
        Value::List(files.iter().filter(is_selected).cloned().collect())
    }
}

impl Test {
    fn holds_for(&self, path: &str) -> bool {
        match self {
            Test::Not(test) => !test.holds_for(path),
            Test::Any(tests) => tests.iter().any(|test| test.holds_for(path)),
            Test::All(tests) => tests.iter().all(|test| test.holds_for(path)),
            Test::Compares(part, relation, choices) => choices.iter().any(|wanted| {
                let found = part.of(path, wanted);
                match relation {
                    Relation::Is => found == wanted,
                    Relation::StartsWith => found.starts_with(wanted),
                    Relation::EndsWith => found.ends_with(wanted),
                }
            }),
        }
    }
}

impl Part {
    fn of<'p>(self, path: &'p str, wanted: &str) -> &'p str {
        let name = path.rsplit('/').next().unwrap_or(path);
        match self {
            // The names that `os.walk` yields are held as whole paths.
            Part::Path if path.starts_with('/') && !wanted.contains('/') => name,
            Part::Path => path,
            Part::Name => name,
            Part::Suffix => match name.rfind('.') {
                None | Some(0) => "",
                Some(dot) => &name[dot..],
            },
        }
    }
}

struct Parser<'p> {
    variables: &'p HashMap<String, Value>,
    may_hold_files: &'p dyn Fn(&str) -> bool,
    subject: Option<String>,
}

impl Parser<'_> {
    fn test(&mut self, tokens: &[Token], depth: usize) -> Option<Test> {
        if depth > MAX_CONDITION_DEPTH {
            return None;
        }
        let alternatives = split(tokens, "or ||");
        if alternatives.len() > 1 {
            return self.tests(&alternatives, depth).map(Test::Any);
        }
        let requirements = split(tokens, "and &&");
        if requirements.len() > 1 {
            return self.tests(&requirements, depth).map(Test::All);
        }
        match trimmed(tokens) {
            [Token::Name("not") | Token::Symbol("!"), rest @ ..] => {
                self.test(rest, depth + 1).map(negated)
            }
            [Token::Symbol("("), inside @ .., Token::Symbol(")")] => self.test(inside, depth + 1),
            [Token::Name(variable), rest @ ..] => self.comparison_of(variable, rest),
            _ => None,
        }
    }

    fn tests(&mut self, parts: &[&[Token]], depth: usize) -> Option<Vec<Test>> {
        let tests: Vec<_> = parts
            .iter()
            .filter_map(|part| self.test(part, depth + 1))
            .collect();
        (!tests.is_empty()).then_some(tests)
    }

    fn comparison_of(&mut self, variable: &str, tokens: &[Token]) -> Option<Test> {
        let is_subject = match &self.subject {
            Some(subject) => subject == variable,
            None => (self.may_hold_files)(variable),
        };
        if !is_subject {
            return None;
        }
        let test = match tokens {
            [Token::Symbol("."), Token::Name("name"), rest @ ..] => {
                self.comparison(Part::Name, rest)
            }
            [Token::Symbol("."), Token::Name("suffix"), rest @ ..] => {
                self.comparison(Part::Suffix, rest)
            }
            [Token::Symbol("."), Token::Name("path"), rest @ ..] | rest => {
                self.comparison(Part::Path, rest)
            }
        }?;
        self.subject = Some(variable.to_owned());
        Some(test)
    }

    fn comparison(&self, part: Part, tokens: &[Token]) -> Option<Test> {
        let compares = |relation, rest| Some(Test::Compares(part, relation, self.texts(rest)?));
        match tokens {
            [Token::Symbol("."), Token::Name(method), rest @ ..] => match *method {
                "startswith" | "startsWith" => compares(Relation::StartsWith, rest),
                "endswith" | "endsWith" => compares(Relation::EndsWith, rest),
                _ => None,
            },
            [Token::Symbol("=="), Token::Symbol("="), rest @ ..]
            | [Token::Symbol("==") | Token::Name("in"), rest @ ..] => compares(Relation::Is, rest),
            [Token::Symbol("!="), Token::Symbol("="), rest @ ..]
            | [Token::Name("not"), Token::Name("in"), rest @ ..]
            | [Token::Symbol("!="), rest @ ..] => compares(Relation::Is, rest).map(negated),
            _ => None,
        }
    }

    /// The strings of a literal, a variable, or a collection of those; `None` unless all are known.
    fn texts(&self, tokens: &[Token]) -> Option<Vec<String>> {
        let mut texts = Vec::new();
        for token in tokens {
            match token {
                Token::Text { text, opener } => {
                    if opener.is_some_and(|opener| text.contains(opener)) {
                        return None;
                    }
                    texts.push(text.clone());
                }
                Token::Name(name) => {
                    let held = self.variables.get(*name)?.texts();
                    texts.extend(held.into_iter().map(|held| held.text));
                }
                Token::Symbol("(" | ")" | "[" | "]" | "{" | "}" | ",") | Token::Line(_) => {}
                _ => return None,
            }
        }
        let are_known = texts.iter().all(|found| text::is_known(found));
        (are_known && !texts.is_empty()).then_some(texts)
    }
}

fn negated(test: Test) -> Test {
    Test::Not(Box::new(test))
}

fn trimmed<'t>(mut tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    while let [Token::Line(_), rest @ ..] | [rest @ .., Token::Line(_)] = tokens {
        tokens = rest;
    }
    tokens
}

/// The parts between those of `operators` that stand outside brackets.
fn split<'t>(tokens: &'t [Token<'t>], operators: &str) -> Vec<&'t [Token<'t>]> {
    let mut open = 0;
    let is_operator = |token: &Token| {
        open += token.bracket_step();
        open == 0
            && matches!(token, Token::Name(word) | Token::Symbol(word) if among(word, operators))
    };
    tokens.split(is_operator).collect()
}
