//! The policy's lists of paths, which are written as `.gitignore` is.

use std::path::Path;
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{World, pattern, style, text};

fn compile(
    patterns: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new("");
    for pattern in patterns {
        let pattern = pattern.as_ref();
        let line = if pattern == "." {
            "*".to_owned()
        } else {
            pattern.replacen("./", "/", usize::from(pattern.starts_with("./")))
        };
        builder.add_line(None, &line)?;
    }
    builder.build()
}

/// A pattern with a closing slash is for a directory that may not exist, so every path may be one.
fn covers(list: &Gitignore, relative: &Path) -> bool {
    relative.is_relative() && list.matched_path_or_any_parents(relative, true).is_ignore()
}

pub fn check(pattern: &str) -> Result<(), ignore::Error> {
    compile([pattern]).map(drop)
}

/// Whether `patterns` cover a path of the project, or a directory above it.
pub fn covers_relative(patterns: &[String], relative: &str) -> bool {
    !patterns.is_empty() && compile(patterns).is_ok_and(|list| covers(&list, Path::new(relative)))
}

pub(super) struct PathList {
    in_project: Gitignore,
    /// The patterns that start with `/` or `~/`.
    from_root: Gitignore,
}

impl PathList {
    fn new(patterns: &[String], home: &Path) -> Result<Self, ignore::Error> {
        let (mut in_project, mut from_root) = (Vec::new(), Vec::new());
        for listed in patterns {
            let (negation, path) = listed.split_at(usize::from(listed.starts_with('!')));
            if let Some(below) = path.strip_prefix("~/") {
                from_root.push(format!(
                    "{negation}{}/{below}",
                    pattern::escape(&text::from_os(home))
                ));
            } else if style::is_windows() && style::split_drive(path).is_some() {
                from_root.push(format!("{negation}{}", style::in_git_bash(path)));
            } else if path.starts_with('/') {
                from_root.push(listed.clone());
            } else {
                in_project.push(listed.clone());
            }
        }
        Ok(Self {
            in_project: compile(in_project)?,
            from_root: compile(from_root)?,
        })
    }
}

/// Compiling a list costs more than judging most calls, and most paths lack a word that the pattern spells out.
fn may_cover(pattern: &str, path: &str) -> bool {
    let mut words = pattern.split(|letter: char| !letter.is_ascii_alphanumeric());
    pattern.contains(['[', '{', ':']) || words.all(|word| path.contains(word))
}

impl World {
    /// Matches policy patterns, which are absolute, start with `~/`, or are relative to the project.
    pub fn is_listed(&self, patterns: &[String], path: &Path) -> bool {
        if patterns.is_empty() {
            return false;
        }
        let spelled = text::from_os(path);
        if !patterns.iter().any(|pattern| may_cover(pattern, &spelled)) {
            return false;
        }
        let Some(list) = self.path_list(patterns) else {
            return false;
        };
        let in_project = self
            .project_root_of(path)
            .and_then(|root| path.strip_prefix(root).ok());
        in_project.is_some_and(|relative| covers(&list.in_project, relative))
            || spelled
                .strip_prefix('/')
                .is_some_and(|relative| covers(&list.from_root, Path::new(relative)))
    }

    fn path_list(&self, patterns: &[String]) -> Option<Rc<PathList>> {
        if let Some(known) = self.path_lists.borrow().get(patterns) {
            return known.clone();
        }
        let list = self.or_report(
            PathList::new(patterns, &self.home)
                .map(|list| Some(Rc::new(list)))
                .map_err(Into::into),
        );
        self.path_lists
            .borrow_mut()
            .insert(patterns.to_vec(), list.clone());
        list
    }
}
