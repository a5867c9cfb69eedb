//! What a look finds on the project's database servers. A server may be slow, so it is asked before the store is locked.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Occasion;
use super::room::Room;
use crate::base::stamp::{self, FileTime};
use crate::base::text;
use crate::net::Net;
use crate::net::model::{Dump, Observation, OperationId, ServerState, State, Subject};
use crate::net::servers::{Docker, Failure, Server};
use crate::net::store::databases::Tracked;
use crate::net::store::{Fact, Store};
use crate::net::subjects::database::{self, Connector, KnownDoor};
use crate::world::databases::Found;

const TIME_TO_ANSWER: Duration = Duration::from_millis(1000);
/// For a server that did not answer the last time either.
const TIME_TO_ANSWER_AGAIN: Duration = Duration::from_millis(400);
const TIME_TO_SURVEY_AGAIN: Duration = Duration::from_millis(1500);
/// For all of a hook's dumps together.
const TIME_AROUND_A_CALL: Duration = Duration::from_secs(3);
const TIME_AT_A_MESSAGE: Duration = Duration::from_secs(5);
const TIME_TO_STORE: Duration = Duration::from_millis(1500);

/// What one look leaves for the next. It has no part of a login in it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Notes {
    doors: Vec<KnownDoor>,
    /// What the server's signature was when it had the latest state.
    signature: Option<String>,
    was_slow: bool,
    /// Its dump has failed or run out of time, so only a message or a command tries again.
    is_hard_to_dump: bool,
    /// The call at whose end it could not be seen, until it can.
    hidden_since: Option<OperationId>,
    /// It was busy when no call was ending, and has not been seen since.
    has_a_gap: bool,
}

pub struct Sighting {
    pub subject: Subject,
    time: FileTime,
    earlier: Option<Tracked>,
    notes: Notes,
    /// `None` where it is as it was, or cannot be seen. Its dump is not in the store yet.
    state: Option<State>,
    dump: Option<File>,
    has_answered: bool,
    /// Another process answers than at the look before, so a database that is new there need not be newly made.
    has_new_server: bool,
    /// Why it cannot be seen.
    pub unseen: Option<anyhow::Error>,
    /// Why there is no dump of it as it is, though it can be seen.
    pub undumped: Option<anyhow::Error>,
    /// No settings name its engine, so it may well not exist.
    pub is_a_guess: bool,
}

#[derive(Default)]
pub struct Sightings {
    pub all: Vec<Sighting>,
    /// The files that name a database, if they have just been searched for.
    sources: Option<Vec<PathBuf>>,
}

/// Asks the servers.
pub struct Watch<'a> {
    pub net: Net<'a>,
    pub store: &'a Store,
    pub occasion: Occasion,
    /// A tenth of a second would not be noticed, as after a call that took long.
    pub may_take_longer: bool,
    pub room: Room,
    /// When the hook began.
    pub since: Instant,
}

impl<'a> Watch<'a> {
    pub fn new(net: Net<'a>, store: &'a Store, occasion: Occasion) -> Self {
        Self {
            net,
            store,
            occasion,
            may_take_longer: occasion != Occasion::Call,
            room: Room::whole(net.limits),
            since: Instant::now(),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        match self.occasion {
            Occasion::Call => Some(self.since + TIME_AROUND_A_CALL),
            Occasion::Message => Some(self.since + TIME_AT_A_MESSAGE),
            Occasion::Command => None,
        }
    }

    /// `is_wanted` passes over a database that another work tree's look has dealt with.
    pub fn take(&self, mut is_wanted: impl FnMut(&Subject) -> bool) -> Result<Sightings> {
        let known: Option<String> = self.store.fact(Fact::DatabaseSources)?;
        let known = known.filter(|_| self.occasion == Occasion::Call);
        let files = known.as_deref().map(text::to_paths);
        let (found, sources) = database::find(self.net, self.store, files);
        let (mut tracked, mut all) = (self.store.databases()?, Vec::new());
        let docker = Docker::new(&self.store.dir, self.deadline());
        for found in &found {
            let subject = Subject::Database(found.url.clone());
            let earlier = tracked.remove(&subject);
            if is_wanted(&subject) {
                let mut sighting = Sighting::of(subject, earlier);
                sighting.is_a_guess = found.addresses.iter().all(|it| it.is_a_guess);
                sighting.unseen = self.look_at(found, &docker, &mut sighting).err();
                sighting.notes.was_slow = sighting.is_slow();
                all.push(sighting);
            }
        }
        for (subject, earlier) in tracked.into_iter().filter(|(_, it)| it.is_in_sight) {
            all.push(Sighting {
                unseen: Some(anyhow::anyhow!("no settings name it any more")),
                ..Sighting::of(subject, Some(earlier))
            });
        }
        Ok(Sightings {
            all,
            sources: known.is_none().then_some(sources),
        })
    }

    fn look_at(&self, found: &Found, docker: &Docker, sighting: &mut Sighting) -> Result<()> {
        let time_to_answer = match self.occasion {
            Occasion::Command => TIME_AT_A_MESSAGE,
            _ if !stamp::is_before(self.deadline()) => return Err(Failure::Slow.into()),
            Occasion::Call if sighting.notes.was_slow => TIME_TO_ANSWER_AGAIN,
            _ => TIME_TO_ANSWER,
        };
        let earlier_doors = sighting.notes.doors.clone();
        let mut connector = Connector {
            net: self.net,
            store: self.store,
            docker,
            doors: &mut sighting.notes.doors,
            always_retries: self.may_take_longer,
            time_to_answer,
        };
        let (mut server, signature) = connector.reach(found)?;
        sighting.has_answered = true;
        sighting.has_new_server = sighting.notes.doors != earlier_doors;
        let latest = sighting.latest().cloned();
        let may_dump = self.occasion != Occasion::Call || !sighting.notes.is_hard_to_dump;
        let is_held = |state: &State| database::check(self.store, state).is_ok();
        let lacks_a_dump = may_dump
            && latest.as_ref().is_some_and(|state| match self.occasion {
                Occasion::Call => *state != State::Absent && state.object().is_none(),
                _ => !is_held(state),
            });
        if signature.is_none() {
            sighting.state = Some(State::Absent).filter(|it| latest.as_ref() != Some(it));
        } else if signature != sighting.notes.signature || lacks_a_dump {
            let unchanged = latest
                .as_ref()
                .and_then(State::database)
                .filter(|_| !lacks_a_dump);
            self.read(
                &mut server,
                unchanged.map(|it| it.fingerprint.as_str()),
                may_dump,
                sighting,
            )?;
        }
        sighting.notes.signature = signature;
        Ok(())
    }

    /// A server's signature also changes with its other databases, such as the tests'. The fingerprint does not.
    fn read(
        &self,
        server: &mut Server,
        known: Option<&str>,
        may_dump: bool,
        sighting: &mut Sighting,
    ) -> Result<()> {
        let (max_bytes, started) = (self.room.max_database(), Instant::now());
        server.deadline = match self.occasion {
            Occasion::Call if sighting.notes.was_slow => Some(started + TIME_TO_SURVEY_AGAIN),
            _ => self.deadline(),
        };
        let mut survey = server.survey(max_bytes)?;
        server.deadline = self.deadline();
        if Some(survey.fingerprint.as_str()) == known {
            return Ok(());
        }
        let mut dump = None;
        let attempt = || server.dump(&survey, max_bytes);
        // A lock or a migration may get in the way for a moment.
        let again = |error| match started.elapsed() < TIME_TO_ANSWER {
            true => attempt(),
            false => Err(error),
        };
        match may_dump.then(|| attempt().or_else(again)) {
            Some(Ok((file, digest))) => {
                dump = Some(Dump {
                    object: String::new(),
                    size: file.metadata()?.len(),
                    content: digest.of_content(),
                    definitions: digest.of_definitions(),
                });
                digest.add_samples_to(&mut survey);
                sighting.dump = Some(file);
            }
            Some(Err(error)) => sighting.undumped = Some(error),
            None => {}
        }
        sighting.notes.is_hard_to_dump = dump.is_none() || started.elapsed() > TIME_AROUND_A_CALL;
        sighting.state = Some(State::Database(Box::new(ServerState {
            fingerprint: survey.fingerprint,
            server: survey.server,
            creation: survey.creation,
            tables: survey.tables,
            follows_a_gap: sighting.notes.has_a_gap,
            dump,
        })));
        Ok(())
    }
}

impl Sighting {
    fn of(subject: Subject, earlier: Option<Tracked>) -> Self {
        let notes = earlier.as_ref().map(|it| serde_json::from_str(&it.notes));
        Self {
            subject,
            time: stamp::now(),
            notes: notes.and_then(Result::ok).unwrap_or_default(),
            earlier,
            state: None,
            dump: None,
            has_answered: false,
            has_new_server: false,
            unseen: None,
            undumped: None,
            is_a_guess: false,
        }
    }

    fn latest(&self) -> Option<&State> {
        self.earlier.as_ref()?.state.as_ref()
    }

    fn is_slow(&self) -> bool {
        self.unseen
            .as_ref()
            .is_some_and(|it| Failure::Slow.caused(it))
    }

    /// Why a server that is there, and that the net may use, does not show its database.
    pub fn obstacle(&self) -> Option<&anyhow::Error> {
        let is_refused = |cause| Failure::WrongLogin.caused(cause) && !self.is_a_guess;
        let cause = self.unseen.as_ref();
        cause.filter(|cause| self.has_answered || self.is_slow() || is_refused(cause))
    }

    /// Whether a call may have changed it out of sight. A server that was down before the call too is no such case.
    pub fn may_have_changed_unseen(&self) -> bool {
        let was_in_sight = self.earlier.as_ref().is_some_and(|it| it.is_in_sight);
        (self.unseen.is_some() && was_in_sight) || self.obstacle().is_some()
    }

    /// Its state, with the dump in the store. A dump that says nothing new is not stored.
    fn stored_state(
        &self,
        store: &Store,
        latest: Option<&State>,
        deadline: Option<Instant>,
    ) -> Option<State> {
        let mut state = self.state.clone()?;
        if let (State::Database(new), Some(old)) = (&mut state, latest.and_then(State::database))
            && database::are_same(old, new)
        {
            new.follows_a_gap = old.follows_a_gap;
        }
        if let (State::Database(new), Some(file)) = (&mut state, &self.dump) {
            let latest = latest.filter(|it| database::check(store, it).is_ok());
            new.dump = match latest.and_then(State::database) {
                Some(old) if database::are_same(old, new) => old.dump.clone(),
                _ => new.dump.take().and_then(|dump| {
                    let (object, _) = store.put(file, deadline).ok()?;
                    store.ensure_it_lasts(&object).ok()?;
                    Some(Dump { object, ..dump })
                }),
            };
        }
        Some(state)
    }

    /// The call that may have changed it unseen, before it came back into sight.
    pub(super) fn hidden_since(&self) -> Option<OperationId> {
        self.notes.hidden_since
    }

    fn record(
        &self,
        store: &Store,
        ending: Option<OperationId>,
        deadline: Option<Instant>,
    ) -> Result<Option<Observation>> {
        let is_in_sight = self.unseen.is_none();
        let hidden_since = self
            .hidden_since()
            .or(ending.filter(|_| self.may_have_changed_unseen()));
        let notes = serde_json::to_string(&Notes {
            hidden_since: hidden_since.filter(|_| !is_in_sight),
            has_a_gap: !is_in_sight
                && (self.notes.has_a_gap || (self.obstacle().is_some() && ending.is_none())),
            ..self.notes.clone()
        })?;
        let is_as_it_was = |it: &Tracked| it.notes == notes && it.is_in_sight == is_in_sight;
        let has_no_news = || self.notes == Notes::default();
        if self.state.is_none() && self.earlier.as_ref().map_or_else(has_no_news, is_as_it_was) {
            return Ok(None);
        }
        // Another hook may have recorded what it saw meanwhile.
        let tracked = store.databases()?.remove(&self.subject);
        if tracked.as_ref().is_some_and(|it| it.seen_at > self.time) {
            return Ok(None);
        }
        let before = tracked.and_then(|it| it.state);
        let after = self
            .stored_state(store, before.as_ref(), deadline)
            .or(before.clone());
        let tracked = Tracked {
            state: after.clone(),
            seen_at: self.time,
            is_in_sight,
            notes,
        };
        store.put_database(&self.subject, &tracked)?;
        // A database that was there before the net saw it is no change, and nor is its first dump.
        let before = before.filter(|it| *it != State::Absent || !self.has_new_server);
        let Some((before, after)) = before.zip(after) else {
            return Ok(None);
        };
        let states = before.database().zip(after.database());
        if states.map_or(before != after, |(old, new)| !database::are_same(old, new)) {
            return Ok(Some(Observation {
                subject: self.subject.clone(),
                before,
                after,
            }));
        }
        let last = store.last_change_to(&self.subject)?;
        if let Some(change) = last.filter(|it| it.after == before && before != after) {
            store.complete_change(change.id, &after)?;
        }
        Ok(None)
    }
}

impl Sightings {
    /// Makes what was seen the latest state, and returns the changes. `ending` is the call that has just ended.
    pub(super) fn record(
        &self,
        store: &Store,
        occasion: Occasion,
        ending: Option<OperationId>,
    ) -> Result<Vec<Observation>> {
        if let Some(sources) = &self.sources {
            store.set_fact(Fact::DatabaseSources, text::from_paths(sources))?;
        }
        let deadline = (occasion != Occasion::Command).then(|| Instant::now() + TIME_TO_STORE);
        let recorded = self
            .all
            .iter()
            .map(|sighting| sighting.record(store, ending, deadline));
        recorded.filter_map(Result::transpose).collect()
    }
}
