//! A pause that the person has asked for.

use std::io;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::dirs;
use crate::disk::read_regular;

const FILE: &str = "pause.json";

#[derive(Serialize, Deserialize)]
struct Pause {
    version: u32,
    until: Timestamp,
}

pub fn start(until: Timestamp) -> io::Result<()> {
    let bytes = serde_json::to_vec(&Pause { version: 1, until })?;
    super::write_atomically(&super::private_dir("")?.join(FILE), &bytes, 0o600)
}

pub fn end() -> io::Result<()> {
    std::fs::remove_file(dirs::state().join(FILE))
}

/// The end of the pause, while it lasts.
pub fn until() -> Option<Timestamp> {
    let pause: Pause =
        serde_json::from_slice(&read_regular(&dirs::state().join(FILE)).ok()?).ok()?;
    (pause.until > super::now()).then_some(pause.until)
}
