//! One simple command: its assignments, its redirections and the program it names.

use std::rc::Rc;

use super::ast::{Assigned, Assignment, Redirect, Word};
use super::control::Flow;
use super::scope::Choice;
use super::{Arg, Invocation, Shell, Status};
use crate::effects::{Effect, How};
use crate::world::{Stream, text};

enum Output {
    Inherited,
    Agent,
    File(Arg, How),
}

impl Shell<'_> {
    pub(super) fn simple(&mut self, assignments: &[Assignment], words: &[Word], redirects: &[Redirect]) {
        let outer = std::mem::take(&mut self.choice);
        self.judge_simple(assignments, words, redirects);
        // A variable that an undecided condition may have set otherwise gets the command judged again.
        for current in 1..=self.choice.last {
            self.choice = Choice { current, last: 0 };
            let (flow, status) = (std::mem::replace(&mut self.flow, Flow::Next), self.status);
            let before = self.scope.clone();
            self.judge_simple(assignments, words, redirects);
            let alternative = std::mem::replace(&mut self.scope, before);
            self.scope.merge(&alternative);
            (self.flow, self.status) = (flow, if self.status == status { status } else { Status::Unknown });
        }
        self.choice = outer;
    }

    fn judge_simple(&mut self, assignments: &[Assignment], words: &[Word], redirects: &[Redirect]) {
        self.status = Status::Success;
        let (mut argv, vanished) = self.expand_all(words);
        if !self.is_running() {
            return;
        }
        let declares = argv.first().is_some_and(|name| text::among(name, "export local declare typeset readonly"));
        let saved: Vec<_> =
            assignments.iter().map(|a| (a.name.clone(), self.scope.variables.get(&a.name).cloned())).collect();
        for assignment in assignments {
            self.assign(assignment);
            match () {
                _ if declares => argv.push(assignment.name.as_str().into()),
                _ if !argv.is_empty() => self.scope.export(&assignment.name),
                _ => {}
            }
        }
        let argv: Rc<[Arg]> = argv.into();
        self.running.push(argv.clone());
        self.trace(&argv);
        self.redirected(redirects, |shell| {
            match argv.first().and_then(|name| shell.scope.functions.get(&name.text).cloned()) {
                Some(body) => shell.once(argv[0].text.clone(), |shell| shell.call(&body, &argv[1..])),
                None => shell.dispatch(&argv, vanished),
            }
        });
        self.running.pop();
        match argv.first() {
            Some(name) if declares && name.text == "local" => self.scope.shadowed.extend(saved),
            Some(_) if !declares => self.scope.restore(saved),
            _ => {}
        }
    }

    fn assign(&mut self, assignment: &Assignment) {
        let mut values =
            if assignment.append { self.values_of(&assignment.name).unwrap_or_default() } else { Vec::new() };
        match &assignment.value {
            Assigned::Array(words) => values.extend(self.expand_all(words).0),
            Assigned::Scalar(word) => match (self.expand_whole(word), values.first_mut()) {
                (more, Some(first)) => first.text.push_str(&more),
                (value, None) => values.push(value),
            },
        }
        self.check_size(values.len(), values.iter().map(|value| value.len()).sum());
        self.trace(&values);
        self.scope.set(&assignment.name, Some(values));
    }

    /// Under `set -x` the shell prints each word after expanding it.
    fn trace(&mut self, words: &[Arg]) {
        if self.scope.xtrace {
            self.show(&self.world.tainted(super::joined(words)));
        }
    }

    fn call(&mut self, body: &super::ast::Command, arguments: &[Arg]) {
        let positional = std::mem::replace(&mut self.scope.positional, arguments.into());
        let outer_locals = std::mem::take(&mut self.scope.shadowed);
        self.deeper(|shell| shell.command(body));
        let locals = std::mem::replace(&mut self.scope.shadowed, outer_locals);
        self.scope.restore(locals);
        self.scope.positional = positional;
        if self.flow == Flow::Return {
            self.flow = Flow::Next;
        }
    }

    /// Follows a program that another one starts.
    pub fn exec(&mut self, argv: &[Arg]) {
        self.count_step();
        if self.exceeded.is_none() {
            self.running.push(argv.into());
            // Only depth is at stake here: `find -exec` may rightly start a program for each of many files.
            self.calls = self.calls.saturating_sub(1);
            self.deeper(|shell| shell.dispatch(argv, None));
            self.running.pop();
        }
    }

    fn dispatch(&mut self, argv: &[Arg], vanished: Option<Rc<str>>) {
        let Some((program, args)) = argv.split_first() else { return };
        let name = program.rsplit('/').next().unwrap_or_default();
        let invocation = Invocation { program, name, args, vanished };
        self.emit(Effect::Run(
            std::iter::once(name.to_owned()).chain(args.iter().map(|arg| arg.text.clone())).collect(),
        ));
        if program.starts_with("./") || !self.builtin(&invocation) {
            (self.status, self.printed) = (Status::Unknown, false);
            (self.programs)(self, &invocation);
            if !self.printed && self.captured.is_some() {
                self.print(Stream::unknown());
            }
        }
    }

    pub(super) fn redirected(&mut self, redirects: &[Redirect], follow: impl FnOnce(&mut Self)) {
        let (mut input, mut output) = (None, Output::Inherited);
        for redirect in redirects {
            match redirect {
                Redirect::Read(word) => input = Some(self.expand_whole(word)).map(|file| self.content(&file)),
                Redirect::HereString(word) => input = Some(self.world.tainted(self.expand_whole(word).text + "\n")),
                Redirect::HereDoc(body) => {
                    input = body.get().map(|body| self.world.tainted(self.expand_whole(body).text))
                }
                Redirect::Duplicate { descriptor: 1, target } if self.expand_whole(target).text == "2" => {
                    output = Output::Agent
                }
                Redirect::Duplicate { .. } => {}
                Redirect::Write { descriptor, append, target } => {
                    let how = if *append { How::Append } else { How::Replace };
                    let file = self.expand_all(std::slice::from_ref(target)).0.pop().unwrap_or_default();
                    let unused = match descriptor {
                        None | Some(1) => std::mem::replace(&mut output, Output::File(file, how)),
                        Some(_) => Output::File(file, how),
                    };
                    if let Output::File(file, how) = unused {
                        self.write(&file, how, Stream::default());
                    }
                }
            }
        }
        let fed = |shell: &mut Self| match input {
            Some(input) => shell.with_input(input, follow),
            None => follow(shell),
        };
        match output {
            Output::Inherited => fed(self),
            Output::Agent => {
                let printed = self.capture(fed);
                self.show(&printed);
            }
            Output::File(file, how) => {
                // The file is opened before the command can change directory.
                let cwd = self.scope.cwd.clone();
                let printed = self.capture(fed);
                let cwd = std::mem::replace(&mut self.scope.cwd, cwd);
                let operator = if how == How::Append { ">>" } else { ">" };
                let words = self.running.last().into_iter().flat_map(|words| words.iter().take(1)).cloned();
                self.attribute(words.chain([operator.into(), file.clone()]).collect());
                self.write(&file, how, printed);
                self.running.pop();
                self.scope.cwd = cwd;
            }
        }
    }
}
