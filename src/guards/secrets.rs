//! Secrets that would reach the agent's context, another host or git.

use super::Context;
use crate::effects::{Effect, GitEffect, How};
use crate::policy::{Finding, Guard};
use crate::world::tokens;

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    let world = context.world;
    let finding = |kind, harm, instead| Finding::new(Guard::Secrets, kind, harm, instead);

    match effect {
        Effect::Reveal(source) => {
            let instead = "read only the names (`cut -d= -f1 FILE`), or pass the secret to the \
                program that needs it without printing it.";
            Some(
                finding(
                    "reveal",
                    format!(
                        "would put a secret from {} into your context",
                        source.describe(world)
                    ),
                    instead,
                )
                .at(source.file()),
            )
        }
        Effect::Send { secret, host } => Some(
            finding(
                "send",
                format!("would send {} to {host}", secret.describe(world)),
                "leave credential files out.",
            )
            .at(secret.file())
            .on([host.clone()]),
        ),
        Effect::Git(GitEffect::Stage(path)) => {
            world.content(path).secret(world)?;
            if world
                .committed_text(path)
                .is_some_and(|committed| Some(committed) == world.read(path))
            {
                return None;
            }
            Some(
                finding(
                    "stage",
                    format!("would stage the credential file {}", world.show(path)),
                    "add it to .gitignore, and commit a template without values.",
                )
                .at([path]),
            )
        }
        Effect::Write {
            path,
            how: How::Replace | How::Append | How::Edit,
            content,
        } if !content.copied => {
            let what = tokens::find_new(&content.text(world), || {
                world.read(path).unwrap_or_default()
            })?;
            let harm = format!(
                "would write {what} into {}, which git would track",
                world.show(path)
            );
            world.would_be_tracked(path).then(|| {
                finding(
                    "token",
                    harm,
                    "keep it in an ignored file or the environment, and write a placeholder here.",
                )
                .at([path])
            })
        }
        _ => None,
    }
}
