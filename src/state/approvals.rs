//! Codes that a person has confirmed in their own terminal. A file's time is when they did.

use std::time::{Duration, SystemTime};

use crate::world::{dirs, text};

pub fn grant(code: &str) -> std::io::Result<()> {
    let dir = super::private_dir("approvals")?;
    super::expire(&dir, Duration::from_secs(86_400), |_| true);
    let _ = std::fs::remove_file(dir.join(code).with_extension("used"));
    super::write_atomically(&dir.join(code), b"{\"version\":1}\n", 0o600)
}

/// Whether the code was confirmed after `cutoff`, and no other call has used it. Several hooks may ask for one call.
pub fn redeem(code: &str, call_id: Option<&str>, cutoff: SystemTime) -> bool {
    let file = dirs::state().join("approvals").join(code);
    let Ok(granted) = file.metadata().and_then(|metadata| metadata.modified()) else {
        return false;
    };
    let Some(call_id) = call_id.map(text::sha256) else {
        return granted > cutoff;
    };
    // Making a link either succeeds whole or finds the one that an earlier call made.
    let user = file.with_extension("used");
    let _ = std::os::unix::fs::symlink(&call_id, &user);
    granted > cutoff
        && user
            .read_link()
            .map_or(true, |first| first.as_os_str() == call_id.as_str())
}
