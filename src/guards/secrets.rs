//! Secrets that would reach the agent's context, another host or git.

use super::Context;
use crate::effects::{Effect, GitEffect, How};
use crate::policy::{Finding, Guard};
use crate::world::tokens;

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    let world = context.world;
    let finding = |kind, harm, instead| Finding::new(Guard::Secrets, kind, harm, instead);
    let file_of =
        |source: &str| source.strip_prefix("~/").map_or_else(|| world.cwd.join(source), |below| world.home.join(below));
    match effect {
        Effect::Reveal(source) => {
            let instead = "read only the names (`cut -d= -f1 FILE`), or pass the secret to the program that needs it without printing it.";
            Some(
                finding("reveal", format!("would put a secret from {source} into your context"), instead)
                    .at([&file_of(source)]),
            )
        }
        Effect::Send { secret, host } => Some(
            finding("send", format!("would send {secret} to {host}"), "leave credential files out.")
                .at([&file_of(secret)])
                .on([host.clone()]),
        ),
        Effect::Git(GitEffect::Stage(path)) => {
            world.content(path).secret(world)?;
            Some(
                finding(
                    "stage",
                    format!("would stage the credential file {}", world.show(path)),
                    "add it to .gitignore, and commit a template without values.",
                )
                .at([path]),
            )
        }
        Effect::Write { path, how: How::Replace | How::Append | How::Edit, content } if !content.copied => {
            let what = tokens::find_new(&content.text(world), || world.read(path).unwrap_or_default())?;
            let harm = format!("would write {what} into {}, which git would track", world.show(path));
            world.would_be_tracked(path).then(|| {
                finding("token", harm, "keep it in an ignored file or the environment, and write a placeholder here.")
                    .at([path])
            })
        }
        _ => None,
    }
}
