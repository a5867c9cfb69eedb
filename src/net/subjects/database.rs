//! A database on a PostgreSQL or MySQL server of this machine. It is held as a dump, and restored whole.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::effects::{Target, TargetKind};
use crate::guards::prod_gate;
use crate::net::Net;
use crate::net::model::{ServerState, State};
use crate::net::servers::route::{self, Route};
use crate::net::servers::{Docker, Failure, Server};
use crate::net::store::Store;
use crate::net::store::content::GONE;
use crate::platform::Opening;
use crate::world::databases::address::{Address, Host};
use crate::world::databases::{self, Finder, Found};

/// A container that has just started runs its server a moment later, so a closed door is tried so many times.
const TRIES_OF_A_DOOR: u8 = 3;
const TIME_TO_ANSWER_A_PERSON: Duration = Duration::from_secs(10);

/// Who is behind a door. Finding that out takes much longer than the question that follows.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KnownDoor {
    identity: i64,
    route: Option<Route>,
    tries: u8,
}

/// The project's databases, as these files, the environment and the policy name them, and the files that did.
pub fn find(net: Net, store: &Store, files: Option<Vec<PathBuf>>) -> (Vec<Found>, Vec<PathBuf>) {
    let (mut finder, mut telling) = (Finder::new(&store.root), Vec::new());
    for url in &net.limits.databases {
        finder.take_url(url);
    }
    if net.limits.find_databases != Some(false) && store.root != net.world.home {
        finder.take_environment();
        telling = files.unwrap_or_else(|| databases::sources(net.world, &store.root));
        // The person may have made one of these since the latest search.
        for usual in databases::ENV_FILES.map(|name| store.root.join(name)) {
            if !telling.contains(&usual) {
                telling.push(usual);
            }
        }
        telling.retain(|file| finder.take_file(file));
    }
    (finder.finish(), telling)
}

fn check_is_for_development(net: Net, found: &Found) -> Result<()> {
    let is_listed = |address: &Address| {
        let mut names = vec![address.name.clone(), format!("localhost:{}", address.port)];
        if let Host::Named(host) = &address.host {
            names.extend([host.clone(), format!("{host}:{}", address.port)]);
        }
        let mut targets = names
            .into_iter()
            .map(|it| Target::named(TargetKind::Database, it));
        targets.any(|target| prod_gate::is_production(&target, net.production))
    };
    ensure!(
        found.addresses.iter().all(|it| it.local().is_some()),
        "it is not on this machine"
    );
    ensure!(
        !found.is_named_as_production && !found.addresses.iter().any(is_listed),
        "it is named as production"
    );
    Ok(())
}

/// How to get to one database's server.
pub struct Connector<'a> {
    pub net: Net<'a>,
    pub store: &'a Store,
    pub docker: &'a Docker<'a>,
    /// What is known of its doors. Only those that are there now are left in it.
    pub doors: &'a mut Vec<KnownDoor>,
    /// It tries a closed door again, however often that has failed.
    pub always_retries: bool,
    pub time_to_answer: Duration,
}

impl Connector<'_> {
    /// The server with its signature, which is `None` if it has no such database.
    pub fn reach(&mut self, found: &Found) -> Result<(Server, Option<String>)> {
        check_is_for_development(self.net, found)?;
        let (earlier, mut failure) = (std::mem::take(self.doors), anyhow!(Failure::Down));
        for address in &found.addresses {
            for door in route::doors(address) {
                match self.enter(address, &door, &earlier) {
                    Ok(reached) => return Ok(reached),
                    Err(error) if Failure::Slow.caused(&error) => return Err(error),
                    Err(error) if Failure::Down.caused(&failure) => failure = error,
                    Err(_) => {}
                }
            }
        }
        Err(failure)
    }

    fn enter(
        &mut self,
        address: &Address,
        door: &route::Door,
        earlier: &[KnownDoor],
    ) -> Result<(Server, Option<String>)> {
        let identity = door.identity();
        let mut all = self.doors.iter().chain(earlier);
        let mut known = all
            .find(|it| it.identity == identity)
            .cloned()
            .unwrap_or(KnownDoor {
                identity,
                route: None,
                tries: 0,
            });
        // A service's door stays the same when its container is replaced.
        let through_known = known.route.clone().map(|route| self.ask(address, route));
        let outcome = match through_known {
            Some(Err(error)) if door.is_a_service() && !Failure::Slow.caused(&error) => {
                self.open(address, door, &mut known)
            }
            Some(outcome) => outcome,
            None if self.always_retries || known.tries < TRIES_OF_A_DOOR => {
                self.open(address, door, &mut known)
            }
            None => Err(Failure::Down.into()),
        };
        self.doors.retain(|it| it.identity != identity);
        self.doors.push(known);
        outcome
    }

    fn open(
        &self,
        address: &Address,
        door: &route::Door,
        known: &mut KnownDoor,
    ) -> Result<(Server, Option<String>)> {
        let route = door.route(address, self.docker);
        known.route = route.as_ref().ok().cloned();
        known.tries = if route.is_ok() {
            0
        } else {
            TRIES_OF_A_DOOR.min(known.tries + 1)
        };
        self.ask(address, route?)
    }

    fn ask(&self, address: &Address, route: Route) -> Result<(Server, Option<String>)> {
        let mut server = Server::new(address, route, &self.store.dir);
        server.deadline = Some(Instant::now() + self.time_to_answer);
        match server.signature() {
            Err(error) if Failure::NoSuchDatabase.caused(&error) => Ok((server, None)),
            signature => Ok((server, Some(signature?))),
        }
    }
}

pub fn are_same(one: &ServerState, other: &ServerState) -> bool {
    let dumps = one.dump.as_ref().zip(other.dump.as_ref());
    dumps.map_or(one.fingerprint == other.fingerprint, |(one, other)| {
        one.content == other.content && one.definitions == other.definitions
    })
}

/// Whether two states have the same rows and objects. A server may spell a definition anew when it loads it.
pub fn have_same_content(one: &State, other: &State) -> bool {
    let content = |state: &State| Some(state.dump()?.content.clone());
    content(one).is_some() && content(one) == content(other)
}

/// Whether `now` is on another server than `earlier` was, and so may be another project's database of the same name.
pub fn has_moved(earlier: &State, now: &State) -> bool {
    let both = earlier.database().zip(now.database());
    both.is_some_and(|(earlier, now)| earlier.server != now.server)
}

/// Why a state cannot be put back, if it cannot.
pub fn check(store: &Store, state: &State) -> Result<()> {
    match (state, state.object()) {
        (State::Absent, _) => Ok(()),
        (_, Some(object)) if store.has(object)? => Ok(()),
        (_, Some(_)) => bail!(GONE),
        (_, None) => bail!("the net has no dump of it"),
    }
}

fn dump_of(server: &Server, store: &Store, state: &State) -> Result<Option<File>> {
    let Some(object) = state.object() else {
        return Ok(None);
    };
    let mut dump = server.scratch_file()?;
    store.get(object, &mut dump)?;
    dump.flush()?;
    Ok(Some(dump))
}

/// Takes the database at `url` from the state `now`, which is saved, to `target`. `takes_newer_rows` where the person has
/// agreed to that: under a program that writes all the time there would never be a right moment.
pub fn restore(
    net: Net,
    store: &Store,
    url: &str,
    [now, target]: [&State; 2],
    takes_newer_rows: bool,
) -> Result<()> {
    let found = find(net, store, None)
        .0
        .into_iter()
        .find(|it| it.url == url);
    let mut connector = Connector {
        net,
        store,
        docker: &Docker::new(&store.dir, None),
        doors: &mut Vec::new(),
        always_retries: true,
        time_to_answer: TIME_TO_ANSWER_A_PERSON,
    };
    let (mut server, signature) =
        connector.reach(&found.context("no settings name it any more")?)?;
    server.deadline = None;
    let survey = signature
        .map(|_| server.survey(net.limits.max_bytes()))
        .transpose()?;
    let is_saved = match (survey, now) {
        (Some(survey), State::Database(now)) => {
            takes_newer_rows || survey.fingerprint == now.fingerprint
        }
        (survey, now) => survey.is_none() && *now == State::Absent,
    };
    ensure!(
        is_saved,
        "it has changed just now; try again, or add `--force`"
    );
    let (State::Database(wanted), Some(mut dump)) = (target, dump_of(&server, store, target)?)
    else {
        return server.remove();
    };
    let restored = server.restore(
        &mut dump,
        &wanted.creation,
        dump_of(&server, store, now)?.as_mut(),
    );
    // A dump that its server will not load is left here, so that the person can still get at it.
    let path = store
        .dir
        .join(format!("unrestored-{:.8}.sql", text::sha256(url)));
    let _ = std::fs::remove_file(&path);
    restored.or_else(|error| {
        let mut options = File::options();
        dump.rewind()?;
        std::io::copy(
            &mut dump,
            &mut options
                .write(true)
                .create(true)
                .truncate(true)
                .private()
                .open(&path)?,
        )?;
        bail!("{error:#}. Its dump is in {}", path.display())
    })
}
