//! All that earlier steps of a call would have changed, and the one handle that changes it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::base::Alternatives;
use crate::disk::{self, Edit, RealDisk};
use crate::git::Repo;
use crate::git::steps::{Step, Steps};

/// What tools would remember, such as the current kube context; `None` where the tool's own file still tells.
type Settings = BTreeMap<String, Alternatives<Option<String>>>;

/// Copies are cheap, and share all that neither has changed.
#[derive(Clone, Default)]
pub struct Overlay {
    pub(super) files: Rc<disk::Overlay>,
    pub(super) steps: Rc<Steps>,
    pub(super) settings: Rc<Settings>,
}

impl Overlay {
    /// What is left when either may be the true one: a protection only if both made it, a hazard if either did.
    pub fn join(&self, other: &Self) -> Self {
        Self {
            files: join_part(&self.files, &other.files, disk::Overlay::join),
            steps: join_part(&self.steps, &other.steps, Steps::join),
            settings: join_part(&self.settings, &other.settings, join_settings),
        }
    }
}

fn join_part<T>(ours: &Rc<T>, theirs: &Rc<T>, join: fn(&T, &T) -> T) -> Rc<T> {
    if Rc::ptr_eq(ours, theirs) {
        ours.clone()
    } else {
        Rc::new(join(ours, theirs))
    }
}

fn join_settings(ours: &Settings, theirs: &Settings) -> Settings {
    let joined = |name: &String| {
        let [mut values, others] =
            [ours, theirs].map(|side| side.get(name).cloned().unwrap_or_default());
        values.include(&others);
        (name.clone(), values)
    };
    ours.keys().chain(theirs.keys()).map(joined).collect()
}

/// Changes the overlay of the world that `World::fork` made with it.
pub struct Editor {
    pub(super) real: Rc<RealDisk>,
    pub(super) overlay: Rc<RefCell<Overlay>>,
}

impl Editor {
    pub fn files(&self, change: impl FnOnce(&mut Edit)) {
        let files = &mut self.overlay.borrow_mut().files;
        let mut edit = Edit::new(&self.real, std::mem::take(files));
        change(&mut edit);
        *files = edit.finish();
    }

    pub fn record(&self, repo: &Repo, step: Step) {
        Rc::make_mut(&mut self.overlay.borrow_mut().steps).push(repo, step);
    }

    pub fn remember(&self, name: &str, value: &str) {
        Rc::make_mut(&mut self.overlay.borrow_mut().settings)
            .insert(name.to_owned(), Some(value.to_owned()).into());
    }

    pub fn rewind(&self, checkpoint: Overlay) {
        self.overlay.replace(checkpoint);
    }
}
