//! Pathname expansion against the disk.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::{Disk, Kind};
use crate::base::bounds::MAX_GLOB_VISITS;
use crate::base::wildcard;

/// Whether a wildcard matches names that start with a dot.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Hidden {
    #[default]
    Skipped,
    Matched,
}

impl Disk<'_> {
    /// The paths that `glob` names from `cwd`, spelled as the shell would pass them; `None` when there are too many.
    pub fn glob(&self, cwd: &Path, glob: &str, hidden: Hidden) -> Option<Vec<String>> {
        let root = if glob.starts_with('/') {
            ("/".to_owned(), "/".into())
        } else {
            (String::new(), cwd.to_owned())
        };
        let mut found: Vec<(String, PathBuf)> = vec![root];
        let mut visits = 0;
        let mut parts = glob.split('/').filter(|part| !part.is_empty()).peekable();
        while let Some(part) = parts.next() {
            let wants_dir = parts.peek().is_some() || glob.ends_with('/');
            let is_deep = part == "**" && wants_dir;
            let mut next = if is_deep { found.clone() } else { Vec::new() };
            while let Some((spelled, dir)) = found.pop() {
                let names = if wildcard::has_wildcard(part) {
                    let mut children = self.children(&dir);
                    visits += children.len();
                    let visible = |name: &str| {
                        hidden == Hidden::Matched || part.starts_with('.') || !name.starts_with('.')
                    };
                    // zsh on a Mac composes the letters of each name that it reads.
                    let is_match = |name: &str| {
                        wildcard::matches(part, name)
                            || (self.real.style.is_mac()
                                && wildcard::matches(part, &name.nfc().collect::<String>()))
                    };
                    children.retain(|(name, _)| visible(name) && is_match(name));
                    children
                } else {
                    let name = wildcard::unescape(part);
                    visits += 1;
                    self.kind(&self.resolve(&dir, &self.real.style.path(&name), false))
                        .map(|kind| (name, kind))
                        .into_iter()
                        .collect()
                };
                if visits > MAX_GLOB_VISITS {
                    return None;
                }
                for (name, kind) in names {
                    if !wants_dir {
                        next.push((format!("{spelled}{name}"), PathBuf::new()));
                    } else if kind == Kind::Dir || (kind == Kind::Link && !is_deep) {
                        let child = (
                            format!("{spelled}{name}/"),
                            self.resolve(&dir, &self.real.style.path(&name), true),
                        );
                        found.extend(is_deep.then(|| child.clone()));
                        next.extend(self.is_dir(&child.1).then_some(child));
                    }
                }
            }
            found = next;
        }
        let mut paths: Vec<_> = found
            .into_iter()
            .map(|(spelled, _)| spelled)
            .filter(|path| !path.is_empty())
            .collect();
        paths.sort();
        Some(paths)
    }
}
