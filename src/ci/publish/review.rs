//! Findings as one review, each posted once, and one summary comment that is kept up to date.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::text;
use crate::ci::github::{GitHub, Refused};
use crate::ci::markdown::{plain_line, with_code};
use crate::ci::result::Run;
use crate::git::Repo;

const FINDING_MARK: &str = "<!-- hookgate:finding ";
pub const SUMMARY_MARK: &str = "<!-- hookgate:summary -->";
const DISMISS: &str = "hookgate dismiss ";
/// GitHub takes 65,536 characters.
const MAX_BODY: usize = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Deserialize)]
struct Review {
    verdict: String,
    #[serde(default)]
    summary: String,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    file: String,
    line: usize,
    severity: Severity,
    #[serde(default)]
    kind: String,
    reason: String,
}

impl Finding {
    /// Names the finding by its line's text, which survives a move and a rewording; `None` if there is no such line.
    fn mark(&self, repo: &Repo, head: &str) -> Option<String> {
        let source = crate::ci::file_at(repo, head, &self.file)?;
        let lines: Vec<_> = source.lines().map(str::trim).take(self.line).collect();
        let line = lines.get(self.line.checked_sub(1)?)?;
        let occurrence = lines.iter().filter(|other| *other == line).count();
        Some(format!(
            "{FINDING_MARK}{:.16} -->",
            text::sha256(format!(
                "{}\0{}\0{occurrence}\0{line}",
                self.file, self.kind
            ))
        ))
    }

    fn body(&self, mark: &str) -> String {
        format!(
            "**{:?}** {}:{}: {}\n\n<sub>If this is wrong, reply `{DISMISS}{}` and request a \
                review.</sub>\n{mark}\n\n",
            self.severity,
            plain_line(&self.file, 300),
            self.line,
            with_code(&self.reason, 2000),
            id_in(mark)
        )
    }
}

fn id_in(mark: &str) -> &str {
    &mark[FINDING_MARK.len()..][..8]
}

/// The ids of the findings that someone with write access has dismissed.
fn dismissed(github: &GitHub, number: u64) -> Result<HashSet<String>> {
    let mut ids = HashSet::new();
    let comments = [
        github.list(&format!("/issues/{number}/comments"))?,
        github.list(&format!("/pulls/{number}/comments"))?,
    ];
    for comment in comments.iter().flatten() {
        let lines = comment["body"].as_str().unwrap_or_default().lines();
        let named: Vec<_> = lines
            .filter_map(|line| {
                line.trim_start_matches([' ', '`'])
                    .strip_prefix(DISMISS)?
                    .get(..8)
            })
            .collect();
        if !named.is_empty() && github.may_write(&comment["user"])? {
            ids.extend(named.into_iter().map(str::to_owned));
        }
    }
    Ok(ids)
}

pub fn posted_findings(github: &GitHub, number: u64) -> Result<String> {
    let posts = [
        github.posted_by_bots(&format!("/pulls/{number}/comments"))?,
        github.posted_by_bots(&format!("/pulls/{number}/reviews"))?,
    ];
    Ok(posts
        .iter()
        .flatten()
        .filter_map(|post| post["body"].as_str())
        .filter(|body| body.contains(FINDING_MARK))
        .collect::<Vec<_>>()
        .join("\n"))
}

fn is_in_diff(files: &[Value], finding: &Finding) -> bool {
    let patch = files
        .iter()
        .find(|file| file["filename"] == finding.file)
        .and_then(|file| file["patch"].as_str())
        .unwrap_or_default();
    let hunks = patch
        .lines()
        .filter(|line| line.starts_with("@@ "))
        .filter_map(|header| {
            let range = header.split(' ').nth(2)?.trim_start_matches('+');
            let (start, length) = range.split_once(',').unwrap_or((range, "1"));
            Some((start.parse::<usize>().ok()?, length.parse::<usize>().ok()?))
        });
    hunks
        .into_iter()
        .any(|(start, length)| (start..start + length).contains(&finding.line))
}

/// Posts the findings that fit in one review, and leaves the rest for the next push.
fn post(
    github: &GitHub,
    number: u64,
    head: &str,
    inline: &[(&Finding, String)],
    elsewhere: &[(&Finding, String)],
) -> Result<()> {
    let mut body = "hookgate review\n\n".to_owned();
    for text in elsewhere.iter().map(|(finding, mark)| finding.body(mark)) {
        body.push_str(if body.len() + text.len() <= MAX_BODY {
            &text
        } else {
            ""
        });
    }
    let comments: Vec<_> = inline.iter().map(|(finding, mark)| json!({ "path": finding.file, "line": finding.line, "side": "RIGHT", "body": finding.body(mark) })).collect();
    github.write(
        "POST",
        &format!("/pulls/{number}/reviews"),
        &json!({ "commit_id": head, "event": "COMMENT", "body": body, "comments": comments }),
    )
}

pub fn publish(
    run: &Run,
    fail_on: Option<Severity>,
    github: &GitHub,
    repo: &Repo,
    pull: &Value,
) -> Result<u8> {
    let review = Review::deserialize(
        run.structured_output()
            .context("the run gave no structured_output")?,
    )
    .context("the structured_output is not a review")?;
    let number = pull["number"]
        .as_u64()
        .context("the event is not a pull request's")?;
    let head = crate::ci::commit(repo, pull["head"]["sha"].as_str().unwrap_or_default())?;
    if github.get(&format!("/pulls/{number}"))?["head"]["sha"] != head.as_str() {
        println!("not published: {head:.7} is no longer the head");
        return Ok(0);
    }
    let real: Vec<_> = review
        .findings
        .iter()
        .filter_map(|finding| Some((finding, finding.mark(repo, &head)?)))
        .collect();
    let (posted, mut seen) = (posted_findings(github, number)?, HashSet::new());
    let new: Vec<_> = real
        .iter()
        .filter(|(finding, mark)| !posted.contains(mark) && seen.insert((mark, &finding.reason)))
        .cloned()
        .collect();
    if !new.is_empty() {
        let files = github.list(&format!("/pulls/{number}/files"))?;
        let (inline, elsewhere): (Vec<_>, Vec<_>) = new
            .iter()
            .cloned()
            .partition(|(finding, _)| is_in_diff(&files, finding));
        match post(github, number, &head, &inline, &elsewhere) {
            // One line that GitHub will not place fails the whole review.
            Err(error)
                if matches!(error.downcast_ref(), Some(Refused(422, _))) && !inline.is_empty() =>
            {
                post(github, number, &head, &[], &new)?
            }
            posted => posted?,
        }
    }
    let mut severe: Vec<_> = real
        .iter()
        .filter(|(finding, _)| fail_on.is_some_and(|threshold| finding.severity >= threshold))
        .collect();
    let severe_count = severe.len();
    if severe_count > 0 {
        let dismissed = dismissed(github, number)?;
        severe.retain(|(_, mark)| !dismissed.contains(id_in(mark)));
    }
    let blocking = severe.len();
    let counts = format!(
        "{}: {} new, {blocking} blocking. {} more named no real line and were dropped.",
        text::count(real.len(), "finding"),
        new.len(),
        review.findings.len() - real.len()
    );
    let verdict = match (blocking, severe_count) {
        (0, 0) => plain_line(&review.verdict, 40),
        (0, dismissed) => format!("pass, with {dismissed} dismissed"),
        _ => "fail".into(),
    };
    github.keep_comment(
        number,
        SUMMARY_MARK,
        &format!(
            "### hookgate review of {head:.7}: {verdict}\n\n{}\n\n{counts}",
            with_code(&review.summary, 4000)
        ),
    )?;
    println!("{counts}");
    Ok((blocking > 0).into())
}
