//! What a secret looks like, and hiding one.

pub mod encodings;
pub mod files;
pub mod mask;
mod names;
mod provider;
pub mod redaction;
pub mod tokens;
mod touched;

pub use names::names_a_secret;
pub use touched::{Source, Touched};
