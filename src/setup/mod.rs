//! install, uninstall and doctor.

pub mod doctor;
pub mod entries;
mod json_hooks;
mod net;
mod probe;
pub mod proposals;
pub mod settings;
mod toml_hooks;
pub mod unproven;
