use anyhow::Result;
use serde_json::json;

use crate::action::ToolCall;
use crate::agents::Payload;
use crate::effects::Effect;
use crate::hook::judge::{self, Settings};
use crate::hook::refusal;
use crate::policy::layers::Stack;
use crate::policy::{Level, Profile};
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
        let (mut runs, mut effects, mut lines, mut specs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let settings = Settings { only: None, profile: self.profile };
        let judgement =
            judge::judge(&payload, &ToolCall::bash(&self.command), &stack.merged, settings, &world, &mut |effect| {
                if matches!(effect, Effect::CallTool(_)) {
                    return;
                }
                let described = refusal::shown(&world, &effect.describe(&world), 240);
                let Effect::Run { spec, .. } = effect else {
                    lines.push(format!("  {described}"));
                    return effects.push(described);
                };
                match spec {
                    Some(spec) => lines.push(format!("{described}  [spec {}, from {}]", spec.name.0, spec.origin.0)),
                    None => lines.push(described.clone()),
                }
                runs.push(described.trim_start_matches("runs ").to_owned());
                specs.push(spec.map(|spec| json!({ "name": spec.name, "from": spec.origin })));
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
                json!({ "verdict": verdict, "runs": runs, "specs": specs, "effects": effects, "findings": findings, "notes": notes })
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
