//! A team's own rules.

use once_cell::unsync::OnceCell;
use regex::Regex;

use super::Context;
use crate::effects::Effect;
use crate::policy::file::Rule;
use crate::policy::{Finding, Guard};
use crate::world::pattern;

/// Each rule's regex, compiled when a command first gets past its prefilter.
pub struct Compiled(Vec<OnceCell<Result<Regex, regex::Error>>>);

impl Compiled {
    pub fn new(rules: &[Rule]) -> Self {
        Self(vec![OnceCell::new(); rules.len()])
    }
}

/// The longest run of plain characters that every match must hold, in lower case; empty where that is not obvious.
fn required_text(regex: &str) -> String {
    let (mut longest, mut run, mut depth) = (String::new(), String::new(), 0);
    let mut characters = regex.chars().chain([' ']);
    while let Some(character) = characters.next() {
        match character {
            '|' if depth == 0 => return String::new(),
            '\\' if characters.next().is_some_and(|class| "xuUpP".contains(class)) => return String::new(),
            '?' | '*' => drop(run.pop()),
            '(' | '[' | '{' => {
                run.truncate(run.len().saturating_sub(usize::from(character == '{')));
                depth += 1;
            }
            ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 && (character.is_ascii_alphanumeric() || "-_/=".contains(character)) => {
                run.push(character.to_ascii_lowercase());
                continue;
            }
            _ => {}
        }
        longest = std::cmp::max_by_key(longest, std::mem::take(&mut run), String::len);
    }
    longest
}

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    let Effect::Run(command) = effect else { return None };
    let line = once_cell::unsync::Lazy::new(|| command.join(" "));
    let lower = once_cell::unsync::Lazy::new(|| line.to_lowercase());
    let matching = context.policy.rules.iter().zip(&context.rules.0).filter(|(rule, compiled)| {
        let matches_regex = |regex: &String| {
            lower.contains(&required_text(regex)) && {
                let compiled = compiled.get_or_init(|| Regex::new(regex)).as_ref();
                context.world.or_report(
                    compiled
                        .map(|regex| regex.is_match(&line))
                        .map_err(|error| anyhow::anyhow!("rule {}: {error}", rule.name)),
                )
            }
        };
        rule.program
            .as_ref()
            .is_none_or(|program| pattern::matches(program.rsplit('/').next().unwrap_or(program), &command[0]))
            && rule.args.iter().all(|wanted| command[1..].iter().any(|arg| pattern::matches(wanted, arg)))
            && rule.regex.as_ref().is_none_or(matches_regex)
    });
    let (rule, _) = matching.max_by_key(|(rule, _)| rule.action)?;
    let finding =
        Finding::new(Guard::Rules, &rule.name, format!("breaks the team's rule {}", rule.name), &rule.message);
    Some(Finding { level: rule.action, ..finding })
}

#[cfg(test)]
mod tests {
    use super::required_text;

    #[test]
    fn the_prefilter_asks_only_for_what_every_match_holds() {
        for (regex, required) in [
            (r"^git\s+(push|pull) --tags", "--tags"),
            ("a|b", ""),
            ("colou?r", "colo"),
            ("(?i)DROP", "drop"),
            ("ab{0,2}", "a"),
        ] {
            assert_eq!(required_text(regex), required);
        }
    }
}
