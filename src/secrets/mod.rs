//! What a secret looks like, and hiding one.

pub mod encodings;
mod escapes;
pub mod files;
pub mod known;
pub mod mask;
mod names;
mod provider;
pub mod redaction;
pub mod tokens;
mod touched;

pub use names::names_a_secret;
pub use touched::{Source, Touched};
