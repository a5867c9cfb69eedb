//! The system calls that differ by platform. `unix` and `windows` offer the same names.

pub mod listeners;
#[cfg(unix)]
mod proc;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::PathBuf;
use std::time::SystemTime;

#[cfg(windows)]
pub use windows::*;
#[cfg(unix)]
pub use {
    proc::{arguments_of_caller, processes},
    unix::*,
};

#[derive(Clone, Debug)]
pub struct Running {
    pub id: u32,
    /// At most 15 bytes on Linux, and without `.exe` on Windows.
    pub name: String,
    pub command_line: String,
    /// `None` for another user's process, and on Windows.
    pub directory: Option<PathBuf>,
    pub started: SystemTime,
    /// It is the client that called this hook, or something that the client runs in.
    pub is_above_us: bool,
    pub parent: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Standard,
    Error,
}

/// Differs whenever a file's content or mode does: its size, times, identity and mode.
pub type Fingerprint = (u64, i64, i64, u64, u32);

/// Ways to open a file.
pub trait Opening {
    /// A FIFO or a device does not hold the caller up.
    fn never_waiting(&mut self) -> &mut Self;
    /// Nor is a link in last place followed.
    fn never_following(&mut self) -> &mut Self;
    /// A new file is for its owner alone.
    fn private(&mut self) -> &mut Self;
}
