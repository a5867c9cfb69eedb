//! What set-up has changed in the working tree, so that the gate does not blame the model for it.

use anyhow::{Context, Result};

use super::actions;
use super::changes::{BASELINE_VARIABLE, Changes, Fingerprints};
use crate::base::{dirs, text};

#[derive(clap::Args)]
pub struct Baseline {
    /// Record nothing; exit 1 if anything has changed since the baseline
    #[arg(long)]
    check: bool,
}

impl Baseline {
    pub fn run(&self) -> Result<u8> {
        let repo = super::current_repo()?;
        let changes = Changes::since(&repo, "HEAD", &[])?;
        if self.check {
            // A commit since the baseline would not show against HEAD.
            let has_moved = std::env::var("HOOKGATE_BASELINE_COMMIT")
                .is_ok_and(|commit| commit != changes.base);
            return Ok((has_moved || !changes.paths.is_empty()).into());
        }
        let fingerprints: Fingerprints = changes
            .paths
            .iter()
            .map(|path| (path.clone(), changes.fingerprint(path)))
            .collect();
        let file = dirs::from_env("RUNNER_TEMP")
            .context("RUNNER_TEMP is not set; this runs in GitHub Actions")?
            .join("hookgate/baseline.json");
        crate::state::write_atomically(&file, &serde_json::to_vec(&fingerprints)?, 0o600)?;
        println!(
            "Set-up changed {}.",
            text::count(fingerprints.len(), "file")
        );
        actions::export("HOOKGATE_BASELINE_COMMIT", &changes.base)?;
        actions::export(BASELINE_VARIABLE, &file.display().to_string()).map(|()| 0)
    }
}
