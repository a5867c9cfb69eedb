//! The binary on Windows. Elsewhere the same tests run with a folder standing in for each drive.
//! They need no git program, which Wine lacks.

mod accidents;
mod lifecycle;
mod machine;
mod paths;
