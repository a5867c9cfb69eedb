//! install, uninstall and doctor.

pub mod doctor;
pub mod entries;
pub mod settings;
