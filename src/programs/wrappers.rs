//! Programs that start another program.

use super::Program;
use super::find::substituted;
use super::options::Options;
use crate::effects::Effect;
use crate::process::Follow;
use crate::process::{Arg, Invocation, Process, joined};
use crate::world::{credentials, text};

pub const PROGRAMS: &[Program] = &[
    ("sudo doas", |process, invocation| wrap(process, invocation, "-u --user -g --group -C -p -D -h", 0)),
    (
        "nohup exec builtin noglob nocorrect setsid chronic unbuffer busybox shx cross-env caffeinate coproc",
        |process, invocation| wrap(process, invocation, "-a", 0),
    ),
    ("nice ionice stdbuf time strace ltrace xvfb-run", |process, invocation| {
        wrap(process, invocation, "-n -c -o -e -i -f --adjustment", 0)
    }),
    ("timeout gtimeout taskset chrt", |process, invocation| wrap(process, invocation, "-s --signal -k --kill-after", 1)),
    ("command", |process, invocation| {
        let options = Options::leading(invocation.args, "");
        match options.has("-v -V") {
            true => super::readers::locate(process, options.word(0)),
            false => wrap(process, invocation, "", 0),
        }
    }),
    ("rtk", |process, invocation| {
        wrap(
            process,
            invocation,
            "",
            usize::from(invocation.args.first().is_some_and(|arg| text::among(arg, "proxy test err"))),
        )
    }),
    ("flock", |process, invocation| {
        match Options::gnu(invocation.args, "-c").value("-c").filter(|_| invocation.args.len() <= 4) {
            Some(command) => process.spawn_line(command),
            None => wrap(process, invocation, "-w -E", 1),
        }
    }),
    ("su runuser script nix-shell", |process, invocation| {
        match Options::gnu(invocation.args, "-c --command --run").value("-c --command --run") {
            Some(command) => process.spawn_line(command),
            None => process.emit(Effect::Unknown),
        }
    }),
    ("watch", |process, invocation| {
        process.spawn_line(&joined(&Options::leading(invocation.args, "-n --interval").operands))
    }),
    ("concurrently hyperfine", |process, invocation| {
        Options::greedy(invocation.args, "-k -r").operands.iter().for_each(|command| process.spawn_line(command));
    }),
    ("env", env),
    ("xargs gxargs parallel", xargs),
    ("dotenv dotenvx env-cmd", |process, invocation| {
        let options =
            Options::leading(invocation.args.strip_prefix(&["run".into()]).unwrap_or(invocation.args), "-e -f -c -v");
        process.isolated(|process| {
            load_env_file(process, options.value("-e -f").unwrap_or(".env"));
            process.exec(&options.operands);
        });
    }),
    ("direnv mise asdf rbenv pyenv nvm fnm volta devbox nix aws-vault", |process, invocation| {
        let options = Options::gnu(invocation.args, "");
        let after_flag = invocation
            .args
            .iter()
            .position(|arg| text::among(arg, "-- -c --command"))
            .map(|at| &invocation.args[at + 1..]);
        let command = after_flag.or(invocation
            .args
            .get(1 + usize::from(invocation.name == "direnv")..)
            .filter(|_| options.word(0) == "exec"));
        process.isolated(|process| {
            if invocation.name == "aws-vault" {
                process.set_env("AWS_PROFILE", Some(options.word(1).into()));
            }
            match command {
                Some(command) => process.exec(command),
                None if text::among(options.word(0), "ls list current which version versions status") => {}
                None => process.emit(Effect::Unknown),
            }
        });
    }),
];

fn wrap(process: &mut Process, invocation: &Invocation, valued: &str, skipped: usize) {
    exec_with_assignments(process, Options::leading(invocation.args, valued).from(skipped));
}

/// Runs `NAME=value… program…`.
pub fn exec_with_assignments(process: &mut Process, words: &[Arg]) {
    process.isolated(|process| {
        let command = assign(process, words);
        process.exec(command);
    });
}

/// Exports the leading `NAME=value` words, and returns the rest.
fn assign<'a>(process: &mut Process, words: &'a [Arg]) -> &'a [Arg] {
    let (assignments, rest) = words.split_at(words.iter().take_while(|word| word.contains('=')).count());
    export_assignments(process, assignments);
    rest
}

pub fn export_assignments<'a>(process: &mut Process, words: impl IntoIterator<Item = &'a Arg>) {
    words
        .into_iter()
        .filter_map(|word| word.split_once('='))
        .for_each(|(name, value)| process.set_env(name, Some(value.into())));
}

/// Exports the settings of a dotenv file that are not set already.
pub fn load_env_file(process: &mut Process, file: &str) {
    if file.contains(".env") && file != ".env" && process.env("APP_ENV").is_none() {
        process.set_env("APP_ENV", Some(file.rsplit('/').next().unwrap_or(file).into()));
    }
    for (name, value) in process.read(file).unwrap_or_default().lines().filter_map(credentials::setting) {
        if process.env(name).is_none() {
            process.set_env(name, Some(value.into()));
        }
    }
}

fn env(process: &mut Process, invocation: &Invocation) {
    let options = Options::leading(invocation.args, "-u --unset -C --chdir -S --split-string");
    process.isolated(|process| {
        if options.has("-i --ignore-environment") {
            process.clear_env();
        }
        options.values("-u --unset").for_each(|name| process.set_env(name, None));
        options.values("-C --chdir").for_each(|dir| process.work_in(dir));
        match (assign(process, &options.operands), options.value("-S --split-string")) {
            (rest, Some(command)) => process.spawn(&crate::process::Script { source: &format!("{command} \"$@\""), name: "env", arguments: rest }),
            ([], None) => {
                let environment = process.environment();
                process.print_text(environment);
            }
            (command, None) => process.exec(command),
        }
    });
}

fn xargs(process: &mut Process, invocation: &Invocation) {
    let options = Options::leading(
        invocation.args,
        "-I -J -n --max-args -P --max-procs -L -d --delimiter -a --arg-file -s -E -j",
    );
    let mut halves = options.operands.splitn(2, |arg| arg.text == ":::");
    let (command, listed) = (halves.next().unwrap_or_default(), halves.next());
    let command = if command.is_empty() { &["echo".into()] } else { command };
    let has_braces =
        command.iter().any(|arg| arg.contains("{}")) && (invocation.name == "parallel" || options.has("-i --replace"));
    let marker = options.value("-I -J").or(has_braces.then_some("{}")).filter(|marker| !marker.is_empty());
    let input = options.value("-a --arg-file").map_or_else(|| process.stdin(), |file| process.content(file));
    let text = input.text(process.world);
    let by_line = marker.is_some() || options.has("-0 --null -d --delimiter");
    let pieces = text
        .split(|c: char| matches!(c, '\n' | '\0') || (!by_line && c.is_whitespace()))
        .filter(|piece| !piece.is_empty());
    let mut items: Vec<_> =
        pieces.take(250_000).map(|piece| Arg::swept(piece.trim_matches(['"', '\'']), input.swept)).collect();
    match listed {
        Some(listed) => items = listed.to_vec(),
        None if items.is_empty() && command[0].text != "echo" => items.push(Arg::unknown()),
        None => {}
    }
    let batch = options.value("-n --max-args -L").and_then(|count| count.parse().ok()).unwrap_or(usize::MAX).max(1);
    process.with_input(Default::default(), |process| match marker {
        Some(marker) => items.iter().for_each(|item| process.exec(&substituted(command, marker, item))),
        None => items.chunks(batch).for_each(|items| process.exec(&[command, items].concat())),
    });
}
