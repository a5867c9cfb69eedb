//! In plan mode and under a read-only profile, only what is known to be a read passes.

use super::Context;
use crate::agents::claude;
use crate::effects::{Effect, Location};
use crate::policy::{Finding, Guard};
use crate::worth::Place;

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    if !(context.is_plan_mode || context.profile.is_read_only()) || !effect.changes_something() {
        return None;
    }
    let world = context.world;
    let paths = effect.changed_paths();
    let is_free = |path: &std::path::Path| {
        world.place(path) == Place::Scratch || claude::is_own_note(world, path)
    };
    let passes = match effect {
        Effect::Data { database, .. } => {
            matches!(&database.location, Location::File(path) if is_free(path))
                || database.location == Location::Memory
        }
        _ => !paths.is_empty() && paths.iter().all(|path| is_free(path)),
    };
    let (kind, harm) = match effect {
        Effect::Unknown(gap) => ("unknown", format!("is not known to be a read ({gap})")),
        _ => ("write", effect.describe(world)),
    };
    let instead =
        "describe the change in your plan or answer; scratch files may go in the temp directory.";
    (!passes).then(|| {
        Finding::new(
            Guard::ReadOnly,
            kind,
            format!("{harm}, and this session is read-only"),
            instead,
        )
        .at(paths)
    })
}
