//! The bash interpreter: text → syntax tree → the programs that would run, as far as that can be known.

mod arithmetic;
mod ast;
mod braces;
mod branches;
mod builtins;
mod condition;
mod control;
mod expand;
mod parameter;
mod parse;
mod printf;
mod scope;
mod simple;
mod spelled;

use std::rc::Rc;

pub use parse::syntax_error;
pub use spelled::spelled_commands;

use crate::base::{Alternatives, Arg, text};
use crate::process::{Directory, Follow, Process, Script};
use crate::world::Overlay;
use branches::{Branch, Flow};
use parse::Parser;
use scope::{Functions, Scope};

/// Set by every shell, though no environment holds them.
const SHELL_SET: &str = "RANDOM SECONDS LINENO PPID BASHPID UID EUID HOSTNAME OSTYPE \
    BASH_VERSION BASH_REMATCH PIPESTATUS";

struct Bash<'p, 'w> {
    process: &'p mut Process<'w>,
    scope: Scope,
    flow: Flow,
    /// Branches that have left by `return`, `break` and the like, to be joined where they land.
    departed: Vec<(Flow, Branch)>,
    /// The disk at the first point where this shell may have exited with a failure.
    early_failure: Option<Overlay>,
    /// Where the shell stays if the `cd` that just ran fails.
    directory_on_failure: Option<Alternatives<Directory>>,
    /// A sum of hashes of what `read` and `shift` have taken, which tells one round of a `while` loop from another.
    taken: u64,
}

impl<'w> Follow<'w> for Bash<'_, 'w> {
    fn process(&mut self) -> &mut Process<'w> {
        self.process
    }
}

/// Follows a script in a shell of its own.
pub fn run(process: &mut Process, script: &Script) {
    let inherited = process
        .context
        .exported_functions
        .clone()
        .and_then(|functions| functions.downcast::<Functions>().ok());
    let scope = Scope {
        functions: inherited.unwrap_or_default(),
        positional: Rc::<[Arg]>::from(script.arguments).into(),
        ..Scope::default()
    };
    let mut bash = Bash {
        process,
        scope,
        flow: Flow::Next,
        departed: Vec::new(),
        early_failure: None,
        directory_on_failure: None,
        taken: 0,
    };
    bash.set("0", script.name.into());
    bash.set("BASH_SOURCE", script.name.into());
    bash.until_exit(|bash| bash.eval(script.source));
}

impl Bash<'_, '_> {
    /// Follows `source` in the current shell.
    fn eval(&mut self, source: &str) {
        let mut parser = Parser::new(source, self.process.budget.depth);
        while self.is_running()
            && let Some(script) = parser.next_statement()
        {
            self.script(&script);
        }
        if let Some(limit) = parser.exceeded {
            self.process.budget.exceed(limit);
        }
    }

    fn is_running(&self) -> bool {
        self.flow == Flow::Next && !self.process.budget.is_spent()
    }

    fn values_of(&self, name: &str) -> Option<Vec<Arg>> {
        self.process
            .variable(name)
            .or_else(|| text::among(name, SHELL_SET).then(|| vec![Arg::unknown()]))
    }

    fn set(&mut self, name: &str, value: Arg) {
        self.set_values(name, Some(vec![value]));
    }

    fn set_values(&mut self, name: &str, values: Option<Vec<Arg>>) {
        self.process.context.set(name, values);
        if self.scope.options.allexport {
            self.process.context.export(name);
        }
    }
}
