//! install, uninstall and doctor.

pub mod doctor;
pub mod entries;
mod json_hooks;
mod net;
pub mod settings;
mod toml_hooks;

mod probe;
pub mod proposals;
