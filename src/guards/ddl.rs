//! Statements that destroy data, and schema changes on other machines.

use super::Context;
use crate::effects::{Effect, Impact, Location};
use crate::policy::file::DdlScope;
use crate::policy::{Finding, Guard};
use crate::world::{Entry, Place, kinds, pattern};

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    let world = context.world;
    let Effect::Data { what, impact: impact @ (Impact::Schema | Impact::Destroy), database } = effect else {
        return None;
    };
    let is_disposable = match &database.location {
        Location::Memory => true,
        Location::File(path) => {
            let is_new =
                world.kind(path).is_none() || matches!(world.entry(path), Some(Entry::Copied(_) | Entry::File(_)));
            is_new
                || world.place(path) == Place::Scratch
                || pattern::any_of("*_test *_test.* test.*", kinds::name_of(path))
                || world.is_listed(&world.rules.disposable, path)
        }
        Location::Local => database.name.as_ref().is_some_and(|name| name.ends_with("_test")),
        Location::Remote(_) => false,
    };
    let (host, file) = match &database.location {
        Location::Remote(host) => (Some(host.clone()), None),
        Location::File(path) => (None, Some(path)),
        _ => (Some("localhost".to_owned()), None),
    };
    let is_remote = matches!(database.location, Location::Remote(_));
    let (kind, consequence, instead) = match impact {
        _ if is_disposable => return None,
        Impact::Destroy => {
            ("data-loss", "destroying data", "bound it with a WHERE, or work on a copy or a `*_test` database.")
        }
        _ if is_remote || context.policy.ddl == Some(DdlScope::All) => {
            ("schema", "changing its schema", "write a migration, and let the team's usual process apply it.")
        }
        _ => return None,
    };
    Some(
        Finding::new(
            Guard::Ddl,
            kind,
            format!("would run {what} on {}, {consequence}", database.describe(world)),
            instead,
        )
        .on(host)
        .at(file),
    )
}
