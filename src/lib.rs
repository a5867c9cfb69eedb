//! The library target exists for tests and fuzzing. The public interface is the command line and the files.

pub mod action;
pub mod agents;
pub mod base;
pub mod ci;
pub mod cli;
pub mod disk;
pub mod effects;
pub mod git;
pub mod guards;
pub mod hook;
pub mod judge;
pub mod languages;
pub mod net;
pub mod platform;
pub mod policy;
pub mod process;
pub mod programs;
pub mod secrets;
pub mod setup;
pub mod spec;
pub mod state;
pub mod tools;
pub mod world;
pub mod worth;
