//! Statements that destroy data, and schema changes on other machines.

use super::Context;
use crate::base::{file_names, wildcard};
use crate::disk::{Entry, Harm};
use crate::effects::{Database, Effect, Impact, Location};
use crate::policy::file::DdlScope;
use crate::policy::{Finding, Guard};
use crate::world::{World, databases};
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

/// Searching the project's settings takes a few milliseconds, so it waits until a refusal depends on it.
fn with_what_the_settings_say(world: &World, database: &Database) -> Database {
    let is_open = database.is_the_applications && database.location == Location::Local;
    let named = is_open.then(|| databases::sole_one(world, &world.cwd)?.local());
    let named = named.flatten();
    match named.filter(|named| database.name.iter().all(|name| *name == named.name)) {
        Some(named) => Database {
            name: Some(named.name),
            engine: Some(named.engine),
            port: named.port,
            ..database.clone()
        },
        None => database.clone(),
    }
}

fn has_just_been_dumped(world: &World, database: &Database) -> bool {
    match &database.location {
        Location::File(path) => world.losses().is_backed_up(path, path, Harm::Overwrite),
        _ => database
            .on_this_machine()
            .is_some_and(|it| world.has_just_dumped(&it)),
    }
}

fn statement(
    what: &str,
    impact: Impact,
    database: &Database,
    context: &Context,
) -> Option<Finding> {
    let world = context.world;
    if is_disposable(world, database) {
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
    let database = &with_what_the_settings_say(world, database);
    if impact.loses_data() && has_just_been_dumped(world, database) {
        return None;
    }
    let harm = format!(
        "would run {what} on {}, {consequence}",
        database.describe(world)
    );
    let can_be_dumped = impact == Impact::Destroy && database.on_this_machine().is_some();
    let instead = match can_be_dumped {
        true => "dump the whole database to a file first, or remove only what must go.",
        false => instead,
    };
    let mut finding = Finding::new(Guard::Ddl, kind, harm, instead);
    if database.location == Location::Local {
        finding.database.clone_from(&database.name);
    }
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
