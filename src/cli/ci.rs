use anyhow::Result;

use crate::ci::{gate, init, lint, prepare, publish};

#[derive(clap::Subcommand)]
pub enum Ci {
    /// Check that a headless run was healthy and did its work
    Gate(gate::Gate),
    /// Write safe workflows
    Init(init::Init),
    /// Check workflows that run Claude
    Lint(lint::Lint),
    /// Decide whether a workflow runs, and build its prompt
    Prepare(prepare::Prepare),
    /// Post a review's findings, or a gated patch
    Publish(publish::Publish),
}

impl Ci {
    pub fn run(self) -> Result<u8> {
        match self {
            Ci::Gate(gate) => Ok(gate.run()),
            Ci::Init(init) => init.run(),
            Ci::Lint(lint) => lint.run(),
            Ci::Prepare(prepare) => prepare.run(),
            Ci::Publish(publish) => publish.run(),
        }
    }
}
