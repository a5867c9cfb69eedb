//! Tools that change deployed environments.

pub mod clouds;
pub mod github;
pub mod hosting;
pub mod kubernetes;
pub mod terraform;
pub mod unlisted;
pub mod verbs;

use super::options::Options;
use crate::effects::Target;
use crate::process::Process;

pub const DESTROY: &str = "destroy cloud resources";

/// What the flags name, or else what the first of the environment `variables` does.
fn target(process: &mut Process, kind: &'static str, options: &Options, flags: &str, variables: &str) -> Option<Target> {
    let from_environment = || variables.split_ascii_whitespace().find_map(|name| process.env(name));
    options.value(flags).map(str::to_owned).or_else(from_environment).map(|name| Target::named(kind, name))
}
