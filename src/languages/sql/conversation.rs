//! What a client is given to run.

use super::session::Session;
use crate::base::Arg;
use crate::effects::{Database, Effect, Impact};
use crate::process::Process;

/// Follows the statements and files given, or standard input where there are none.
pub fn converse(process: &mut Process, mut session: Session, statements: &[Arg], files: &[Arg]) {
    for statement in statements {
        session.feed(process, statement);
        if let Some(rows) = super::generated::statement(statement) {
            process.print_text(rows);
        }
    }
    for file in files {
        session.include(process, file);
    }
    if statements.is_empty() && files.is_empty() && !process.stdin().is_absent() {
        session.include(process, "-");
    }
    session.finish(process);
}

pub fn act(process: &mut Process, what: &str, impact: Impact, database: Database) {
    process.emit(Effect::Data {
        what: what.to_owned(),
        impact,
        database,
        statements: Default::default(),
    });
}
