//! Whether a person has approved a call.

use std::time::{Duration, SystemTime};

use super::{Finding, Guard, PolicyFile};
use crate::action::ToolCall;
use crate::agents::transcript::{self, Author};
use crate::agents::{Payload, claude};
use crate::base::stamp::Stamp;
use crate::base::text;
use crate::state;

const LIFETIME: Duration = Duration::from_secs(3600);
/// For this long after a message, its writer is likely to see a question.
const PRESENCE: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Approval {
    pub by_code: bool,
    pub by_phrase: bool,
    pub seat: Seat,
    /// Whether a person has written lately, in a terminal or an editor.
    pub is_person_there: bool,
    pub near_miss: Option<NearMiss>,
}

/// Where the person is, which decides how they can approve.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Seat {
    /// A line that they type in the session approves.
    Terminal,
    /// They can answer a question, or use a terminal of their own. The desktop app counts as an editor.
    Editor,
    /// They can only answer a question.
    Web,
    /// They can only use a terminal of their own.
    #[default]
    Away,
}

/// Why a message that looks like an approval is none.
#[derive(Clone, Copy)]
pub enum NearMiss {
    AmongOtherWords,
    OtherCode,
}

/// What makes a finding the same as another, however the call is spelled.
fn identity(finding: &Finding, call: &ToolCall, payload: &Payload) -> String {
    let mut parts = vec![finding.rule.clone(), finding.hosts.join(" ")];
    let is_about_work = matches!(finding.guard, Guard::DangerousRm | Guard::DestructiveGit);
    for path in &finding.paths {
        let version = Stamp::at(path)
            .filter(|_| is_about_work && path.is_file())
            .map(|stamp| (stamp.size, stamp.modified));
        parts.push(format!("{} {version:?}", path.display()));
    }
    if finding.stakes.is_empty() && !finding.is_about_its_paths() {
        parts.push(finding.harm.clone());
    }
    parts.extend(finding.stakes.iter().cloned());
    parts.push(finding.circumstances.digest.to_string());
    if finding.circumstances.are_partial {
        parts.extend([call.subject(), payload.cwd.display().to_string()]);
    }
    parts.join("\0")
}

/// Stands for these findings in this project. `unexamined` stands for the effects that no guard looked at.
pub fn code<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    unexamined: Option<u64>,
    call: &ToolCall,
    payload: &Payload,
) -> String {
    let identities: std::collections::BTreeSet<_> = findings
        .map(|finding| identity(finding, call, payload))
        .collect();
    // Their circumstances are not known, so only the same call may share the code.
    let unexamined = unexamined.map(|effects| (effects, call.subject(), &payload.cwd));
    let mut code = text::sha256(format!(
        "{} {unexamined:?} {identities:?}",
        payload.project_dir.display()
    ));
    code.truncate(6);
    code
}

/// Any error or timeout leaves the block standing.
pub fn find(payload: &Payload, call: &ToolCall, policy: &PolicyFile, code: &str) -> Approval {
    let cutoff = SystemTime::now() - LIFETIME;
    let accepts_print_prompt = policy.approval.allow_print_prompt == Some(true);
    let latest = payload.transcript.as_ref().and_then(|path| {
        let prompt_id = payload.prompt_id.as_deref();
        transcript::latest(path, prompt_id, cutoff, accepts_print_prompt).ok()
    });
    let latest = latest.unwrap_or_default();
    let seat = match latest.human {
        _ if latest.typed.is_some() => Seat::Terminal,
        _ if claude::is_on_the_web() => Seat::Web,
        Some((Author::Host, _)) => Seat::Editor,
        _ if latest.reaches_cutoff => Seat::Terminal,
        _ => Seat::Away,
    };
    // On the web a question is the only way to approve, so it is put even where no message shows its origin.
    let is_person_there = latest.human.map_or(seat == Seat::Web, |(_, time)| {
        (SystemTime::now() - PRESENCE..SystemTime::now() + PRESENCE).contains(&time)
    });
    let message = latest.typed.filter(|message| message.time > cutoff);
    let says = |wanted: &str| {
        message
            .as_ref()
            .is_some_and(|message| has_line(&message.text, wanted))
    };
    let is_confirmed = state::approvals::redeem(code, call.id.as_deref(), cutoff);
    let near_miss = message
        .as_ref()
        .and_then(|message| near_miss(&message.text, code, policy.phrase()));
    Approval {
        by_code: is_confirmed || says(&format!("approve {code}")),
        by_phrase: says(policy.phrase()),
        seat,
        is_person_there,
        near_miss,
    }
}

fn near_miss(message: &str, code: &str, phrase: &str) -> Option<NearMiss> {
    let lowercase = message.to_lowercase();
    if lowercase.contains(code)
        || (lowercase.contains(&phrase.to_lowercase()) && !has_line(message, phrase))
    {
        return Some(NearMiss::AmongOtherWords);
    }
    let mut after_verb = lowercase
        .split("approve ")
        .skip(1)
        .filter_map(|rest| rest.get(..code.len()));
    after_verb
        .any(|other| other.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then_some(NearMiss::OtherCode)
}

/// Whether a line of the person's own words, outside pastes and code fences, is `wanted` and nothing else.
fn has_line(message: &str, wanted: &str) -> bool {
    let plain = |line: &str| {
        line.trim()
            .strip_suffix(['.', '!'])
            .unwrap_or(line.trim())
            .to_lowercase()
    };
    let (mut in_paste, mut in_fence) = (false, false);
    message.lines().any(|line| {
        in_paste =
            (in_paste || line.contains("<pasted_content")) && !line.contains("</pasted_content");
        in_fence ^= line.trim_start().starts_with("```");
        !in_paste && !in_fence && plain(line) == plain(wanted)
    })
}

#[cfg(test)]
mod tests {
    use super::has_line;

    #[test]
    fn only_a_line_of_its_own_approves() {
        for message in [
            "approve production",
            "Looks right.\r\n  Approve Production!\n",
        ] {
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
