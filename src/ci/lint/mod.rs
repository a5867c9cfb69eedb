//! Lints the jobs of a workflow that run Claude.

mod args;
mod job;
mod render;
mod rules;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

pub use yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Serialize)]
pub struct Finding {
    file: String,
    line: usize,
    rule: &'static str,
    severity: Severity,
    /// What is wrong, and its consequence.
    message: String,
    fix: &'static str,
    #[serde(skip)]
    source_line: String,
}

#[derive(clap::Args)]
pub struct Lint {
    /// Files or directories [default: .github/workflows]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "human")]
    format: render::Format,
    /// Exit 1 on a finding this severe or worse
    #[arg(long, visible_alias = "fail-on", value_enum, default_value = "warning")]
    threshold: Severity,
}

pub(super) fn workflow_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let nested = path.join(".github/workflows");
    let listed = std::fs::read_dir(if nested.is_dir() { &nested } else { path })?
        .flatten()
        .map(|entry| entry.path());
    let mut files: Vec<_> = listed
        .filter(|file| {
            file.extension()
                .is_some_and(|extension| extension == "yml" || extension == "yaml")
        })
        .collect();
    files.sort();
    Ok(files)
}

impl Lint {
    pub fn run(self) -> Result<u8> {
        let project = crate::base::dirs::current_project()?;
        let default = if std::env::current_dir()? == project {
            PathBuf::new()
        } else {
            project
        }
        .join(".github/workflows");
        let (mut findings, mut unreadable) = (Vec::new(), false);
        let paths = if self.paths.is_empty() {
            vec![default]
        } else {
            self.paths
        };
        for path in &paths {
            for file in workflow_files(path)? {
                match std::fs::read_to_string(&file)
                    .map_err(Into::into)
                    .and_then(|source| lint(&file.display().to_string(), &source))
                    .with_context(|| file.display().to_string())
                {
                    Ok(found) => findings.extend(found),
                    Err(error) => {
                        eprintln!("hookgate: {error:#}");
                        unreadable = true;
                    }
                }
            }
        }
        render::print(&findings, self.format);
        Ok(if unreadable {
            2
        } else {
            findings
                .iter()
                .any(|finding| finding.severity >= self.threshold)
                .into()
        })
    }
}

pub fn lint(file: &str, source: &str) -> Result<Vec<Finding>> {
    let workflow = Node::parse(source)?;
    let lines: Vec<_> = source.lines().collect();
    let line_at = |number: usize| {
        number
            .checked_sub(1)
            .and_then(|index| lines.get(index))
            .copied()
            .unwrap_or_default()
    };
    let mut findings = Vec::new();
    for job in job::Job::all_in(&workflow) {
        for rule in rules::RULES.iter() {
            let waiver = format!("hookgate: ignore[{}]", rule.name);
            let is_waived = |line: usize| {
                let mut comments_above = (1..line)
                    .rev()
                    .map(line_at)
                    .take_while(|text| text.trim_start().starts_with('#'));
                line_at(line).contains(&waiver) || comments_above.any(|text| text.contains(&waiver))
            };
            for (line, what) in rule
                .check
                .apply(&job)
                .into_iter()
                .filter(|(line, _)| !is_waived(*line))
            {
                let message = format!(
                    "{}: {}",
                    crate::base::text::excerpt(&what, 200),
                    rule.consequence
                );
                findings.push(Finding {
                    file: file.to_owned(),
                    line,
                    rule: rule.name,
                    severity: rule.severity,
                    message,
                    fix: rule.fix,
                    source_line: line_at(line).to_owned(),
                });
            }
        }
    }
    findings.sort_by(|a, b| (a.line, a.rule, &a.message).cmp(&(b.line, b.rule, &b.message)));
    findings.dedup_by(|a, b| (a.line, a.rule, &a.message) == (b.line, b.rule, &b.message));
    Ok(findings)
}
