//! The content that a repository holds, and how it would lie in the working tree.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use git2::{AttrCheckFlags, AttrValue, ObjectType, Oid};

use super::program::{self, Git};
use super::{Repo, git_dirs};
use crate::base::text;
use crate::disk::read_regular;

/// A larger blob is streamed from the program, since libgit2 would hold all of it in memory.
const MAX_BUFFERED_BYTES: u64 = 4 << 20;
const MAX_LFS_POINTER_BYTES: u64 = 1024;

/// Whether a program that the repository configures may run. In a hook it never does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filters {
    Never,
    AsConfigured,
}

impl Repo {
    /// A path as git spells it.
    pub(super) fn name_in_git(&self, path: &Path) -> Vec<u8> {
        let parts = self.relative(path).iter();
        let parts: Vec<_> = parts.map(|part| part.as_encoded_bytes()).collect();
        parts.join(&b'/')
    }

    pub(super) fn id_bytes(&self) -> usize {
        *self.id_bytes.get_or_init(|| {
            let config = read_regular(&git_dirs(&self.root).1.join("config")).unwrap_or_default();
            let config = String::from_utf8_lossy(&config).to_lowercase();
            let mut settings = config.lines().filter_map(crate::base::documents::setting);
            match settings.any(|setting| setting == ("objectformat", "sha256")) {
                true => 32,
                false => 20,
            }
        })
    }

    fn id_of(&self, kind: ObjectType, content: &[u8]) -> Option<String> {
        if self.id_bytes() == 20 {
            return Some(Oid::hash_object(kind, content).ok()?.to_string());
        }
        let header = format!("{kind} {}\0", content.len());
        Some(text::sha256([header.as_bytes(), content].concat()))
    }

    /// The id that `content` has, or would have, as a blob.
    pub fn blob_id(&self, content: &[u8]) -> Option<String> {
        self.id_of(ObjectType::Blob, content)
    }

    pub(super) fn empty_tree(&self) -> String {
        self.id_of(ObjectType::Tree, b"").unwrap_or_default()
    }

    /// Like `commit_of`, without starting a process where that is possible.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        let library = |library: &git2::Repository| {
            let commit = library.revparse_single(revision);
            let commit = commit.and_then(|object| object.peel_to_commit());
            Ok(commit.ok().map(|commit| commit.id().to_string()))
        };
        self.ask(library, |_| Ok(self.commit_of(revision))).ok()?
    }

    /// The blob that a commit, given by its id, has for `file`.
    pub fn blob_in(&self, commit: &str, file: &Path) -> Option<String> {
        let library = |library: &git2::Repository| {
            let tree = library.find_commit(commit.parse()?)?.tree()?;
            let entry = tree.get_path(self.relative(file));
            Ok(entry.ok().map(|entry| entry.id().to_string()))
        };
        let program = |_: &Git| {
            let name = text::verbatim(text::path_of_bytes(&self.name_in_git(file)));
            Ok(self.object_id(&format!("{commit}:{name}")))
        };
        self.ask(library, program).ok()?
    }

    /// `None` if the repository has no such blob.
    pub fn blob_size(&self, blob: &str) -> Option<u64> {
        self.ask(
            |library| {
                let header = library.odb()?.read_header(blob.parse()?);
                Ok(header.ok().map(|(size, _)| size as u64))
            },
            |git| Ok(git.text(&["cat-file", "-s", blob])?.parse().ok()),
        )
        .ok()?
    }

    /// A blob as git stores it, unless it is larger than `max_bytes`.
    pub fn blob(&self, blob: &str, max_bytes: u64) -> Option<Vec<u8>> {
        self.blob_size(blob).filter(|size| *size <= max_bytes)?;
        self.ask(
            |library| Ok(library.find_blob(blob.parse()?)?.content().to_vec()),
            |git| git.bytes(&["cat-file", "blob", blob]),
        )
        .ok()
    }

    /// Whether a file of this size, which git has stored as `blob`, lost nothing on the way. A filter that strips a
    /// notebook's output does, and so does the conversion of mixed line endings.
    pub(super) fn gives_back_exactly(&self, blob: &str, size: u64) -> bool {
        let is_only_converted = || {
            self.blob(blob, MAX_BUFFERED_BYTES)
                .is_some_and(|it| with_crlf(it).len() as u64 == size)
        };
        self.blob_size(blob) == Some(size)
            || is_only_converted()
            || self.lfs_object(blob, size).is_some()
    }

    /// Writes `blob` as it lay at `file`, where it took `size` bytes. The size tells whether line endings were
    /// converted, whatever the settings say by now.
    pub fn check_out(
        &self,
        blob: &str,
        file: &Path,
        size: u64,
        filters: Filters,
        out: &mut dyn Write,
    ) -> Result<()> {
        let stored_size = self.blob_size(blob).context("git no longer has it")?;
        let filter = self.attribute(file, "filter");
        if filter.as_deref().is_none_or(|name| name == "lfs") && stored_size == size {
            return match self.blob(blob, MAX_BUFFERED_BYTES) {
                Some(content) => Ok(out.write_all(&content)?),
                None => stream(self.git.plain().args(["cat-file", "blob", blob]), out).map(drop),
            };
        }
        if let Some(mut object) = self.lfs_object(blob, size) {
            return Ok(io::copy(&mut object, out).map(drop)?);
        }
        let converted = self.blob(blob, MAX_BUFFERED_BYTES).map(with_crlf);
        if let Some(content) = converted.filter(|it| filter.is_none() && it.len() as u64 == size) {
            return Ok(out.write_all(&content)?);
        }
        if filters == Filters::Never {
            bail!("it takes one of git's filters to read it");
        }
        let written = self.convert(blob, file, out)?;
        ensure!(
            written == size,
            "git's filters no longer give the bytes that it had"
        );
        Ok(())
    }

    fn convert(&self, blob: &str, file: &Path, out: &mut dyn Write) -> Result<u64> {
        let mut path = std::ffi::OsString::from("--path=");
        path.push(text::path_of_bytes(&self.name_in_git(file)));
        let mut command = self.git.plain();
        stream(
            command.args(["cat-file", "--filters"]).arg(path).arg(blob),
            out,
        )
    }

    /// A blob as it would lie at `file`, if git changes its encoding there and runs no program to do so.
    pub fn in_working_tree_encoding(&self, blob: &str, file: &Path) -> Option<Vec<u8>> {
        self.attribute(file, "working-tree-encoding")?;
        let is_small = self.blob_size(blob)? <= MAX_BUFFERED_BYTES;
        let mut content = Vec::new();
        (is_small
            && self.attribute(file, "filter").is_none()
            && self.convert(blob, file, &mut content).is_ok())
        .then_some(content)
    }

    fn attribute(&self, file: &Path, name: &str) -> Option<String> {
        let relative = self.relative(file);
        let library = |library: &git2::Repository| {
            let value = library.get_attr(relative, name, AttrCheckFlags::default())?;
            Ok(match AttrValue::from_string(value) {
                AttrValue::String(value) => Some(value.to_owned()),
                _ => None,
            })
        };
        let program = |git: &Git| {
            let mut command = git.plain();
            let answer = program::run(command.args(["check-attr", name, "--"]).arg(relative))?;
            let answer = String::from_utf8_lossy(&answer);
            let value = answer.trim_end().rsplit(' ').next().unwrap_or_default();
            Ok((!text::among(value, "unspecified unset set")).then(|| value.to_owned()))
        };
        self.ask(library, program).ok()?
    }

    /// The file in LFS's own store to which `blob` points.
    fn lfs_object(&self, blob: &str, size: u64) -> Option<std::fs::File> {
        let pointer = String::from_utf8(self.blob(blob, MAX_LFS_POINTER_BYTES)?).ok()?;
        let mut lines = pointer.lines();
        let digest = lines.find_map(|line| line.strip_prefix("oid sha256:"))?;
        if digest.len() != 64 || !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let objects = git_dirs(&self.root).1.join("lfs/objects");
        let path = objects.join(&digest[..2]).join(&digest[2..4]).join(digest);
        let object = std::fs::File::open(path).ok()?;
        (object.metadata().ok()?.len() == size).then_some(object)
    }
}

fn with_crlf(content: Vec<u8>) -> Vec<u8> {
    let lines: Vec<_> = content.split(|&byte| byte == b'\n').collect();
    lines.join(&b"\r\n"[..])
}

fn stream(command: &mut Command, out: &mut dyn Write) -> Result<u64> {
    let started = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = started.context("cannot run git")?;
    let copied = io::copy(&mut child.stdout.take().context("git has no output")?, out);
    let status = child.wait()?;
    let copied = copied?;
    ensure!(status.success(), "git could not check it out");
    Ok(copied)
}
