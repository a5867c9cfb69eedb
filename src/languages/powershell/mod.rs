//! PowerShell and cmd, as interpreters above the same process as bash. Nothing is ever executed.

mod binding;
pub mod cmd;
mod cmdlet;
mod cmdlets;
mod command;
mod expression;
mod files;
mod members;
mod objects;
mod operators;
mod quotes;
mod services;
mod session;
mod statement;
mod value;
mod words;

use crate::base::Arg;
use crate::process::Process;
pub use quotes::quote;
pub use session::Edition;
use session::Session;

/// Follows `source` in a new PowerShell, and prints its output.
pub fn run(process: &mut Process, edition: Edition, source: &str) {
    process.isolated(|process| {
        process.context.drop_unexported();
        Session::new(process, edition).whole_life(|session| session.run(source));
    });
}

/// Follows `pwsh -File FILE ARGUMENTS`.
pub fn run_file(process: &mut Process, edition: Edition, words: &[Arg]) {
    let is_parameter = |word: &Arg| {
        word.strip_prefix('-')
            .is_some_and(|name| name.chars().all(char::is_alphanumeric))
    };
    let spelled = |word: &Arg| {
        if is_parameter(word) {
            word.text.clone()
        } else {
            quote(word)
        }
    };
    run(
        process,
        edition,
        &format!(
            "& {}",
            words.iter().map(spelled).collect::<Vec<_>>().join(" ")
        ),
    );
}
