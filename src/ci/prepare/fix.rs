//! The fixer's prompt, from the failed jobs' logs, behind the loop guard.

use anyhow::Result;

use super::{Job, Outcome};
use crate::ci::FIX_TRAILER;
use crate::ci::github::GitHub;
use crate::ci::markdown::fenced;
use crate::secrets::redaction;

const LOG_TAIL_BYTES: usize = 20_000;
const MAX_JOBS: usize = 8;

/// What follows the runner's last error line is the noise of cleaning up.
fn up_to_last_error(log: &str) -> &str {
    let end_of_line = |start: usize| {
        log[start..]
            .find('\n')
            .map_or(log.len(), |length| start + length)
    };
    let end = log
        .rfind("##[error]")
        .map(end_of_line)
        .or_else(|| log.find("Post job cleanup."));
    &log[..end.unwrap_or(log.len())]
}

pub fn prepare(job: &Job) -> Result<Outcome> {
    let run = &job.event["workflow_run"];
    let skip = |reason: &str| Ok(Outcome::Skip(reason.to_owned()));
    if run["conclusion"] != "failure" {
        return skip("the run did not fail");
    }
    let Some(number) = run["pull_requests"][0]["number"].as_u64() else {
        return skip("the run is not for a pull request from this repository");
    };
    let github = GitHub::from_env(false)?;
    let pull = github.get(&format!("/pulls/{number}"))?;
    if let Some(reason) = job.reason_to_skip(&pull) {
        return skip(&reason);
    }
    if pull["head"]["sha"] != run["head_sha"] {
        return skip("the pull request has moved on since the run");
    }
    // From git, because the API lists the oldest commits first and stops at 250.
    let (newest, range) = (
        format!("--max-count={}", job.policy.ci.fix_lookback.unwrap_or(5)),
        format!(
            "{}..{}",
            job.trusted,
            crate::ci::commit(&job.repo, run["head_sha"].as_str().unwrap_or_default())?
        ),
    );
    let log = job
        .repo
        .git
        .text(&["log", "-z", "--format=%an <%ae> %cn%n%B", &newest, &range])?;
    let is_fix = |commit: &str| {
        let (author, message) = commit.split_once('\n').unwrap_or_default();
        (author.contains("[bot]") && message.starts_with("fix(ci):"))
            || message.lines().any(|line| line.starts_with(FIX_TRAILER))
    };
    if log.split('\0').any(is_fix) {
        return skip("an automatic fix was already tried (loop guard)");
    }
    let mut prompt = job.instructions("fix.md");
    for failed in github
        .list(&format!("/actions/runs/{}/jobs", run["id"]))?
        .iter()
        .filter(|job| job["conclusion"] == "failure")
        .take(MAX_JOBS)
    {
        // A job that never started has no log, and the others' logs still help.
        let log = github
            .text(&format!("/actions/jobs/{}/logs", failed["id"]))
            .unwrap_or_else(|_| "The log is not available.".into());
        let log = up_to_last_error(&log);
        let tail = &log[log.ceil_char_boundary(log.len().saturating_sub(LOG_TAIL_BYTES))..];
        prompt += &fenced(
            "A failed job's log",
            &redaction::redact(&format!("{}\n{tail}", failed["name"])),
        );
    }
    Ok(Outcome::Prompt(prompt))
}
