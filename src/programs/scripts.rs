//! Shells, and scripts on disk.

use super::Program;
use super::inline::{self, Language};
use crate::effects::Effect;
use crate::process::Follow;
use crate::process::{Arg, Invocation, Process};
use crate::world::text::{self, among};

const SHELLS: &str = "sh bash zsh dash ksh ash";
/// A larger file is a bundle or a binary, not a script that someone wrote.
const MAX_SCRIPT_BYTES: u64 = 4 << 20;

pub const PROGRAMS: &[Program] = &[
    (SHELLS, run_shell),
    ("at batch", |process, invocation| {
        run_shell(process, &Invocation { args: &[], vanished: None, ..*invocation });
        process.emit(Effect::Mutate);
    }),
];

fn run_shell(process: &mut Process, invocation: &Invocation) {
    let mut letters = String::new();
    let mut rest = invocation.args;
    while let Some((flag, after)) = rest.split_first().filter(|(flag, _)| flag.starts_with(['-', '+'])) {
        let is_short = !flag.starts_with("--");
        letters.push_str(if is_short { flag } else { "" });
        rest = after.get(usize::from(is_short && flag.ends_with(['o', 'O']))..).unwrap_or_default();
        if flag.text == "--" {
            break;
        }
    }
    let prelude: String = ['e', 'u', 'x']
        .iter()
        .filter(|&&letter| letters.contains(letter))
        .map(|letter| format!("set -{letter}\n"))
        .collect();
    match rest {
        _ if letters.contains('n') => {}
        [command, rest @ ..] if letters.contains('c') => {
            let (name, arguments) = rest.split_first().map_or(("sh", rest), |(name, arguments)| (name, arguments));
            process.spawn(&crate::process::Script { source: &(prelude + command), name: name, arguments: arguments });
        }
        [file, arguments @ ..] if !letters.contains('s') && file.text != "/dev/stdin" => match script_text(process, file)
        {
            Some(source) => follow(process, file, &(prelude + &source), arguments),
            None => process.emit(Effect::Unknown),
        },
        arguments => {
            let source = process.stdin().text(process.world);
            process.with_input(Default::default(), |process| process.spawn(&crate::process::Script { source: &(prelude + &source), name: "sh", arguments: arguments }));
        }
    }
}

pub fn script_text(process: &Process, file: &str) -> Option<String> {
    let path = process.path(file)?;
    let is_large = process.world.entry(&path).is_none() && path.metadata().ok()?.len() > MAX_SCRIPT_BYTES;
    if is_large { None } else { process.world.read(&path).filter(|source| !source.contains('\0')) }
}

fn follow(process: &mut Process, file: &str, source: &str, arguments: &[Arg]) {
    let key = format!("{:?} {}", process.path(file), arguments.first().map_or("", |first| first));
    process.once(key, |process| process.spawn(&crate::process::Script { source: source, name: file, arguments: arguments }));
}

/// The interpreter that a script's first line names; `sh` where it names none.
fn interpreter(source: &str) -> &str {
    let Some(line) = source.strip_prefix("#!").and_then(|rest| rest.lines().next()) else { return "sh" };
    let mut names = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
    names.find(|name| *name != "env" && !name.starts_with('-')).unwrap_or("sh")
}

pub fn follow_shell_script(process: &mut Process, invocation: &Invocation) -> bool {
    // Build tools' launchers are long, and known by name.
    let source = (!among(invocation.name, "gradlew mvnw")).then(|| script_text(process, invocation.program)).flatten();
    let source = source.filter(|source| among(interpreter(source), SHELLS) && text::is_known(invocation.program));
    source.map(|source| follow(process, invocation.program, &source, invocation.args)).is_some()
}

pub fn follow_executable(process: &mut Process, invocation: &Invocation) -> bool {
    if !invocation.program.contains('/') || follow_shell_script(process, invocation) {
        return invocation.program.contains('/');
    }
    let Some(source) = script_text(process, invocation.program) else { return false };
    let language = Language::of_interpreter(interpreter(&source));
    language.map(|language| inline::follow_file(process, language, invocation.program, invocation.args)).is_some()
}
