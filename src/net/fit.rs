//! Which files the net's limits leave room for. The smallest come first, so that one huge file costs no others their copy.

use std::path::PathBuf;

use crate::base::stamp::Stamp;
use crate::policy::file::NetSettings;

#[derive(Default)]
pub struct Fit {
    pub within: Vec<PathBuf>,
    /// The size of those within.
    pub bytes: u64,
    pub beyond: Vec<PathBuf>,
}

impl Fit {
    /// A file that does not exist is in neither list.
    pub fn of(files: impl IntoIterator<Item = PathBuf>, limits: &NetSettings) -> Self {
        let mut sized: Vec<_> = files
            .into_iter()
            .filter_map(|file| Some((Stamp::at(&file)?.size, file)))
            .collect();
        sized.sort();
        let mut fit = Self::default();
        for (size, file) in sized {
            if fit.within.len() < limits.max_files() && fit.bytes + size <= limits.max_bytes() {
                fit.bytes += size;
                fit.within.push(file);
            } else {
                fit.beyond.push(file);
            }
        }
        fit
    }
}
