//! Lists, pipelines, conditions and loops.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::Bash;
use super::ast::{Chain, Command, Form, Joint, Pipeline, Script, Word};
use super::branches::{Flow, Outcome, join};
use super::condition::Comparison;
use crate::base::bounds::MAX_ROUNDS;
use crate::base::{Arg, wildcard};
use crate::process::{Follow, Status};

impl Bash<'_, '_> {
    pub(super) fn script(&mut self, script: &[Chain]) {
        for chain in script {
            if !self.is_running() {
                return;
            }
            if chain.background {
                self.background(chain);
            } else {
                self.statement(chain);
            }
        }
    }

    /// What runs in the background may not have happened yet when the next command does.
    fn background(&mut self, chain: &Chain) {
        let before = self.process.world.checkpoint();
        self.subshell(|bash| bash.statement(chain));
        self.process.overlay_on_failure = Some(before);
        let outcome = self.outcome();
        self.go_on(outcome);
    }

    fn statement(&mut self, chain: &Chain) {
        let Some(((last_joint, last), earlier)) = chain.links.split_last() else {
            return;
        };
        let mut outcome = self.links(earlier);
        let Some(mut ending) = self.link(&mut outcome, *last_joint, last) else {
            return self.go_on(outcome);
        };
        // Under `set -e`, only the failure of a list's last command ends the shell.
        if self.scope.options.errexit
            && !last.negated
            && ending.succeeded.is_some()
            && ending.failed.take().is_some()
        {
            self.may_exit_with_failure();
            outcome.include(ending);
            self.go_on(outcome);
            self.process.status = Status::Unknown;
            return;
        }
        outcome.include(ending);
        self.go_on(outcome);
    }

    fn links(&mut self, links: &[(Joint, Pipeline)]) -> Outcome {
        let mut outcome = Outcome::default();
        for (joint, pipeline) in links {
            if let Some(next) = self.link(&mut outcome, *joint, pipeline) {
                outcome.include(next);
            }
        }
        outcome
    }

    /// Follows a pipeline from the side of `before` that its joint takes, if that side can be reached.
    fn link(&mut self, before: &mut Outcome, joint: Joint, pipeline: &Pipeline) -> Option<Outcome> {
        match joint {
            Joint::First => {}
            Joint::And => self.resume(before.succeeded.take()?),
            Joint::Or => self.resume(before.failed.take()?),
        }
        let has_alternatives =
            self.process.has_alternatives() || !self.scope.positional.is_settled();
        if has_alternatives && !self.process.is_choosing {
            return Some(self.each_alternative(|bash| bash.pipeline(pipeline)));
        }
        Some(self.pipeline(pipeline))
    }

    /// Follows the condition of an `if` or a `while`, in which `set -e` does not apply.
    fn condition(&mut self, script: &Script) -> Outcome {
        let Some((last, earlier)) = script.split_last() else {
            return self.outcome();
        };
        self.script(earlier);
        if self.is_running() {
            self.links(&last.links)
        } else {
            self.outcome()
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Outcome {
        match pipeline.commands.as_slice() {
            [only] => self.command(only),
            [stages @ .., last] => {
                let mut piped = self.process.stdin();
                for stage in stages {
                    piped = self.capture(|bash| bash.with_input(piped, |bash| bash.stage(stage)));
                }
                self.with_input(piped, |bash| bash.stage(last));
            }
            [] => {}
        }
        if pipeline.negated {
            self.outcome().negated()
        } else {
            self.outcome()
        }
    }

    fn stage(&mut self, command: &Command) {
        self.subshell(|bash| bash.command(command));
    }

    pub(super) fn command(&mut self, command: &Command) {
        self.process.count_step();
        if self.process.budget.is_spent() {
            return;
        }
        match &command.form {
            Form::Simple { assignments, words } => {
                self.simple(assignments, words, &command.redirects)
            }
            form => self.redirected(&command.redirects, |bash| bash.compound(form)),
        }
    }

    fn compound(&mut self, form: &Form) {
        match form {
            Form::Simple { .. } => {}
            Form::Group(script) => self.script(script),
            Form::Subshell(script) => self.subshell(|bash| bash.script(script)),
            Form::If {
                condition,
                then,
                otherwise,
            } => self.conditional(condition, then, otherwise),
            Form::While {
                until,
                condition,
                body,
            } => self.landing(Flow::Break, |bash| {
                bash.while_loop(body, |bash| {
                    let outcome = bash.condition(condition);
                    if *until { outcome.negated() } else { outcome }
                });
            }),
            Form::For { name, words, body } => {
                let items = match words {
                    Some(words) => self.expand_all(words).0,
                    None => self.positional().to_vec(),
                };
                self.landing(Flow::Break, |bash| bash.for_loop(name, items, body));
            }
            Form::Case { subject, arms } => self.case(subject, arms),
            Form::Function { name, body } => {
                Rc::make_mut(&mut self.scope.functions).insert(name.clone(), body.clone());
                self.process.context.exported_functions = Some(self.scope.functions.clone());
                self.process.status = Status::Success;
            }
            Form::Test(words) => {
                let words: Vec<_> = words.iter().map(|word| self.expand_whole(word)).collect();
                self.process.status = self.test(&words, Comparison::Pattern);
            }
            Form::Arithmetic(expression) => {
                let expression = self.expand_whole(expression);
                self.process.status = match self.arithmetic(&expression) {
                    Some(value) => (value != 0).into(),
                    None => Status::Unknown,
                };
            }
        }
    }

    fn conditional(&mut self, condition: &Script, then: &Script, otherwise: &Script) {
        let Outcome { succeeded, failed } = self.condition(condition);
        let is_decided = succeeded.is_none() || failed.is_none();
        self.process.status = Status::Success;
        let after_then = self.side(succeeded, |bash| bash.script(then));
        let after_otherwise = self.side(failed, |bash| bash.script(otherwise));
        self.go_on_from(join(after_then, after_otherwise));
        if !is_decided {
            self.process.status = Status::Unknown;
        }
    }

    fn round(&mut self, body: &Script) {
        self.landing(Flow::Continue, |bash| bash.script(body));
    }

    pub(super) fn note_taken(&mut self, item: &str, items_left: usize) {
        let mut hasher = DefaultHasher::new();
        (item, items_left).hash(&mut hasher);
        self.taken = self.taken.wrapping_add(hasher.finish());
    }

    /// Goes round while each round takes new input or arguments. One that polls would only repeat itself.
    fn while_loop(&mut self, body: &Script, condition: impl Fn(&mut Self) -> Outcome) {
        let mut after = None;
        let mut earlier_takes = HashSet::new();
        for round in 1..=MAX_ROUNDS {
            let taken_before = self.taken;
            let Outcome { succeeded, failed } = condition(self);
            after = join(after, failed);
            let Some(next) = self.side(succeeded, |bash| bash.round(body)) else {
                break;
            };
            let take = self.taken.wrapping_sub(taken_before);
            let is_new = take != 0 && earlier_takes.insert(take);
            if !is_new || round == MAX_ROUNDS || self.process.budget.is_spent() {
                after = join(Some(next), after);
                break;
            }
        }
        self.go_on_from(after);
        self.process.status = Status::Unknown;
    }

    fn for_loop(&mut self, name: &str, items: Vec<Arg>, body: &Script) {
        let may_be_empty = !items.iter().any(Arg::is_known);
        let skipped = may_be_empty.then(|| self.branch());
        for item in items {
            self.set(name, item);
            self.round(body);
            if !self.is_running() {
                break;
            }
        }
        if may_be_empty {
            let after = self.onward();
            self.go_on_from(join(after, skipped));
        }
        self.process.status = Status::Unknown;
    }

    fn case(&mut self, subject: &Word, arms: &[(Vec<Word>, Script)]) {
        let subject = self.expand_whole(subject);
        let mut unmatched = Some(self.branch());
        let mut after = None;
        for (patterns, body) in arms {
            let Some(start) = unmatched.clone() else {
                break;
            };
            self.resume(start.clone());
            let patterns: Vec<_> = patterns
                .iter()
                .map(|word| self.expand_pattern(word))
                .collect();
            let is_match = |glob: &String| {
                glob == "*" || (subject.is_known() && wildcard::matches(glob, &subject))
            };
            if patterns.iter().any(is_match) {
                unmatched = None;
            } else if subject.is_known() {
                continue;
            }
            after = join(after, self.side(Some(start), |bash| bash.script(body)));
        }
        self.go_on_from(join(after, unmatched));
        if !subject.is_known() {
            self.process.status = Status::Unknown;
        }
    }
}
