//! Files and directories, seen through the overlay.

use std::fs::{self, FileType};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use super::stream::MAX_TEXT;
use super::text::{self, UNKNOWN};
use super::{Entry, Stream, World};

const MAX_LINKS: usize = 40;
pub const MAX_SEARCHED: usize = 400_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Dir,
    Link,
    Special,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        if kind.is_dir() {
            Kind::Dir
        } else if kind.is_symlink() {
            Kind::Link
        } else if kind.is_file() {
            Kind::File
        } else {
            Kind::Special
        }
    }
}

/// Reads a regular file, and never waits on a FIFO or a device.
pub fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut bytes = Vec::with_capacity(MAX_TEXT.min(metadata.len() as usize) + 1);
    file.take(MAX_TEXT as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl World {
    /// What is at `path` itself, without following a link there.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        let on_disk = |path: &Path| {
            path.symlink_metadata()
                .ok()
                .map(|metadata| metadata.file_type().into())
        };
        match self.entry(path) {
            None => on_disk(path),
            Some(Entry::Copied(source) | Entry::Moved(source)) => on_disk(&source),
            Some(Entry::Dir) => Some(Kind::Dir),
            Some(Entry::File(_) | Entry::Edited(_)) => Some(Kind::File),
            Some(Entry::Link(_)) => Some(Kind::Link),
            Some(Entry::Gone) => None,
        }
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::Dir)
    }

    /// The real location of `path` from the real directory `base`. A link in last place is kept unless `follow`.
    pub fn resolve(&self, base: &Path, path: &Path, follow: bool) -> PathBuf {
        let mut links_left = MAX_LINKS;
        self.resolve_within(base, path, follow, &mut links_left)
    }

    fn resolve_within(
        &self,
        base: &Path,
        path: &Path,
        follow: bool,
        links_left: &mut usize,
    ) -> PathBuf {
        let (base, path) = path
            .strip_prefix(&self.cwd)
            .map_or((base, path), |relative| (&self.cwd, relative));
        let mut resolved = base.to_owned();
        let mut components = path.components().peekable();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(resolved.pop()),
                _ => resolved.push(component),
            }
            // Links in /dev and /proc describe this process, not the one that would run.
            let may_follow =
                *links_left > 0 && !resolved.starts_with("/dev") && !resolved.starts_with("/proc");
            if matches!(component, Component::Normal(_))
                && may_follow
                && (follow || components.peek().is_some())
                && let Some(target) = self.link_target(&resolved)
            {
                *links_left -= 1;
                resolved.pop();
                resolved = self.resolve_within(&resolved, &target, true, links_left);
            }
        }
        resolved
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        match self.entry(path) {
            None => path.read_link().ok(),
            Some(Entry::Copied(source) | Entry::Moved(source)) => source.read_link().ok(),
            Some(Entry::Link(target)) => Some(target),
            Some(_) => None,
        }
    }

    /// The names in a directory, sorted.
    pub fn children(&self, dir: &Path) -> Vec<(String, Kind)> {
        let source = match self.entry(dir) {
            None => Some(dir.to_owned()),
            Some(Entry::Copied(source) | Entry::Moved(source)) => Some(source),
            Some(_) => None,
        };
        let listed = source
            .and_then(|source| source.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        let mut children: std::collections::BTreeMap<_, _> = listed
            .filter_map(|child| {
                Some((
                    text::from_os(child.file_name()),
                    Kind::from(child.file_type().ok()?),
                ))
            })
            .collect();
        for (path, _) in self
            .entries_below(dir)
            .iter()
            .filter(|(path, _)| path.parent() == Some(dir))
        {
            let name = text::from_os(path.file_name().unwrap_or_default());
            match self.kind(path) {
                Some(kind) => children.insert(name, kind),
                None => children.remove(&name),
            };
        }
        children.into_iter().collect()
    }

    /// The files below `dir`, nearest first, entering only the directories that `enter` accepts and looking at no
    /// more than `budget` entries.
    pub fn files_below(
        &self,
        dir: &Path,
        mut budget: usize,
        enter: impl Fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut waiting = std::collections::VecDeque::from([dir.to_owned()]);
        while let Some(dir) = waiting.pop_front()
            && budget > 0
            && !self.out_of_time()
        {
            for (name, kind) in self.children(&dir) {
                budget = budget.saturating_sub(1);
                let path = dir.join(text::to_path(&name));
                match kind {
                    Kind::Dir if enter(&path) => waiting.push_back(path),
                    Kind::File | Kind::Link => files.push(path),
                    Kind::Dir | Kind::Special => {}
                }
            }
        }
        files
    }

    /// Like `files_below`, for a verdict that needs them all.
    pub fn all_files_below(&self, dir: &Path, enter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let files = self.files_below(dir, 2 * MAX_SEARCHED, enter);
        self.is_search_cut
            .set(self.is_search_cut.get() || files.len() > MAX_SEARCHED);
        files
    }

    /// A file's content, read when first needed. An absent file is empty.
    pub fn content(&self, path: &Path) -> Stream {
        let source = match self.entry(path) {
            None => path.to_owned(),
            Some(Entry::Copied(source) | Entry::Moved(source)) => source,
            Some(Entry::File(content)) => return content.reworked_if_sensitive(),
            Some(Entry::Edited(content)) => return content,
            Some(_) => return Stream::default(),
        };
        if let Some(content) = self.copy_of_secret(&source) {
            return content;
        }
        let credential = self.credential_kind(&source);
        let origin = credential.map(|_| source.as_path().into());
        let content = Stream::later(move |world| match read_regular(&source) {
            Ok(bytes) => {
                let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
                if let Some(kind) = credential {
                    world.note_secrets_of(&source, kind, &text);
                }
                text
            }
            Err(error)
                if error.kind() == io::ErrorKind::NotFound || source == Path::new("/dev/null") =>
            {
                String::new()
            }
            Err(_) => UNKNOWN.to_string(),
        });
        content
            .sensitive_if(credential.is_some())
            .copied_if(credential.is_none())
            .with_origin(origin)
    }

    /// The text of a file that exists.
    pub fn read(&self, path: &Path) -> Option<String> {
        let path = self.resolve(Path::new("/"), path, true);
        (self.kind(&path) == Some(Kind::File)).then(|| self.content(&path).text(self))
    }
}
