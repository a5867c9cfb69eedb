//! What a session has already been told, so that it is told once.

use std::time::Duration;

use crate::base::text;

/// Whether this is the first time; where that cannot be recorded, it always is.
pub fn is_first_time(session: &str, subject: &str) -> bool {
    let Ok(dir) = super::private_dir("reported") else {
        return true;
    };
    super::expire(&dir, Duration::from_secs(30 * 86_400), |_| true);
    let marker =
        std::fs::File::create_new(dir.join(text::sha256(format!("1 {session} {subject}"))));
    !marker.is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists)
}
