//! PowerShell's quotation marks.

/// `text` as one string, in which nothing is expanded.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
