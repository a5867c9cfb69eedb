//! A one-pass parser that never gives up: it notes the first error and goes on, so that text it cannot parse does
//! not hide the commands around it.

mod compound;
mod redirect;
mod word;
mod zsh;

use super::ast::{Assigned, Assignment, Chain, Command, Form, Joint, Pipeline, Redirect, Script};
use crate::base::Dialect;
use crate::base::bounds::{MAX_NESTING, MAX_PARTS};
use crate::process::Limit;
use redirect::PendingHereDoc;

const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub struct Parser<'a> {
    source: &'a str,
    dialect: Dialect,
    at: usize,
    depth: usize,
    parts: usize,
    /// Second readings of an unclosed quote, bounded so that parsing stays linear.
    retries: u8,
    here_docs: Vec<PendingHereDoc>,
    pub error: Option<&'static str>,
    pub exceeded: Option<Limit>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, dialect: Dialect, depth: usize) -> Self {
        Self {
            source,
            dialect,
            at: 0,
            depth,
            parts: 0,
            retries: 0,
            here_docs: Vec::new(),
            error: None,
            exceeded: None,
        }
    }

    /// The next top-level statement, with any others that share its here-documents' line.
    pub fn next_statement(&mut self) -> Option<Script> {
        self.parts = 0;
        let mut script = Vec::new();
        while script.is_empty() || !self.here_docs.is_empty() {
            self.skip_lines();
            match self.peek() {
                None => break,
                Some(_) if !script.is_empty() && self.here_docs.is_empty() => break,
                Some(_) if self.at_closer() => self.skip_stray(),
                Some(_) => script.push(self.chain()),
            }
        }
        (!script.is_empty() && self.exceeded.is_none()).then_some(script)
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest
            .bytes()
            .position(|byte| !keep(byte))
            .unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn fail(&mut self, error: &'static str) {
        self.error.get_or_insert(error);
    }

    fn exceed(&mut self, limit: Limit) {
        self.exceeded.get_or_insert(limit);
        self.at = self.source.len();
    }

    fn count_part(&mut self) {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            self.exceed(Limit::Words);
        }
    }

    fn nested<T: Default>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.exceed(Limit::Nesting);
            return T::default();
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses text that had to be cut out first: a here-document or the inside of backticks.
    fn apart<T: Default>(&mut self, text: &str, parse: impl FnOnce(&mut Parser) -> T) -> T {
        let mut inner = Parser {
            parts: self.parts,
            ..Parser::new(text, self.dialect, self.depth)
        };
        let parsed = parse(&mut inner);
        self.parts = inner.parts;
        if let Some(limit) = inner.exceeded {
            self.exceed(limit);
        }
        parsed
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            if self.peek() == Some(b'#') {
                self.take_while(|byte| byte != b'\n');
            } else if !self.eat("\\\n") {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_here_docs();
            self.skip_blanks();
        }
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.rest()
            .strip_prefix(keyword)
            .is_some_and(|after| after.bytes().next().is_none_or(word::ends_word))
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.eat(keyword)
    }

    fn at_closer(&self) -> bool {
        let rest = self.rest();
        rest.starts_with(')')
            || rest.starts_with(";;")
            || rest.starts_with(";&")
            || CLOSERS.iter().any(|word| self.at_keyword(word))
            || (self.is_zsh() && self.at_keyword("end"))
    }

    fn skip_stray(&mut self) {
        self.fail("unexpected token");
        if self
            .take_while(|byte| byte.is_ascii_alphabetic())
            .is_empty()
        {
            self.at += self.rest().chars().next().map_or(0, char::len_utf8);
        }
    }

    /// Commands up to the next closing word or bracket, which is left unread.
    fn script(&mut self) -> Script {
        self.nested(|parser| {
            let mut script = Vec::new();
            parser.skip_lines();
            while parser.peek().is_some() && !parser.at_closer() {
                script.push(parser.chain());
                parser.skip_lines();
            }
            script
        })
    }

    fn whole_script(&mut self) -> Script {
        let mut script = self.script();
        while self.peek().is_some() {
            self.skip_stray();
            script.extend(self.script());
        }
        script
    }

    fn chain(&mut self) -> Chain {
        let mut links = vec![(Joint::First, self.pipeline())];
        loop {
            let joint = if self.eat("&&") {
                Joint::And
            } else if self.eat("||") {
                Joint::Or
            } else {
                break;
            };
            self.skip_lines();
            links.push((joint, self.pipeline()));
        }
        let background = self.eat("&!") || self.eat("&|") || self.eat("&");
        if !background
            && !self.at_closer()
            && !self.eat(";")
            && self.peek().is_some_and(|byte| byte != b'\n')
        {
            self.fail("a separator is missing");
        }
        Chain { links, background }
    }

    fn pipeline(&mut self) -> Pipeline {
        let mut negated = false;
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if self.eat_keyword("time") {
                self.eat_keyword("-p");
            } else if !(self.is_zsh() && self.eat_keyword("nocorrect")) {
                break;
            }
        }
        let mut commands = vec![self.command()];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            if let Some(writer) = commands.last_mut().filter(|_| self.is_zsh()) {
                writer.redirects.push(Redirect::Pipe);
            }
            self.skip_lines();
            commands.push(self.command());
        }
        Pipeline { negated, commands }
    }

    fn command(&mut self) -> Command {
        self.skip_blanks();
        self.count_part();
        let Some(form) = self.compound() else {
            return self.simple();
        };
        let mut redirects = Vec::new();
        while self.redirect(&mut redirects) {}
        Command { form, redirects }
    }

    fn simple(&mut self) -> Command {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        let first = self.rest();
        let declares = ["export ", "local ", "declare ", "typeset ", "readonly "]
            .iter()
            .any(|name| first.starts_with(name));
        loop {
            if self.redirect(&mut redirects) {
                continue;
            }
            if (words.is_empty() || declares)
                && let Some(assignment) = self.assignment()
            {
                assignments.push(assignment);
            } else if self.is_zsh() && self.at_keyword("}") {
                break;
            } else if (self.at_word() || (!words.is_empty() && self.at_group()))
                && !(words.is_empty() && assignments.is_empty() && self.at_closer())
            {
                let mut word = self.word();
                self.give_back_closing_brace(&mut word);
                words.push(word);
            } else {
                break;
            }
        }
        if words.is_empty() && assignments.is_empty() && redirects.is_empty() {
            self.fail("a command is missing");
        }
        words.shrink_to_fit();
        Command {
            form: Form::Simple { assignments, words },
            redirects,
        }
    }

    fn assignment(&mut self) -> Option<Assignment> {
        let start = self.at;
        let name = self.take_while(word::is_name_byte).to_owned();
        let indexed = self.eat("[");
        if indexed {
            self.take_while(|byte| !b"] \n".contains(&byte));
            self.eat("]");
        }
        let append = self.eat("+");
        if !name.starts_with(|first: char| !first.is_ascii_digit()) || !self.eat("=") {
            self.at = start;
            return None;
        }
        let value = if self.eat("(") {
            Assigned::Array(self.words_in_brackets())
        } else if indexed {
            Assigned::Array(vec![self.word()])
        } else {
            Assigned::Scalar(self.word())
        };
        Some(Assignment {
            name,
            append: append || indexed,
            value,
        })
    }

    fn words_in_brackets(&mut self) -> Vec<super::ast::Word> {
        let mut words = Vec::new();
        self.skip_lines();
        while self.at_word() || self.at_group() {
            words.push(self.word());
            self.skip_lines();
        }
        self.expect(")");
        words
    }

    fn expect(&mut self, closer: &str) {
        self.skip_blanks();
        if !(if closer == ")" {
            self.eat(closer)
        } else {
            self.eat_keyword(closer)
        }) {
            self.fail("a closing word or bracket is missing");
        }
    }
}

/// The first syntax error in `source`, where `bash -n` would find one.
pub fn syntax_error(source: &str) -> Option<&'static str> {
    let mut parser = Parser::new(source, Dialect::Bash, 0);
    while parser.next_statement().is_some() {}
    parser.error
}
