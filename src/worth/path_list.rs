//! The policy's lists of paths, which are written as `.gitignore` is.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::base::{Errors, PathStyle, path_style, wildcard};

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
    // Every call checks every pattern, and only these characters can make one wrong.
    if !pattern.contains(['[', ']', '{', '}', '\\']) {
        return Ok(());
    }
    compile([pattern]).map(drop)
}

/// Whether `patterns` cover a path of the project, or a directory above it.
pub fn covers_relative(patterns: &[String], relative: &str) -> bool {
    !patterns.is_empty() && compile(patterns).is_ok_and(|list| covers(&list, Path::new(relative)))
}

/// Lists that each count on their own, so that an exception in one takes nothing from another.
#[derive(Clone, Default, Hash)]
pub struct Lists(pub Vec<Vec<String>>);

/// Whether `pattern` is a name that matches at any depth.
fn is_bare_name(pattern: &str) -> bool {
    !pattern
        .trim_start_matches("**/")
        .trim_end_matches('/')
        .contains('/')
}

impl Lists {
    fn patterns(&self) -> impl Iterator<Item = &String> {
        let all = self.0.iter().flatten();
        all.filter(|pattern| !pattern.starts_with('!'))
    }

    pub fn is_empty(&self) -> bool {
        self.patterns().next().is_none()
    }

    pub fn have_a_bare_name(&self) -> bool {
        self.patterns().any(|pattern| is_bare_name(pattern))
    }
}

struct PathList {
    in_project: Gitignore,
    /// The patterns that start with `/` or `~/`.
    from_root: Gitignore,
}

impl PathList {
    fn new(patterns: &[String], home: &Path, style: PathStyle) -> Result<Self, ignore::Error> {
        let (mut in_project, mut from_root) = (Vec::new(), Vec::new());
        for listed in patterns {
            let (negation, path) = listed.split_at(usize::from(listed.starts_with('!')));
            if let Some(below) = path.strip_prefix("~/") {
                from_root.push(format!(
                    "{negation}{}/{below}",
                    wildcard::escape(&style.spell(home))
                ));
            } else if style.is_windows() && path_style::split_drive(path).is_some() {
                from_root.push(format!("{negation}{}", path_style::in_git_bash(path)));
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

/// Each list is compiled once, on first use.
pub(super) struct Compiled {
    style: PathStyle,
    home: PathBuf,
    errors: Rc<Errors>,
    known: RefCell<HashMap<Vec<String>, Option<Rc<PathList>>>>,
}

impl Compiled {
    pub fn new(style: PathStyle, home: &Path, errors: Rc<Errors>) -> Self {
        Self {
            style,
            home: home.to_owned(),
            errors,
            known: RefCell::default(),
        }
    }

    /// Whether a pattern spells out a way through `dir`, or names a folder that holds it.
    pub fn lead_into<'a>(
        &self,
        lists: &Lists,
        dir: &Path,
        root: impl Fn() -> Option<&'a PathBuf>,
    ) -> bool {
        let leads = |pattern: &String| {
            let (base, steps) = match pattern.strip_prefix("~/") {
                Some(below) => (Some(self.home.as_path()), below),
                None if pattern.starts_with('/') => (Some(Path::new("/")), &pattern[1..]),
                None => (
                    root().map(|root| root.as_path()),
                    pattern.trim_start_matches("./"),
                ),
            };
            let Some(way) = base.and_then(|base| dir.strip_prefix(base).ok()) else {
                return false;
            };
            let steps = steps.trim_end_matches('/').split('/');
            steps
                .take_while(|step| *step != "**")
                .zip(way)
                .all(|(step, name)| wildcard::covers(step, &self.style.spell(name)))
        };
        let is_a_way = |pattern: &&String| !(is_bare_name(pattern) && pattern.starts_with('*'));
        lists.patterns().filter(is_a_way).any(leads)
    }

    /// `root` gives the work tree that holds `path`.
    pub fn cover<'a>(
        &self,
        patterns: &[String],
        path: &Path,
        root: impl Fn() -> Option<&'a PathBuf>,
    ) -> bool {
        if patterns.is_empty() {
            return false;
        }
        let spelled = self.style.spell(path);
        if !patterns.iter().any(|pattern| may_cover(pattern, &spelled)) {
            return false;
        }
        let Some(list) = self.path_list(patterns) else {
            return false;
        };
        let in_project = root().and_then(|root| path.strip_prefix(root).ok());
        in_project.is_some_and(|relative| covers(&list.in_project, relative))
            || spelled
                .strip_prefix('/')
                .is_some_and(|relative| covers(&list.from_root, Path::new(relative)))
    }

    fn path_list(&self, patterns: &[String]) -> Option<Rc<PathList>> {
        if let Some(known) = self.known.borrow().get(patterns) {
            return known.clone();
        }
        let list = self.errors.or_report(
            PathList::new(patterns, &self.home, self.style)
                .map(|list| Some(Rc::new(list)))
                .map_err(Into::into),
        );
        self.known
            .borrow_mut()
            .insert(patterns.to_vec(), list.clone());
        list
    }
}
