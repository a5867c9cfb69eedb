//! The paths that a git command is limited to.

use std::path::{Path, PathBuf};

use crate::base::{text, wildcard};
use crate::disk::Disk;

#[derive(Clone, Debug)]
pub struct Pathspec {
    include: Vec<PathBuf>,
    exclude: Vec<PathBuf>,
}

impl Pathspec {
    pub fn everything_in(dir: &Path) -> Self {
        Self {
            include: vec![dir.to_owned()],
            exclude: Vec::new(),
        }
    }

    /// With no positive pattern, all of `cwd` is meant.
    pub fn parse<'a>(
        disk: &Disk,
        root: &Path,
        cwd: &Path,
        specs: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let (mut include, mut exclude) = (Vec::new(), Vec::new());
        for spec in specs {
            let (magic, path) = match spec.strip_prefix(':') {
                Some(long) if long.starts_with('(') => long.split_once(')').unwrap_or((long, "")),
                Some(short) => {
                    short.split_at(short.find(|c| !"/!^".contains(c)).unwrap_or(short.len()))
                }
                None => ("", spec),
            };
            let base = if magic.contains('/') || magic.contains("top") {
                root
            } else {
                cwd
            };
            let is_excluded = magic.contains(['!', '^']) || magic.contains("exclude");
            if is_excluded {
                &mut exclude
            } else {
                &mut include
            }
            .push(disk.resolve(base, &disk.real.style.path(path), false));
        }
        if include.is_empty() {
            include.push(cwd.to_owned());
        }
        Self { include, exclude }
    }

    pub fn contains(&self, path: &Path) -> bool {
        let covers = |spec: &PathBuf| {
            let glob = text::from_os(spec);
            let matches = |path: &Path| wildcard::matches(&glob, &text::from_os(path));
            path.starts_with(spec) || (wildcard::has_wildcard(&glob) && matches(path))
        };
        self.include.iter().any(covers) && !self.exclude.iter().any(covers)
    }

    /// The directories and files that hold everything it can match.
    pub fn bases(&self) -> Vec<PathBuf> {
        let literal = |spec: &PathBuf| match spec.symlink_metadata() {
            Ok(_) => spec.clone(),
            Err(_) => spec
                .iter()
                .take_while(|name| !wildcard::has_wildcard(&name.to_string_lossy()))
                .collect(),
        };
        let mut bases: Vec<PathBuf> = self.include.iter().map(literal).collect();
        bases.sort();
        bases.dedup_by(|inner, outer| inner.starts_with(outer));
        bases
    }
}
