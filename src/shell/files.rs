//! Paths as the current shell sees them, and the file effects that programs have through them.

use std::path::{Path, PathBuf};

use super::{Arg, Shell, Site, Status};
use crate::effects::{Effect, How, Reach};
use crate::world::{Kind, Stream, pattern, text};

const DISKS: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/mapper/* \
    /dev/md* /dev/dm-*";
const MAX_PATH_BYTES: usize = 4096;

impl Shell<'_> {
    /// The real local path that `spelled` names, with symlinks followed; `None` if it is unknown or on another machine.
    pub fn path(&self, spelled: &str) -> Option<PathBuf> {
        self.locate(spelled, true)
    }

    /// Like `path`, but a link in last place is meant itself, unless a slash follows it.
    pub fn link_path(&self, spelled: &str) -> Option<PathBuf> {
        self.locate(spelled, spelled.ends_with('/') || spelled.ends_with("/."))
    }

    fn locate(&self, spelled: &str, follow: bool) -> Option<PathBuf> {
        if spelled.is_empty() || spelled.len() > MAX_PATH_BYTES || !text::is_known(spelled) {
            return None;
        }
        let path = text::to_path(spelled);
        let base = if path.is_absolute() { Path::new("/") } else { self.scope.cwd.as_deref()? };
        match self.site() {
            Site::Local => Some(self.world.resolve(base, &path, follow)),
            Site::Container { mounts } => {
                let inside = base.join(path);
                let (local, below) =
                    mounts.iter().find_map(|(local, at)| Some((local, inside.strip_prefix(at).ok()?)))?;
                Some(self.world.resolve(local, below, follow))
            }
            Site::Remote { .. } => None,
        }
    }

    pub fn kind(&self, spelled: &str) -> Option<Kind> {
        self.world.kind(&self.path(spelled)?)
    }

    /// What reading the file gives; `-` is standard input.
    pub fn content(&self, spelled: &str) -> Stream {
        match spelled {
            "-" | "/dev/stdin" => self.stdin(),
            _ => self.path(spelled).map_or_else(Stream::unknown, |path| self.world.content(&path)),
        }
    }

    /// The text of a file that exists.
    pub fn read(&self, spelled: &str) -> Option<String> {
        self.world.read(&self.path(spelled)?)
    }

    /// The nearest file called `name` in the current directory or above it.
    pub fn find_up(&self, name: &str) -> Option<PathBuf> {
        self.path(".")?.ancestors().map(|dir| dir.join(name)).find(|file| self.world.kind(file).is_some())
    }

    pub fn write(&mut self, spelled: &str, how: How, content: Stream) {
        let how = how.given(&content);
        match spelled {
            "/dev/stdout" | "/dev/fd/1" => self.print(content),
            "/dev/stderr" | "/dev/tty" | "/dev/fd/2" => self.show(&content),
            _ if pattern::any_of(DISKS, spelled) && how != How::Permissions => {
                self.emit(Effect::WipeDevice(spelled.to_owned()))
            }
            _ if spelled.starts_with("/dev/") && !spelled.starts_with("/dev/shm/") => {}
            _ => match self.path(spelled) {
                Some(path) if self.world.is_dir(&path) && !matches!(how, How::Permissions | How::Touch) => {}
                Some(path) => self.emit(Effect::Write { path, how, content }),
                None if spelled.starts_with("/tmp/") && !spelled.contains("..") => {}
                None => self.emit(Effect::Mutate),
            },
        }
    }

    pub fn delete(&mut self, target: &Arg, recursive: bool) {
        if let Some(variable) = target.blind.as_ref().filter(|_| recursive && self.is_local()) {
            return self.emit(Effect::DeleteBlind { variable: variable.to_string() });
        }
        let Some(path) = self.link_path(target) else { return self.emit(Effect::Mutate) };
        let emptied = path.parent().filter(|_| target.with_all_siblings && recursive);
        if let Some(root) = emptied.filter(|dir| self.world.is_scratch_root(dir)) {
            return self.emit(Effect::Delete { path: root.to_owned(), reach: Reach::Swept });
        }
        match self.world.kind(&path) {
            Some(Kind::Dir) if !recursive => self.emit(Effect::Mutate),
            kind => {
                let reach = if target.swept || kind == Some(Kind::Dir) { Reach::Swept } else { Reach::Named };
                self.emit(Effect::Delete { path, reach });
            }
        }
    }

    /// The paths that a pattern matches here; none where the directory is not ours.
    pub fn glob(&mut self, glob: &str) -> Vec<Arg> {
        let literal_end =
            glob.find(['*', '?', '[', '(', '\\']).and_then(|first| glob[..first].rfind('/')).map_or(0, |at| at + 1);
        let (dir, rest) = glob.split_at(literal_end);
        let Some(base) = self.path(if dir.is_empty() { "." } else { dir }) else { return Vec::new() };
        let Some(matches) = self.world.glob(&base, rest, self.scope.dotglob) else {
            self.exceeded = Some(super::Limit::Words);
            return Vec::new();
        };
        matches
            .into_iter()
            .map(|name| Arg { with_all_siblings: rest == "*", ..Arg::swept(format!("{dir}{name}"), true) })
            .collect()
    }

    /// Changes directory as `cd` does.
    pub fn enter(&mut self, dir: &str) {
        let previous = self.values_of("PWD");
        let current = previous.iter().flatten().next().map(|pwd| text::to_path(pwd)).unwrap_or_default();
        // `cd ..` goes back along the path as it was spelled, not along the real one.
        let mut logical = PathBuf::new();
        for component in current.join(text::to_path(dir)).components() {
            match component {
                std::path::Component::ParentDir => drop(logical.pop()),
                _ => logical.push(component),
            }
        }
        let spelled = text::from_os(&logical);
        let target = if self.is_local() { self.path(&spelled) } else { text::is_known(&spelled).then_some(logical) };
        let exists = self.is_local() && target.as_ref().is_some_and(|target| self.world.is_dir(target));
        let stays = std::mem::replace(&mut self.scope.cwd, target.map(Into::into));
        if !exists && self.is_local() && self.scope.cwd.is_some() && self.scope.cwd_on_failure.is_none() {
            self.scope.cwd_on_failure = stays;
        }
        self.scope.set("OLDPWD", previous);
        self.scope.set("PWD", Some(vec![spelled.into()]));
        self.status = if exists { Status::Success } else { Status::Unknown };
    }

    /// Changes directory for a program that would rather fail than run elsewhere.
    pub fn work_in(&mut self, dir: &str) {
        self.enter(dir);
        self.scope.cwd_on_failure = None;
    }

    pub(super) fn undo_failed_cd(&mut self) {
        if let Some(stays) = self.scope.cwd_on_failure.take() {
            self.scope.set("PWD", Some(vec![text::from_os(&*stays).into()]));
            self.scope.cwd = Some(stays);
        }
    }
}
