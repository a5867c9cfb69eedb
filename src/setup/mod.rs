//! install, uninstall and doctor.

pub mod doctor;
pub mod entries;
mod net;
pub mod settings;

pub mod proposals;
