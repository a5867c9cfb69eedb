//! Conditions, and which of the files that a program has listed they pick.

use super::cursor::Cursor;
use super::evaluator::Evaluator;
use super::extent::bracketed_length;
use super::lexer::Token;
use super::value::Value;
use crate::base::Truth;
use crate::base::bounds::MAX_CONDITION_DEPTH;
use crate::base::text::{self, among};

pub struct Condition {
    /// The variable that holds the files whose names it compares.
    pub subject: Option<String>,
    test: Test,
}

enum Test {
    Not(Box<Test>),
    Any(Vec<Test>),
    All(Vec<Test>),
    Compares(Part, Relation, Vec<String>),
    /// Any other term, such as one about a file's age.
    Other(Truth),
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
    Contains,
}

impl Condition {
    pub fn truth(&self) -> Truth {
        self.test.holds_for(None)
    }

    /// The files for which it may come out as `outcome`. An unknown name may stand for the rest of a listing that was cut.
    pub fn select(&self, files: &[Value], outcome: bool) -> Value {
        let is_selected = |file: &&Value| {
            let path = Some(file.string()).filter(|path| text::is_known(path));
            self.test.holds_for(path.as_deref()) != Truth::from(!outcome)
        };
        Value::List(files.iter().filter(is_selected).cloned().collect())
    }
}

impl Evaluator<'_, '_> {
    /// Follows the calls in a condition. Its subject is `parameter`, or else the first list whose items it compares.
    pub fn condition(&mut self, cursor: Cursor, parameter: Option<&str>) -> Condition {
        let mut parser = Parser {
            evaluator: self,
            parameter,
            subject: None,
        };
        let test = parser.test(cursor, 0);
        Condition {
            subject: parser.subject,
            test,
        }
    }

    /// Leaves in the condition's subject the files for which it may come out as `outcome`.
    pub fn narrow(&mut self, condition: &Condition, outcome: bool) {
        if let Some(subject) = &condition.subject
            && let Some(Value::List(files)) = self.lookup(subject)
        {
            self.assign(subject, condition.select(files, outcome));
        }
    }
}

impl Test {
    fn holds_for(&self, path: Option<&str>) -> Truth {
        let holds = |test: &Test| test.holds_for(path);
        match self {
            Test::Not(test) => !holds(test),
            Test::Any(tests) => tests.iter().map(holds).fold(Truth::No, Truth::or),
            Test::All(tests) => tests.iter().map(holds).fold(Truth::Yes, Truth::and),
            Test::Compares(part, relation, choices) => {
                let compares = |path| {
                    choices
                        .iter()
                        .any(|wanted| relation.holds(part.of(path, wanted), wanted))
                };
                path.map(compares).into()
            }
            Test::Other(truth) => *truth,
        }
    }
}

impl Relation {
    fn holds(self, found: &str, wanted: &str) -> bool {
        match self {
            Relation::Is => found == wanted,
            Relation::StartsWith => found.starts_with(wanted),
            Relation::EndsWith => found.ends_with(wanted),
            Relation::Contains => found.contains(wanted),
        }
    }
}

impl Part {
    /// The part that the tokens after a variable take of it, and the tokens after that.
    fn named_by<'t>(tokens: &'t [Token<'t>]) -> (Self, &'t [Token<'t>]) {
        match tokens {
            [Token::Symbol("."), Token::Name("name"), rest @ ..] => (Part::Name, rest),
            [Token::Symbol("."), Token::Name("suffix"), rest @ ..] => (Part::Suffix, rest),
            [Token::Symbol("."), Token::Name("path"), rest @ ..] | rest => (Part::Path, rest),
        }
    }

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

struct Parser<'p, 's, 'w> {
    evaluator: &'p mut Evaluator<'s, 'w>,
    parameter: Option<&'p str>,
    subject: Option<String>,
}

impl Parser<'_, '_, '_> {
    fn test(&mut self, cursor: Cursor, depth: usize) -> Test {
        if depth > MAX_CONDITION_DEPTH {
            return self.other(cursor);
        }
        for (operators, combine) in [("or ||", Test::Any as fn(_) -> _), ("and &&", Test::All)] {
            let parts = split(cursor.tokens, operators);
            if parts.len() > 1 {
                return combine(
                    parts
                        .iter()
                        .map(|part| self.test(cursor.on(part), depth + 1))
                        .collect(),
                );
            }
        }
        match trimmed(cursor.tokens) {
            [Token::Name("not") | Token::Symbol("!"), rest @ ..] => {
                negated(self.test(cursor.on(rest), depth + 1))
            }
            all @ [Token::Symbol("("), inside @ .., Token::Symbol(")")]
                if bracketed_length(all) == all.len() =>
            {
                self.test(cursor.on(inside), depth + 1)
            }
            // Python's test of whether this is the program that was started.
            [Token::Name("__name__"), Token::Symbol("=="), _] => Test::Other(Truth::Yes),
            [wanted @ Token::Text { .. }, Token::Name("not"), rest @ ..] => self
                .search(wanted, rest)
                .map_or_else(|| self.other(cursor), negated),
            [wanted @ Token::Text { .. }, rest @ ..] => self
                .search(wanted, rest)
                .unwrap_or_else(|| self.other(cursor)),
            [Token::Name(variable), rest @ ..] => self
                .comparison_of(variable, rest)
                .unwrap_or_else(|| self.other(cursor)),
            _ => self.other(cursor),
        }
    }

    fn other(&mut self, cursor: Cursor) -> Test {
        Test::Other(self.evaluator.value_of(cursor).truth())
    }

    fn comparison_of(&mut self, variable: &str, tokens: &[Token]) -> Option<Test> {
        let (part, rest) = Part::named_by(tokens);
        let test = self.comparison(part, rest)?;
        self.takes_as_subject(variable).then_some(test)
    }

    /// Python's `'text' in name`, from the `in` on.
    fn search(&mut self, wanted: &Token, tokens: &[Token]) -> Option<Test> {
        let [Token::Name("in"), Token::Name(variable), rest @ ..] = tokens else {
            return None;
        };
        let (part, rest) = Part::named_by(rest);
        let test = Test::Compares(
            part,
            Relation::Contains,
            self.texts(std::slice::from_ref(wanted))?,
        );
        (rest.is_empty() && self.takes_as_subject(variable)).then_some(test)
    }

    fn takes_as_subject(&mut self, variable: &str) -> bool {
        let is_subject = match self.subject.as_deref().or(self.parameter) {
            Some(subject) => subject == variable,
            None => matches!(self.evaluator.lookup(variable), Some(Value::List(_))),
        };
        if is_subject {
            self.subject = Some(variable.to_owned());
        }
        is_subject
    }

    fn comparison(&self, part: Part, tokens: &[Token]) -> Option<Test> {
        let compares = |relation, rest| Some(Test::Compares(part, relation, self.texts(rest)?));
        match tokens {
            [Token::Symbol("."), Token::Name(method), rest @ ..] => match *method {
                "startswith" | "startsWith" => compares(Relation::StartsWith, rest),
                "endswith" | "endsWith" => compares(Relation::EndsWith, rest),
                "includes" => compares(Relation::Contains, rest),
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
                    let held = self.evaluator.lookup(name)?.texts();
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
