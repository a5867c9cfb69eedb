//! Control flow. Where a condition cannot be decided, every side is followed.

use std::rc::Rc;

use super::ast::{Chain, Command, Form, Joint, Pipeline, Script, Word};
use super::{Arg, Shell, Status};
use crate::world::pattern;

/// Past this many steps a loop is followed once more, not to its end.
const MAX_LOOP_STEPS: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Continue,
    Break,
    Return,
    Exit,
}

impl Shell<'_> {
    pub(super) fn script(&mut self, script: &Script) {
        for chain in script {
            match () {
                _ if !self.is_running() => return,
                _ if chain.background => self.isolated(|shell| shell.chain(chain)),
                _ => self.chain(chain),
            }
        }
    }

    fn chain(&mut self, chain: &Chain) {
        let outer_failure = self.scope.cwd_on_failure.take();
        for (joint, pipeline) in &chain.links {
            match (joint, self.status) {
                _ if !self.is_running() => break,
                (Joint::And, Status::Failure) | (Joint::Or, Status::Success) => {}
                (Joint::And, Status::Unknown) => {
                    self.pipeline(pipeline);
                    if self.status == Status::Success || self.flow != Flow::Next {
                        (self.status, self.flow) = (Status::Unknown, Flow::Next);
                    }
                }
                (Joint::Or, Status::Unknown) => self.on_failure(pipeline),
                _ => self.pipeline(pipeline),
            }
        }
        if !self.scope.errexit {
            self.undo_failed_cd();
        }
        self.scope.cwd_on_failure = outer_failure;
    }

    fn on_failure(&mut self, pipeline: &Pipeline) {
        let mut leaves = false;
        self.branches(2, |shell, side| {
            if side == 1 {
                shell.undo_failed_cd();
                shell.pipeline(pipeline);
                leaves = shell.flow != Flow::Next;
            }
        });
        // After `cd x || exit`, what follows runs only in x.
        if leaves {
            self.scope.cwd_on_failure = None;
        }
    }

    /// Follows `count` alternatives from the same start, then goes on with what any of them could leave behind.
    fn branches(&mut self, count: usize, mut follow: impl FnMut(&mut Self, usize)) {
        let (scope, disk) = (self.scope.clone(), self.world.checkpoint());
        let mut joined: Option<super::Scope> = None;
        let mut changed_disk = None;
        let mut leaving = Flow::Next;
        for side in 0..count {
            follow(self, side);
            let (after, after_disk) = (std::mem::replace(&mut self.scope, scope.clone()), self.world.checkpoint());
            self.world.rewind(disk.clone());
            match (std::mem::replace(&mut self.flow, Flow::Next), &mut joined) {
                (Flow::Next, Some(joined)) => joined.merge(&after),
                (Flow::Next, None) => joined = Some(after),
                (flow, _) => {
                    leaving = flow;
                    continue;
                }
            }
            changed_disk = changed_disk.or(Some(after_disk).filter(|after| !Rc::ptr_eq(after, &disk)));
        }
        match joined {
            Some(joined) => self.scope = joined,
            None => self.flow = leaving,
        }
        self.world.rewind(changed_disk.unwrap_or(disk));
        self.status = Status::Unknown;
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        match pipeline.commands.as_slice() {
            [only] => self.command(only),
            [stages @ .., last] => {
                let mut piped = self.stdin();
                for stage in stages {
                    piped = self
                        .capture(|shell| shell.with_input(piped, |shell| shell.isolated(|shell| shell.command(stage))));
                }
                self.with_input(piped, |shell| shell.isolated(|shell| shell.command(last)));
            }
            [] => {}
        }
        if pipeline.negated && self.status != Status::Unknown {
            self.status = (self.status == Status::Failure).into();
        }
    }

    pub(super) fn command(&mut self, command: &Command) {
        self.count_step();
        if self.exceeded.is_some() {
            return;
        }
        match &command.form {
            Form::Simple { assignments, words } => self.simple(assignments, words, &command.redirects),
            form => self.redirected(&command.redirects, |shell| shell.compound(form)),
        }
    }

    fn compound(&mut self, form: &Form) {
        match form {
            Form::Simple { .. } => {}
            Form::Group(script) => self.script(script),
            Form::Subshell(script) => self.subshell(script),
            Form::If { condition, then, otherwise } => self.conditional(condition, [then, otherwise]),
            Form::While { until, condition, body } => self.while_loop(*until, condition, body),
            Form::For { name, words, body } => {
                let items = match words {
                    Some(words) => self.expand_all(words).0,
                    None => self.scope.positional.to_vec(),
                };
                self.for_loop(name, items, body);
            }
            Form::Case { subject, arms } => self.case(subject, arms),
            Form::Function { name, body } => {
                Rc::make_mut(&mut self.scope.functions).insert(name.clone(), body.clone());
                self.status = Status::Success;
            }
            Form::Test(words) => {
                let words: Vec<_> = words.iter().map(|word| self.expand_whole(word)).collect();
                self.status = self.test(&words, true);
            }
            Form::Arithmetic(expression) => {
                self.expand_whole(expression);
                self.status = Status::Unknown;
            }
        }
    }

    pub(super) fn subshell(&mut self, script: &Script) {
        self.isolated(|shell| {
            shell.scope.exit_trap = None;
            shell.script(script);
            shell.run_exit_trap();
        });
    }

    pub fn run_exit_trap(&mut self) {
        if let Some(trap) = self.scope.exit_trap.take() {
            self.flow = Flow::Next;
            self.deeper(|shell| shell.eval(&trap));
        }
    }

    fn conditional(&mut self, condition: &Script, sides: [&Script; 2]) {
        let start = self.scope.cwd.clone();
        // As under `set -e`, a failed `cd` here does not let the body run in the old directory.
        let errexit = std::mem::replace(&mut self.scope.errexit, true);
        self.script(condition);
        self.scope.errexit = errexit;
        match self.status {
            Status::Success => self.script(sides[0]),
            Status::Failure => self.script(sides[1]),
            Status::Unknown => {
                let is_absent = self.scope.cwd != start && self.kind(".").is_none();
                self.branches(2, |shell, side| {
                    if side == 1 && is_absent {
                        shell.scope.cwd_on_failure = start.clone();
                        shell.undo_failed_cd();
                    }
                    shell.script(sides[side]);
                });
                if is_absent && sides[1].is_empty() {
                    self.scope.cwd_on_failure = start;
                }
            }
        }
    }

    /// Follows a loop's body, and says whether the loop goes on.
    fn iteration(&mut self, body: &Script) -> bool {
        self.script(body);
        let goes_on = matches!(self.flow, Flow::Next | Flow::Continue);
        if matches!(self.flow, Flow::Continue | Flow::Break) {
            self.flow = Flow::Next;
        }
        goes_on && self.exceeded.is_none() && self.steps < MAX_LOOP_STEPS
    }

    fn while_loop(&mut self, until: bool, condition: &Script, body: &Script) {
        loop {
            let progress = self.progress;
            self.script(condition);
            let status = self.status;
            if status == until.into() || !self.is_running() {
                break;
            }
            let goes_on = self.iteration(body);
            if status == Status::Unknown {
                self.flow = Flow::Next;
            }
            if !goes_on || self.progress == progress {
                break;
            }
        }
        self.status = Status::Unknown;
    }

    fn for_loop(&mut self, name: &str, items: Vec<Arg>, body: &Script) {
        for item in items {
            self.scope.set(name, Some(vec![item]));
            if !self.iteration(body) {
                break;
            }
        }
        self.status = Status::Unknown;
    }

    fn case(&mut self, subject: &Word, arms: &[(Vec<Word>, Script)]) {
        let subject = self.expand_whole(subject);
        if !subject.is_known() {
            return self.branches(arms.len() + 1, |shell, side| {
                arms.get(side).into_iter().for_each(|arm| shell.script(&arm.1))
            });
        }
        let mut matches =
            |patterns: &[Word]| patterns.iter().any(|word| pattern::matches(&self.expand_pattern(word), &subject));
        if let Some((_, body)) = arms.iter().find(|(patterns, _)| matches(patterns)) {
            self.script(body);
        }
    }
}
