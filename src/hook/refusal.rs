//! The words of a refusal: what would be lost, what to do instead, and how the person can overrule it.

use crate::agents::{Answer, Decision};
use crate::policy::{Finding, Guard, PolicyFile};
use crate::process::Limit;
use crate::world::{World, text};

/// Text from a call, cut short and without secrets.
pub fn shown(world: &World, text: &str, limit: usize) -> String {
    // Redact before cutting, or half a token would no longer be recognised.
    text::excerpt(&world.redact(&text[..text.floor_char_boundary(limit + 8192)]), limit)
}

pub fn sentence(world: &World, finding: &Finding) -> String {
    format!("`{}` {}.", shown(world, &finding.command.join(" "), 120), shown(world, &finding.harm, 400))
}

pub fn route(findings: &[Finding], policy: &PolicyFile, code: &str, can_type: bool) -> String {
    if findings.iter().any(|finding| finding.overruled_by == crate::policy::Overruling::Nothing) {
        "No approval overrides this.".into()
    } else if !can_type {
        format!("If it is really wanted, ask the user to run this in a terminal of their own: hookgate approve {code}")
    } else if findings.iter().all(|finding| finding.guard == Guard::ProdGate) {
        let phrase = policy.phrase();
        format!(
            "If it is really wanted, ask the user to reply with the line \"{phrase}\", or for this call alone: approve {code}"
        )
    } else {
        format!("If it is really wanted, ask the user to reply: approve {code}")
    }
}

pub fn of_findings(world: &World, findings: &[Finding], route: &str) -> String {
    let mut lines = Vec::new();
    for finding in findings.iter().take(4) {
        lines.push(format!("hookgate blocked this ({}): {}", finding.rule, sentence(world, finding)));
        let advice = format!("Instead: {}", finding.instead);
        lines.extend((!finding.instead.is_empty() && !lines.contains(&advice)).then_some(advice));
    }
    format!("{}\nDo not try another way to the same effect. {route}", lines.join("\n"))
}

pub fn of_limit(limit: Limit) -> Answer {
    let reason = format!(
        "hookgate blocked this (limit): {}, so it cannot be checked.\nInstead: split it into smaller calls.",
        limit.describe()
    );
    Answer { decision: Decision::Block(reason), ..Answer::default() }
}
