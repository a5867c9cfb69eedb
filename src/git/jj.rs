//! Jujutsu, which records the whole work tree at each of its commands, in a git repository of its own or in `.git`.

use std::path::Path;

use git2::{ObjectType, Oid, Repository};

use super::pointer;

/// Whether `file` lies in a jj workspace that has recorded `content`, so that jj can give it back.
pub fn has_recorded(file: &Path, content: impl FnOnce() -> Option<Vec<u8>>) -> bool {
    let holds = || {
        let own = file
            .ancestors()
            .skip(1)
            .map(|dir| dir.join(".jj/repo"))
            .find(|repo| repo.exists())?;
        // In a second workspace it is a file that names the first one's.
        let store = pointer(&own).unwrap_or(own).join("store");
        let objects = Repository::open_bare(pointer(&store.join("git_target"))?).ok()?;
        let blob = Oid::hash_object(ObjectType::Blob, &content()?).ok()?;
        Some(objects.odb().ok()?.exists(blob))
    };
    holds().unwrap_or(false)
}
