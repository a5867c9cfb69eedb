//! The binary on Windows. Elsewhere the same tests run with a folder standing in for each drive.
//! They need no git program, which Wine lacks.

// Only a debug build takes folders for drives.
#![cfg(any(windows, debug_assertions))]

mod accidents;
mod lifecycle;
mod machine;
mod paths;
