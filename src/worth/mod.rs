//! What is precious, what is build output, and what would be lost.

pub mod build_output;
pub mod copies;
pub mod loss;
pub mod path_list;
mod places;
mod precious;
mod project;
mod session;

pub use places::{Place, Places};
pub use project::{FindFolders, PathRules, Project, TEMP_ROOTS, is_of_the_system};
pub use session::{FindStart, History, Session, Whose};
