//! The library target exists for tests and fuzzing. The public interface is the command line and the files.

pub mod action;
pub mod agents;
mod bounds;
pub mod ci;
pub mod cli;
pub mod effects;
pub mod guards;
pub mod hook;
pub mod net;
pub mod platform;
pub mod policy;
pub mod powershell;
pub mod process;
pub mod programs;
pub mod setup;
pub mod shell;
pub mod spec;
pub mod state;
pub mod world;
