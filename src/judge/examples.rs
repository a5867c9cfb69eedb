//! Checks a spec or a table against its own examples. They are judged, never run.

use std::collections::BTreeMap;
use std::path::Path;

use super::Judge;
use crate::action::ToolCall;
use crate::agents::Payload;
use crate::effects::Effect;
use crate::policy::PolicyFile;

/// What came of a spec's examples.
#[derive(Default)]
pub struct Checked {
    /// Each example whose effects are not those that it stands under.
    pub faults: Vec<String>,
    /// The names of the programs that they start.
    pub programs: Vec<String>,
}

/// `examples` has commands under words from each of their effects.
pub fn check(
    examples: &BTreeMap<String, Vec<String>>,
    policy: &PolicyFile,
    project: &Path,
) -> Checked {
    let mut checked = Checked::default();
    for (expected, commands) in examples {
        for command in commands {
            let effects = effects_of(command, policy, project, &mut checked.programs);
            if !agree(expected, &effects) {
                let actual = if effects.is_empty() {
                    "nothing".to_owned()
                } else {
                    effects.join("; ")
                };
                checked.faults.push(format!(
                    "`{command}` stands under \"{expected}\", but its effects are: {actual}"
                ));
            }
        }
    }
    checked
}

fn agree(expected: &str, effects: &[String]) -> bool {
    let parts: Vec<_> = expected
        .split(';')
        .map(str::trim)
        .filter(|part| *part != "nothing")
        .collect();
    parts.len() == effects.len()
        && parts
            .iter()
            .zip(effects)
            .all(|(part, effect)| effect.contains(part))
}

fn effects_of(
    command: &str,
    policy: &PolicyFile,
    project: &Path,
    programs: &mut Vec<String>,
) -> Vec<String> {
    let payload = Payload::outside_session(project.to_owned());
    let mut effects = Vec::new();
    Judge::new(&payload, policy).watched_verdict(
        &ToolCall::bash(command),
        &mut |effect, process| match effect {
            Effect::Run { words, .. } => programs.extend(words.first().cloned()),
            Effect::CallTool(_) => {}
            _ => effects.push(effect.describe(process.world)),
        },
    );
    effects
}
