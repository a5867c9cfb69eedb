//! Where a condition cannot be decided, every side is followed, and what they leave behind is joined.

use super::Bash;
use super::scope::Scope;
use crate::base::Choice;
use crate::process::{Follow, Snapshot, Status};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Continue,
    Break,
    Return,
    Exit,
}

#[derive(Clone)]
pub struct Branch {
    process: Snapshot,
    scope: Scope,
}

impl Branch {
    fn join(mut self, other: Branch) -> Branch {
        match (self.scope.is_unlikely, other.scope.is_unlikely) {
            (false, true) => self,
            (true, false) => other,
            _ => {
                self.scope.join(&other.scope);
                Branch {
                    process: self.process.join(&other.process),
                    scope: self.scope,
                }
            }
        }
    }
}

/// `None` stands for a side that cannot be reached.
pub fn join(left: Option<Branch>, right: Option<Branch>) -> Option<Branch> {
    left.into_iter().chain(right).reduce(Branch::join)
}

/// The state after a command, for each way that it may end.
#[derive(Default)]
pub struct Outcome {
    pub succeeded: Option<Branch>,
    pub failed: Option<Branch>,
}

impl Outcome {
    pub fn include(&mut self, other: Outcome) {
        self.succeeded = join(self.succeeded.take(), other.succeeded);
        self.failed = join(self.failed.take(), other.failed);
    }

    pub fn negated(self) -> Self {
        Self {
            succeeded: self.failed,
            failed: self.succeeded,
        }
    }

    fn status(&self) -> Status {
        match (&self.succeeded, &self.failed) {
            (Some(_), None) => Status::Success,
            (None, Some(_)) => Status::Failure,
            (Some(succeeded), Some(failed))
                if failed.scope.is_unlikely && !succeeded.scope.is_unlikely =>
            {
                Status::Expected
            }
            _ => Status::Unknown,
        }
    }
}

impl Bash<'_, '_> {
    pub(super) fn branch(&self) -> Branch {
        Branch {
            process: self.process.snapshot(),
            scope: self.scope.clone(),
        }
    }

    pub(super) fn resume(&mut self, branch: Branch) {
        self.process.resume(branch.process);
        self.scope = branch.scope;
        self.flow = Flow::Next;
    }

    /// The current state, if the shell goes on from it. One that leaves is kept for where it lands.
    pub(super) fn onward(&mut self) -> Option<Branch> {
        let flow = std::mem::replace(&mut self.flow, Flow::Next);
        if flow == Flow::Next {
            return Some(self.branch());
        }
        let mut branch = self.branch();
        if flow == Flow::Exit && self.process.status == Status::Failure {
            self.may_exit_with_failure();
            branch.scope.is_unlikely = true;
        }
        self.depart(flow, branch);
        None
    }

    fn depart(&mut self, flow: Flow, branch: Branch) {
        let earlier = self.departed.iter().position(|(known, _)| *known == flow);
        let branch = match earlier {
            Some(position) => self.departed.remove(position).1.join(branch),
            None => branch,
        };
        self.departed.push((flow, branch));
    }

    pub(super) fn may_exit_with_failure(&mut self) {
        self.early_failure
            .get_or_insert_with(|| self.process.world.checkpoint());
    }

    /// Splits the current state by the status of the command that just ran.
    pub(super) fn outcome(&mut self) -> Outcome {
        let (directory, overlay) = (
            self.directory_on_failure.take(),
            self.process.overlay_on_failure.take(),
        );
        let Some(succeeded) = self.onward() else {
            return Outcome::default();
        };
        let status = if overlay.is_some() {
            Status::Unknown
        } else {
            self.process.status
        };
        if status == Status::Success {
            return Outcome {
                succeeded: Some(succeeded),
                failed: None,
            };
        }
        let mut failed = succeeded.clone();
        failed.scope.is_unlikely |= status == Status::Expected;
        if let Some(directory) = directory {
            failed.process.context.directory = directory;
        }
        if let Some(overlay) = overlay {
            failed.process.overlay = failed.process.overlay.join(&overlay);
        }
        Outcome {
            succeeded: (status != Status::Failure).then_some(succeeded),
            failed: Some(failed),
        }
    }

    /// Goes on from whichever way the last command ended.
    pub(super) fn go_on(&mut self, outcome: Outcome) {
        self.process.status = outcome.status();
        self.go_on_from(join(outcome.succeeded, outcome.failed));
    }

    /// Without a branch, every side has left, and so does the shell.
    pub(super) fn go_on_from(&mut self, branch: Option<Branch>) {
        if let Some(branch) = branch {
            self.resume(branch);
        } else if let Some((flow, branch)) = self.departed.pop() {
            self.resume(branch);
            self.flow = flow;
        }
    }

    /// Follows one side from `start`, and returns where it ends.
    pub(super) fn side(
        &mut self,
        start: Option<Branch>,
        follow: impl FnOnce(&mut Self),
    ) -> Option<Branch> {
        self.resume(start?);
        follow(self);
        self.onward()
    }

    /// Follows a function or a loop, after which the branches that left it by `flow` go on.
    pub(super) fn landing(&mut self, flow: Flow, follow: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.departed);
        follow(self);
        if self.flow == flow {
            self.flow = Flow::Next;
        }
        let mut landed = None;
        for (their_flow, branch) in std::mem::replace(&mut self.departed, outer) {
            if their_flow == flow {
                landed = Some(branch);
            } else {
                self.depart(their_flow, branch);
            }
        }
        if landed.is_some() {
            let current = self.onward();
            self.go_on_from(join(current, landed));
            self.process.status = Status::Unknown;
        }
    }

    /// Follows the whole life of a shell or a subshell.
    pub(super) fn until_exit(&mut self, follow: impl FnOnce(&mut Self)) {
        let outer_departed = std::mem::take(&mut self.departed);
        let outer_failure = self.early_failure.take();
        let earlier_failure = self.process.overlay_on_failure.take();
        self.landing(Flow::Exit, follow);
        self.flow = Flow::Next;
        if let Some(trap) = self.scope.exit_trap.take() {
            self.deeper(|bash| bash.eval(&trap));
            self.flow = Flow::Next;
        }
        self.departed = outer_departed;
        let own_failure = std::mem::replace(&mut self.early_failure, outer_failure);
        self.process.overlay_on_failure = earlier_failure.or(own_failure);
    }

    /// Runs `follow` as a subshell: its variables, directory and `exit` stay inside.
    pub(super) fn subshell(&mut self, follow: impl FnOnce(&mut Self)) {
        let (context, scope) = (self.process.context.clone(), self.scope.clone());
        self.scope.exit_trap = None;
        self.until_exit(follow);
        self.process.context = context;
        self.scope = scope;
        self.directory_on_failure = None;
    }

    /// Follows `follow` once for each value that an undecided condition may have left in what it looks at.
    pub(super) fn each_alternative(
        &mut self,
        mut follow: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let start = self.branch();
        self.process.is_choosing = true;
        self.process.choice = Choice::default();
        let mut outcome = follow(self);
        while self.process.choice.advance() && !self.process.budget.is_spent() {
            self.resume(start.clone());
            outcome.include(follow(self));
        }
        self.process.is_choosing = false;
        self.process.choice = Choice::default();
        outcome
    }
}
