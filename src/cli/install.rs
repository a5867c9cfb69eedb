use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::agents::{Adapter, Agent, Scope};
use crate::base::dirs;
use crate::setup::doctor::{self, Grade};
use crate::setup::settings::{self, Wanted};
use crate::setup::unproven;
use crate::state::write_users_file;

#[derive(clap::Args)]
pub struct Target {
    #[arg(long, value_enum, default_value = "user")]
    scope: Scope,
    /// `all` is every agent that has a settings folder in your home
    #[arg(long, default_value = "claude", value_parser = agent_names())]
    agent: String,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

fn agent_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        Agent::all()
            .iter()
            .map(|agent| agent.adapter().name)
            .chain(["all"]),
    )
}

impl Target {
    fn adapters(&self) -> Result<Vec<&'static Adapter>> {
        let is_found =
            |adapter: &Adapter| adapter.user_folder().is_dir() && adapter.has_scope(self.scope);
        let is_chosen = |adapter: &&Adapter| {
            // Windsurf's editor has two agents, each with its own settings.
            let is_of_windsurf = adapter.name == "devin"
                && (self.agent == "windsurf"
                    || (self.agent == "all" && is_found(Agent::Windsurf.adapter())));
            adapter.name == self.agent
                || (self.agent == "all" && is_found(adapter))
                || is_of_windsurf
        };
        let chosen: Vec<_> = Agent::all()
            .iter()
            .map(|agent| agent.adapter())
            .filter(is_chosen)
            .collect();
        ensure!(
            !chosen.is_empty(),
            "no agent's settings folder was found; name one with --agent"
        );
        Ok(chosen)
    }

    pub fn install(self) -> Result<u8> {
        let binary = std::env::current_exe()?;
        let is_shared = self.scope == Scope::Project;
        for adapter in self.adapters()? {
            self.apply(
                adapter,
                if is_shared {
                    Wanted::OnPath
                } else {
                    Wanted::At(&binary)
                },
            )?;
            if adapter.name == "codex" && !self.dry_run {
                println!("Codex skips a hook until you trust it: open /hooks there.");
            } else if is_shared && !self.dry_run {
                println!("Commit that file. Teammates need hookgate on their PATH.");
            }
            if let Some(doubt) =
                unproven::doubt_about(adapter).filter(|_| adapter.name != "claude" && !self.dry_run)
            {
                println!("{doubt}. To check, {}.", unproven::HOW_TO_PROVE);
            }
        }
        Ok(0)
    }

    pub fn uninstall(self) -> Result<u8> {
        let project = dirs::current_project()?;
        for adapter in self.adapters()? {
            self.apply(adapter, Wanted::Absent)?;
            let others = [Scope::User, Scope::Project, Scope::Local]
                .into_iter()
                .filter(|scope| *scope != self.scope);
            for path in others
                .flat_map(|scope| adapter.settings_path(scope, &project))
                .filter(|path| settings::has_hookgate(adapter, path))
            {
                println!("Left in place: the entries in {}.", path.display());
            }
        }
        let remains = [
            (
                dirs::state(),
                "the log and the net's copies of your files, `.env` and other secrets among them",
            ),
            (dirs::user_policy(), "your policy"),
            (project.join(dirs::PROJECT_POLICY), "the project's policy"),
            (std::env::current_exe()?, "the binary"),
        ];
        for (path, what) in remains.iter().filter(|(path, _)| path.exists()) {
            println!("Left in place: {what}, at {}.", path.display());
        }
        Ok(0)
    }

    fn apply(&self, adapter: &Adapter, wanted: Wanted) -> Result<()> {
        let path = adapter.settings_path(self.scope, &dirs::current_project()?)?;
        let [before, after] = settings::before_and_after(adapter, &path, wanted)?;
        if after == before {
            println!("{} needs no change.", path.display());
        } else if self.dry_run {
            let [before, after] = [before, after].map(Option::unwrap_or_default);
            print!(
                "Would change {}:\n{}",
                path.display(),
                similar::TextDiff::from_lines(&before, &after).unified_diff()
            );
        } else {
            let written = after.map_or_else(
                || std::fs::remove_file(&path),
                |after| write_users_file(&path, after.as_bytes()),
            );
            written.with_context(|| format!("cannot write {}", path.display()))?;
            let done = if matches!(wanted, Wanted::Absent) {
                "Removed hookgate from"
            } else {
                "Added hookgate to"
            };
            println!("{done} {}.", path.display());
        }
        Ok(())
    }
}

pub fn doctor() -> Result<u8> {
    let diagnoses = doctor::examine(&std::env::current_dir()?, super::is_in_a_sandbox())?;
    for diagnosis in &diagnoses {
        match diagnosis.grade {
            Grade::Ok => println!("ok       {}", diagnosis.what),
            Grade::Warning => println!(
                "warning  {}\n         fix: {}",
                diagnosis.what, diagnosis.fix
            ),
            Grade::Unprotected => println!(
                "problem  {}\n         fix: {}",
                diagnosis.what, diagnosis.fix
            ),
        }
    }
    let is_unprotected = diagnoses
        .iter()
        .any(|diagnosis| diagnosis.grade == Grade::Unprotected);
    println!(
        "{}",
        if is_unprotected {
            "Not protected."
        } else {
            "Protected, unless the client is started with --bare or --safe-mode."
        }
    );
    Ok(is_unprotected.into())
}
