//! The real clients against a scripted model. Its calls really run, so they name nothing outside the sandbox.

mod headless;
mod others;
mod projects;
mod published_types;
mod runner;
mod sessions;
mod set_ups;
mod workflows;

use crate::support::Sandbox;
use crate::support::model::Model;

fn with_client(mut sandbox: Sandbox) -> (Sandbox, Model) {
    let model = Model::serve(&mut sandbox);
    (sandbox, model)
}
