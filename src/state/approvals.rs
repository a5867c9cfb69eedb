//! Codes that a person has confirmed in their own terminal. A file's time is when they did.

use std::io::Write;
use std::time::{Duration, SystemTime};

use crate::base::{dirs, text};

pub fn grant(code: &str) -> std::io::Result<()> {
    let dir = super::private_dir("approvals")?;
    super::expire(&dir, Duration::from_secs(86_400), |_| true);
    let _ = std::fs::remove_file(dir.join(code).with_extension("used"));
    super::write_atomically(&dir.join(code), b"{\"version\":1}\n", 0o600)
}

/// Whether the code was confirmed after `cutoff`, and no other call has used it. Several hooks may ask for one call.
pub fn redeem(code: &str, call_id: Option<&str>, cutoff: SystemTime) -> bool {
    let dir = dirs::state().join("approvals");
    let file = dir.join(code);
    let Ok(granted) = file.metadata().and_then(|metadata| metadata.modified()) else {
        return false;
    };
    let Some(call_id) = call_id.map(text::sha256) else {
        return granted > cutoff;
    };
    // The file appears whole, unless an earlier call has made it.
    let user = file.with_extension("used");
    if let Ok(mut draft) = tempfile::NamedTempFile::new_in(&dir)
        && draft.write_all(call_id.as_bytes()).is_ok()
    {
        let _ = draft.persist_noclobber(&user);
    }
    granted > cutoff && std::fs::read_to_string(&user).is_ok_and(|first| first == call_id)
}
