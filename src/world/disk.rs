//! Files and directories, seen through the overlay.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::{Entry, Stream, World};
use crate::base::bounds::{MAX_LISTED, MAX_SEARCHED, MAX_TEXT};
use crate::base::dirs;
use crate::base::text::{self, UNKNOWN};
use crate::platform::Opening;

const MAX_LINKS: usize = 40;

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

/// Reads a regular file. Nothing else is opened, since that alone wakes a FIFO's writer or resets a serial device.
pub fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let file = fs::OpenOptions::new()
        .read(true)
        .never_waiting()
        .open(path)?;
    let mut bytes = Vec::with_capacity(MAX_TEXT.min(metadata.len() as usize) + 1);
    file.take(MAX_TEXT as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A step asks about one file many times over, and about the same directories again and again.
#[derive(Default)]
pub(super) struct Seen {
    dirs: HashSet<OsString>,
    latest: Option<(OsString, Option<Kind>)>,
}

impl World {
    /// Like `kind`, whatever earlier steps of the call would do.
    pub fn real_kind(&self, path: &Path) -> Option<Kind> {
        let mut seen = self.seen.borrow_mut();
        if let Some((latest, kind)) = &seen.latest
            && latest == path.as_os_str()
        {
            return *kind;
        }
        if seen.dirs.contains(path.as_os_str()) {
            return Some(Kind::Dir);
        }
        let kind = path
            .symlink_metadata()
            .ok()
            .map(|metadata| metadata.file_type().into());
        if kind == Some(Kind::Dir) {
            seen.dirs.insert(path.into());
        } else {
            seen.latest = Some((path.into(), kind));
        }
        kind
    }

    /// What is at `path` itself, without following a link there.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        let on_disk = |path: &Path| self.real_kind(path);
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
                Component::Normal(name) => {
                    let on_disk = self.name_on_disk(&resolved, name);
                    resolved.push(on_disk.as_deref().unwrap_or(name));
                }
                Component::Prefix(_) | Component::RootDir => resolved.push(component),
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
            None if self.real_kind(path) != Some(Kind::Link) => None,
            None => path.read_link().ok().map(dirs::plain),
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
        budget: usize,
        enter: impl Fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        self.walk(dir, budget, enter).0
    }

    /// Like `files_below`, for files that a later step may delete. `None` ends a listing that is cut short.
    pub fn listing_below(
        &self,
        dir: &Path,
        usual_budget: usize,
        enter: impl Fn(&Path) -> bool,
    ) -> Vec<Option<PathBuf>> {
        let (files, is_complete) = self.walk(dir, self.listings.budget(usual_budget), enter);
        let mut listing: Vec<_> = files.into_iter().map(Some).collect();
        if !is_complete {
            self.listings.note_cut();
            listing.push(None);
        }
        listing
    }

    /// The files, and whether they are all.
    fn walk(
        &self,
        dir: &Path,
        mut budget: usize,
        enter: impl Fn(&Path) -> bool,
    ) -> (Vec<PathBuf>, bool) {
        let mut files = Vec::new();
        let mut waiting = std::collections::VecDeque::from([dir.to_owned()]);
        // Output is large and seldom what is sought, so it gets the budget that the rest leaves.
        let mut outputs = std::collections::VecDeque::new();
        while budget > 0
            && let Some(dir) = waiting.pop_front().or_else(|| outputs.pop_front())
        {
            for (name, kind) in self.children(&dir) {
                budget = budget.saturating_sub(1);
                let path = dir.join(text::to_path(&name));
                match kind {
                    Kind::Dir if !enter(&path) => {}
                    Kind::Dir if crate::base::file_names::is_named_like_output(&path) => {
                        outputs.push_back(path)
                    }
                    Kind::Dir => waiting.push_back(path),
                    Kind::File | Kind::Link => files.push(path),
                    Kind::Special => {}
                }
            }
        }
        (files, waiting.is_empty() && outputs.is_empty())
    }

    /// Like `files_below`, for a verdict that needs them all. A search that is cut short refuses the call, so from then
    /// on only the nearest files are worth the time.
    pub fn all_files_below(&self, dir: &Path, enter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let budget = if self.is_search_cut.get() {
            MAX_LISTED
        } else {
            MAX_SEARCHED
        };
        let (mut files, is_complete) = self.walk(dir, budget, enter);
        if !is_complete {
            self.is_search_cut.set(true);
            files.truncate(MAX_LISTED);
        }
        files
    }

    pub fn links_at_or_below(&self, path: &Path) -> Vec<PathBuf> {
        let mut links = Vec::new();
        let mut waiting = Vec::from_iter(self.kind(path).map(|kind| (path.to_owned(), kind)));
        let mut seen = 0;
        while let Some((path, kind)) = waiting.pop() {
            seen += 1;
            if seen > MAX_SEARCHED {
                self.is_search_cut.set(true);
                break;
            }
            match kind {
                Kind::Link => links.push(path),
                Kind::Dir => {
                    for (name, kind) in self.children(&path) {
                        waiting.push((path.join(text::to_path(&name)), kind));
                    }
                }
                Kind::File | Kind::Special => {}
            }
        }
        links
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

    /// `Null` where the file is absent or broken.
    pub fn document(&self, path: &Path) -> serde_json::Value {
        let source = self.read(path);
        source
            .and_then(|source| {
                crate::base::documents::parse(crate::base::file_names::name_of(path), &source)
            })
            .unwrap_or_default()
    }

    /// The text of a file that exists.
    pub fn read(&self, path: &Path) -> Option<String> {
        let path = self.resolve(Path::new("/"), path, true);
        (self.kind(&path) == Some(Kind::File)).then(|| self.content(&path).text(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_search_is_cut_only_the_nearest_files_are_followed() {
        const FILES_PER_COPY: usize = 1000;
        let root = tempfile::tempdir().unwrap();
        let world = World::new(
            root.path(),
            root.path(),
            Default::default(),
            Box::new(|| None),
        );
        let [data, copies] = ["data", "copies"].map(|name| world.cwd.join(name));
        fs::create_dir(&data).unwrap();
        for number in 0..FILES_PER_COPY {
            fs::write(data.join(number.to_string()), "").unwrap();
        }
        world.make_dirs(&copies);
        for number in 0..=MAX_SEARCHED / FILES_PER_COPY {
            world.copy(&data, &copies.join(number.to_string()));
        }
        let found_below = |dir| world.all_files_below(dir, |_| true).len();

        assert_eq!(found_below(&data), FILES_PER_COPY);
        assert!(!world.is_search_cut.get());
        assert_eq!(found_below(&copies), MAX_LISTED);
        assert!(world.is_search_cut.get());
        assert!(found_below(&copies) <= MAX_LISTED);
        assert_eq!(found_below(&data), FILES_PER_COPY);
    }
}
