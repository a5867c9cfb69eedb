use anyhow::Result;
use serde_json::json;

use crate::effects::Effect;
use crate::hook::judge::{self, Settings};
use crate::hook::refusal;
use crate::policy::layers::Stack;
use crate::policy::{Level, Profile};
use crate::protocol::{Payload, ToolCall};
use crate::shell;

#[derive(clap::Args)]
pub struct Explain {
    /// The shell command to judge; it is never run
    command: String,
    #[arg(long)]
    json: bool,
    #[arg(long, value_enum)]
    profile: Option<Profile>,
}

impl Explain {
    pub fn run(self) -> Result<u8> {
        let payload = Payload::outside_session(std::env::current_dir()?);
        let stack = Stack::load(&payload.project_dir);
        let world = judge::world_of(&payload, &stack.merged);
        let (mut runs, mut effects, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        let settings = Settings { only: None, profile: self.profile };
        let judgement =
            judge::judge(&payload, &ToolCall::bash(&self.command), &stack.merged, settings, &world, &mut |effect| {
                let described = refusal::shown(&world, &effect.describe(&world), 240);
                let (list, indent) =
                    if matches!(effect, Effect::Run(_)) { (&mut runs, "") } else { (&mut effects, "  ") };
                lines.push(format!("{indent}{described}"));
                list.push(described.trim_start_matches("runs ").to_owned());
            });
        let verdict = match judgement.level() {
            _ if judgement.limit.is_some() => "block",
            Level::Block => "block",
            Level::Ask => "ask",
            Level::Warn => "warn",
            Level::Off => "allow",
        };
        let mut notes = world.errors();
        notes.extend(stack.broken.iter().map(ToString::to_string));
        notes.extend(judgement.limit.map(|limit| limit.describe().to_owned()));
        notes.extend(shell::syntax_error(&self.command).map(|error| format!("syntax error: {error}")));
        let findings = judgement.findings.iter().map(|finding| (finding, refusal::sentence(&world, finding)));
        if self.json {
            let findings: Vec<_> = findings
                .map(|(finding, reason)| json!({ "guard": finding.guard, "rule": finding.rule, "level": finding.level, "reason": reason, "instead": finding.instead }))
                .collect();
            println!(
                "{:#}",
                json!({ "verdict": verdict, "runs": runs, "effects": effects, "findings": findings, "notes": notes })
            );
        } else {
            lines.extend(
                findings.map(|(finding, reason)| format!("{}: {reason}\n  Instead: {}", finding.rule, finding.instead)),
            );
            lines.extend(notes.iter().map(|note| format!("note: {note}")));
            lines.push(format!("verdict: {verdict}"));
            println!("{}", lines.join("\n"));
        }
        Ok(if verdict == "block" { 2 } else { 0 })
    }
}
