//! A git subcommand about to run in a repository.

use std::path::PathBuf;
use std::rc::Rc;

use crate::base::Arg;
use crate::effects::{Bookkeeping, Effect};
use crate::git::Repo;
use crate::git::pathspec::Pathspec;
use crate::git::steps::Step;
use crate::process::Process;
use crate::programs::call::Call;
use crate::spec::options::Options;
use crate::world::World;

pub struct Command {
    pub repo: Rc<Repo>,
    pub cwd: PathBuf,
    pub options: Options,
    /// What `git -c` sets.
    pub settings: Vec<String>,
}

impl Command {
    /// `None` outside a repository, and in a directory that is absent or made by this call: no work is known there.
    pub fn of(process: &mut Process, call: &Call) -> Option<Self> {
        let given = |flag, variable| {
            call.top()
                .value(flag)
                .map(str::to_owned)
                .or_else(|| process.env(variable))
        };
        let beside_git_dir = given("--git-dir", "GIT_DIR").map(|dir| format!("{dir}/.."));
        let dir = given("--work-tree", "GIT_WORK_TREE")
            .or(beside_git_dir)
            .unwrap_or_else(|| ".".into());
        let cwd = process
            .path(&dir)
            .filter(|cwd| process.world.disk().entry(cwd).is_none() && cwd.is_dir())?;
        let mut options = call.options.clone();
        if let Some(file) = call.options.value("--pathspec-from-file") {
            let listed = process.content(file).text();
            options.separator.get_or_insert(options.operands.len());
            options
                .operands
                .extend(listed.split_terminator(['\n', '\0']).map(Arg::from));
        }
        Some(Self {
            repo: process.world.repo_at(&cwd)?,
            cwd,
            options,
            settings: call
                .top()
                .values("-c")
                .map(|setting| setting.text.clone())
                .collect(),
        })
    }

    pub fn paths(&self, world: &World, specs: &[Arg]) -> Pathspec {
        Pathspec::parse(
            &world.disk(),
            &self.repo.root,
            &self.cwd,
            specs.iter().map(|spec| &**spec),
        )
    }

    pub fn everything(&self) -> Pathspec {
        Pathspec::everything_in(&self.repo.root)
    }

    pub fn record(&self, process: &mut Process, step: Step) {
        process.emit(Effect::Bookkeeping(Bookkeeping::Git(
            self.repo.clone(),
            step,
        )));
    }
}
