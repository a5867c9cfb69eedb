//! End-to-end tests of the binary, as one target so that it links once.
//! Those marked `#[ignore]` need programs that `.ci/run` installs.

#![cfg(unix)]

mod ci;
mod client;
mod hook;
mod layout;
mod net;
mod support;
mod team;
