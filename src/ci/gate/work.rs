//! Whether the repository changed as it should have, and only so.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Class, Failure, Gate, dependencies, test_strength};
use crate::base::{text, wildcard};
use crate::ci::changes::Changes;
use crate::policy::{PolicyFile, Profile};
use crate::secrets::tokens;
use crate::world::{Scene, World};
use crate::worth::path_list;

pub fn check(
    changes: &Changes,
    gate: &Gate,
    profile: Profile,
    policy: &PolicyFile,
) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    let mut fail =
        |check, message: String| failures.push(Failure::new(Class::Check, check, message));
    for glob in gate.expect.iter().filter(|glob| {
        !changes
            .paths
            .iter()
            .any(|path| wildcard::covers(glob, path))
    }) {
        fail("expect", format!("nothing matching {glob} changed"));
    }
    if gate.expect_any && changes.paths.is_empty() {
        fail("expect", "nothing changed".into());
    }
    for path in &changes.paths {
        let before = changes.before(path);
        let is_allowed = gate.allow.is_empty()
            || path_list::covers_relative(&gate.allow, path)
            || path_list::covers_relative(&gate.expect, path);
        let versions = || [before.clone(), changes.after(path)].map(Option::unwrap_or_default);
        match policy.forbids(
            profile,
            path,
            || before.is_some() || !gate.allow.is_empty(),
            versions,
        ) {
            _ if gate.no_changes || profile.is_read_only() => {
                fail("no-changes", format!("{path} changed, and nothing may"))
            }
            _ if !is_allowed => fail(
                "allow",
                format!("{path} changed, outside the allowed paths"),
            ),
            Some(why) => fail(
                "profile",
                format!("{path} changed: for the {} profile, {why}", profile.name()),
            ),
            None => {}
        }
        let file = changes.repo.root.join(text::to_path(path));
        if file.is_symlink() && (!gate.allow.is_empty() || profile != Profile::Interactive) {
            let target =
                crate::base::dirs::real(&file.parent().unwrap_or(&file).join(file.read_link()?));
            if !target.starts_with(&changes.repo.root)
                || target.starts_with(changes.repo.root.join(".git"))
            {
                fail(
                    "allow",
                    format!("{path} is a link that leads out of the working tree"),
                );
            }
        }
        let (before, mut added) = (before.unwrap_or_default(), BTreeSet::new());
        for after in if dependencies::is_manifest(path) {
            changes.versions(path)
        } else {
            BTreeSet::new()
        } {
            match dependencies::added(path, &before, &after) {
                Ok(names) => added.extend(names),
                Err(error) => fail("dependency", format!("{path} cannot be read: {error}")),
            }
        }
        for name in added.iter().filter(|name| {
            !policy
                .gate
                .allowed_dependencies
                .iter()
                .any(|allowed| wildcard::matches(allowed, name))
        }) {
            fail(
                "dependency",
                format!("{path} adds {name}, which is not in gate.allowed_dependencies"),
            );
        }
        if let Some(how) = (profile == Profile::Fix)
            .then(|| {
                test_strength::weakening(path, &before, &changes.after(path).unwrap_or_default())
            })
            .flatten()
        {
            fail("tests", format!("{path} {how}"));
        }
    }
    let world = World::new(Scene::at(&changes.repo.root));
    for path in changes
        .paths
        .iter()
        .cloned()
        .chain(changes.ever_committed()?)
        .collect::<BTreeSet<_>>()
    {
        let before = changes.before(&path);
        let is_new_credential = before.is_none()
            && world
                .content(&changes.repo.root.join(&path))
                .secret()
                .is_some();
        let token = changes
            .versions(&path)
            .iter()
            .find_map(|after| tokens::find_new(after, || before.clone().unwrap_or_default()));
        if let Some(what) = token.or(is_new_credential.then_some("credentials")) {
            fail("secret", format!("{path} adds {what}"));
        }
    }
    Ok(failures)
}
