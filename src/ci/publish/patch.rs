//! A gated patch: checked again, then pushed as a fix or opened as a pull request. None of it is run.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use serde_json::{Value, json};

use super::Publish;
use crate::ci::changes::Changes;
use crate::ci::gate::{Gate, work};
use crate::ci::github::GitHub;
use crate::ci::result::Run;
use crate::ci::{FIX_TRAILER, actions, markdown};
use crate::policy::Profile;
use crate::state::plans::Plan;
use crate::world::git::{Repo, program};

pub fn publish(
    options: &Publish,
    file: &Path,
    run: Option<&Run>,
    github: &GitHub,
    repo: &Repo,
    event: &Value,
) -> Result<u8> {
    let patch = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let plan = options.plan.as_deref().map(Plan::load).transpose()?;
    let account = markdown::plain(
        plan.as_ref().map(|plan| &*plan.text).or(run.and_then(|run| run.last().result.as_deref())).unwrap_or_default(),
        8000,
    );
    let (head, failed_run) = (crate::ci::commit(repo, "HEAD")?, &event["workflow_run"]);
    let number = failed_run["pull_requests"][0]["number"].as_u64();
    let pull = number.map(|number| github.get(&format!("/pulls/{number}"))).transpose()?;
    if pull.as_ref().is_some_and(|pull| pull["head"]["sha"] != head.as_str()) {
        println!("not published: {head:.7} is no longer the head");
        return Ok(0);
    }
    if patch.is_empty() {
        println!("the patch is empty");
        let comment = format!("CI fails at {head:.7}, and the fix needs a person's judgement.\n\n{account}");
        return number
            .map_or(Ok(()), |number| github.keep_comment(number, "<!-- hookgate:judgement -->", &comment))
            .map(|()| 0);
    }
    let default_branch = event["repository"]["default_branch"].as_str();
    let trusted =
        default_branch.and_then(|branch| repo.commit_of(&format!("origin/{branch}"))).unwrap_or_else(|| head.clone());
    let policy = crate::ci::policy_at(repo, &trusted)?;
    let gate = Gate {
        allow: plan
            .as_ref()
            .map(|plan| plan.approved().map(|approval| approval.scope.clone()))
            .transpose()?
            .unwrap_or_default(),
        ..Gate::default()
    };
    let profile = if plan.is_some() { Profile::Interactive } else { options.profile };
    let own_files: Vec<_> =
        [Some(file), options.result.as_deref(), options.plan.as_deref()].into_iter().flatten().collect();
    // `apply --index` takes a file whose times have changed for an edited one.
    repo.git.fed(&["update-index", "-q", "--refresh"], &[])?;
    repo.git.fed(&["apply", "--index"], &patch).context("the patch does not apply")?;
    let checked = Changes::since(repo, &head, &own_files)
        .and_then(|changes| Ok((work::check(&changes, &gate, profile, &policy)?, repo.git.text(&["write-tree"])?)));
    repo.git.fed(&["apply", "--index", "--reverse"], &patch)?;
    let (failures, tree) = checked?;
    for failure in failures.iter() {
        actions::print_inert(&format!("failed {}: {}", failure.check, failure.message));
    }
    if !failures.is_empty() {
        return Ok(1);
    }
    let run_id = std::env::var("GITHUB_RUN_ID").unwrap_or_else(|_| format!("{head:.7}"));
    let (branch, title) = match &pull {
        Some(pull) => {
            ensure!(pull["head"]["repo"]["full_name"] == github.repository, "the pull request comes from a fork");
            (pull["head"]["ref"].as_str().unwrap_or_default().to_owned(), "fix(ci): repair a mechanical failure")
        }
        None if plan.is_some() => (format!("hookgate/plan-{run_id}"), "Carry out the approved plan"),
        None => (format!("hookgate/{}-{run_id}", profile.name()), "Add tests for the least-covered module"),
    };
    ensure!(Some(branch.as_str()) != default_branch, "a fix is never pushed to the default branch");
    let message =
        if pull.is_some() { format!("{title}\n\n{FIX_TRAILER} {}", failed_run["id"]) } else { title.to_owned() };
    push(github, repo, policy.ci.app_name.as_deref().unwrap_or("hookgate"), &tree, &message, &branch)?;
    if pull.is_none() {
        let base = default_branch
            .map(str::to_owned)
            .or_else(|| std::env::var("GITHUB_REF_NAME").ok())
            .context("the event names no default branch")?;
        let cost = run.map_or(0.0, |run| run.last().total_cost_usd) + plan.as_ref().map_or(0.0, |plan| plan.cost_usd);
        github.write("POST", "/pulls", &json!({ "title": title, "head": branch, "base": base, "body": format!("{account}\n\nThis cost ${cost:.2}.") }))?;
    }
    Ok(0)
}

fn push(github: &GitHub, repo: &Repo, app: &str, tree: &str, message: &str, branch: &str) -> Result<()> {
    if github.dry_run {
        actions::print_inert(&format!("would push to {branch}: {message}"));
        return Ok(());
    }
    let name = format!("{}[bot]", app.trim_end_matches("[bot]"));
    let identity = [format!("user.name={name}"), format!("user.email={name}@users.noreply.github.com")];
    let commit =
        repo.git.text(&["-c", &identity[0], "-c", &identity[1], "commit-tree", tree, "-p", "HEAD", "-m", message])?;
    let credential = base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{}", github.token));
    let mut git = repo.git.command();
    git.env("GIT_ALLOW_PROTOCOL", "https:http:file")
        .env("HOOKGATE_HEADER", format!("Authorization: Basic {credential}"));
    program::run(git.args([
        "--config-env=http.extraHeader=HOOKGATE_HEADER",
        "push",
        "origin",
        &format!("{commit}:refs/heads/{branch}"),
    ]))?;
    actions::print_inert(&format!("pushed {commit:.7} to {branch}"));
    Ok(())
}
