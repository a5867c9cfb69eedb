//! Each agent's payloads in and answers out, and the transcript.

mod answer;
mod payload;
pub mod transcript;
mod translate;

pub use answer::{Answer, Decision};
pub use payload::{Event, MAX_PAYLOAD_BYTES, Payload, ToolCall};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    #[default]
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
}

impl Agent {
    /// Copilot CLI and Cursor also run the entries in Claude Code's settings, and mark the hook's environment.
    pub fn from_env() -> Self {
        let marks = [("COPILOT_PROJECT_DIR", Agent::Copilot), ("CURSOR_PROJECT_DIR", Agent::Cursor)];
        marks.into_iter().find(|(mark, _)| std::env::var_os(mark).is_some()).map_or(Agent::Claude, |(_, agent)| agent)
    }

    pub fn name(self) -> &'static str {
        match self {
            Agent::Claude => "claude",
            Agent::Codex => "codex",
            Agent::Gemini => "gemini",
            Agent::Cursor => "cursor",
            Agent::Copilot => "copilot",
        }
    }
}
