//! Test files that a command names, and that drop the application's own database.

use crate::effects::{Coverage, Gap, Impact, Location};
use crate::languages::sql::connection;
use crate::languages::sql::conversation::act;
use crate::process::Process;
use crate::programs::call::Call;

/// Without their spaces.
const DROPS: [&str; 7] = [
    "sync({force:true",
    ".drop_all(",
    ".dropDatabase(",
    ".drop_database(",
    ".synchronize(true",
    "dropSchema:true",
    ".dropAllTables(",
];
/// A file that mentions one of these sets up a database of its own.
const OWN_DATABASE: [&str; 9] = [
    ":memory:",
    "sqlite",
    "testcontainers",
    "memoryserver",
    "pglite",
    "mock",
    "tmp_path",
    "test_database",
    "_test",
];
const TEST_SETTINGS: [&str; 3] = [".env.test", ".env.testing", ".env.test.local"];

pub fn follow(process: &mut Process, call: &Call) -> Coverage {
    for operand in &call.options.operands {
        let Some(source) = process.script_text(operand.split("::").next().unwrap_or(operand))
        else {
            continue;
        };
        let source = source.replace(char::is_whitespace, "");
        let Some(drop) = DROPS.iter().find(|drop| source.contains(*drop)) else {
            continue;
        };
        let lowercase = source.to_lowercase();
        let has_own = OWN_DATABASE.iter().any(|sign| lowercase.contains(sign))
            || TEST_SETTINGS
                .iter()
                .any(|file| process.kind(file).is_some());
        let database = connection::of_application(process, None);
        let is_configured = database.name.is_some()
            || !matches!(database.location, Location::Local | Location::Unknown);
        if is_configured && !has_own {
            let name = drop
                .trim_start_matches('.')
                .split(['(', ':'])
                .next()
                .unwrap_or_default();
            act(
                process,
                &format!("{name} in {}", operand.text),
                Impact::Destroy,
                database,
            );
        }
    }
    Coverage::Partial(Gap::Code)
}
