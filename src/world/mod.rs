//! Facts about disk, repository and environment, fetched on first use, as earlier steps of the call would leave them.

pub mod build_output;
pub mod credentials;
mod disk;
pub mod git;
mod glob;
mod join;
pub mod journal;
mod letter_case;
mod listings;
pub mod loss;
pub mod off_switches;
mod overlay;
pub mod path_list;
mod places;
mod precious;
pub mod processes;
mod production_variables;
mod providers;
pub mod redaction;
mod secret_names;
pub mod stream;
pub mod tokens;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use once_cell::unsync::{Lazy, OnceCell};

use crate::base::{dirs, text};

pub use credentials::Source;
pub use disk::{Kind, read_regular};
pub use glob::Hidden;
pub use overlay::{Entry, Overlay};
pub use places::{PathRules, Place, TEMP_ROOTS};
pub use secret_names::names_a_secret;
pub use stream::Stream;

pub type SessionStart = Box<dyn FnOnce() -> Option<SystemTime>>;

pub struct World {
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub rules: PathRules,
    pub session: Option<String>,
    pub listings: listings::Listings,
    /// A search on which the verdict rests has stopped at its bound.
    pub is_search_cut: Cell<bool>,
    journal: OnceCell<Option<journal::Journal>>,
    copies: OnceCell<Vec<journal::Copied>>,
    seen: RefCell<disk::Seen>,
    build_outputs: RefCell<HashMap<PathBuf, Option<build_output::Output>>>,
    names: RefCell<HashMap<PathBuf, letter_case::Names>>,
    project_dir: PathBuf,
    layout: OnceCell<places::Layout>,
    session_start: Lazy<Option<SystemTime>, SessionStart>,
    overlay: RefCell<Rc<Overlay>>,
    work_trees: RefCell<HashMap<PathBuf, Option<PathBuf>>>,
    repos: RefCell<HashMap<PathBuf, Rc<git::Repo>>>,
    /// Secret values that the call has touched, with where each came from.
    secrets: RefCell<BTreeMap<String, Source>>,
    /// Passwords that the call itself spells out. The agent knows them already, but the log must not.
    passwords: RefCell<BTreeSet<String>>,
    /// The values of the variables that the call has used and whose names say production.
    production_values: RefCell<BTreeMap<String, String>>,
    listed_processes: OnceCell<Vec<processes::Running>>,
    path_lists: RefCell<HashMap<Vec<String>, Option<Rc<path_list::PathList>>>>,
    errors: RefCell<Vec<String>>,
}

impl World {
    pub fn new(
        cwd: &Path,
        project_dir: &Path,
        rules: PathRules,
        session_start: SessionStart,
    ) -> Self {
        Self {
            home: dirs::real(&dirs::home()),
            cwd: dirs::real(cwd),
            rules,
            session: None,
            listings: Default::default(),
            is_search_cut: Cell::default(),
            journal: OnceCell::new(),
            copies: OnceCell::new(),
            seen: RefCell::default(),
            build_outputs: RefCell::default(),
            names: RefCell::default(),
            project_dir: project_dir.to_owned(),
            layout: OnceCell::new(),
            session_start: Lazy::new(session_start),
            overlay: RefCell::default(),
            work_trees: RefCell::default(),
            repos: RefCell::default(),
            secrets: RefCell::default(),
            passwords: RefCell::default(),
            production_values: RefCell::default(),
            listed_processes: OnceCell::new(),
            path_lists: RefCell::default(),
            errors: RefCell::default(),
        }
    }

    pub fn session_start(&self) -> Option<SystemTime> {
        *self.session_start
    }

    /// A fact that could not be fetched counts as absent; the error reaches the person with the verdict.
    pub fn or_report<T: Default>(&self, fact: anyhow::Result<T>) -> T {
        fact.unwrap_or_else(|error| {
            self.note_error(format!("{error:#}"));
            T::default()
        })
    }

    pub fn note_error(&self, error: String) {
        let mut errors = self.errors.borrow_mut();
        if !errors.contains(&error) {
            errors.push(error);
        }
    }

    pub fn errors(&self) -> Vec<String> {
        if let Some(cause) = git::deadline::failure() {
            self.note_error(cause.into());
        }
        self.errors.borrow().clone()
    }

    /// A path as a person would write it: relative to the call's directory, or to home.
    pub fn show(&self, path: &Path) -> String {
        match (path.strip_prefix(&self.cwd), path.strip_prefix(&self.home)) {
            (Ok(relative), _) if !relative.as_os_str().is_empty() => relative.display().to_string(),
            (_, Ok(relative)) if self.home.parent().is_some() => {
                Path::new("~").join(relative).display().to_string()
            }
            _ => path.display().to_string(),
        }
    }

    pub fn show_all<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
        text::list(paths.into_iter().map(|path| self.show(path)))
    }
}
