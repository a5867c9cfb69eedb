//! Finds the files that have only changed their names. It goes by their stamps, so it needs no copy of them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::scan::Difference;
use crate::base::stamp;

pub struct Renames {
    /// Those that the differing files had before.
    known_inodes: HashSet<u64>,
    new_names: HashMap<PathBuf, PathBuf>,
}

impl Renames {
    pub fn among(differences: &[Difference]) -> Self {
        let earlier = || differences.iter().filter_map(|it| it.before.as_ref());
        let by_stamp: HashMap<_, _> = earlier()
            .filter(|seen| !seen.is_racy)
            .map(|seen| (seen.stamp.without_change_time(), seen))
            .collect();
        let rename = |arrival: &Difference| {
            let old = by_stamp.get(&arrival.now?.stamp.without_change_time())?;
            // A file that is unpacked anew may get a freed inode, and the same size and time.
            let is_that_file = stamp::birth(&arrival.path)? <= old.stamp.changed;
            (is_that_file && old.path != arrival.path)
                .then(|| (old.path.clone(), arrival.path.clone()))
        };
        Self {
            known_inodes: earlier().map(|seen| seen.stamp.inode).collect(),
            new_names: differences.iter().filter_map(rename).collect(),
        }
    }

    pub fn knows(&self, inode: u64) -> bool {
        self.known_inodes.contains(&inode)
    }

    pub fn new_name_of(&self, path: &Path) -> Option<&Path> {
        self.new_names.get(path).map(PathBuf::as_path)
    }
}
