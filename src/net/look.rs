//! Brings a session's journal up to date with the disk, copying what has changed.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;

use super::{Net, store};
use crate::base::stamp::{FileTime, Stamp, file_time};
use crate::base::{dirs, text};
use crate::platform::Opening;
use crate::state::{private_dir, write_atomically};
use crate::worth::journal::{self, Copy, FORMAT_VERSION, Fact, Journal, Seen};

pub const SESSIONS: &str = "net/sessions";
/// What a look has not copied by then waits for the next, so that a large project stalls no session.
const TIME_TO_COPY: Duration = Duration::from_millis(1500);
/// For another hook's look. The call is still answered in time, with all that the guards have found.
const TIME_TO_WAIT: Duration = Duration::from_secs(5);
const STALLED: &str = "another hook has kept the net locked, so no copy could be made";
/// File times advance in ticks of up to 10 ms.
pub const TICK: FileTime = 10_000_000;
/// The journal is written afresh once it has this many facts more than it needs.
const MAX_STALE_FACTS: usize = 2000;

/// A journal that no other hook changes meanwhile.
pub struct Look<'a> {
    net: Net<'a>,
    pub journal: Journal,
    pub deadline: Instant,
    new_facts: Vec<u8>,
    _lock: File,
}

pub fn line(value: &impl Serialize) -> Vec<u8> {
    // The break comes first, in case a kill has left the last line unfinished.
    let mut line = vec![b'\n'];
    line.extend(serde_json::to_vec(value).unwrap_or_default());
    line
}

pub fn append(file: &Path, lines: &[u8]) -> io::Result<()> {
    File::options()
        .append(true)
        .create(true)
        .private()
        .open(file)?
        .write_all(lines)
}

/// Names the journal of the project's latest session.
fn latest_pointer(root: &Path) -> PathBuf {
    dirs::state()
        .join(SESSIONS)
        .join(format!("{:.24}.latest", text::sha256(text::from_os(root))))
}

pub fn latest_journal(root: &Path) -> Option<PathBuf> {
    let spelled = std::fs::read_to_string(latest_pointer(root)).ok()?;
    Some(text::to_path(&spelled))
}

impl<'a> Look<'a> {
    pub fn open(net: Net<'a>) -> io::Result<Self> {
        private_dir(SESSIONS)?;
        // Windows locks no file that is open only for appending.
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .private()
            .open(journal::path(net.session, "lock"))?;
        if !crate::state::lock_within(&lock, TIME_TO_WAIT) {
            net.world.note_error(STALLED.into());
            return Err(io::Error::other(STALLED));
        }
        let loaded = Journal::load(&journal::path(net.session, "journal"));
        let is_new = loaded.is_none();
        let deadline = Instant::now() + TIME_TO_COPY;
        let mut look = Self {
            net,
            journal: loaded.unwrap_or_default(),
            deadline,
            new_facts: Vec::new(),
            _lock: lock,
        };
        if is_new {
            look.note(Fact::Version(FORMAT_VERSION));
            look.inherit();
        }
        Ok(look)
    }

    /// What the project's last session copied need not be read again. None of it is this session's work.
    fn inherit(&mut self) {
        let Some(root) = self.net.world.project.roots().first() else {
            return;
        };
        let earlier = latest_journal(root).and_then(|file| Journal::load(&file));
        for (path, seen) in earlier.unwrap_or_default().files {
            if path.starts_with(root) && Stamp::at(&path) == Some(seen.stamp) {
                self.note(Fact::File(
                    text::from_os(path),
                    Seen {
                        claim: None,
                        ..seen
                    },
                ));
            }
        }
    }

    /// The session becomes the project's latest, and the calls that it has left open are over.
    pub fn note_prompt(&mut self) -> io::Result<()> {
        self.note(Fact::Prompt(file_time(SystemTime::now()) - TICK));
        let Some(root) = self.net.world.project.roots().first() else {
            return Ok(());
        };
        write_atomically(
            &latest_pointer(root),
            text::from_os(journal::path(self.net.session, "journal")).as_bytes(),
            0o600,
        )
    }

    pub fn note(&mut self, fact: Fact) {
        self.new_facts.extend(line(&fact));
        self.journal.apply(fact);
    }

    /// How each of `files` that exists stands now, without claims. They are copied the smallest first, within the
    /// limit, and one that has not changed is not read.
    pub fn copy(&self, files: impl IntoIterator<Item = PathBuf>) -> Vec<(PathBuf, Seen)> {
        let mut stamped: Vec<_> = files
            .into_iter()
            .filter_map(|file| Some((Stamp::at(&file)?, file)))
            .collect();
        stamped.sort_by_key(|(stamp, _)| stamp.size);
        let mut bytes = 0;
        let mut found = Vec::new();
        for (stamp, file) in stamped {
            bytes += stamp.size;
            let known = self
                .journal
                .files
                .get(&file)
                .filter(|known| known.stamp == stamp && known.copy.is_held());
            let seen = match known {
                Some(known) if !known.is_racy => Seen {
                    claim: None,
                    ..known.clone()
                },
                _ if bytes > self.net.limits.max_bytes() || Instant::now() > self.deadline => {
                    Seen {
                        stamp,
                        copy: known.map(|known| known.copy.clone()).unwrap_or_default(),
                        claim: None,
                        is_racy: false,
                    }
                }
                _ => {
                    let is_racy = file_time(SystemTime::now()) - stamp.changed < TICK;
                    Seen {
                        stamp,
                        copy: keep(self.net, &file),
                        claim: None,
                        is_racy,
                    }
                }
            };
            found.push((file, seen));
        }
        found
    }

    pub fn update(&mut self, file: &Path, seen: Seen) {
        if self.journal.files.get(file) != Some(&seen) {
            self.note(Fact::File(text::from_os(file), seen));
        }
    }

    pub fn save(self) -> io::Result<()> {
        let Journal {
            files,
            calls,
            theirs,
            made_folders,
            last_prompt,
            length,
        } = self.journal;
        let file = journal::path(self.net.session, "journal");
        if length
            <= 2 * files.len() + calls.len() + theirs.len() + made_folders.len() + MAX_STALE_FACTS
        {
            return append(&file, &self.new_facts);
        }
        let mut facts = vec![Fact::Version(FORMAT_VERSION), Fact::Prompt(last_prompt)];
        facts.extend(
            files
                .into_iter()
                .map(|(path, seen)| Fact::File(text::from_os(path), seen)),
        );
        facts.extend(calls.into_iter().map(|(start, end)| Fact::Call(start, end)));
        facts.extend(theirs.into_iter().map(Fact::Theirs));
        facts.extend(
            made_folders
                .into_iter()
                .map(|path| Fact::MadeFolder(text::from_os(path))),
        );
        write_atomically(
            &file,
            &facts.iter().flat_map(line).collect::<Vec<_>>(),
            0o600,
        )
    }
}

/// A file that cannot be read or stored is not held, and costs no other its copy.
pub fn keep(net: Net, file: &Path) -> Copy {
    store::keep(
        file,
        net.world.project.root_of(file).unwrap_or(&net.world.home),
    )
    .unwrap_or_default()
}
