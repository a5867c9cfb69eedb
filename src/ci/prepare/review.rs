//! The reviewer's prompt: the criteria, the whole diff and the findings already posted.

use anyhow::{Context, Result, ensure};

use super::{Job, Outcome};
use crate::base::{file_names, wildcard};
use crate::ci::github::GitHub;
use crate::ci::markdown::fenced;
use crate::ci::publish;
use crate::worth::path_list;

const LOCK_FILES: &str =
    "*.lock *.lockb package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum packages.lock.json";
const MAX_DIFF_BYTES: usize = 2 << 20;

pub fn prepare(job: &Job) -> Result<Outcome> {
    let pull = &job.event["pull_request"];
    if let Some(reason) = job.reason_to_skip(pull) {
        return Ok(Outcome::Skip(reason));
    }
    let head = crate::ci::commit(&job.repo, pull["head"]["sha"].as_str().unwrap_or_default())?;
    let base = job
        .repo
        .git
        .text(&["merge-base", &job.trusted, &head])
        .context("the merge base does not resolve; check out with `fetch-depth: 0`")?;
    // `--text`, or the pull request could hide a file by marking it binary in .gitattributes.
    let raw = job.repo.git.bytes(&[
        "diff-tree",
        "-p",
        "-M",
        "--text",
        "--no-ext-diff",
        "--no-textconv",
        &base,
        &head,
    ])?;
    let raw = String::from_utf8_lossy(&raw);
    let files = raw.split("\ndiff --git ").map(|file| {
        let heading = file.lines().next().unwrap_or_default();
        let path = heading.rsplit(" b/").next().unwrap_or_default();
        let is_left_out = wildcard::any_of(LOCK_FILES, file_names::name_of(path.as_ref()))
            || path_list::covers_relative(&job.policy.ci.review_exclude, path);
        if is_left_out || file.contains('\0') {
            format!("{heading}\n(changed, and not shown)")
        } else {
            file.to_owned()
        }
    });
    let diff = files.collect::<Vec<_>>().join("\ndiff --git ");
    ensure!(
        diff.len() <= MAX_DIFF_BYTES,
        "the diff is larger than 2 MiB, too large to review whole; split the pull request"
    );
    if diff.is_empty() {
        return Ok(Outcome::Skip("the pull request changes nothing".into()));
    }
    let posted = publish::posted_findings(
        &GitHub::from_env(false)?,
        pull["number"]
            .as_u64()
            .context("the event has no pull request number")?,
    )?;
    let description = format!(
        "{}\n\n{}",
        pull["title"].as_str().unwrap_or_default(),
        pull["body"].as_str().unwrap_or_default()
    );
    let data = [
        ("Pull request", description),
        ("Findings already posted", posted),
        ("Diff", diff),
    ];
    Ok(Outcome::Prompt(data.iter().fold(
        job.instructions("review.md"),
        |prompt, (title, text)| prompt + &fenced(title, text),
    )))
}
