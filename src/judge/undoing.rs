//! An agent may undo, but never to change what self-protection guards.

use crate::base::text;
use crate::disk::{Stream, read_regular};
use crate::effects::{Effect, How, Undo};
use crate::guards::{Context, rules, self_protection};
use crate::net::choice;
use crate::net::restore::Item;
use crate::policy::{Guard, Level, PolicyFile, Profile};
use crate::world::World;

/// What the undo would write.
pub fn writes_of(undo: &Undo, world: &World) -> Vec<Effect> {
    let candidates = choice::candidates(undo, world);
    let snapshots = match choice::choose(undo, world, &candidates) {
        Ok(snapshot) => vec![snapshot],
        Err(_) if undo.id.as_deref().is_some_and(|id| !text::is_known(id)) => {
            candidates.iter().collect()
        }
        // The call's earlier steps may yet make a snapshot of it.
        Err(_) => {
            let write = |path| Effect::Write {
                path,
                how: How::Amend,
                content: Stream::default(),
            };
            return Vec::from_iter(undo.file.clone().map(write));
        }
    };
    let items = snapshots
        .into_iter()
        .flat_map(|snapshot| choice::items(undo, world, snapshot));
    items.map(|(item, _)| write_of(&item)).collect()
}

fn write_of(item: &Item) -> Effect {
    let copy = item.content.clone();
    Effect::Write {
        path: item.path.clone(),
        how: How::Replace,
        content: Stream::later(move || {
            String::from_utf8_lossy(&read_regular(&copy).unwrap_or_default()).into_owned()
        }),
    }
}

/// For an undo that no hook has seen, such as one in a compiled program.
pub fn is_guarded(item: &Item, world: &World, policy: &PolicyFile) -> bool {
    let context = Context {
        world,
        policy,
        tool: "",
        profile: Profile::Interactive,
        is_plan_mode: false,
        plan_scope: None,
        transcript: None,
        rules: rules::Compiled::new(&[]),
        writes_of_undo: writes_of,
    };
    policy.level(Guard::SelfProtection) == Level::Block
        && self_protection::check(&write_of(item), &context).is_some()
}
