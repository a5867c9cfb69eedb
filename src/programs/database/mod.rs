//! What is said to databases, and which database hears it.

pub mod classify;
pub mod connection;
pub mod conversation;
mod generated;
pub mod over_http;
pub mod sql;
pub mod stores;
mod subjects;
pub mod test_files;
