//! Moves what earlier releases stored into the history: snapshots of formats 1 and 2, and journals of format 1.
//!
//! A snapshot becomes an operation with the same id. Its folder goes only once all of it is safely in the history.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::model::{
    Author, Change, Fate, FileState, Judgement, Kind, Loss, Standing, State, Subject, Trace,
};
use super::store::Store;
use super::store::chain::{NewOperation, Retention};
use super::subjects::file::Found;
use super::subjects::sqlite;
use crate::base::stamp::{FileTime, Stamp, beside, is_before};
use crate::base::{dirs, file_names, text};

const SNAPSHOTS: &str = "snapshots";
const OBJECTS: &str = "net/objects";
const SESSIONS: &str = "net/sessions";
/// An earlier release that runs beside this one still needs its objects while it writes a journal.
const IDLE: Duration = Duration::from_secs(86_400);

#[derive(Deserialize)]
struct Snapshot {
    version: u32,
    id: String,
    time: jiff::Timestamp,
    project: String,
    command: String,
    #[serde(default)]
    weight: Weight,
    files: Vec<Saved>,
    #[serde(skip)]
    dir: PathBuf,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Weight {
    Churn,
    Persons,
    #[default]
    Loss,
}

#[derive(Deserialize)]
struct Saved {
    path: String,
    #[serde(flatten)]
    copy: Kept,
    /// The file as the call left it.
    left: Option<Left>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Kept {
    mode: u32,
    link: Option<String>,
    /// Format 1 has none, and keeps the content beside the manifest under the file's position.
    object: Option<String>,
    /// A database's logs: each one's suffix and object. Format 1 lists them as files of their own.
    sides: Vec<(String, String)>,
    /// The modes of the folders above it, nearest first.
    folders: Vec<u32>,
}

#[derive(Deserialize)]
struct Left {
    stamp: Option<Stamp>,
    object: Option<String>,
}

/// The lines of a journal that concern copies.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fact {
    Version(u32),
    File(String, Seen),
    Gone(String),
}

#[derive(Deserialize)]
struct Seen {
    stamp: Stamp,
    copy: Kept,
}

fn entries(name: &str) -> Vec<PathBuf> {
    let entries = dirs::state()
        .join(name)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    entries.map(|entry| entry.path()).collect()
}

fn has_extension(file: &Path, extensions: &str) -> bool {
    file.extension()
        .is_some_and(|it| text::among(&it.to_string_lossy(), extensions))
}

/// What cannot be read or moved stays where it is, and stops nothing else.
pub fn run(deadline: Option<Instant>) {
    let read = |dir: PathBuf| {
        let snapshot: Snapshot =
            serde_json::from_slice(&fs::read(dir.join("manifest.json")).ok()?).ok()?;
        (snapshot.version <= 2 && dir.ends_with(&snapshot.id))
            .then_some(Snapshot { dir, ..snapshot })
    };
    let mut snapshots: Vec<_> = entries(SNAPSHOTS).into_iter().filter_map(read).collect();
    snapshots.sort_by_key(|snapshot| snapshot.time);
    let has_time = || is_before(deadline);
    for snapshot in snapshots.iter().take_while(|_| has_time()) {
        if import(snapshot).is_ok() {
            let _ = fs::remove_file(snapshot.dir.join("manifest.json"))
                .and_then(|()| fs::remove_dir_all(&snapshot.dir));
        }
    }
    for pointer in entries(SESSIONS)
        .iter()
        .filter(|file| has_extension(file, "latest"))
    {
        let moved = || unrecorded_changes(pointer)?.as_ref().map_or(Ok(()), import);
        if has_time() && moved().is_ok() {
            let _ = fs::remove_file(pointer);
        }
    }
    let sessions = entries(SESSIONS);
    let are_journals_moved = !sessions.iter().any(|file| has_extension(file, "latest"));
    let is_idle = |file: &PathBuf| {
        file.metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|it| it.elapsed().is_ok_and(|it| it > IDLE))
    };
    let leftovers: Vec<_> = sessions
        .iter()
        .filter(|file| has_extension(file, "journal lock pending"))
        .collect();
    if are_journals_moved && entries(SNAPSHOTS).is_empty() && leftovers.iter().copied().all(is_idle)
    {
        leftovers
            .into_iter()
            .for_each(|file| drop(fs::remove_file(file)));
        let _ = fs::remove_dir_all(dirs::state().join(OBJECTS));
        let _ = fs::remove_file(dirs::state().join("net/growth"));
        let _ = fs::remove_dir(dirs::state().join(SNAPSHOTS));
    }
}

/// The copies in a project's latest journal of files that have changed since, as a snapshot.
fn unrecorded_changes(pointer: &Path) -> Result<Option<Snapshot>> {
    let journal = fs::read_to_string(pointer)?;
    if !text::to_path(&journal).try_exists()? {
        return Ok(None);
    }
    let (lines, mut files) = (fs::read(text::to_path(&journal))?, BTreeMap::new());
    for fact in lines
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
    {
        match fact {
            Fact::Version(version) => ensure!(version <= 1, "the journal has an unknown format"),
            Fact::File(path, seen) => drop(files.insert(path, seen)),
            Fact::Gone(path) => drop(files.remove(&path)),
        }
    }
    files.retain(|path, seen| {
        (seen.copy.object.is_some() || seen.copy.link.is_some())
            && Stamp::at(&text::to_path(path)) != Some(seen.stamp)
    });
    // The pointer is named by a hash of the project's path.
    let is_project = |dir: &String| {
        pointer
            .file_stem()
            .is_some_and(|stem| text::sha256(dir).starts_with(&*stem.to_string_lossy()))
    };
    let above = |path: &String| {
        text::to_path(path)
            .ancestors()
            .map(text::from_os)
            .find(is_project)
    };
    let holder = || {
        Some(text::from_os(dirs::project_of(
            text::to_path(files.keys().next()?).parent()?,
        )))
    };
    let project = files.keys().find_map(above).or_else(holder);
    Ok(project.map(|project| Snapshot {
        version: 2,
        id: format!("{:.8}", text::sha256(&lines)),
        time: crate::state::now(),
        project,
        command: String::new(),
        weight: Weight::Persons,
        files: files
            .into_iter()
            .map(|(path, seen)| Saved {
                path,
                copy: seen.copy,
                left: None,
            })
            .collect(),
        dir: PathBuf::new(),
    }))
}

fn import(snapshot: &Snapshot) -> Result<()> {
    let store = Store::open(&super::root_of_project(&text::to_path(&snapshot.project)))?;
    store.write(|| {
        if store.operation_named(&snapshot.id)?.is_some() {
            return Ok(());
        }
        let operation = store.append(NewOperation {
            name: &snapshot.id,
            kind: if snapshot.weight == Weight::Persons {
                Kind::Between
            } else {
                Kind::Call
            },
            session: "",
            label: &snapshot.command,
            turn: None,
            intent: None,
        })?;
        store.backdate(operation.id, snapshot.time.as_nanosecond() as FileTime)?;
        let mut states = BTreeMap::new();
        for (position, saved) in snapshot
            .files
            .iter()
            .enumerate()
            .filter(|(_, it)| !snapshot.is_side_file(it))
        {
            let path = text::to_path(&saved.path);
            for (dir, mode) in path
                .ancestors()
                .skip(1)
                .zip(&saved.copy.folders)
                .filter(|(dir, _)| !dir.exists())
            {
                states.insert(
                    Subject::Folder(dir.to_owned()),
                    (State::Folder { mode: *mode }, State::Absent),
                );
            }
            let (before, after) = (
                snapshot.state_before(&store, position)?,
                saved.state_after(&path),
            );
            states.insert(Subject::File(path), (before, after));
        }
        for (subject, (before, after)) in states {
            snapshot.add_change(&store, operation.id, subject, before, after)?;
        }
        Ok(())
    })?;
    store.flush()
}

impl Snapshot {
    fn position_of(&self, path: &str) -> Option<usize> {
        self.files.iter().position(|saved| saved.path == path)
    }

    fn is_side_file(&self, saved: &Saved) -> bool {
        let main = sqlite::SIDES
            .iter()
            .find_map(|suffix| saved.path.strip_suffix(suffix));
        main.is_some_and(|main| {
            file_names::is_database(main.as_ref()) && self.position_of(main).is_some()
        })
    }

    fn content_at(&self, position: usize) -> PathBuf {
        match &self.files[position].copy.object {
            Some(object) => dirs::state().join(OBJECTS).join(object),
            None => self.dir.join(position.to_string()),
        }
    }

    /// A copy that is missing, or does not match its hash, comes over as a file of which there is no copy.
    fn state_before(&self, store: &Store, position: usize) -> Result<State> {
        let (Saved { path, copy, .. }, content) =
            (&self.files[position], self.content_at(position));
        if let Some(target) = &copy.link {
            return Ok(State::Link(target.clone()));
        }
        let hash = || {
            anyhow::Ok(
                blake3::Hasher::new()
                    .update_reader(File::open(&content)?)?
                    .finalize()
                    .to_string(),
            )
        };
        let is_whole = content.try_exists()?
            && copy
                .object
                .as_ref()
                .map_or(Ok(true), |object| hash().map(|it| it == *object))?;
        let file = if !is_whole {
            FileState::default()
        } else if file_names::is_database(path.as_ref()) && sqlite::has_sqlite_header(&content) {
            let scratch = tempfile::tempdir_in(&store.dir)?;
            let main = scratch.path().join("restored.db");
            fs::copy(&content, &main)?;
            let of_format_2 = copy
                .sides
                .iter()
                .map(|(suffix, object)| (&**suffix, dirs::state().join(OBJECTS).join(object)));
            let of_format_1 = |suffix| {
                Some((
                    suffix,
                    self.content_at(self.position_of(&format!("{path}{suffix}"))?),
                ))
            };
            for (suffix, side) in
                of_format_2.chain(sqlite::LOGS.into_iter().filter_map(of_format_1))
            {
                ensure!(
                    sqlite::LOGS.contains(&suffix),
                    "a side file has an unknown name"
                );
                fs::copy(side, beside(&main, suffix))?;
            }
            sqlite::copy(store, &main, None)?
        } else {
            let (object, size) =
                store.put(File::open(&content).context("cannot read a copy")?, None)?;
            FileState {
                size,
                object: Some(object),
                ..FileState::default()
            }
        };
        file.object
            .iter()
            .try_for_each(|object| store.make_durable(object))?;
        Ok(State::File(FileState {
            mode: copy.mode,
            ..file
        }))
    }

    fn add_change(
        &self,
        store: &Store,
        operation: i64,
        subject: Subject,
        before: State,
        after: State,
    ) -> Result<()> {
        let is_loss = self.weight == Weight::Loss && matches!(subject, Subject::File(_));
        let change = Change {
            id: 0,
            operation,
            subject,
            judgement: Judgement {
                fate: if after == State::Absent {
                    Fate::Deleted
                } else {
                    Fate::Replaced
                },
                loss: is_loss.then(|| Loss {
                    parts: Vec::new(),
                    is_news: false,
                }),
                ..Judgement::default()
            },
            before,
            after,
            author: if self.weight == Weight::Persons {
                Author::Person
            } else {
                Author::Unsure
            },
            standing: if self.dir.is_absolute() && self.dir.join("undone").exists() {
                Standing::TakenBack
            } else {
                Standing::Stands
            },
        };
        let retention = if self.weight == Weight::Churn {
            Retention::BeforeTurn
        } else {
            Retention::LastCopy
        };
        store.add_change(&change, retention, None)
    }
}

impl Saved {
    /// Where that is not known the file counts as deleted, so that a restore asks before it writes over one.
    fn state_after(&self, path: &Path) -> State {
        let Some((stamp, object)) = self
            .left
            .as_ref()
            .and_then(|left| Some((left.stamp?, &left.object)))
        else {
            return State::Absent;
        };
        State::File(FileState {
            mode: Found::at(path).map_or(self.copy.mode, |found| found.mode),
            size: stamp.size,
            object: object.clone(),
            trace: object.is_none().then(|| Trace {
                inode: stamp.inode,
                modified: stamp.modified,
                samples: Vec::new(),
            }),
            ..FileState::default()
        })
    }
}
