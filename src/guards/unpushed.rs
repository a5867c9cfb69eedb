//! A session that ends with commits on no remote.

use std::time::Duration;

use anyhow::Result;

use crate::base::text;
use crate::git::Repo;
use crate::git::history::Commit;
use crate::policy::{Finding, Guard};
use crate::world::World;

/// The finding, and the commits that it names.
pub fn check(world: &World) -> Result<Option<(Finding, Vec<String>)>> {
    let repo = world
        .repo_at(&world.cwd)
        .or_else(|| world.repo_at(world.project.roots().first()?));
    let Some(repo) = repo else { return Ok(None) };
    if repo.git.text(&["remote"])?.is_empty() {
        return Ok(None);
    }
    // Commit times are whole seconds.
    let start = world
        .session
        .start()
        .map(|start| start - Duration::from_millis(999));
    let current = world.git().current_branch(&repo);
    let mut branches = vec![current.clone().unwrap_or_else(|| "HEAD".into())];
    if let Some(start) = start {
        let recent = repo.git.lines(&[
            "for-each-ref",
            "--sort=-committerdate",
            "--count=20",
            "--format=%(refname:lstrip=2) %(worktreepath)",
            "refs/heads",
        ])?;
        // A branch checked out in another work tree belongs to another session.
        let idle = recent
            .iter()
            .filter_map(|line| Some(line.trim_end()).filter(|line| !line.contains(' ')));
        branches.extend(
            idle.filter(|branch| {
                repo.commits(&["-1", branch])
                    .is_ok_and(|tip| tip.iter().any(|tip| tip.time >= start))
            })
            .map(str::to_owned),
        );
    }
    let own = world.session.commits_made_in(&repo.root);
    let (mut reports, mut ids) = (Vec::new(), Vec::new());
    for branch in branches
        .iter()
        .filter(|branch| repo.commit_of(branch).is_some())
    {
        let mut commits = repo.commits(&[branch, "--not", "--remotes"])?;
        commits.retain(|commit| {
            let is_the_sessions = match &own {
                Some(own) => own.contains(&commit.id),
                None => start.is_none_or(|start| commit.time >= start),
            };
            is_the_sessions && !ids.contains(&commit.id)
        });
        if !commits.is_empty()
            && can_tell(&repo, branch)
            && !repo.was_absorbed(branch, &repo.remote_trunks()?)?
        {
            reports.push(format!(
                "{branch} has {}",
                text::list(commits.iter().map(Commit::title))
            ));
            ids.extend(commits.into_iter().map(|commit| commit.id));
        }
    }
    let instead = "If you were asked to push, push a feature branch now. Otherwise tell the user \
        that these commits exist only here.";
    Ok((!ids.is_empty()).then(|| {
        (
            Finding::new(
                Guard::Unpushed,
                "commits",
                format!("commits are on no remote: {}", reports.join("; ")),
                instead,
            ),
            ids,
        )
    }))
}

/// A single-branch clone keeps no record of pushes to other branches.
fn can_tell(repo: &Repo, branch: &str) -> bool {
    let refspecs = repo
        .git
        .text(&["config", "--get-regexp", r"^remote\..*\.fetch$"])
        .unwrap_or_default();
    refspecs.contains("refs/heads/*") || refspecs.contains(&format!("refs/heads/{branch}:"))
}
