//! Terminal multiplexers, which start commands and type into other programs.

use super::Program;
use super::options::Options;
use crate::effects::Effect;
use crate::process::{Arg, Invocation, Process, joined};
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[
    ("tmux", tmux),
    ("screen", |process, invocation| {
        let options = Options::leading(invocation.args, "-S -p -c -t");
        match options.word(0) {
            "stuff" => type_in(process, options.word(1)),
            _ if options.has("-X") || options.operands.is_empty() => process.emit(Effect::Mutate),
            _ => process.exec(&options.operands),
        }
    }),
];

const STARTS: &str = "new new-session neww new-window splitw split-window respawn-pane run run-shell";
const READS: &str = "ls list-sessions list-windows list-panes capture-pane has has-session display-message";

fn tmux(process: &mut Process, invocation: &Invocation) {
    let global = Options::leading(invocation.args, "-L -S -f");
    let options = Options::leading(global.from(1), "-t -s -n -c -e -x -y -F");
    match global.word(0) {
        verb if among(verb, READS) => return,
        verb if among(verb, STARTS) => process.isolated(|process| {
            options.values("-c").for_each(|dir| process.work_in(dir));
            match &options.operands[..] {
                [line] => process.spawn_line(line),
                words => process.exec(words),
            }
        }),
        "send" | "send-keys" => {
            let is_text = |key: &&Arg| !among(key, "Enter C-m C-j");
            type_in(process, &joined(options.operands.iter().filter(is_text)))
        }
        _ => {}
    }
    process.emit(Effect::Mutate);
}

/// The other terminal most likely holds a shell, in a directory that cannot be known; or it holds this very session.
fn type_in(process: &mut Process, text: &str) {
    if text.to_lowercase().starts_with("approve ") {
        process.emit(Effect::Tamper("approve in the person's place"));
    }
    process.isolated(|process| {
        process.work_in(&Arg::unknown());
        process.spawn_line(text);
    });
}
