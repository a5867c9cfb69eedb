//! Programs that start another program.

use super::Program;
use super::find::substituted;
use super::options::Options;
use crate::effects::Effect;
use crate::shell::{Arg, Invocation, Shell, joined};
use crate::world::{credentials, text};

pub const PROGRAMS: &[Program] = &[
    ("sudo doas", |shell, invocation| wrap(shell, invocation, "-u --user -g --group -C -p -D -h", 0)),
    (
        "nohup exec builtin noglob nocorrect setsid chronic unbuffer busybox shx cross-env caffeinate coproc",
        |shell, invocation| wrap(shell, invocation, "-a", 0),
    ),
    ("nice ionice stdbuf time strace ltrace xvfb-run", |shell, invocation| {
        wrap(shell, invocation, "-n -c -o -e -i -f --adjustment", 0)
    }),
    ("timeout gtimeout taskset chrt", |shell, invocation| wrap(shell, invocation, "-s --signal -k --kill-after", 1)),
    ("command", |shell, invocation| {
        let options = Options::leading(invocation.args, "");
        match options.has("-v -V") {
            true => super::readers::locate(shell, options.word(0)),
            false => wrap(shell, invocation, "", 0),
        }
    }),
    ("rtk", |shell, invocation| {
        wrap(
            shell,
            invocation,
            "",
            usize::from(invocation.args.first().is_some_and(|arg| text::among(arg, "proxy test err"))),
        )
    }),
    ("flock", |shell, invocation| {
        match Options::gnu(invocation.args, "-c").value("-c").filter(|_| invocation.args.len() <= 4) {
            Some(command) => shell.spawn(command, "sh", &[]),
            None => wrap(shell, invocation, "-w -E", 1),
        }
    }),
    ("su runuser script nix-shell", |shell, invocation| {
        match Options::gnu(invocation.args, "-c --command --run").value("-c --command --run") {
            Some(command) => shell.spawn(command, "sh", &[]),
            None => shell.emit(Effect::Unknown),
        }
    }),
    ("watch", |shell, invocation| {
        shell.spawn(&joined(&Options::leading(invocation.args, "-n --interval").operands), "sh", &[])
    }),
    ("concurrently hyperfine", |shell, invocation| {
        Options::greedy(invocation.args, "-k -r").operands.iter().for_each(|command| shell.spawn(command, "sh", &[]));
    }),
    ("env", env),
    ("xargs gxargs parallel", xargs),
    ("dotenv dotenvx env-cmd", |shell, invocation| {
        let options =
            Options::leading(invocation.args.strip_prefix(&["run".into()]).unwrap_or(invocation.args), "-e -f -c -v");
        shell.isolated(|shell| {
            load_env_file(shell, options.value("-e -f").unwrap_or(".env"));
            shell.exec(&options.operands);
        });
    }),
    ("direnv mise asdf rbenv pyenv nvm fnm volta devbox nix aws-vault", |shell, invocation| {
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
        shell.isolated(|shell| {
            if invocation.name == "aws-vault" {
                shell.set_env("AWS_PROFILE", Some(options.word(1).into()));
            }
            match command {
                Some(command) => shell.exec(command),
                None if text::among(options.word(0), "ls list current which version versions status") => {}
                None => shell.emit(Effect::Unknown),
            }
        });
    }),
];

fn wrap(shell: &mut Shell, invocation: &Invocation, valued: &str, skipped: usize) {
    exec_with_assignments(shell, Options::leading(invocation.args, valued).from(skipped));
}

/// Runs `NAME=value… program…`.
pub fn exec_with_assignments(shell: &mut Shell, words: &[Arg]) {
    shell.isolated(|shell| {
        let command = assign(shell, words);
        shell.exec(command);
    });
}

/// Exports the leading `NAME=value` words, and returns the rest.
fn assign<'a>(shell: &mut Shell, words: &'a [Arg]) -> &'a [Arg] {
    let (assignments, rest) = words.split_at(words.iter().take_while(|word| word.contains('=')).count());
    export_assignments(shell, assignments);
    rest
}

pub fn export_assignments<'a>(shell: &mut Shell, words: impl IntoIterator<Item = &'a Arg>) {
    words
        .into_iter()
        .filter_map(|word| word.split_once('='))
        .for_each(|(name, value)| shell.set_env(name, Some(value.into())));
}

/// Exports the settings of a dotenv file that are not set already.
pub fn load_env_file(shell: &mut Shell, file: &str) {
    if file.contains(".env") && file != ".env" && shell.env("APP_ENV").is_none() {
        shell.set_env("APP_ENV", Some(file.rsplit('/').next().unwrap_or(file).into()));
    }
    for (name, value) in shell.read(file).unwrap_or_default().lines().filter_map(credentials::setting) {
        if shell.env(name).is_none() {
            shell.set_env(name, Some(value.into()));
        }
    }
}

fn env(shell: &mut Shell, invocation: &Invocation) {
    let options = Options::leading(invocation.args, "-u --unset -C --chdir -S --split-string");
    shell.isolated(|shell| {
        if options.has("-i --ignore-environment") {
            shell.clear_env();
        }
        options.values("-u --unset").for_each(|name| shell.set_env(name, None));
        options.values("-C --chdir").for_each(|dir| shell.work_in(dir));
        match (assign(shell, &options.operands), options.value("-S --split-string")) {
            (rest, Some(command)) => shell.spawn(&format!("{command} \"$@\""), "env", rest),
            ([], None) => {
                let environment = shell.environment();
                shell.print_text(environment);
            }
            (command, None) => shell.exec(command),
        }
    });
}

fn xargs(shell: &mut Shell, invocation: &Invocation) {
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
    let input = options.value("-a --arg-file").map_or_else(|| shell.stdin(), |file| shell.content(file));
    let text = input.text(shell.world);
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
    shell.with_input(Default::default(), |shell| match marker {
        Some(marker) => items.iter().for_each(|item| shell.exec(&substituted(command, marker, item))),
        None => items.chunks(batch).for_each(|items| shell.exec(&[command, items].concat())),
    });
}
