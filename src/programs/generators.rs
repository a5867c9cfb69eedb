//! Tools that empty a directory before they fill it.

use super::Program;
use super::options::Options;
use crate::effects::Effect;

pub const PROGRAMS: &[Program] = &[
    ("venv virtualenv", |shell, invocation| {
        let options = Options::gnu(invocation.args, "-p --python --prompt");
        options.operands.iter().filter(|_| options.has("--clear")).for_each(|dir| shell.delete(dir, true));
        shell.emit(Effect::Mutate);
    }),
    ("vite", |shell, invocation| {
        let options = Options::gnu(invocation.args, "--outDir");
        options.values("--outDir").filter(|_| options.has("--emptyOutDir")).for_each(|dir| shell.delete(dir, true));
        shell.emit(Effect::Unknown);
    }),
];
