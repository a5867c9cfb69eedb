//! Codes that a person has confirmed in their own terminal. A file's time is when they did.

use std::time::{Duration, SystemTime};

use crate::world::dirs;

pub fn grant(code: &str) -> std::io::Result<()> {
    let dir = super::private_dir("approvals")?;
    super::expire(&dir, Duration::from_secs(86_400), |_| true);
    super::write_atomically(&dir.join(code), b"{\"version\":1}\n", 0o600)
}

pub fn granted(code: &str) -> Option<SystemTime> {
    dirs::state().join("approvals").join(code).metadata().ok()?.modified().ok()
}
