//! Content, stored once under its hash. An object appears by one rename, and never shares an inode with a live file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::stamp::{Stamp, beside};
use crate::base::{dirs, file_names, text};
use crate::platform::{self, Opening, mode_of};
use crate::state::private_dir;
use crate::worth::journal::Copy;

pub const OBJECTS: &str = "net/objects";
/// A byte is added to this file for each MiB stored, and pruning empties it.
pub const GROWTH: &str = "net/growth";
/// SQLite's side files that hold data. Its `-shm` is only an index of the log.
pub const SIDES: [&str; 2] = ["-wal", "-journal"];
/// A smaller file is hashed in memory, so that content which is stored already is never written.
const MAX_BUFFERED_BYTES: u64 = 1 << 20;
const DATABASE_ATTEMPTS: usize = 5;

pub fn path_of(object: &str) -> PathBuf {
    dirs::state().join(OBJECTS).join(object)
}

fn open(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).never_following().open(path)?;
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

pub fn hash(path: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new()
        .update_reader(open(path)?)?
        .finalize()
        .to_string())
}

/// A fresh time keeps an object from being pruned before anything refers to it.
fn refresh(object: &str) -> bool {
    File::options()
        .append(true)
        .open(path_of(object))
        .and_then(|stored| stored.set_modified(SystemTime::now()))
        .is_ok()
}

fn put(path: &Path) -> io::Result<String> {
    let mut file = open(path)?;
    let size = file.metadata()?.len();
    let drafts = || private_dir(OBJECTS).map(|dir| (dir, tempfile::Builder::new()));
    if size <= MAX_BUFFERED_BYTES {
        let mut content = Vec::with_capacity(size as usize + 1);
        file.read_to_end(&mut content)?;
        let object = blake3::hash(&content).to_string();
        if !refresh(&object) {
            let (dir, builder) = drafts()?;
            let mut draft = builder.tempfile_in(dir)?;
            draft.write_all(&content)?;
            draft.persist(path_of(&object))?;
        }
        return Ok(object);
    }
    let (dir, builder) = drafts()?;
    let draft = builder.make_in(dir, |draft| reflink_copy::reflink_or_copy(path, draft))?;
    platform::set_mode(draft.path(), 0o600)?;
    let object = hash(draft.path())?;
    if !refresh(&object) {
        draft
            .persist(path_of(&object))
            .map_err(|failure| failure.error)?;
        let mut growth = File::options()
            .append(true)
            .create(true)
            .private()
            .open(dirs::state().join(GROWTH))?;
        growth.write_all(&vec![b'.'; (size >> 20) as usize])?;
    }
    Ok(object)
}

/// Whether `path` is a side file of a database that stands beside it.
pub fn is_side_file(path: &Path) -> bool {
    let name = file_names::name_of(path);
    let main = SIDES
        .iter()
        .chain(&["-shm"])
        .find_map(|suffix| name.strip_suffix(suffix));
    main.is_some_and(|main| {
        file_names::is_database(main.as_ref()) && path.with_file_name(main).exists()
    })
}

/// While this stays the same, a copy of a database and then of its log is one that SQLite can recover: a log only
/// grows until it is reset, and then its header changes.
fn generation(database: &Path) -> (Option<[u8; 32]>, Option<Stamp>, Option<Stamp>) {
    let mut header = [0; 32];
    match open(&beside(database, "-wal")).and_then(|mut log| log.read_exact(&mut header)) {
        Ok(()) => (Some(header), None, None),
        Err(_) => (
            None,
            Stamp::at(database),
            Stamp::at(&beside(database, "-journal")),
        ),
    }
}

fn put_database(path: &Path, copy: &mut Copy) -> io::Result<()> {
    for _ in 0..DATABASE_ATTEMPTS {
        let before = generation(path);
        copy.object = Some(put(path)?);
        let present = SIDES.into_iter().filter(|suffix| {
            beside(path, suffix)
                .metadata()
                .is_ok_and(|side| side.len() > 0)
        });
        let sides: io::Result<_> = present
            .map(|suffix| Ok((suffix.to_owned(), put(&beside(path, suffix))?)))
            .collect();
        if let Ok(sides) = sides
            && generation(path) == before
        {
            copy.sides = sides;
            return Ok(());
        }
    }
    Err(io::Error::other("the database kept changing"))
}

/// Stores a file, a link or a database with its side files. `root` is where the modes of its folders stop mattering.
pub fn keep(path: &Path, root: &Path) -> io::Result<Copy> {
    let metadata = path.symlink_metadata()?;
    let folders = path
        .ancestors()
        .skip(1)
        .take_while(|dir| *dir != root)
        .map_while(|dir| dir.metadata().ok());
    let mut copy = Copy {
        mode: mode_of(&metadata),
        folders: folders.map(|dir| mode_of(&dir)).collect(),
        ..Copy::default()
    };
    if metadata.is_symlink() {
        copy.link = Some(text::from_os(path.read_link()?));
    } else if file_names::is_database(path) {
        put_database(path, &mut copy)?;
    } else {
        copy.object = Some(put(path)?);
    }
    Ok(copy)
}
