//! Database clients and migration tools.

pub mod classify;
pub mod clients;
pub mod connection;
pub mod migrations;
pub mod sql;
pub mod stores;
