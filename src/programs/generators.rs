//! Tools that empty a directory before they fill it.

use super::Program;
use super::options::Options;
use crate::effects::Effect;

pub const PROGRAMS: &[Program] = &[
    ("venv virtualenv", |process, invocation| {
        let options = Options::gnu(invocation.args, "-p --python --prompt");
        options.operands.iter().filter(|_| options.has("--clear")).for_each(|dir| process.delete(dir, true));
        process.emit(Effect::Mutate);
    }),
    ("vite", |process, invocation| {
        let options = Options::gnu(invocation.args, "--outDir");
        options.values("--outDir").filter(|_| options.has("--emptyOutDir")).for_each(|dir| process.delete(dir, true));
        process.emit(Effect::Unknown);
    }),
];
