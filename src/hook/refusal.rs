//! The words of a refusal: what would be lost, what to do instead, and how the person can overrule it.

use crate::agents::{Answer, Decision};
use crate::base::text;
use crate::policy::approval::{Approval, NearMiss, Seat};
use crate::policy::{Finding, Guard, Overruling};
use crate::process::Limit;
use crate::world::World;

const MAX_SHOWN: usize = 8;

/// Text from a call, cut short and without secrets.
pub fn shown(world: &World, text: &str, limit: usize) -> String {
    // Redact before cutting, or half a token would no longer be recognised.
    text::excerpt(
        &world
            .secrets
            .redact(&text[..text.floor_char_boundary(limit + 8192)]),
        limit,
    )
}

/// Like `shown`, for words of our own.
pub fn said(world: &World, text: &str, limit: usize) -> String {
    let text = &text[..text.floor_char_boundary(limit + 8192)];
    text::excerpt(&world.secrets.redact_sentence(text), limit)
}

pub fn sentence(world: &World, finding: &Finding) -> String {
    let scripts: Vec<_> = finding
        .through
        .iter()
        .map(|script| format!("`{}`", shown(world, script, 80)))
        .collect();
    let through = if scripts.is_empty() {
        String::new()
    } else {
        format!(", run by {},", scripts.join(" through "))
    };
    let command = shown(world, &finding.command.join(" "), 120);
    let harm = said(world, &finding.harm, 400);
    let circumstances: Vec<_> = finding
        .circumstances
        .named
        .iter()
        .filter(|named| {
            named.value.is_empty()
                || !(has_word(&command, &named.value) || has_word(&harm, &named.value))
        })
        .map(|named| shown(world, &named.phrase, 160))
        .take(MAX_SHOWN)
        .collect();
    if circumstances.is_empty() {
        format!("`{command}`{through} {harm}.")
    } else {
        format!(
            "`{command}`{through} {harm} ({}).",
            circumstances.join("; ")
        )
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.split([' ', '=', '(', ')', ',']).any(|own| own == word)
}

/// How the person can overrule a refusal.
pub struct Route<'a> {
    pub code: &'a str,
    pub approval: &'a Approval,
    pub phrase: &'a str,
    pub asking: Asking,
}

/// When the client would ask the person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asking {
    OnSecondTry,
    /// Their latest message is too old for a question to be seen.
    AfterAMessage,
    Never,
}

impl Route<'_> {
    fn describe(&self, findings: &[&Finding]) -> String {
        let Self { code, phrase, .. } = self;
        let in_own_terminal =
            format!("run this in a terminal of their own: hookgate approve {code}");
        let or_by_code = match self.approval.seat {
            Seat::Terminal => format!("; or they can reply: approve {code}"),
            Seat::Web => ".".to_owned(),
            Seat::Editor | Seat::Away => format!("; or they can {in_own_terminal}"),
        };
        let is_production = findings
            .iter()
            .all(|finding| finding.guard == Guard::ProdGate);
        match (self.asking, self.approval.seat) {
            (Asking::OnSecondTry, _) => format!(
                "If the user asked for exactly this, repeat the call and they will be asked to confirm{or_by_code}"
            ),
            (Asking::AfterAMessage, Seat::Editor | Seat::Web) => format!(
                "If it is really wanted, stop and ask the user. Once they have answered, repeat the call and \
                    they will be asked to confirm{or_by_code}"
            ),
            (_, Seat::Web) => "It cannot be approved in a web session, so tell the user, who can do it on their own machine.".to_owned(),
            (_, Seat::Editor | Seat::Away) => format!("If it is really wanted, ask the user to {in_own_terminal}"),
            (_, Seat::Terminal) if is_production => format!(
                "If it is really wanted, ask the user to reply: approve {code}\nThe line \
                    \"{phrase}\" would open all of production until their next message."
            ),
            (_, Seat::Terminal) => format!("If it is really wanted, ask the user to reply: approve {code}"),
        }
    }

    fn near_miss(&self) -> Option<String> {
        let why = match self.approval.near_miss? {
            NearMiss::AmongOtherWords => {
                "an approval is a line of its own, with no other words, quotes or paste around it"
            }
            NearMiss::OtherCode => "its code stands for other findings than these",
        };
        Some(format!(
            "The user's latest message did not count as an approval: {why}."
        ))
    }
}

/// The client shows the person only the first line, so that has the code and says whether there is more.
pub fn of_findings(world: &World, findings: &[&Finding], route: &Route) -> String {
    let is_final = findings
        .iter()
        .any(|finding| finding.overruled_by == Overruling::Nothing);
    let mut lines = Vec::new();
    for finding in findings.iter().take(MAX_SHOWN) {
        let code = if lines.is_empty() && !is_final {
            format!(", code {}", route.code)
        } else {
            String::new()
        };
        let mut line = format!(
            "hookgate blocked this ({}{code}): {}",
            finding.rule,
            sentence(world, finding)
        );
        if lines.is_empty() && findings.len() > 1 {
            line += &format!(
                " It has {}.",
                text::count(findings.len() - 1, "more finding")
            );
        }
        lines.push(line);
        let advice = format!("Instead: {}", finding.instead);
        if !finding.instead.is_empty() && !lines.contains(&advice) {
            lines.push(advice);
        }
    }
    if !is_final {
        lines.extend(route.near_miss());
    }
    let route = if is_final {
        "No approval overrides this.".into()
    } else {
        route.describe(findings)
    };
    format!(
        "{}\nDo not try another way to the same effect. {route}",
        lines.join("\n")
    )
}

/// What the client shows the person when it asks them.
pub fn question(world: &World, findings: &[&Finding]) -> String {
    text::unlines(
        findings
            .iter()
            .map(|finding| format!("hookgate ({}): {}", finding.rule, sentence(world, finding))),
    )
    .trim_end()
    .to_owned()
}

pub fn of_limit(limit: Limit) -> Answer {
    let reason = format!(
        "hookgate blocked this (limit): {}, so it cannot be checked.\nInstead: split it into \
            smaller calls.",
        limit.describe()
    );
    Answer {
        decision: Decision::Block(reason),
        ..Answer::default()
    }
}
