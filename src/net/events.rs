//! What the net does at each of a session's events.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::foresight::Foresight;
use super::intent::{Extent, Intent};
use super::looking::room::Room;
use super::looking::{Look, Occasion};
use super::model::{Kind, Operation, Status};
use super::store::chain::NewOperation;
use super::store::{self, Fact, Store};
use super::subjects::database;
use super::{Net, migration, preview, wording};
use crate::action::ToolCall;
use crate::agents::Payload;
use crate::base::stamp::{self, FileTime, SECOND};
use crate::base::{dirs, text};
use crate::state::{self, reported};
use crate::worth::copies;
use crate::worth::loss::{Lost, Worth};

/// Holds a file for each call whose end the net waits for. The hook after a read finds none, and so opens no index.
const AWAITED: &str = "awaited";
const MAX_CALL_AGE: Duration = Duration::from_secs(86_400);
/// A session that has not come for its notice in this time has died, so the next one tells it.
const LONGEST_SILENCE: FileTime = 900 * SECOND;
const TIME_TO_MIGRATE: Duration = Duration::from_secs(1);
const STALLED: &str = "another hook has kept the net locked, so no copy could be made";

/// Files that a call destroys and of which there is no copy.
#[derive(Default)]
pub struct Unheld {
    pub data: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

pub struct Events<'a> {
    net: Net<'a>,
    payload: &'a Payload,
    problems: RefCell<Vec<String>>,
}

fn key_of(payload: &Payload, call: &ToolCall) -> String {
    let id = call.id.clone().unwrap_or_else(|| call.subject());
    format!("{:.32}", text::sha256(format!("{} {id}", payload.session)))
}

fn marker_of(key: &str) -> PathBuf {
    store::folder().join(AWAITED).join(key)
}

/// Whether the net has anything to do at the end of this call. If it has never looked at the project, it starts now.
pub fn awaits(payload: &Payload, call: &ToolCall) -> bool {
    let project = &payload.project_dir;
    marker_of(&key_of(payload, call)).exists()
        || !(store::exists(project) || store::exists(&super::root_around(&dirs::real(project))))
}

impl<'a> Events<'a> {
    pub fn new(net: Net<'a>, payload: &'a Payload) -> Self {
        Self {
            net,
            payload,
            problems: RefCell::default(),
        }
    }

    /// What has gone wrong with the net itself, and has not been told in this session yet.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = self.problems.take();
        problems.retain(|problem| reported::is_first_time(&self.payload.session, problem));
        problems
    }

    /// The work tree that the session is in, and the project's own if that is another.
    fn roots(&self) -> Vec<PathBuf> {
        let world = self.net.world;
        let mut roots = vec![world.tree_of(&world.cwd).to_owned()];
        roots.extend(world.project.roots().first().cloned());
        roots.dedup();
        roots
    }

    /// The net's own failures, such as a full disk, never stop a session.
    fn with_store<T>(&self, root: &Path, work: impl Fn(&Store) -> Result<T>) -> Option<T> {
        let attempt = || work(&Store::open(root)?);
        let outcome = attempt().or_else(|error| {
            let aside = store::set_aside_if_damaged(root, &error).ok_or(error)?;
            self.problems.borrow_mut().push(format!(
                "hookgate: this project's history was damaged, so a new one has begun. The old one is in {}.",
                aside.display()
            ));
            attempt()
        });
        outcome.map_err(|error| self.note(&error)).ok()
    }

    fn note(&self, error: &anyhow::Error) {
        match store::is_locked(error) {
            true => self.net.world.note_error(STALLED.into()),
            false => self.problems.borrow_mut().push(format!(
                "hookgate cannot record this project's history, so it cannot undo what happens now: {error:#}. \
                    See `hookgate doctor`."
            )),
        }
    }

    fn prune_if_due(&self, store: &Store) {
        let _ = store.prune_clones(self.net.limits);
        if store.is_pruning_due(self.net.limits).unwrap_or(false) {
            let _ = store.prune(self.net.limits);
        }
    }

    /// A message has arrived. Returns what to tell the person of calls that never reported their end.
    pub fn message(&self, message: &str) -> Vec<String> {
        migration::run(Some(Instant::now() + TIME_TO_MIGRATE));
        state::expire(&store::folder().join(AWAITED), MAX_CALL_AGE, |_| true);
        state::expire(&copies::folder(), copies::MAX_AGE, |name| {
            name.ends_with(copies::EXTENSION)
        });
        let (session, label) = (
            &self.payload.session,
            preview::of_message(self.net.world, message),
        );
        let record = |store: &Store| {
            let news = store.write(|| {
                Look::new(self.net, store, Occasion::Message, None)?.at_tree(&[])?;
                store.abandon_calls_of(session)?;
                // User and project entries together bring each message here twice.
                let is_repeat = |turn: Operation| {
                    turn.label == label
                        && stamp::now() - turn.time < 2 * SECOND
                        && store.latest_operation().ok() == Some(turn.id)
                };
                if !store.turn_of(session)?.is_some_and(is_repeat) {
                    self.begin_turn(store, Kind::Message, &label)?;
                }
                wording::notice(
                    self.net.contents(store),
                    &store.take_news(session, stamp::now() - LONGEST_SILENCE)?,
                    None,
                )
            })?;
            self.prune_if_due(store);
            Ok(news)
        };
        let roots = self.roots();
        roots
            .iter()
            .filter_map(|root| self.with_store(root, record)?)
            .collect()
    }

    fn begin_turn(&self, store: &Store, kind: Kind, label: &str) -> Result<Operation> {
        store.append(NewOperation {
            kind,
            session: &self.payload.session,
            label,
            turn: None,
            intent: None,
        })
    }

    /// The turn to which a call belongs. A work tree that the session has entered since its message learns of it now.
    fn current_turn(&self, store: &Store) -> Result<Operation> {
        let session = &self.payload.session;
        let own = store
            .turn_of(session)?
            .filter(|turn| turn.status != Status::Abandoned);
        let project = self
            .net
            .world
            .project
            .roots()
            .first()
            .filter(|root| **root != store.root);
        let in_project =
            project.and_then(|root| Store::existing(root).ok()??.turn_of(session).ok()?);
        match (own, in_project) {
            (Some(own), None) => Ok(own),
            (Some(own), Some(other)) if own.label == other.label || own.time >= other.time => {
                Ok(own)
            }
            (_, Some(other)) => self.begin_turn(store, other.kind, &other.label),
            (None, None) => self.begin_turn(store, Kind::Unprompted, ""),
        }
    }

    /// Looks at what the call may change, and opens it. `label` is the call as it may be shown.
    pub fn before_call(
        &self,
        call: &ToolCall,
        foresight: &Foresight,
        label: impl FnOnce() -> String,
    ) -> Unheld {
        if foresight.extent == Extent::Nothing {
            return Unheld::default();
        }
        let world = self.net.world;
        let mut at_risk = foresight.at_risk(world);
        at_risk
            .iter_mut()
            .for_each(|lost| lost.path = database::main_file(&lost.path));
        // Where no message has ever been reported, no end of a call may be either.
        if at_risk.is_empty() && !self.roots().iter().any(|root| store::exists(root)) {
            return Unheld::default();
        }
        let (key, label) = (key_of(self.payload, call), label());
        let mut intents = foresight.intents(world, call, &at_risk);
        let mut held = HashSet::new();
        for (root, intent) in &mut intents {
            intent.key.clone_from(&key);
            intent.transcript = self
                .payload
                .transcript
                .as_ref()
                .map(text::from_os)
                .zip(call.id.clone());
            let open = |store: &Store| {
                store.write(|| self.open_call(store, intent.clone(), &at_risk, &label))
            };
            held.extend(self.with_store(root, open).unwrap_or_default());
        }
        let roots: Vec<_> = intents.keys().map(text::from_os).collect();
        let mark = || fs::write(marker_of(&key), roots.join("\0"));
        let _ = mark().or_else(|_| {
            crate::platform::create_private_dirs(&store::folder().join(AWAITED))
                .and_then(|()| mark())
        });

        let mut unheld = Unheld::default();
        for lost in at_risk
            .into_iter()
            .filter(|lost| !held.contains(&lost.path))
        {
            match lost.worth {
                Worth::Data => unheld.data.push(lost.path),
                Worth::Slight if world.session.has_made(&lost.path) => {}
                _ => unheld.others.push(lost.path),
            }
        }
        unheld
    }

    /// Returns the files that are held.
    fn open_call(
        &self,
        store: &Store,
        mut intent: Intent,
        at_risk: &[Lost],
        label: &str,
    ) -> Result<Vec<PathBuf>> {
        let look = Look::new(self.net, store, Occasion::Call, None)?;
        let mut files: Vec<_> = intent
            .changed
            .0
            .iter()
            .map(|path| database::main_file(path))
            .collect();
        // In a tree that is too slow for one look, a second one for each call would only stall it.
        if intent.extent == Extent::Tree && store.count(Fact::ResumeAt)? == 0 {
            intent.follows_whole_look = look.at_tree(&files)?;
        } else {
            look.at_files(&files)?;
        }
        let at_risk: HashSet<_> = at_risk.iter().map(|lost| &lost.path).collect();
        files.retain(|file| {
            at_risk.contains(file) || store.file(file).is_ok_and(|seen| seen.is_some())
        });
        let unheld: HashSet<_> = look
            .hold(&files, Room::whole(self.net.limits))?
            .into_iter()
            .collect();
        files.retain(|file| !unheld.contains(file));
        // User and project entries together bring each call here twice.
        if let Some((twin, _)) = store.unended_call(&intent.key)? {
            store.set_status(twin.id, Status::Abandoned)?;
        }
        store.append(NewOperation {
            kind: Kind::Call,
            session: &self.payload.session,
            label,
            turn: Some(self.current_turn(store)?.id),
            intent: Some(&intent),
        })?;
        Ok(files)
    }

    /// The work trees in which a call is open. Only the first hook to ask is told.
    fn take_marker(&self, key: &str) -> Option<Vec<PathBuf>> {
        let roots = fs::read_to_string(marker_of(key)).ok()?;
        let _ = fs::remove_file(marker_of(key));
        Some(roots.split_terminator('\0').map(text::to_path).collect())
    }

    /// The call has been refused after all.
    pub fn cancel(&self, call: &ToolCall) {
        let key = key_of(self.payload, call);
        for root in self.take_marker(&key).unwrap_or_default() {
            self.with_store(&root, |store| {
                store.write(|| match store.unended_call(&key)? {
                    Some((operation, _)) => store.set_status(operation.id, Status::Ended),
                    None => Ok(()),
                })
            });
        }
    }

    /// Looks at what the call did. Returns what to tell the agent and the person.
    pub fn after_call(&self, call: &ToolCall) -> Vec<String> {
        let key = key_of(self.payload, call);
        let roots = self.take_marker(&key).unwrap_or_else(|| self.roots());
        let notices = RefCell::new(BTreeMap::new());
        for root in &roots {
            let end = |store: &Store| {
                store.write(|| {
                    let notice = self.end_call(store, &key)?;
                    // On a full disk the loss is told all the same, and the next look records it.
                    notices.borrow_mut().insert(root, notice);
                    Ok(())
                })?;
                self.prune_if_due(store);
                Ok(())
            };
            self.with_store(root, end);
        }
        notices.into_inner().into_values().flatten().collect()
    }

    fn end_call(&self, store: &Store, key: &str) -> Result<Option<String>> {
        let ending = store.unended_call(key)?;
        let look = Look::new(self.net, store, Occasion::Call, ending.as_ref())?;
        let is_on_files = |intent: &Intent| {
            intent.extent == Extent::Files && !intent.changed.0.iter().any(|it| it.is_dir())
        };
        match &ending {
            Some((_, intent)) if is_on_files(intent) => look.at_files(&[])?,
            _ => drop(look.at_tree(&[])?),
        }
        if let Some((operation, intent)) = &ending {
            let _ = copies::confirm(&self.payload.session, &intent.copies, operation.time);
        }
        let news = store.take_news(&self.payload.session, 0)?;
        wording::notice(
            self.net.contents(store),
            &news,
            ending.map(|(operation, _)| operation.id),
        )
    }

    /// The turn has ended. Returns the one line that it is worth, if it is worth one.
    pub fn stop(&self) -> Vec<String> {
        let session = &self.payload.session;
        let end = |store: &Store| {
            store.write(|| {
                Look::new(self.net, store, Occasion::Call, None)?.at_tree(&[])?;
                store.abandon_calls_of(session)?;
                store.take_news(session, 0)?;
                let Some(turn) = store.turn_of(session)? else {
                    return Ok(None);
                };
                if turn.kind == Kind::Unprompted {
                    store.set_status(turn.id, Status::Abandoned)?;
                }
                let line = wording::receipt(
                    self.net.contents(store),
                    &store.changes_by_calls_in(turn.id)?,
                )?;
                Ok(line.filter(|line| {
                    reported::is_first_time(session, &format!("{} {line}", turn.name))
                }))
            })
        };
        let roots = self.roots().into_iter().filter(|root| store::exists(root));
        roots
            .filter_map(|root| self.with_store(&root, end)?)
            .collect()
    }
}
