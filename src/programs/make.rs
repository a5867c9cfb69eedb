//! `make` and `just`: the recipes of the targets asked for, and of their prerequisites.

use std::collections::{HashMap, HashSet};

use super::Program;
use super::options::Options;
use crate::effects::Effect;
use crate::process::Follow;
use crate::process::{Invocation, Process};
use crate::world::text::{self, UNKNOWN};

pub const PROGRAMS: &[Program] = &[("make gmake just", make)];

const MAX_EXPANSIONS: usize = 10_000;

#[derive(Default)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

#[derive(Default)]
struct Makefile {
    is_just: bool,
    variables: HashMap<String, String>,
    rules: HashMap<String, Rule>,
    first_target: Option<String>,
    expansions: usize,
    built: HashSet<String>,
}

impl Makefile {
    fn read(&mut self, process: &mut Process, source: &str, may_include: bool) {
        let mut targets: Vec<String> = Vec::new();
        for line in source.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            if line.starts_with('\t') || (self.is_just && line.starts_with(' ')) {
                targets
                    .iter()
                    .for_each(|target| self.rules.entry(target.clone()).or_default().recipe.push(line.to_owned()));
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim().trim_start_matches("export ");
            if let Some(file) = line.trim_start_matches('-').strip_prefix("include ").filter(|_| may_include) {
                let included = process.read(file.trim()).unwrap_or_default();
                self.read(process, &included, false);
            } else if let Some((name, value)) =
                line.split_once('=').filter(|(name, _)| !name.trim_end_matches(':').contains(':'))
            {
                let value = if self.is_just { value.trim().trim_matches(['"', '\'']) } else { value.trim() };
                let known = self.variables.entry(name.trim_end_matches([':', '?', '+', ' ']).to_owned()).or_default();
                match name.chars().last() {
                    Some('+') => *known = format!("{known} {value}"),
                    Some('?') if !known.is_empty() => {}
                    _ => *known = value.to_owned(),
                }
            } else if let Some((names, rest)) = line.split_once(':') {
                let (prerequisites, recipe) = rest.split_once(';').unwrap_or((rest, ""));
                let names = self.expand(names, "", 0);
                targets = names.split_whitespace().take(if self.is_just { 1 } else { 64 }).map(str::to_owned).collect();
                for target in &targets {
                    let rule = self.rules.entry(target.clone()).or_default();
                    rule.prerequisites.push(prerequisites.to_owned());
                    rule.recipe.push(recipe.to_owned());
                }
                self.first_target =
                    self.first_target.take().or(targets.first().filter(|first| !first.starts_with('.')).cloned());
            }
        }
    }

    fn expand(&mut self, line: &str, target: &str, depth: usize) -> String {
        let mut expanded = String::new();
        let mut rest = line;
        while let Some((before, after)) = rest.split_once(if self.is_just { "{{" } else { "$" }) {
            expanded.push_str(before);
            let mut open = 0;
            let closes = |c: char| {
                open += i32::from("({".contains(c)) - i32::from(")}".contains(c));
                open == 0
            };
            let (name, next) = match after.split_once("}}").filter(|_| self.is_just) {
                Some(halves) => halves,
                None => after.split_at_checked(after.find(closes).map_or(0, |end| end + 1)).unwrap_or(("", "")),
            };
            rest = next;
            self.expansions += 1;
            let name =
                name.strip_prefix(['(', '{']).and_then(|name| name.strip_suffix([')', '}'])).unwrap_or(name).trim();
            expanded.push_str(&match (name, self.variables.get(name).cloned()) {
                _ if depth > 16 || self.expansions > MAX_EXPANSIONS || expanded.len() > 1 << 16 => UNKNOWN.to_string(),
                (_, Some(value)) => self.expand(&value, target, depth + 1),
                ("$", _) => "$".to_owned(),
                ("@", _) => target.to_owned(),
                ("MAKE", _) => "make".to_owned(),
                ("RM", _) => "rm -f".to_owned(),
                ("CURDIR", _) => "$PWD".to_owned(),
                // Left to the shell, which knows the environment and what an unset variable means.
                _ if !self.is_just && name.len() > 1 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                    format!("${{{name}}}")
                }
                _ => UNKNOWN.to_string(),
            });
        }
        expanded + rest
    }

    fn build(&mut self, process: &mut Process, target: &str) {
        let Some(rule) = self.rules.remove(target).filter(|_| self.built.insert(target.to_owned())) else { return };
        for prerequisite in self.expand(&rule.prerequisites.join(" "), target, 0).split_whitespace() {
            if self.rules.contains_key(prerequisite) {
                process.deeper(|process| self.build(process, prerequisite));
            }
        }
        let lines =
            rule.recipe.iter().map(|line| self.expand(line.trim_start_matches(['\t', ' ', '@', '-', '+']), target, 0));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        let is_one_shell =
            self.rules.contains_key(".ONESHELL") || lines.first().is_some_and(|first| first.starts_with("#!"));
        for source in if is_one_shell { vec![lines.join("\n")] } else { lines } {
            process.spawn_line(&source);
        }
    }
}

fn make(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-C --directory -f --file --justfile");
    if options.has("-n --dry-run --just-print --recon -q --list -l --summary --show") {
        return;
    }
    process.isolated(|process| {
        options.values("-C --directory").for_each(|dir| process.work_in(dir));
        let mut makefile = Makefile { is_just: invocation.name == "just", ..Makefile::default() };
        let usual = if makefile.is_just {
            ["justfile", "Justfile", ".justfile"]
        } else {
            ["GNUmakefile", "makefile", "Makefile"]
        };
        let source = match options.value("-f --file --justfile") {
            Some(file) => Some(process.content(file).text(process.world)),
            None => usual.into_iter().find_map(|file| process.read(file)),
        };
        makefile.read(process, &source.unwrap_or_default(), true);
        let (assignments, goals): (Vec<_>, Vec<_>) = options.operands.iter().partition(|operand| operand.contains('='));
        for (name, value) in assignments.iter().filter_map(|assignment| assignment.split_once('=')) {
            makefile.variables.insert(name.to_owned(), value.to_owned());
            process.set_env(name, Some(value.into()));
        }
        let mut goals: Vec<_> =
            goals.iter().map(|goal| goal.text.clone()).filter(|goal| goal.parse::<u32>().is_err()).collect();
        if goals.is_empty() {
            goals.extend(makefile.variables.get(".DEFAULT_GOAL").cloned().or(makefile.first_target.clone()));
        }
        // Implicit rules and `$(shell …)` do more than the recipes show.
        process.emit(Effect::Unknown);
        for goal in goals.iter().filter(|goal| text::is_known(goal)) {
            process.once(format!("make {goal} {:?}", process.path(".")), |process| makefile.build(process, goal));
        }
    });
}
