//! Whether a person has approved a call.

use std::time::{Duration, SystemTime};

use super::PolicyFile;
use crate::action::ToolCall;
use crate::agents::Payload;
use crate::agents::transcript::{self, Latest};
use crate::state;
use crate::world::text;

const LIFETIME: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct Approval {
    pub by_code: bool,
    pub by_phrase: bool,
    /// Whether the person can answer in the session itself.
    pub can_type: bool,
}

/// Names a call by its tool, directory and command or file, whatever its description and ids.
pub fn code(call: &ToolCall, payload: &Payload) -> String {
    let mut code = text::sha256(format!("{}\0{}\0{}", call.tool, payload.cwd.display(), call.subject()));
    code.truncate(6);
    code
}

/// Any error or timeout leaves the block standing.
pub fn find(payload: &Payload, policy: &PolicyFile, code: &str) -> Approval {
    let cutoff = SystemTime::now() - LIFETIME;
    let accepts_print_prompt = policy.approval.allow_print_prompt == Some(true);
    let latest = payload
        .transcript
        .as_ref()
        .map(|path| transcript::latest_typed(path, payload.prompt_id.as_deref(), cutoff, accepts_print_prompt));
    let (message, can_type) = match latest {
        Some(Ok(Latest::Typed(message))) => (Some(message).filter(|message| message.time > cutoff), true),
        Some(Ok(Latest::Old)) => (None, true),
        _ => (None, false),
    };
    let says = |wanted: &str| message.as_ref().is_some_and(|message| has_line(&message.text, wanted));
    let confirmed = state::approvals::granted(code)
        .is_some_and(|time| time > message.as_ref().map_or(cutoff, |message| message.time));
    Approval { by_code: confirmed || says(&format!("approve {code}")), by_phrase: says(policy.phrase()), can_type }
}

/// Whether a line of the person's own words, outside pastes and code fences, is `wanted` and nothing else.
fn has_line(message: &str, wanted: &str) -> bool {
    let plain = |line: &str| line.trim().strip_suffix(['.', '!']).unwrap_or(line.trim()).to_lowercase();
    let (mut in_paste, mut in_fence) = (false, false);
    message.lines().any(|line| {
        in_paste = (in_paste || line.contains("<pasted_content")) && !line.contains("</pasted_content");
        in_fence ^= line.trim_start().starts_with("```");
        !in_paste && !in_fence && plain(line) == plain(wanted)
    })
}

#[cfg(test)]
mod tests {
    use super::has_line;

    #[test]
    fn only_a_line_of_its_own_approves() {
        for message in ["approve production", "Looks right.\r\n  Approve Production!\n"] {
            assert!(has_line(message, "approve production"), "{message}");
        }
        for message in [
            "do not approve production",
            "> approve production",
            "\"approve production\"",
            "approve production?",
            "```\napprove production\n```",
        ] {
            assert!(!has_line(message, "approve production"), "{message}");
        }
    }
}
