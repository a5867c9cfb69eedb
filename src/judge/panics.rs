//! A panic in one part must not end the hook.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Turns a panic into its message.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        format!(
            "internal error: {}",
            crate::secrets::redaction::redact(message.unwrap_or("panic"))
        )
    })
}
