//! A hook's output, as each agent expects it.

use std::io::Write;

use serde_json::json;

use super::Agent;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Decision {
    #[default]
    Pass,
    Ask(String),
    Block(String),
    /// The agent may not stop yet.
    SendBack(String),
}

#[derive(Default)]
pub struct Answer {
    pub decision: Decision,
    /// For the person, not the model.
    pub notices: Vec<String>,
}

impl Answer {
    pub fn unchecked(cause: &str) -> Self {
        Self {
            notices: vec![format!("hookgate could not check this call, so it went unchecked: {cause}")],
            ..Self::default()
        }
    }

    /// Writes the answer and returns the exit code. A closed output changes no verdict.
    pub fn send(&self, agent: Agent) -> u8 {
        let notice = self.notices.join("\n");
        let mut output = match (&self.decision, agent) {
            (Decision::Pass, _) if notice.is_empty() => return 0,
            (Decision::Pass, _) => json!({}),
            (Decision::Ask(reason), Agent::Claude) => json!({ "hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": reason,
            }}),
            (Decision::Ask(reason), Agent::Cursor) => {
                json!({ "permission": "ask", "user_message": reason, "agent_message": reason })
            }
            (Decision::Block(reason), Agent::Cursor) => {
                json!({ "permission": "deny", "user_message": reason, "agent_message": reason })
            }
            // The others cannot ask, or let the call through when told to.
            (Decision::Ask(reason) | Decision::Block(reason), Agent::Copilot) => {
                json!({ "permissionDecision": "deny", "permissionDecisionReason": reason })
            }
            // Gemini CLI obeys exit 2 as well, but then tells the person that the hook failed.
            (Decision::Ask(reason) | Decision::Block(reason) | Decision::SendBack(reason), Agent::Gemini) => {
                json!({ "decision": "deny", "reason": reason })
            }
            (Decision::SendBack(reason), Agent::Copilot) => json!({ "decision": "block", "reason": reason }),
            (Decision::SendBack(reason), Agent::Cursor) => json!({ "followup_message": reason }),
            (Decision::Ask(reason) | Decision::Block(reason) | Decision::SendBack(reason), _) => {
                let _ = std::io::stderr()
                    .write_all((format!("{reason}\n{notice}").trim_end().to_owned() + "\n").as_bytes());
                return 2;
            }
        };
        if !notice.is_empty() {
            output["systemMessage"] = notice.into();
        }
        let is_delivered = writeln!(std::io::stdout(), "{output}").is_ok();
        if is_delivered || self.decision == Decision::Pass { 0 } else { 2 }
    }
}
