use anyhow::{Context, Result};
use serde_json::Value;

use crate::agents::{Agent, Scope};
use crate::setup::doctor::{self, Grade};
use crate::setup::settings;
use crate::state::write_users_file;
use crate::world::dirs;

#[derive(clap::Args)]
pub struct Target {
    #[arg(long, value_enum, default_value = "user")]
    scope: Scope,
    #[arg(long, value_enum, default_value_t)]
    agent: Agent,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

impl Target {
    pub fn install(self) -> Result<u8> {
        let binary = std::env::current_exe()?;
        let is_shared = self.scope == Scope::Project;
        self.apply(&(self.agent.adapter().entries)(if is_shared { None } else { Some(&binary) }))?;
        if self.dry_run {
            return Ok(0);
        }
        if self.agent == Agent::Codex {
            println!("Codex skips a hook until you trust it: open /hooks there.");
        } else if is_shared {
            println!("Commit that file. Teammates need hookgate on their PATH.");
        }
        Ok(0)
    }

    pub fn uninstall(self) -> Result<u8> {
        self.apply(&[])?;
        let project = dirs::current_project()?;
        for scope in [Scope::User, Scope::Project, Scope::Local].into_iter().filter(|scope| *scope != self.scope) {
            let Ok(path) = self.agent.adapter().settings_path(scope, &project) else { continue };
            if settings::read(&path).is_ok_and(|(source, _)| settings::with_entries(&source, &[], false).is_ok_and(|without| without != source)) {
                println!("Left in place: the entries in {}.", path.display());
            }
        }
        let remains = [
            (dirs::state(), "the log and the net's copies of your files, `.env` and other secrets among them"),
            (dirs::user_policy(), "your policy"),
            (project.join(dirs::PROJECT_POLICY), "the project's policy"),
            (std::env::current_exe()?, "the binary"),
        ];
        for (path, what) in remains.iter().filter(|(path, _)| path.exists()) {
            println!("Left in place: {what}, at {}.", path.display());
        }
        Ok(0)
    }

    fn apply(&self, wanted: &[(&str, Value)]) -> Result<()> {
        let path = self.agent.adapter().settings_path(self.scope, &dirs::current_project()?)?;
        let (before, _) = settings::read(&path)?;
        let after = settings::with_entries(&before, wanted, self.agent.adapter().needs_version)
            .with_context(|| path.display().to_string())?;
        if after == before {
            println!("{} needs no change.", path.display());
        } else if self.dry_run {
            print!(
                "Would change {}:\n{}",
                path.display(),
                similar::TextDiff::from_lines(&before, &after).unified_diff()
            );
        } else {
            write_users_file(&path, after.as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
            println!(
                "{} {}.",
                if wanted.is_empty() { "Removed hookgate from" } else { "Added hookgate to" },
                path.display()
            );
        }
        Ok(())
    }
}

pub fn doctor() -> Result<u8> {
    let diagnoses = doctor::examine(&std::env::current_dir()?)?;
    for diagnosis in &diagnoses {
        match diagnosis.grade {
            Grade::Ok => println!("ok       {}", diagnosis.what),
            Grade::Warning => println!("warning  {}\n         fix: {}", diagnosis.what, diagnosis.fix),
            Grade::Unprotected => println!("problem  {}\n         fix: {}", diagnosis.what, diagnosis.fix),
        }
    }
    let is_unprotected = diagnoses.iter().any(|diagnosis| diagnosis.grade == Grade::Unprotected);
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
