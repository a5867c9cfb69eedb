//! A file or a symbolic link.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};

use super::{database, sqlite};
use crate::base::stamp::Stamp;
use crate::base::{file_names, text};
use crate::git::Repo;
use crate::git::objects::Filters;
use crate::net::model::{FileState, State, Trace};
use crate::net::store::content::{GONE, open_regular};
use crate::net::store::{Fact, Store};
use crate::platform::{self, Opening};
use crate::world::World;

/// A larger file is never held in memory, so it is compared by its chunks and is not merged.
pub const MAX_READ_BYTES: u64 = 2 << 20;
/// A restore writes a file under this name first, and then renames it.
pub const DRAFT: &str = ".hookgate-draft";
const SAMPLES: u64 = 8;
const SAMPLE_BYTES: usize = 512;
const NEVER_COPIED: &str = "the net has no copy of it";

/// A file or a link as it is on disk.
#[derive(Clone, Copy)]
pub struct Found {
    pub stamp: Stamp,
    pub mode: u32,
    pub is_link: bool,
}

impl Found {
    pub fn of(path: &Path, metadata: &Metadata) -> Option<Self> {
        (metadata.is_file() || metadata.is_symlink()).then(|| Self {
            stamp: Stamp::of(metadata).with_log_of(path),
            mode: platform::mode_of(metadata),
            is_link: metadata.is_symlink(),
        })
    }

    pub fn at(path: &Path) -> Option<Self> {
        Self::of(path, &path.symlink_metadata().ok()?)
    }
}

/// The hashes of a few blocks, spread over the first `size` bytes of a large file.
pub fn samples(path: &Path, size: u64) -> Vec<u32> {
    let Some(mut file) = (size > MAX_READ_BYTES)
        .then(|| open_regular(path).ok())
        .flatten()
    else {
        return Vec::new();
    };
    let sample = |number| {
        let mut block = [0; SAMPLE_BYTES];
        let middle = size / SAMPLES * number + size / SAMPLES / 2;
        let _ = file
            .seek(SeekFrom::Start(middle))
            .and_then(|_| file.read_exact(&mut block));
        u32::from_le_bytes(blake3::hash(&block).as_bytes().as_chunks().0[0])
    };
    (0..SAMPLES).map(sample).collect()
}

/// A file's state without its content.
pub fn watched(path: &Path, found: Found) -> State {
    if found.is_link {
        return State::Link(text::from_os(path.read_link().unwrap_or_default()));
    }
    State::File(FileState {
        mode: found.mode,
        size: found.stamp.size,
        trace: Some(Trace {
            inode: found.stamp.inode,
            modified: found.stamp.modified,
            samples: samples(path, found.stamp.size),
        }),
        ..FileState::default()
    })
}

pub fn in_git(found: Found, blob: String) -> State {
    State::File(FileState {
        mode: found.mode,
        size: found.stamp.size,
        blob: Some(blob),
        ..FileState::default()
    })
}

/// A file on disk, unless it is too large to read at once.
pub fn read_live(path: &Path) -> Option<Vec<u8>> {
    let file = open_regular(path).ok()?;
    let size = file
        .metadata()
        .ok()
        .map(|it| it.len())
        .filter(|size| *size <= MAX_READ_BYTES)?;
    let mut content = Vec::with_capacity(size as usize + 1);
    file.take(MAX_READ_BYTES).read_to_end(&mut content).ok()?;
    Some(content)
}

/// The two places that hold files' content.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    pub world: &'a World,
    pub store: &'a Store,
}

impl Contents<'_> {
    pub fn repo_of(self, file: &Path) -> Option<Rc<Repo>> {
        self.world.git().repo_of_work(file.parent()?)
    }

    /// The repository that may have a file's blobs. A linked worktree that has gone leaves them in the main one.
    pub fn holder_of(self, file: &Path) -> Option<Rc<Repo>> {
        self.repo_of(file).or_else(|| {
            let main: String = self.store.fact(Fact::MainWorkTree).ok()??;
            self.world.git().repo_of_work(&text::to_path(&main))
        })
    }

    /// The blob in git's index that holds a file as it is now.
    pub fn staged_blob(self, path: &Path, found: Found) -> Option<String> {
        let repo = self.repo_of(path).filter(|_| !found.is_link)?;
        let has_same_bytes =
            |blob: &String| read_live(path).and_then(|it| repo.blob_id(&it)).as_ref() == Some(blob);
        repo.blob_holding(path, found.stamp)
            .or_else(|| repo.staged_blob(path).filter(has_same_bytes))
    }

    /// The id that a file's content has, or would have, in `repo`.
    pub fn blob_of(self, repo: &Repo, path: &Path, file: &FileState) -> Option<String> {
        file.blob
            .clone()
            .or_else(|| repo.blob_id(&self.read(path, file)?))
    }

    /// A file's state, with its content in the store.
    pub fn copy(self, path: &Path, found: Found, deadline: Option<Instant>) -> Result<State> {
        if found.is_link {
            return Ok(watched(path, found));
        }
        let copied = if sqlite::is_sqlite(path) {
            sqlite::copy(self.store, path, deadline)?
        } else {
            let (object, size) = self.store.put(open_regular(path)?, deadline)?;
            FileState {
                size,
                object: Some(object),
                ..FileState::default()
            }
        };
        copied
            .object
            .iter()
            .try_for_each(|object| self.store.ensure_it_lasts(object))?;
        Ok(State::File(FileState {
            mode: found.mode,
            ..copied
        }))
    }

    /// Like `copy`, where the disk can clone a file.
    pub fn clone_of(self, path: &Path, found: Found) -> Result<State> {
        // A database under a writer has no one moment at which its files could be cloned.
        if found.stamp.size <= MAX_READ_BYTES || sqlite::is_sqlite(path) {
            bail!("it is not worth a clone");
        }
        let object = self.store.put_clone(path, found.stamp)?;
        let mut state = watched(path, found);
        if let State::File(file) = &mut state {
            file.object = Some(object);
        }
        Ok(state)
    }

    /// Why a state cannot be put back, if it cannot.
    pub fn check(self, path: &Path, state: &State) -> Result<()> {
        let Some(file) = state.file() else {
            return Ok(());
        };
        let is_in_git = |blob: &String| {
            self.holder_of(path)
                .is_some_and(|repo| repo.blob_size(blob).is_some())
        };
        match (&file.object, &file.blob) {
            (Some(object), _) if self.store.has(object)? => Ok(()),
            (_, Some(blob)) if is_in_git(blob) => Ok(()),
            (_, Some(_)) => bail!("git no longer has it"),
            (Some(_), None) => bail!(GONE),
            (None, None) => bail!(NEVER_COPIED),
        }
    }

    fn write_out(
        self,
        path: &Path,
        file: &FileState,
        filters: Filters,
        out: &mut dyn Write,
    ) -> Result<()> {
        match (&file.object, &file.blob) {
            (Some(object), blob) if blob.is_none() || self.store.has(object)? => {
                self.store.get(object, out)
            }
            (_, Some(blob)) => {
                let repo = self.holder_of(path).context("its repository is gone")?;
                repo.check_out(blob, path, file.size, filters, out)
            }
            _ => Err(anyhow!(NEVER_COPIED)),
        }
    }

    /// The content that a file had, unless that is too large to read at once or is not to be had.
    pub fn read(self, path: &Path, file: &FileState) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        let read = |content| self.write_out(path, file, Filters::Never, content).is_ok();
        (file.size <= MAX_READ_BYTES && read(&mut content)).then_some(content)
    }

    /// Like `read`, where an absent file is empty.
    pub fn bytes(self, path: &Path, state: &State) -> Option<Vec<u8>> {
        match state {
            State::Absent => Some(Vec::new()),
            _ => self.read(path, state.file()?),
        }
    }

    /// The hash of a file's content, if that is to be had.
    pub fn hash(self, path: &Path, file: &FileState) -> Option<String> {
        if file.trace.is_none() && file.object.is_some() {
            return file.object.clone();
        }
        let mut hasher = blake3::Hasher::new();
        self.write_out(path, file, Filters::Never, &mut hasher)
            .ok()?;
        Some(hasher.finalize().to_string())
    }

    /// It never reads a clone, which may be too large for a hook, so it takes two clones for different.
    pub fn have_same_content(self, path: &Path, one: &FileState, other: &FileState) -> bool {
        match (one, other) {
            (
                FileState {
                    database: Some(one),
                    ..
                },
                FileState {
                    database: Some(other),
                    ..
                },
            ) => one.digest == other.digest,
            _ if one.size != other.size => false,
            _ if one.object.is_some() && one.object == other.object => true,
            (
                FileState {
                    blob: Some(one), ..
                },
                FileState {
                    blob: Some(other), ..
                },
            ) => one == other,
            (
                FileState {
                    trace: Some(one), ..
                },
                FileState {
                    trace: Some(other), ..
                },
            ) => one == other,
            _ if one.trace.is_some() || other.trace.is_some() => false,
            _ => self.have_same_hash(path, one, other),
        }
    }

    /// Like `have_same_content`, and it reads clones too.
    fn have_same_bytes(self, path: &Path, one: &FileState, other: &FileState) -> bool {
        let may_be_clones_of_one_content = match (&one.trace, &other.trace) {
            (None, None) => false,
            (Some(one), Some(other)) if one.samples != other.samples => false,
            _ => one.size == other.size && one.is_held() && other.is_held(),
        };
        self.have_same_content(path, one, other)
            || (may_be_clones_of_one_content && self.have_same_hash(path, one, other))
    }

    fn have_same_hash(self, path: &Path, one: &FileState, other: &FileState) -> bool {
        self.hash(path, one)
            .is_some_and(|hash| Some(hash) == self.hash(path, other))
    }

    /// Whether two states of any subject are the same, as far as a hook has the time to tell.
    pub fn are_same(self, path: Option<&Path>, one: &State, other: &State) -> bool {
        match (path, one, other) {
            (Some(path), State::File(one), State::File(other)) => {
                one.mode == other.mode && self.have_same_content(path, one, other)
            }
            (_, State::Database(one), State::Database(other)) => database::are_same(one, other),
            _ => one == other,
        }
    }

    /// Like `are_same`, however long it takes.
    pub fn are_identical(self, path: Option<&Path>, one: &State, other: &State) -> bool {
        match (path, one, other) {
            (Some(path), State::File(one), State::File(other)) => {
                one.mode == other.mode && self.have_same_bytes(path, one, other)
            }
            _ => self.are_same(path, one, other),
        }
    }

    /// `now` without the change from `before` to `after`, or `None` where a later change collides with that.
    pub fn revert(self, path: &Path, before: &State, after: &State, now: &State) -> Option<State> {
        let (before, after, now) = (before.file()?, after.file()?, now.file()?);
        let mode = if now.mode == after.mode {
            before.mode
        } else {
            now.mode
        };
        let are_same = |one, other| self.have_same_bytes(path, one, other);
        let content = if are_same(now, after) {
            before.clone()
        } else if are_same(before, after) || are_same(now, before) {
            now.clone()
        } else {
            self.merge(path, [after, now, before])?
        };
        Some(State::File(FileState { mode, ..content }))
    }

    fn merge(self, path: &Path, versions: [&FileState; 3]) -> Option<FileState> {
        let [base, ours, theirs] =
            versions.map(|file| self.read(path, file).filter(|it| !it.contains(&0)));
        let texts = [base?, ours?, theirs?];
        let [base, ours, theirs] = texts.each_ref().map(|text| {
            let mut input = git2::MergeFileInput::new();
            input.content(text);
            input
        });
        let merged = git2::merge_file(&base, &ours, &theirs, None).ok();
        let merged = merged.filter(git2::MergeFileResult::is_automergeable)?;
        // libgit2 has no buffer for an empty result.
        let content = if texts[1].is_empty() && texts[2].is_empty() {
            &[]
        } else {
            merged.content()
        };
        let (object, size) = self.store.put(content, None).ok()?;
        Some(FileState {
            size,
            object: Some(object),
            ..FileState::default()
        })
    }

    /// Gives `path` this state, in one step. Its folder must exist.
    pub fn restore(self, path: &Path, state: &State) -> Result<()> {
        let draft = path.with_file_name(DRAFT);
        let outcome = self.restore_through(&draft, path, state);
        if outcome.is_err() {
            let _ = fs::remove_file(draft);
        }
        outcome
    }

    fn restore_through(self, draft: &Path, path: &Path, state: &State) -> Result<()> {
        match state {
            State::File(file) => {
                self.write_draft(draft, path, file)?;
                if sqlite::restore_in_place(self.store, draft, path)? {
                    fs::remove_file(draft)?;
                    return Ok(platform::set_mode(path, file.mode)?);
                }
                platform::set_mode(draft, file.mode)?;
            }
            State::Link(target) => anew(draft, || platform::symlink(text::to_path(target), draft))?,
            _ => fs::remove_file(path)?,
        }
        if file_names::is_database(path) {
            sqlite::remove_side_files(path);
        }
        if *state != State::Absent {
            fs::rename(draft, path)?;
        }
        Ok(())
    }

    fn write_draft(self, draft: &Path, path: &Path, file: &FileState) -> Result<()> {
        let clone = file.object.as_ref().filter(|_| file.trace.is_some());
        if let Some(clone) = clone
            .map(|object| self.store.intact_clone(object))
            .transpose()?
            .flatten()
        {
            return Ok(anew(draft, || reflink_copy::reflink_or_copy(&clone, draft)).map(drop)?);
        }
        let mut out = anew(draft, || {
            File::options()
                .write(true)
                .create_new(true)
                .private()
                .open(draft)
        })?;
        self.write_out(path, file, Filters::AsConfigured, &mut out)
    }
}

/// Makes a draft, in place of one that a killed restore has left.
fn anew<T>(draft: &Path, make: impl Fn() -> io::Result<T>) -> io::Result<T> {
    make().or_else(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => fs::remove_file(draft).and_then(|()| make()),
        _ => Err(error),
    })
}
