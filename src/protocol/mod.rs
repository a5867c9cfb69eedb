//! Each agent's payloads in and answers out, and the transcript.

mod answer;
mod payload;
pub mod transcript;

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
