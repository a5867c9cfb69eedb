//! What a program's arguments mean, as effects. `run` applies a spec, and `models` evaluate what a spec cannot say.

mod call;
pub mod models;
pub mod requests;
pub mod run;
mod selectors;
mod surroundings;
pub mod verbs;
