//! Jujutsu, which records the whole work tree at each of its commands, in a git repository of its own or in `.git`.

use std::path::{Path, PathBuf};

use git2::{ObjectType, Oid, Repository};

use super::pointer;
use crate::base::file_names::JJ;

/// The refs by which it keeps git from pruning its commits.
pub const KEPT_COMMITS: &str = "refs/jj/keep/*";
const MAX_COMMITS_SEARCHED: usize = 2000;

/// The `.jj` of the workspace that `file` lies in.
pub fn folder_above(file: &Path) -> Option<PathBuf> {
    let mut folders = file.ancestors().skip(1).map(|dir| dir.join(JJ));
    folders.find(|folder| folder.join("repo").exists())
}

/// Whether `file` lies in a jj workspace that has recorded `content`, so that jj can give it back.
pub fn has_recorded(file: &Path, content: impl FnOnce() -> Option<Vec<u8>>) -> bool {
    let holds = || {
        let folder = folder_above(file)?;
        let own = folder.join("repo");
        // In a second workspace it is a file that names the first one's.
        let store = pointer(&own).unwrap_or(own).join("store");
        let git_dir = pointer(&store.join("git_target"))?;
        let objects = Repository::open_bare(&git_dir).ok()?;
        let blob = Oid::hash_object(ObjectType::Blob, &content()?).ok()?;
        let name = file.strip_prefix(folder.parent()?).ok()?;
        // `.git` also has whatever was once staged.
        let is_shared = git_dir.ends_with(".git");
        Some(objects.odb().ok()?.exists(blob) && (!is_shared || is_kept(&objects, name, blob)?))
    };
    holds().unwrap_or(false)
}

fn is_kept(objects: &Repository, name: &Path, blob: Oid) -> Option<bool> {
    let kept = objects.references_glob(KEPT_COMMITS).ok()?.flatten();
    let trees = kept
        .take(MAX_COMMITS_SEARCHED)
        .flat_map(|it| it.peel_to_tree());
    Some(
        trees
            .flat_map(|tree| tree.get_path(name))
            .any(|entry| entry.id() == blob),
    )
}
