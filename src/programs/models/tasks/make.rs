//! `make`: the recipes of the targets asked for, and of their prerequisites.

use std::collections::HashMap;

use crate::base::bounds::{
    MAX_MAKE_EXPANSION_DEPTH, MAX_MAKE_EXPANSIONS, MAX_MAKE_INCLUDE_DEPTH, MAX_MAKE_LINE_BYTES,
    MAX_TARGETS_PER_RULE,
};
use crate::base::text::{self, UNKNOWN};
use crate::effects::{Coverage, Gap};
use crate::process::{Follow, Process};
use crate::programs::call::Call;

#[derive(Default)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

#[derive(Default)]
struct Makefile {
    variables: HashMap<String, String>,
    rules: HashMap<String, Rule>,
    first_target: Option<String>,
    expansions: usize,
}

impl Makefile {
    fn read(&mut self, process: &mut Process, source: &str, depth: usize) {
        let mut targets: Vec<String> = Vec::new();
        for line in source.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            if line.starts_with('\t') {
                for target in &targets {
                    self.rules
                        .entry(target.clone())
                        .or_default()
                        .recipe
                        .push(line.to_owned());
                }
                continue;
            }
            let line = line
                .split('#')
                .next()
                .unwrap_or_default()
                .trim()
                .trim_start_matches("export ");
            if let Some(file) = line.trim_start_matches('-').strip_prefix("include ")
                && depth < MAX_MAKE_INCLUDE_DEPTH
            {
                let included = process.read(file.trim()).unwrap_or_default();
                self.read(process, &included, depth + 1);
            } else if let Some((name, value)) = line
                .split_once('=')
                .filter(|(name, _)| !name.trim_end_matches(':').contains(':'))
            {
                let value = value.trim();
                let known = self
                    .variables
                    .entry(name.trim_end_matches([':', '?', '+', ' ']).to_owned())
                    .or_default();
                match name.chars().last() {
                    Some('+') => *known = format!("{known} {value}"),
                    Some('?') if !known.is_empty() => {}
                    _ => *known = value.to_owned(),
                }
            } else if let Some((names, rest)) = line.split_once(':') {
                let (prerequisites, recipe) = rest.split_once(';').unwrap_or((rest, ""));
                let names = self.expand(names, "", 0);
                targets = names
                    .split_whitespace()
                    .take(MAX_TARGETS_PER_RULE)
                    .map(str::to_owned)
                    .collect();
                for target in &targets {
                    let rule = self.rules.entry(target.clone()).or_default();
                    rule.prerequisites.push(prerequisites.to_owned());
                    rule.recipe.push(recipe.to_owned());
                }
                self.first_target = self.first_target.take().or(targets
                    .first()
                    .filter(|first| !first.starts_with('.'))
                    .cloned());
            }
        }
    }

    fn expand(&mut self, line: &str, target: &str, depth: usize) -> String {
        let mut expanded = String::new();
        let mut rest = line;
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            let mut open = 0;
            let closes = |c: char| {
                open += i32::from("({".contains(c)) - i32::from(")}".contains(c));
                open == 0
            };
            let (name, next) = after
                .split_at_checked(after.find(closes).map_or(0, |end| end + 1))
                .unwrap_or(("", ""));
            rest = next;
            self.expansions += 1;
            let name = name
                .strip_prefix(['(', '{'])
                .and_then(|name| name.strip_suffix([')', '}']))
                .unwrap_or(name)
                .trim();
            expanded.push_str(&match (name, self.variables.get(name).cloned()) {
                _ if depth > MAX_MAKE_EXPANSION_DEPTH
                    || self.expansions > MAX_MAKE_EXPANSIONS
                    || expanded.len() > MAX_MAKE_LINE_BYTES =>
                {
                    UNKNOWN.to_string()
                }
                (_, Some(value)) => self.expand(&value, target, depth + 1),
                ("$", _) => "$".to_owned(),
                ("@", _) => target.to_owned(),
                ("MAKE", _) => "make".to_owned(),
                ("RM", _) => "rm -f".to_owned(),
                ("CURDIR", _) => "$PWD".to_owned(),
                // Left to the shell, which knows the environment and what an unset variable means.
                _ if name.len() > 1
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') =>
                {
                    format!("${{{name}}}")
                }
                _ => UNKNOWN.to_string(),
            });
        }
        expanded + rest
    }

    fn build(&mut self, process: &mut Process, target: &str) {
        let Some(rule) = self.rules.remove(target) else {
            return;
        };
        for prerequisite in self
            .expand(&rule.prerequisites.join(" "), target, 0)
            .split_whitespace()
        {
            if self.rules.contains_key(prerequisite) {
                process.deeper(|process| self.build(process, prerequisite));
            }
        }
        let lines = rule.recipe.iter().map(|line| {
            self.expand(
                line.trim_start_matches(['\t', ' ', '@', '-', '+']),
                target,
                0,
            )
        });
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        let is_one_shell = self.rules.contains_key(".ONESHELL");
        for source in if is_one_shell {
            vec![lines.join("\n")]
        } else {
            lines
        } {
            process.spawn_line(&source);
        }
    }
}

pub fn make(process: &mut Process, call: &Call) -> Coverage {
    let mut makefile = Makefile::default();
    let usual_files = ["GNUmakefile", "makefile", "Makefile"];
    let source = match call.options.value("--file") {
        Some(file) => Some(process.content(file).text()),
        None => usual_files.into_iter().find_map(|file| process.read(file)),
    };
    makefile.read(process, &source.unwrap_or_default(), 0);
    let mut goals = Vec::new();
    for operand in &call.options.operands {
        if let Some((name, value)) = operand.split_once('=') {
            makefile.variables.insert(name.to_owned(), value.to_owned());
            process.set_env(name, Some(value.into()));
        } else if operand.parse::<u32>().is_err() {
            goals.push(operand.text.clone());
        }
    }
    if goals.is_empty() {
        goals.extend(
            makefile
                .variables
                .get(".DEFAULT_GOAL")
                .cloned()
                .or(makefile.first_target.clone()),
        );
    }
    for goal in goals.iter().filter(|goal| text::is_known(goal)) {
        process.once(format!("make {goal} {:?}", process.path(".")), |process| {
            makefile.build(process, goal)
        });
    }
    // Implicit rules and `$(shell …)` do more than the recipes show.
    Coverage::Partial(Gap::Code)
}
