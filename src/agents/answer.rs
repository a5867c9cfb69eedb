//! A hook's answer, before an adapter words it.

use serde_json::{Value, json};

use crate::base::PathStyle;
use crate::platform::Output;

pub const REFUSED: u8 = 2;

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
    /// The model is to see this output in place of the call's own, which has the same shape, and to be told the text.
    Replace(Value, String),
}

#[derive(Default)]
pub struct Answer {
    pub decision: Decision,
    /// For the person, not the model.
    pub notices: Vec<String>,
    /// The event to name in the answer, where the decision does not imply it.
    pub event: Option<&'static str>,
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
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } }),
        )
    }

    /// Claude Code's form again.
    pub fn updated_output(output: &Value, text: &str) -> Self {
        Self::Json(json!({ "hookSpecificOutput": {
            "hookEventName": "PostToolUse", "updatedToolOutput": output, "additionalContext": text,
        }}))
    }

    pub fn permission(decision: &str, reason: &str) -> Self {
        Self::Json(json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
        }}))
    }

    /// On Windows PowerShell may be running the hook, and it turns exit code 2 into 1.
    pub fn denial(reason: &str) -> Self {
        if PathStyle::native().is_windows() {
            Self::permission("deny", reason)
        } else {
            Self::Refusal(reason.to_owned())
        }
    }

    /// Like `denial`, for a stop.
    pub fn send_back(reason: &str) -> Self {
        if PathStyle::native().is_windows() {
            Self::Json(json!({ "decision": "block", "reason": reason }))
        } else {
            Self::Refusal(reason.to_owned())
        }
    }
}

/// For an agent that can be given only a text in place of an output: all that the model would have read, and then `note`.
pub fn as_one_text(output: &Value, note: &str) -> String {
    let content = ["llmContent", "content"]
        .iter()
        .find_map(|field| output.get(field));
    let content = content.unwrap_or(output);
    let text = Some(super::payload::text_of(content)).filter(|text| !text.is_empty());
    format!(
        "{}\n\nThe call itself has run. {note}",
        text.unwrap_or_else(|| content.to_string())
    )
}

/// An answer as one agent takes it.
pub struct Worded {
    pub output: Output,
    pub text: String,
    pub code: u8,
}

impl Worded {
    pub(super) fn printed(text: String) -> Self {
        Self {
            output: Output::Standard,
            text,
            code: 0,
        }
    }

    pub(super) fn refused(text: String) -> Self {
        Self {
            output: Output::Error,
            text,
            code: REFUSED,
        }
    }
}
