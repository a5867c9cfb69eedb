//! What `git diff` prints, as far as later steps care: which files' uncommitted edits it holds.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::pathspec::Pathspec;
use super::{Depth, Repo, State};
use crate::base::text;
use crate::world::{Entry, Stream, World};

/// Real patches name relative paths, so none has this header.
const HEADER: &str = "diff --git /";

/// The patch of the edits that are not staged, or of all edits if `includes_staged`.
pub fn of_edits(repo: Rc<Repo>, paths: Pathspec, includes_staged: bool) -> Stream {
    let patch = Stream::later(move |world| {
        let changes = world.changes_in(&repo, &paths, Depth::Tracked).into_iter();
        let whole = changes.filter(|change| {
            includes_staged || matches!(change.state, State::Tracked { staged: false, .. })
        });
        whole
            .map(|change| {
                format!(
                    "{HEADER}{}\n{}\n",
                    text::from_os(change.path),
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
        .map(text::to_path)
        .collect()
}

impl World {
    /// The files whose edits this call has saved in a patch file.
    pub fn saved_in_patches(&self) -> Vec<PathBuf> {
        let written = self
            .entries_below(Path::new(""))
            .into_iter()
            .filter_map(|(path, entry)| match entry {
                Entry::File(content) | Entry::Edited(content)
                    if content.copied && self.is_certain(&path) =>
                {
                    Some(content)
                }
                _ => None,
            });
        written
            .flat_map(|content| files_in(&content.text(self)))
            .collect()
    }
}
