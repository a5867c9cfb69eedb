//! What `doctor` says of the net.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::agents::Payload;
use crate::hook::judge;
use crate::net::{self, survey};
use crate::policy::PolicyFile;
use crate::world::stamp::Stamp;
use crate::world::text;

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
    let found = survey::survey(&world, &policy.net, Instant::now() + TIME_TO_LOOK);
    let mut sized: Vec<_> = found
        .files
        .into_iter()
        .filter_map(|(file, _)| Some((Stamp::at(&file)?.size, file)))
        .collect();
    sized.sort();
    let (mut bytes, mut count, mut left_out) = (0, 0, found.unfinished);
    for (size, file) in sized {
        let is_readable = file.is_symlink() || std::fs::File::open(&file).is_ok();
        if is_readable && bytes + size <= policy.net.max_bytes() {
            bytes += size;
            count += 1;
        } else {
            left_out.push(file);
        }
    }
    Report {
        summary: format!(
            "the net covers {} here ({}), and its copies take {} in all",
            text::count(count, "unsaved file"),
            mebibytes(bytes),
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
