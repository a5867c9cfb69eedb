//! The state of one shell: variables, functions, directory, and the machine it runs on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::ast::Command;
use super::{Arg, Shell};
use crate::effects::Target;
use crate::world::text;

const MAX_ALTERNATIVES: usize = 4;
/// Set by every shell, though no environment holds them.
const SHELL_SET: &str =
    "RANDOM SECONDS LINENO PPID BASHPID UID EUID HOSTNAME OSTYPE BASH_VERSION BASH_REMATCH PIPESTATUS";

#[derive(Debug, Default)]
pub enum Site {
    #[default]
    Local,
    /// A container on this machine, with the local directories mounted in it.
    Container {
        mounts: Vec<(PathBuf, PathBuf)>,
    },
    Remote {
        host: String,
        targets: Vec<Target>,
    },
}

#[derive(Clone, Default, PartialEq)]
pub struct Variable {
    /// One value for a scalar, any number for an array; `None` when unset.
    pub values: Option<Vec<Arg>>,
    pub exported: bool,
    /// What it holds if an undecided condition went the other way.
    pub alternatives: Vec<Vec<Arg>>,
}

/// Which alternative of each variable the current command is being judged with.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    pub current: usize,
    pub last: usize,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Rc<BTreeMap<String, Variable>>,
    pub functions: Rc<BTreeMap<String, Rc<Command>>>,
    pub positional: Rc<[Arg]>,
    /// The values that `local` has hidden, to restore on return.
    pub shadowed: Vec<(String, Option<Variable>)>,
    /// Real, without symlinks; `None` when it cannot be known.
    pub cwd: Option<Rc<Path>>,
    /// Where the shell stays if its last `cd`, to a directory that is not there, fails.
    pub cwd_on_failure: Option<Rc<Path>>,
    pub dir_stack: Vec<String>,
    pub site: Rc<Site>,
    pub exit_trap: Option<Rc<str>>,
    pub errexit: bool,
    pub nounset: bool,
    pub allexport: bool,
    pub dotglob: bool,
    pub noglob: bool,
    pub xtrace: bool,
    /// The hook's environment does not show through.
    pub sealed: bool,
}

impl Scope {
    pub fn new(cwd: &Path) -> Self {
        let mut scope = Self { cwd: Some(cwd.into()), ..Self::default() };
        scope.set("PWD", Some(vec![text::from_os(cwd).into()]));
        scope
    }

    pub fn set(&mut self, name: &str, values: Option<Vec<Arg>>) {
        let exported = self.allexport
            || name == "PWD"
            || self.variables.get(name).map_or_else(|| self.inherited(name).is_some(), |variable| variable.exported);
        Rc::make_mut(&mut self.variables)
            .insert(name.to_owned(), Variable { values, exported, alternatives: Vec::new() });
    }

    pub fn export(&mut self, name: &str) {
        if let Some(variable) = Rc::make_mut(&mut self.variables).get_mut(name) {
            variable.exported = true;
        }
    }

    pub fn restore(&mut self, saved: Vec<(String, Option<Variable>)>) {
        for (name, variable) in saved.into_iter().rev() {
            let variables = Rc::make_mut(&mut self.variables);
            match variable {
                Some(variable) => variables.insert(name, variable),
                None => variables.remove(&name),
            };
        }
    }

    fn inherited(&self, name: &str) -> Option<String> {
        let is_askable = !self.sealed && !name.is_empty() && !name.contains(['=', '\0']);
        is_askable.then(|| std::env::var_os(name))?.map(text::from_os)
    }

    pub fn enter_child(&mut self, name: &str, arguments: &[Arg]) {
        Rc::make_mut(&mut self.variables).retain(|_, variable| variable.exported);
        self.set("0", Some(vec![name.into()]));
        self.set("BASH_SOURCE", Some(vec![name.into()]));
        self.positional = arguments.into();
        (self.errexit, self.nounset, self.allexport, self.dotglob, self.noglob, self.xtrace) = Default::default();
        self.exit_trap = None;
    }

    /// Takes in the values of a branch that might have run instead.
    pub fn merge(&mut self, other: &Scope) {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        for (name, theirs) in other.variables.iter().filter(|(name, _)| *name != "PWD") {
            let ours = Rc::make_mut(&mut self.variables).entry(name.clone()).or_insert_with(|| theirs.clone());
            for values in theirs.values.iter().chain(&theirs.alternatives) {
                let is_new = ours.values.as_ref() != Some(values) && !ours.alternatives.contains(values);
                if is_new && ours.alternatives.len() < MAX_ALTERNATIVES {
                    ours.alternatives.push(values.clone());
                }
            }
        }
    }
}

impl Shell<'_> {
    pub(super) fn values_of(&mut self, name: &str) -> Option<Vec<Arg>> {
        if let Some(variable) = self.scope.variables.get(name) {
            self.choice.last = self.choice.last.max(variable.alternatives.len());
            let alternative = self.choice.current.checked_sub(1).and_then(|index| variable.alternatives.get(index));
            return alternative.or(variable.values.as_ref()).cloned();
        }
        if let Some(value) = self.scope.inherited(name) {
            self.world.note_variable(name, &value);
            return Some(vec![value.into()]);
        }
        (!self.is_local() || text::among(name, SHELL_SET)).then(|| vec![Arg::unknown()])
    }

    /// An environment variable as a program would see it, unless it is empty.
    pub fn env(&mut self, name: &str) -> Option<String> {
        let is_visible = self.scope.variables.get(name).map_or(self.is_local(), |variable| variable.exported);
        let value = is_visible.then(|| self.values_of(name))??.into_iter().next()?;
        Some(value.text).filter(|value| !value.is_empty())
    }

    pub fn set_env(&mut self, name: &str, value: Option<Arg>) {
        self.scope.set(name, value.map(|value| vec![value]));
        self.scope.export(name);
    }

    pub fn clear_env(&mut self) {
        self.scope.sealed = true;
        self.scope.variables = Rc::default();
    }

    /// `NAME=value` lines, as `env` prints them.
    pub fn environment(&mut self) -> String {
        self.listing(Self::env)
    }

    /// What a bare `set` prints: the shell's own variables too.
    pub(super) fn all_variables(&mut self) -> String {
        self.listing(|shell, name| Some(super::joined(&shell.values_of(name)?)))
    }

    fn listing(&mut self, value_of: fn(&mut Self, &str) -> Option<String>) -> String {
        let mut names: Vec<_> = std::env::vars_os().map(|(name, _)| text::from_os(name)).collect();
        names.extend(self.scope.variables.keys().cloned());
        names.sort();
        names.dedup();
        names.iter().filter_map(|name| Some(format!("{name}={}\n", value_of(self, name)?))).collect()
    }

    pub fn site(&self) -> &Site {
        &self.scope.site
    }

    pub fn is_local(&self) -> bool {
        matches!(*self.scope.site, Site::Local)
    }

    /// Runs `follow` on another machine or in a container, where our variables and directory mean nothing.
    pub fn elsewhere(&mut self, site: Site, follow: impl FnOnce(&mut Self)) {
        self.isolated(|shell| {
            let is_inside_remote = matches!((&site, shell.site()), (Site::Container { .. }, Site::Remote { .. }));
            let site = if is_inside_remote { shell.scope.site.clone() } else { Rc::new(site) };
            shell.scope = Scope { site, sealed: true, ..Scope::default() };
            follow(shell);
        });
    }
}
