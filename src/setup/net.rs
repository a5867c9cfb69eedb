//! What `doctor` says of the net.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::agents::Payload;
use crate::base::bounds::OUTPUT_SEARCH_AT_PROMPT;
use crate::base::stamp::Stamp;
use crate::base::text;
use crate::judge;
use crate::net::fit::Fit;
use crate::net::{self, survey};
use crate::policy::PolicyFile;

const TIME_TO_LOOK: Duration = Duration::from_secs(20);

pub struct Report {
    pub summary: String,
    /// What the net does not hold, if anything.
    pub gap: Option<String>,
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

pub fn report(project: &Path, policy: &PolicyFile) -> Report {
    let world = judge::world_of(&Payload::outside_session(project.to_owned()), policy);
    let found = survey::survey(
        &world,
        &policy.net,
        OUTPUT_SEARCH_AT_PROMPT,
        Instant::now() + TIME_TO_LOOK,
    );
    let is_readable = |file: &PathBuf| file.is_symlink() || std::fs::File::open(file).is_ok();
    let files = found.files.into_iter().map(|(file, _)| file);
    let (readable, unreadable): (Vec<_>, Vec<_>) = files
        .filter(|file| Stamp::at(file).is_some())
        .partition(is_readable);
    let fit = Fit::of(readable, &policy.net);
    let left_out = [found.unfinished, unreadable, fit.beyond].concat();
    Report {
        summary: format!(
            "the net covers {} here ({}), and its copies take {} in all",
            text::count(fit.within.len(), "unsaved file"),
            mebibytes(fit.bytes),
            mebibytes(net::disk_use())
        ),
        gap: (!left_out.is_empty()).then(|| {
            format!(
                "the net does not hold {}",
                world.show_all(left_out.iter().rev())
            )
        }),
    }
}
