//! The files that git changes when it brings back another commit's versions.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::pathspec::Pathspec;
use super::{Repo, program};
use crate::base::text;

/// Which of the differences between the two commits count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    All,
    /// Files that `to` lacks stay, as with `git checkout REVISION -- PATHS`.
    WithoutRemovals,
    /// None unless `to` is an ancestor of `from`. Going forward, or to another branch, takes up other people's work.
    OnlyBackwards,
}

/// The files among `paths` go from their state in one commit to that in another. git is asked which only on demand.
#[derive(Debug)]
pub struct Rewrite {
    pub repo: Rc<Repo>,
    pub from: String,
    pub to: String,
    pub paths: Pathspec,
    pub extent: Extent,
}

impl Rewrite {
    pub fn files(&self) -> Vec<PathBuf> {
        self.files_in(&self.paths.bases())
    }

    /// Whether it changes `file`, which exists now.
    pub fn changes(&self, file: &Path) -> bool {
        self.paths.contains(file) && file.exists() && !self.files_in(&[file.to_owned()]).is_empty()
    }

    /// A revision that git does not know makes the command fail, and so changes nothing.
    fn files_in(&self, bases: &[PathBuf]) -> Vec<PathBuf> {
        let mut command = self.repo.git.command();
        command.args([
            "--literal-pathspecs",
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
        ]);
        command.args((self.extent == Extent::WithoutRemovals).then_some("--diff-filter=d"));
        command
            .args(["--end-of-options", &self.from, &self.to, "--"])
            .args(bases);
        let listing = program::run(&mut command).unwrap_or_default();
        let names = listing
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty());
        let files = names.map(|name| self.repo.root.join(text::path_of_bytes(name)));
        let mut files: Vec<_> = files.filter(|file| self.paths.contains(file)).collect();
        if !files.is_empty() && self.extent == Extent::OnlyBackwards && !self.goes_back() {
            files.clear();
        }
        files
    }

    fn goes_back(&self) -> bool {
        let commit = self.repo.commit_of(&self.to);
        commit.is_some_and(|commit| self.repo.merge_base(&self.from, &commit) == Some(commit))
    }
}
