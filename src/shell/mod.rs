//! Text → syntax tree → what would run, with directory, variables and input as far as they can be known.
//! Nothing is ever executed: programs are asked for their effects.

mod arg;
mod ast;
mod braces;
mod builtins;
mod condition;
mod control;
mod expand;
mod files;
mod parameter;
mod parse;
mod printf;
mod scope;
mod simple;
mod spelled;

use std::collections::VecDeque;
use std::rc::Rc;

pub use arg::{Arg, Invocation, joined};
pub use parse::{syntax_error, unescape};
pub use scope::Site;
pub use spelled::spelled_commands;

use crate::effects::Effect;
use crate::world::{Stream, World, text};
use control::Flow;
use parse::{MAX_NESTING, Parser};
use scope::Scope;

pub const MAX_COMMAND_BYTES: usize = 4 << 20;
const MAX_STEPS: usize = 2_200_000;
/// Calls of functions, scripts and wrappers, which can multiply without the text growing.
const MAX_CALLS: usize = 100_000;

/// A stated limit that the input went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Command,
    Payload,
    Nesting,
    Words,
    Steps,
}

impl Limit {
    pub fn describe(self) -> &'static str {
        match self {
            Limit::Command => "the command is longer than 4 MiB",
            Limit::Payload => "the payload is larger than 64 MiB",
            Limit::Nesting => "the command is nested more than 64 deep",
            Limit::Words => "a statement expands to more than 250,000 words or 32 MiB",
            Limit::Steps => "the command takes too many steps to follow",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    Unknown,
}

impl From<bool> for Status {
    fn from(succeeded: bool) -> Self {
        if succeeded { Status::Success } else { Status::Failure }
    }
}

/// Turns one run of a program into effects and output.
pub type Programs = fn(&mut Shell, &Invocation);
/// Sees each effect before it is applied, with the commands that lead to it, outermost first.
pub type Observer<'a> = &'a mut dyn FnMut(&Effect, &[Rc<[Arg]>]);

#[derive(Default)]
struct Input {
    stream: Stream,
    /// What `read` has not taken yet, once it has started.
    lines: Option<VecDeque<String>>,
}

pub struct Shell<'a> {
    pub world: &'a World,
    pub exceeded: Option<Limit>,
    /// The status of the command that ran last; a program's model may set it.
    pub status: Status,
    programs: Programs,
    observer: Observer<'a>,
    scope: Scope,
    flow: Flow,
    input: Input,
    /// Where output collects; `None` while it goes to the agent.
    captured: Option<Stream>,
    running: Vec<Rc<[Arg]>>,
    /// The functions and scripts being followed, so that one which calls itself is followed once.
    active: Vec<String>,
    choice: scope::Choice,
    depth: usize,
    steps: usize,
    calls: usize,
    /// Counts `read` and `shift`, which let a `while` loop come to an end.
    progress: usize,
    /// Whether the current program's model has said what it prints; otherwise its output is unknown.
    printed: bool,
}

impl<'a> Shell<'a> {
    pub fn new(world: &'a World, programs: Programs, observer: Observer<'a>) -> Self {
        Self {
            world,
            exceeded: None,
            status: Status::Success,
            programs,
            observer,
            scope: Scope::new(&world.cwd),
            flow: Flow::Next,
            input: Input::default(),
            captured: None,
            running: Vec::new(),
            active: Vec::new(),
            choice: scope::Choice::default(),
            depth: 0,
            steps: 0,
            calls: 0,
            progress: 0,
            printed: false,
        }
    }

    /// Follows `source` in the current shell.
    pub fn eval(&mut self, source: &str) {
        let mut parser = Parser::new(source, self.depth);
        while let Some(script) = parser.next_statement().filter(|_| self.is_running()) {
            self.script(&script);
        }
        self.exceeded = self.exceeded.or(parser.exceeded);
    }

    /// Follows `source` in a new shell, which inherits only exported variables.
    pub fn spawn(&mut self, source: &str, name: &str, arguments: &[Arg]) {
        self.isolated(|shell| {
            shell.scope.enter_child(name, arguments);
            shell.deeper(|shell| shell.eval(source));
            shell.run_exit_trap();
        });
    }

    /// Runs `follow`, unless what `key` names is already being followed.
    pub fn once(&mut self, key: String, follow: impl FnOnce(&mut Self)) {
        if !self.active.contains(&key) {
            self.active.push(key);
            follow(self);
            self.active.pop();
        }
    }

    /// Runs `follow` as a subshell: its variables, directory and `exit` stay inside.
    pub fn isolated<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = follow(self);
        (self.scope, self.flow) = (outer, Flow::Next);
        result
    }

    pub fn capture(&mut self, follow: impl FnOnce(&mut Self)) -> Stream {
        let outer = self.captured.replace(Stream::default());
        follow(self);
        std::mem::replace(&mut self.captured, outer).unwrap_or_default()
    }

    pub fn with_input(&mut self, stream: Stream, follow: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.input, Input { stream, lines: None });
        follow(self);
        self.input = outer;
    }

    pub fn stdin(&self) -> Stream {
        self.input.stream.clone()
    }

    pub fn print(&mut self, output: Stream) {
        self.printed = true;
        match &mut self.captured {
            Some(captured) => captured.append(output),
            None => self.show(&output),
        }
    }

    /// Prints text that may hold a secret which the call has touched.
    pub fn print_text(&mut self, text: String) {
        self.print(self.world.tainted(text));
    }

    /// Puts `output` before the agent, wherever standard output goes.
    pub fn show(&mut self, output: &Stream) {
        if let Some(source) = output.secret(self.world) {
            self.emit(Effect::Reveal(source));
        }
    }

    /// Prints a token that only the program knows.
    pub fn print_secret(&mut self, source: &str) {
        self.world.note_secret(&text::SECRET.to_string(), source);
        self.print_text(text::SECRET.to_string());
    }

    pub fn emit(&mut self, effect: Effect) {
        if let Site::Remote { targets, .. } = &*self.scope.site
            && effect.changes_something()
            && !matches!(effect, Effect::Change(_) | Effect::Send { .. })
        {
            (self.observer)(&Effect::Change(targets.clone()), &self.running);
        }
        (self.observer)(&effect, &self.running);
        effect.apply(self.world);
    }

    /// Attributes the effects that follow to `words`.
    pub fn attribute(&mut self, words: Vec<Arg>) {
        self.running.push(words.into());
    }

    fn is_running(&self) -> bool {
        self.flow == Flow::Next && self.exceeded.is_none()
    }

    pub fn deeper(&mut self, follow: impl FnOnce(&mut Self)) {
        self.calls += 1;
        match () {
            _ if self.depth >= MAX_NESTING => self.exceeded = self.exceeded.or(Some(Limit::Nesting)),
            _ if self.calls > MAX_CALLS => self.exceeded = self.exceeded.or(Some(Limit::Steps)),
            _ => {
                self.depth += 1;
                follow(self);
                self.depth -= 1;
            }
        }
    }

    fn count_step(&mut self) {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.world.nearly_out_of_time() {
            self.exceeded = self.exceeded.or(Some(Limit::Steps));
        }
    }
}
