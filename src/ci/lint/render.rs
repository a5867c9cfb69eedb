//! Lint findings, in each output format.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde_json::json;

use super::rules::RULES;
use super::{Finding, Severity};
use crate::ci::actions;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
    Github,
    Sarif,
}

pub fn print(findings: &[Finding], format: Format) {
    match format {
        Format::Human => {
            for finding in findings.iter() {
                println!("{}\n", human(finding));
            }
            println!("{}", crate::base::text::count(findings.len(), "finding"));
        }
        Format::Json => println!("{:#}", json!(findings)),
        Format::Github => {
            for finding in findings {
                let level = ["notice", "warning", "error"][finding.severity as usize];
                let place = [
                    ("file", finding.file.as_str()),
                    ("line", &finding.line.to_string()),
                    ("title", finding.rule),
                ];
                println!(
                    "{}",
                    actions::annotation(
                        level,
                        &place,
                        &format!("{}. Fix: {}", finding.message, finding.fix)
                    )
                );
            }
        }
        Format::Sarif => println!("{:#}", sarif(findings)),
    }
}

fn human(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    };
    let line = finding.source_line.trim_end();
    let marked = AnnotationKind::Primary.span(line.len() - line.trim_start().len()..line.len());
    let snippet = Snippet::source(line)
        .line_start(finding.line)
        .path(&finding.file)
        .annotation(marked);
    Renderer::plain().render(&[level
        .primary_title(&finding.message)
        .id(finding.rule)
        .element(snippet)
        .element(Level::HELP.message(finding.fix))])
}

fn sarif(findings: &[Finding]) -> serde_json::Value {
    let rules: Vec<_> = RULES.iter().map(|rule| json!({ "id": rule.name, "shortDescription": { "text": rule.consequence }, "help": { "text": rule.fix } })).collect();
    let result = |finding: &Finding| {
        let location = json!({ "artifactLocation": { "uri": finding.file }, "region": { "startLine": finding.line } });
        json!({ "ruleId": finding.rule, "level": finding.severity, "message": { "text": finding.message }, "locations": [{ "physicalLocation": location }] })
    };
    let driver =
        json!({ "name": "hookgate", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": findings.iter().map(result).collect::<Vec<_>>() }],
    })
}
