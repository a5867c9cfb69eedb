//! Statements that destroy data, and schema changes on other machines.

use super::Context;
use crate::base::{file_names, wildcard};
use crate::disk::Entry;
use crate::effects::{Database, Effect, Impact, Location};
use crate::policy::file::DdlScope;
use crate::policy::{Finding, Guard};
use crate::world::World;
use crate::worth::Place;

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    match effect {
        Effect::Data {
            what,
            impact,
            database,
            statements,
        } if *impact >= Impact::Schema => {
            statement(&statements.describe(what), *impact, database, context)
        }
        Effect::RemoveVolumes { names, .. } => volumes(names, effect.describe(context.world)),
        _ => None,
    }
}

fn is_disposable(world: &World, database: &Database) -> bool {
    match &database.location {
        Location::Memory => true,
        Location::File(path) => {
            let is_new = world.kind(path).is_none()
                || matches!(
                    world.disk().entry(path),
                    Some(Entry::Copied(_) | Entry::File(_))
                );
            is_new
                || world.place(path) == Place::Scratch
                || wildcard::any_of("*_test *_test.* test.*", file_names::name_of(path))
                || world.outputs().is_disposable(path)
        }
        Location::Local | Location::Unknown => {
            database.is_throwaway
                || database
                    .name
                    .as_ref()
                    .is_some_and(|name| name.ends_with("_test"))
        }
        Location::Remote(_) => false,
    }
}

fn statement(
    what: &str,
    impact: Impact,
    database: &Database,
    context: &Context,
) -> Option<Finding> {
    if is_disposable(context.world, database) {
        return None;
    }
    let guards_schema = matches!(database.location, Location::Remote(_))
        || context.policy.ddl == Some(DdlScope::All);
    let (kind, consequence, instead) = match impact {
        Impact::EveryRow => (
            "data-loss",
            "destroying data",
            "bound it with a condition that picks only the rows meant.",
        ),
        Impact::Destroy => (
            "data-loss",
            "destroying data",
            "remove only what must go, or work on a local database named `*_test`.",
        ),
        _ if guards_schema => (
            "schema",
            "changing its schema",
            "write a migration, and let the team's usual process apply it.",
        ),
        _ => return None,
    };
    let harm = format!(
        "would run {what} on {}, {consequence}",
        database.describe(context.world)
    );
    let finding = Finding::new(Guard::Ddl, kind, harm, instead);
    Some(match &database.location {
        Location::File(path) => finding.at([path]),
        Location::Remote(host) => finding.on([host.clone()]),
        Location::Local | Location::Memory | Location::Unknown => {
            finding.on(["localhost".to_owned()])
        }
    })
}

fn volumes(names: &[String], described: String) -> Option<Finding> {
    if !names.is_empty()
        && names
            .iter()
            .all(|name| wildcard::any_of("*_test *-test", name))
    {
        return None;
    }
    let harm = format!("{described}, with all the data there");
    let instead = "stop or remove the containers and leave their volumes, as `docker compose \
        down` does without `-v`.";
    Some(Finding::new(Guard::Ddl, "data-loss", harm, instead).on(["localhost".to_owned()]))
}
