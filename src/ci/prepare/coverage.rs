//! The test writer's prompt: the least-covered module and its existing tests.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Job, Outcome};
use crate::ci::markdown::fenced;
use crate::world::{kinds, text};

const USUAL: [&str; 5] =
    ["lcov.info", "coverage/lcov.info", "coverage.xml", "cobertura.xml", "coverage/cobertura-coverage.xml"];

/// For each file, whether each line ran.
type Coverage = BTreeMap<String, BTreeMap<u64, bool>>;

fn parse(report: &str) -> Result<Coverage> {
    let mut coverage = Coverage::new();
    let mut note = |file: &str, line: Option<&str>, hits: Option<&str>| {
        if let Some((line, hits)) = line.and_then(|line| line.parse().ok()).zip(hits) {
            *coverage.entry(file.replace('\\', "/")).or_default().entry(line).or_default() |= hits.trim() != "0";
        }
    };
    if report.trim_start().starts_with('<') {
        let document = roxmltree::Document::parse_with_options(
            report,
            roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() },
        )?;
        for line in document.descendants().filter(|node| node.has_tag_name("line")) {
            note(
                line.ancestors().find_map(|class| class.attribute("filename")).unwrap_or_default(),
                line.attribute("number"),
                line.attribute("hits"),
            );
        }
    } else {
        let mut file = "";
        for line in report.lines() {
            file = line.strip_prefix("SF:").unwrap_or(file);
            let mut fields = line.strip_prefix("DA:").unwrap_or_default().split(',');
            note(file, fields.next(), fields.next());
        }
    }
    Ok(coverage)
}

pub fn prepare(job: &Job, report: Option<&Path>) -> Result<Outcome> {
    let path = report
        .or_else(|| USUAL.iter().map(Path::new).find(|path| path.exists()))
        .context("no coverage report was found; give --coverage")?;
    let report = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let coverage = parse(text::without_bom(&report)).ok().filter(|coverage| !coverage.is_empty());
    let coverage = coverage.with_context(|| format!("{} holds no LCOV or Cobertura lines", path.display()))?;
    let tracked = job.repo.git.lines(&["ls-files"])?;
    let modules = coverage.iter().filter_map(|(reported, lines)| {
        let same = tracked.iter().filter(|file| {
            Path::new(reported).ends_with(file) || Path::new(file).ends_with(reported.trim_start_matches("./"))
        });
        let file =
            same.min_by_key(|file| file.len().abs_diff(reported.len())).filter(|file| !kinds::is_test_file(file))?;
        let missed: Vec<_> = lines.iter().filter(|(_, ran)| !**ran).map(|(line, _)| line.to_string()).collect();
        (!missed.is_empty()).then(|| ((1000 * missed.len() / lines.len(), missed.len()), file, missed))
    });
    let Some((_, module, missed)) = modules.max_by_key(|(gap, ..)| *gap) else {
        return Ok(Outcome::Skip("every module is fully covered".into()));
    };
    let source =
        |file: &str| format!("{file}\n\n{:.40000}", crate::ci::file_at(&job.repo, "HEAD", file).unwrap_or_default());
    let stem = Path::new(module).file_stem().unwrap_or_default().to_string_lossy();
    let mut tests: Vec<_> = tracked
        .iter()
        .filter(|file| kinds::is_test_file(file) && Path::new(file).extension() == Path::new(module).extension())
        .collect();
    // Its own tests if it has any; otherwise one other, for the conventions.
    tests.sort_by_key(|file| !file.contains(&*stem));
    let shown = tests.iter().enumerate().take(4).filter(|(position, file)| *position == 0 || file.contains(&*stem));
    let prompt = job.instructions("nightly-tests.md")
        + &fenced("The least-covered module", &source(module))
        + &fenced("Lines that no test runs", &missed.join(" "));
    Ok(Outcome::Prompt(shown.fold(prompt, |prompt, (_, file)| prompt + &fenced("An existing test", &source(file)))))
}
