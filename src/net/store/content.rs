//! Content, stored once under its hash. A small object lies in the index, and a large one in files of chunks, cut where
//! its content says, so that a change adds only the chunks around it.
//!
//! All of it is compressed and then scrambled, so that no search of the disk turns up a secret.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use blake3::Hash;
use fastcdc::v2020::StreamCDC;

use super::{Fact, Store};
use crate::base::stamp::{Stamp, is_before};
use crate::base::text;
use crate::platform::{self, Opening};
use crate::secrets::files::{NET_CHUNKS, NET_CLONES};

const MAX_INLINE_BYTES: u64 = 32 << 10;
const MIN_CHUNK_BYTES: usize = 16 << 10;
const USUAL_CHUNK_BYTES: usize = 64 << 10;
const MAX_CHUNK_BYTES: usize = 256 << 10;
pub const GONE: &str = "its copy is no longer in the store";
const DAMAGED: &str = "its copy in the store is damaged";

/// Scrambles, or unscrambles, the packed form of the content that has this hash.
fn scramble(mut bytes: Vec<u8>, hash: &Hash) -> Vec<u8> {
    let mut mask = vec![0; bytes.len()];
    let mut keyed = blake3::Hasher::new_keyed(hash.as_bytes()).finalize_xof();
    keyed.fill(&mut mask);
    bytes
        .iter_mut()
        .zip(mask)
        .for_each(|(byte, mask)| *byte ^= mask);
    bytes
}

fn pack(content: &[u8], hash: &Hash) -> Vec<u8> {
    scramble(lz4_flex::block::compress(content), hash)
}

fn unpack(packed: Vec<u8>, hash: &Hash) -> Result<Vec<u8>> {
    let largest = MAX_CHUNK_BYTES.min(packed.len().saturating_mul(255));
    let content = lz4_flex::block::decompress(&scramble(packed, hash), largest).ok();
    content
        .filter(|content| blake3::hash(content) == *hash)
        .context(DAMAGED)
}

pub fn open_regular(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).never_following().open(path)?;
    match file.metadata()?.is_file() {
        true => Ok(file),
        false => Err(io::Error::other("not a regular file")),
    }
}

impl Store {
    /// Stores what `source` holds, and returns the object and its size. Chunks that are written by the deadline need
    /// not be written again.
    pub fn put(&self, mut source: impl Read, deadline: Option<Instant>) -> Result<(String, u64)> {
        let mut start = Vec::new();
        source
            .by_ref()
            .take(MAX_INLINE_BYTES + 1)
            .read_to_end(&mut start)?;
        if start.len() as u64 > MAX_INLINE_BYTES {
            return self.put_chunked(start.chain(source), deadline);
        }
        let hash = blake3::hash(&start);
        let sql = "INSERT INTO objects VALUES (?1, NULL, ?2) ON CONFLICT DO UPDATE SET bytes = ?2 WHERE bytes != ?2";
        self.run(sql, (hash.to_string(), pack(&start, &hash)))?;
        Ok((hash.to_string(), start.len() as u64))
    }

    fn put_chunked(&self, source: impl Read, deadline: Option<Instant>) -> Result<(String, u64)> {
        let (mut whole, mut chunks) = (blake3::Hasher::new(), Vec::new());
        for chunk in StreamCDC::new(source, MIN_CHUNK_BYTES, USUAL_CHUNK_BYTES, MAX_CHUNK_BYTES) {
            ensure!(is_before(deadline), "there was no time to copy it");
            let content = chunk.map_err(io::Error::from)?.data;
            whole.update(&content);
            let hash = blake3::hash(&content);
            self.put_chunk(&content, &hash)?;
            chunks.push(*hash.as_bytes());
        }
        let object = whole.finalize().to_string();
        let sql = "INSERT OR IGNORE INTO objects VALUES (?, ?, NULL)";
        self.run(sql, (&object, chunks.as_flattened()))?;
        if self.index.changes() > 0 {
            for hash in &chunks {
                self.run("UPDATE chunks SET uses = uses + 1 WHERE hash = ?", [hash])?;
            }
        }
        Ok((object, whole.count()))
    }

    fn chunk_path(&self, hash: &Hash) -> PathBuf {
        let below = Path::new(NET_CHUNKS).join(hash.to_hex().as_str());
        let stored = self.dir.join(&below);
        match self.stand_in() {
            Some(_) if !stored.exists() => self.writable_dir().join(below),
            _ => stored,
        }
    }

    /// The size that the index has for a chunk, and whether its file has that size.
    fn chunk_size(&self, hash: &Hash) -> Result<(i64, bool)> {
        let size = self.number("SELECT size FROM chunks WHERE hash = ?", [hash.as_bytes()])?;
        let file = self.chunk_path(hash).metadata();
        Ok((
            size,
            file.is_ok_and(|file| size > 0 && file.len() == size as u64),
        ))
    }

    fn put_chunk(&self, content: &[u8], hash: &Hash) -> Result<()> {
        let (known_size, is_whole) = self.chunk_size(hash)?;
        if is_whole {
            return Ok(());
        }
        let packed = pack(content, hash);
        platform::create_private_dirs(&self.writable_dir().join(NET_CHUNKS))?;
        let mut options = File::options();
        options.write(true).create(true).truncate(true).private();
        let path = self.chunk_path(hash);
        if let Err(error) = options
            .open(&path)
            .and_then(|mut file| file.write_all(&packed))
        {
            let _ = fs::remove_file(path);
            return Err(error.into());
        }
        let sql = "INSERT INTO chunks VALUES (?1, ?2, 0) ON CONFLICT DO UPDATE SET size = ?2";
        self.run(sql, (hash.as_bytes(), packed.len() as i64))?;
        self.add_chunk_bytes(packed.len() as i64 - known_size)
    }

    fn add_chunk_bytes(&self, bytes: i64) -> Result<()> {
        self.set_fact(Fact::ChunkBytes, self.count(Fact::ChunkBytes)? + bytes)
    }

    /// Clones a file where the disk can do that at no cost. It is never read, so its stamp stands in for a hash.
    pub fn put_clone(&self, file: &Path, stamp: Stamp) -> Result<String> {
        let object = text::sha256(format!(
            "{} {} {}",
            stamp.inode, stamp.modified, stamp.changed
        ));
        platform::create_private_dirs(&self.dir.join(NET_CLONES))?;
        let clone = self.clone_path(&object);
        let _ = fs::remove_file(&clone);
        reflink_copy::reflink(file, &clone)?;
        platform::set_mode(&clone, 0o600)?;
        let made = Stamp::of(&clone.metadata()?);
        let sql = "INSERT OR REPLACE INTO clones VALUES (?, ?, ?)";
        self.run(sql, (&object, made.size as i64, made.modified))?;
        Ok(object)
    }

    fn clone_path(&self, object: &str) -> PathBuf {
        self.dir.join(NET_CLONES).join(object)
    }

    /// The file of an object that is a clone, and still as it was made.
    pub fn intact_clone(&self, object: &str) -> Result<Option<PathBuf>> {
        let sql = "SELECT size, modified FROM clones WHERE id = ?";
        let made = self.first(sql, [object], |row| {
            Ok((row.get::<_, i64>(0)? as u64, row.get(1)?))
        })?;
        let Some(made) = made else {
            return Ok(None);
        };
        let path = self.clone_path(object);
        let is_intact = Stamp::at(&path).is_some_and(|now| (now.size, now.modified) == made);
        Ok(is_intact.then_some(path))
    }

    /// An object's chunks, which are none if it lies in the index. `None` if there is no such object.
    pub fn chunks_of(&self, object: &str) -> Result<Option<Vec<Hash>>> {
        let sql = "SELECT chunks FROM objects WHERE id = ?";
        let list = self.first(sql, [object], |row| row.get::<_, Option<Vec<u8>>>(0))?;
        Ok(list.map(|list| {
            let list = list.unwrap_or_default();
            list.as_chunks().0.iter().copied().map(Hash::from).collect()
        }))
    }

    /// Whether every part of an object is there, at its full size. Only reading it checks the bytes.
    pub fn has(&self, object: &str) -> Result<bool> {
        let Some(chunks) = self.chunks_of(object)? else {
            return Ok(self.intact_clone(object)?.is_some());
        };
        for hash in chunks {
            if !self.chunk_size(&hash)?.1 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Writes an object out, and fails if it does not match its hash.
    pub fn get(&self, object: &str, out: &mut dyn Write) -> Result<()> {
        let Some(chunks) = self.chunks_of(object)? else {
            let clone = self.intact_clone(object)?.context(GONE)?;
            return Ok(io::copy(&mut File::open(clone)?, out).map(drop)?);
        };
        let hash = Hash::from_hex(object)?;
        if chunks.is_empty() {
            let sql = "SELECT bytes FROM objects WHERE id = ?";
            let packed = self.first(sql, [object], |row| row.get(0))?.context(GONE)?;
            return Ok(out.write_all(&unpack(packed, &hash)?)?);
        }
        let mut whole = blake3::Hasher::new();
        for chunk in chunks {
            let path = self.chunk_path(&chunk);
            let Ok(content) = unpack(fs::read(&path).context(GONE)?, &chunk) else {
                // Without the file, a look copies again whatever else needs this chunk.
                let _ = fs::remove_file(path);
                bail!(DAMAGED);
            };
            whole.update(&content);
            out.write_all(&content)?;
        }
        ensure!(whole.finalize() == hash, DAMAGED);
        Ok(())
    }

    /// Waits until an object's files are on the disk itself.
    pub fn make_durable(&self, object: &str) -> Result<()> {
        // Syncing takes the right to write, which a sandbox does not give.
        if self.stand_in().is_some() {
            return Ok(());
        }
        for hash in self.chunks_of(object)?.unwrap_or_default() {
            File::options()
                .append(true)
                .open(self.chunk_path(&hash))?
                .sync_data()?;
        }
        Ok(())
    }

    /// The objects that have files of their own, one of which is missing or cut short.
    pub fn broken_objects(&self) -> Result<Vec<String>> {
        let sql = "SELECT id FROM objects INDEXED BY chunked WHERE chunks IS NOT NULL UNION ALL SELECT id FROM clones";
        let mut broken = Vec::new();
        for object in self.rows(sql, [], |row| row.get::<_, String>(0))? {
            if !self.has(&object)? {
                broken.push(object);
            }
        }
        Ok(broken)
    }

    pub(super) fn remove_object(&self, object: &str) -> Result<()> {
        for hash in self.chunks_of(object)?.unwrap_or_default() {
            let sql = "UPDATE chunks SET uses = uses - 1 WHERE hash = ? RETURNING uses";
            if self.number(sql, [hash.as_bytes()])? <= 0 {
                self.remove_chunk(&hash)?;
            }
        }
        self.run("DELETE FROM objects WHERE id = ?", [object])?;
        self.run("DELETE FROM clones WHERE id = ?", [object])?;
        if self.index.changes() > 0 {
            let _ = fs::remove_file(self.clone_path(object));
        }
        Ok(())
    }

    fn remove_chunk(&self, hash: &Hash) -> Result<()> {
        let size = self.number(
            "DELETE FROM chunks WHERE hash = ? RETURNING size",
            [hash.as_bytes()],
        )?;
        let _ = fs::remove_file(self.chunk_path(hash));
        self.add_chunk_bytes(-size)
    }

    /// Removes the files that a look wrote and never came to use, because it was killed or ran out of time.
    pub(super) fn remove_strays(&self) -> Result<()> {
        let files_in = |name| {
            self.dir
                .join(name)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
        };
        for file in files_in(NET_CHUNKS) {
            if let Ok(hash) = Hash::from_hex(file.file_name().as_encoded_bytes())
                && self.number("SELECT uses FROM chunks WHERE hash = ?", [hash.as_bytes()])? <= 0
            {
                self.remove_chunk(&hash)?;
            }
        }
        for file in files_in(NET_CLONES) {
            let sql = "SELECT 1 FROM clones WHERE id = ?";
            if self.number(sql, [text::verbatim(file.file_name())])? == 0 {
                let _ = fs::remove_file(file.path());
            }
        }
        let _ = fs::remove_dir_all(self.dir.join(crate::secrets::files::NET_DRAFTS));
        Ok(())
    }

    /// A private folder for files that are needed only for a moment.
    pub fn drafts(&self) -> Result<tempfile::TempDir> {
        let dir = self.writable_dir().join(crate::secrets::files::NET_DRAFTS);
        // Only the holder of the write lock has drafts, so any that are there were left by a kill.
        let _ = fs::remove_dir_all(&dir);
        platform::create_private_dirs(&dir)?;
        Ok(tempfile::tempdir_in(dir)?)
    }
}
