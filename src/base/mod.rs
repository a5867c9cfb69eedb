//! Text, wildcards, documents, paths and bounds. Nothing here knows of a call.

mod alternatives;
mod arg;
pub mod bounds;
pub mod dirs;
pub mod documents;
pub mod file_names;
pub mod hosts;
pub mod path_style;
pub mod path_tree;
pub mod stamp;
pub mod text;
mod truth;
pub mod wildcard;

pub use alternatives::{Alternatives, Choice};
pub use arg::{Arg, joined};
pub use truth::Truth;
