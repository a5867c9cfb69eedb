//! The lint rules. Each family lists its own; a rule is a short function with its consequence and its fix.

mod limits;
mod pitfalls;
mod setup;
mod trust;

use std::sync::LazyLock;

use super::Severity;
use super::job::{Claude, Job};
use super::yaml::Node;

/// A line, and what is wrong there.
pub type Hits = Vec<(usize, String)>;

pub enum Check {
    Job(fn(&Job) -> Hits),
    Run(fn(&Job, &Claude) -> Hits),
}

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub consequence: &'static str,
    pub fix: &'static str,
    pub check: Check,
}

pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    [setup::RULES, limits::RULES, trust::RULES, pitfalls::RULES]
        .into_iter()
        .flatten()
        .collect()
});

impl Check {
    pub fn apply(&self, job: &Job) -> Hits {
        match self {
            Check::Job(check) => check(job),
            Check::Run(check) => job.runs.iter().flat_map(|run| check(job, run)).collect(),
        }
    }
}

fn hit_if(is_wrong: bool, node: &Node, what: &str) -> Hits {
    is_wrong
        .then(|| (node.line, what.to_owned()))
        .into_iter()
        .collect()
}

/// The insides of each `${{ … }}`.
fn expressions(text: &str) -> impl Iterator<Item = &str> {
    text.split("${{")
        .skip(1)
        .filter_map(|piece| Some(piece.split_once("}}")?.0.trim()))
}
