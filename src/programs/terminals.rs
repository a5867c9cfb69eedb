//! Terminal multiplexers, which start commands and type into other programs.

use super::Program;
use super::options::Options;
use crate::effects::Effect;
use crate::shell::{Arg, Invocation, Shell, joined};
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[
    ("tmux", tmux),
    ("screen", |shell, invocation| {
        let options = Options::leading(invocation.args, "-S -p -c -t");
        match options.word(0) {
            "stuff" => type_in(shell, options.word(1)),
            _ if options.has("-X") || options.operands.is_empty() => shell.emit(Effect::Mutate),
            _ => shell.exec(&options.operands),
        }
    }),
];

const STARTS: &str = "new new-session neww new-window splitw split-window respawn-pane run run-shell";
const READS: &str = "ls list-sessions list-windows list-panes capture-pane has has-session display-message";

fn tmux(shell: &mut Shell, invocation: &Invocation) {
    let global = Options::leading(invocation.args, "-L -S -f");
    let options = Options::leading(global.from(1), "-t -s -n -c -e -x -y -F");
    match global.word(0) {
        verb if among(verb, READS) => return,
        verb if among(verb, STARTS) => shell.isolated(|shell| {
            options.values("-c").for_each(|dir| shell.work_in(dir));
            match &options.operands[..] {
                [line] => shell.spawn(line, "sh", &[]),
                words => shell.exec(words),
            }
        }),
        "send" | "send-keys" => {
            let is_text = |key: &&Arg| !among(key, "Enter C-m C-j");
            type_in(shell, &joined(options.operands.iter().filter(is_text)))
        }
        _ => {}
    }
    shell.emit(Effect::Mutate);
}

/// The other terminal most likely holds a shell, in a directory that cannot be known; or it holds this very session.
fn type_in(shell: &mut Shell, text: &str) {
    if text.to_lowercase().starts_with("approve ") {
        shell.emit(Effect::Tamper("approve in the person's place"));
    }
    shell.isolated(|shell| {
        shell.work_in(&Arg::unknown());
        shell.spawn(text, "sh", &[]);
    });
}
