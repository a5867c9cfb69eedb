//! Database clients and migration tools.

pub mod classify;
pub mod clients;
pub mod connection;
mod generated;
pub mod migrations;
pub mod over_http;
pub mod sql;
pub mod stores;
