//! What `git diff` prints, as far as later steps care: which files' uncommitted edits it holds.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::World;
use crate::base::text;
use crate::disk::{Entry, Stream};
use crate::git::pathspec::Pathspec;
use crate::git::{Depth, Repo, State};

/// Real patches name relative paths, so none has this header.
const HEADER: &str = "diff --git /";

/// The patch of the edits that are not staged, or of all edits if `includes_staged`.
pub fn of_edits(world: &World, repo: Rc<Repo>, paths: Pathspec, includes_staged: bool) -> Stream {
    let patch = world.later(move |world| {
        let changes = world
            .git()
            .changes_in(&repo, &paths, Depth::Tracked)
            .into_iter();
        let whole = changes.filter(|change| {
            includes_staged || matches!(change.state, State::Tracked { staged: false, .. })
        });
        whole
            .map(|change| {
                format!(
                    "{HEADER}{}\n{}\n",
                    text::verbatim(change.path),
                    text::UNKNOWN
                )
            })
            .collect()
    });
    patch.copied_if(true)
}

pub fn files_in(patch: &str) -> Vec<PathBuf> {
    patch
        .lines()
        .filter_map(|line| line.strip_prefix(HEADER))
        .map(text::to_posix_path)
        .collect()
}

impl World {
    /// The files whose edits this call has saved in a patch file.
    pub fn saved_in_patches(&self) -> Vec<PathBuf> {
        let written = self
            .disk()
            .entries_below(Path::new(""))
            .into_iter()
            .filter_map(|(path, entry)| match entry {
                Entry::File(content) | Entry::Edited(content)
                    if content.copied && self.disk().is_certain(&path) =>
                {
                    Some(content)
                }
                _ => None,
            });
        written
            .flat_map(|content| files_in(&content.text()))
            .collect()
    }
}
