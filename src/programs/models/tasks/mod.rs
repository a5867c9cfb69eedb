//! Task runners and package managers, which run what a project's own files say.

pub mod just;
mod justfile;
pub mod make;
pub mod mise;
pub mod node;
pub mod nx;
pub mod taskfile;
pub mod turbo;
mod workspace;
