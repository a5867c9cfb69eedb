//! A hook's answer, before an adapter words it.

use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Decision {
    #[default]
    Pass,
    Ask(String),
    Block(String),
    /// The agent may not stop yet.
    SendBack(String),
    /// Something for the model to know after a call, in answer to this event.
    Tell(String, &'static str),
}

#[derive(Default)]
pub struct Answer {
    pub decision: Decision,
    /// For the person, not the model.
    pub notices: Vec<String>,
}

impl Answer {
    pub fn unchecked(cause: &str) -> Self {
        let notice = format!("hookgate could not check this call, so it went unchecked: {cause}");
        Self {
            notices: vec![notice],
            ..Self::default()
        }
    }
}

impl From<Decision> for Answer {
    fn from(decision: Decision) -> Self {
        Self {
            decision,
            ..Self::default()
        }
    }
}

pub enum Reply {
    Silence,
    /// On standard output, with exit code 0.
    Json(Value),
    /// On standard error, with exit code 2.
    Refusal(String),
}

impl Reply {
    /// The form that Claude Code has, and others have taken over.
    pub fn context(text: &str, event: &str) -> Self {
        Self::Json(
            serde_json::json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } }),
        )
    }
}
