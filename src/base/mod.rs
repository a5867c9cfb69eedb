//! Text, wildcards, documents, paths and bounds. Nothing here knows of a call.

mod alternatives;
mod arg;
pub mod bounds;
mod choice;
pub mod database;
mod dialect;
pub mod dirs;
pub mod documents;
mod errors;
pub mod file_names;
pub mod hosts;
mod os_text;
pub mod path_style;
pub mod path_tree;
pub mod stamp;
pub mod table;
pub mod test_cases;
pub mod text;
mod truth;
pub mod wildcard;

pub use alternatives::{Alternatives, Bindings, Join};
pub use arg::{Arg, joined};
pub use choice::{Choice, Fork, Junction};
pub use dialect::Dialect;
pub use errors::Errors;
pub use path_style::PathStyle;
pub use truth::Truth;
