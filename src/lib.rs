//! The library target exists for tests and fuzzing. The public interface is the command line and the files.

pub mod ci;
pub mod cli;
pub mod effects;
pub mod guards;
pub mod hook;
pub mod policy;
pub mod process;
pub mod programs;
pub mod protocol;
pub mod setup;
pub mod shell;
pub mod state;
pub mod world;
