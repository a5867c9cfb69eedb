//! The limits of an unattended run: where its profile or its approved plan lets it write, and that it may not push.

use std::path::Path;

use super::Context;
use crate::base::{file_names, text};
use crate::effects::{Effect, GitEffect, How, Written};
use crate::policy::scope::same_logic;
use crate::policy::{Finding, Guard, Profile};
use crate::worth::{Place, path_list};

const INSTEAD: &str = "stay within this run's limits, and say in your answer what else is needed.";

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    let profile = context.profile;
    let is_limited = profile != Profile::Interactive || context.plan_scope.is_some();
    if profile.is_read_only() || !(is_limited || context.policy.profiles.contains_key(&profile)) {
        return None;
    }
    if is_limited && matches!(effect, Effect::Git(GitEffect::Push { .. })) {
        return Some(Finding::new(
            Guard::Profile,
            "push",
            "would push, which only an interactive session may".into(),
            INSTEAD,
        ));
    }
    let rewritten = match effect {
        Effect::Git(GitEffect::Rewrite(rewrite)) => rewrite.files(),
        _ => Vec::new(),
    };
    effect
        .changed_paths()
        .into_iter()
        .chain(&rewritten)
        .find_map(|path| {
            let why = objection(effect, path, context)?;
            let limit = if context.plan_scope.is_some() {
                "this run".to_owned()
            } else {
                format!("the {} profile", profile.name())
            };
            Some(
                Finding::new(
                    Guard::Profile,
                    "write",
                    format!(
                        "would change {}: for {limit}, {why}",
                        context.world.show(path)
                    ),
                    INSTEAD,
                )
                .at([path]),
            )
        })
}

fn objection(effect: &Effect, path: &Path, context: &Context) -> Option<&'static str> {
    let world = context.world;
    let is_client_state = crate::agents::claude::is_own_note(world, path);
    if world.place(path) == Place::Scratch
        || is_client_state
        || matches!(
            effect.written(),
            Some(Written {
                how: How::MakeDir,
                ..
            })
        )
    {
        return None;
    }
    let Some(root) = world.project.work_tree_of(path) else {
        return (context.profile != Profile::Interactive || context.plan_scope.is_some())
            .then_some("a path outside the project");
    };
    let repo = world.repo_at(path);
    let is_output = path
        .ancestors()
        .take_while(|dir| dir != root)
        .any(file_names::is_named_like_output)
        || file_names::is_litter(path)
        || file_names::is_log(path);
    if is_output
        && repo
            .as_ref()
            .is_some_and(|repo| world.or_report(repo.is_ignored(path)))
    {
        return None;
    }
    let relative = world.style.spell(path.strip_prefix(root).ok()?);
    let keeps_logic = || match effect.written() {
        Some(Written {
            how: How::Edit | How::Replace,
            content,
            ..
        }) => same_logic(&world.content(path).text(), &content.text()),
        _ => false,
    };
    let versions = || {
        let before = world.content(path).text();
        let after = match effect.written() {
            Some(Written {
                how: How::Edit | How::Replace,
                content,
                ..
            }) => content.text(),
            Some(Written {
                how: How::Append,
                content,
                ..
            }) => before.clone() + &content.text(),
            _ => text::UNKNOWN.to_string(),
        };
        [before, after]
    };
    match context.plan_scope {
        Some(scope) if !path_list::covers_relative(scope, &relative) => {
            Some("a path outside the approved plan")
        }
        _ if context.profile == Profile::Fix
            && file_names::is_test_file(&relative)
            && !file_names::is_snapshot(&relative)
            && !keeps_logic() =>
        {
            Some("a test's logic")
        }
        _ => context.policy.forbids(
            context.profile,
            &relative,
            || repo.is_some_and(|repo| !world.or_report(repo.tracked(path)).is_empty()),
            versions,
        ),
    }
}
