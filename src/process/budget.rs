//! How much work following one call may take.

use crate::base::bounds::{MAX_CALLS, MAX_NESTING, MAX_STEPS};

/// A stated limit that the input went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Command,
    Payload,
    Nesting,
    Words,
    Steps,
    Search,
    Script,
}

impl Limit {
    pub fn describe(self) -> &'static str {
        match self {
            Limit::Command => "the command is longer than 4 MiB",
            Limit::Payload => "the payload is larger than 64 MiB",
            Limit::Nesting => "the command is nested more than 64 deep",
            Limit::Words => "a statement expands to more than 250,000 words or 32 MiB",
            Limit::Steps => "the command takes too many steps to follow",
            Limit::Search => "what it deletes has to be looked for among more than 400,000 files",
            Limit::Script => "a file of SQL is larger than 32 MiB",
        }
    }
}

#[derive(Default)]
pub struct Budget {
    pub exceeded: Option<Limit>,
    pub depth: usize,
    pub steps: usize,
    calls: usize,
}

impl Budget {
    /// The first limit that is passed is the one reported.
    pub fn exceed(&mut self, limit: Limit) {
        self.exceeded.get_or_insert(limit);
    }

    pub fn is_spent(&self) -> bool {
        self.exceeded.is_some()
    }

    pub(super) fn count_step(&mut self) {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            self.exceed(Limit::Steps);
        }
    }

    pub(super) fn count_call(&mut self) {
        self.calls += 1;
        if self.calls > MAX_CALLS {
            self.exceed(Limit::Steps);
        }
    }

    /// Goes one level deeper, unless that is too deep.
    pub fn descend(&mut self) -> bool {
        if self.depth >= MAX_NESTING {
            self.exceed(Limit::Nesting);
        }
        if self.is_spent() {
            return false;
        }
        self.depth += 1;
        true
    }
}
