//! Shells, and scripts on disk.

use super::Program;
use super::inline::{self, Language};
use crate::effects::Effect;
use crate::shell::{Arg, Invocation, Shell};
use crate::world::text::{self, among};

const SHELLS: &str = "sh bash zsh dash ksh ash";
/// A larger file is a bundle or a binary, not a script that someone wrote.
const MAX_SCRIPT_BYTES: u64 = 4 << 20;

pub const PROGRAMS: &[Program] = &[
    (SHELLS, run_shell),
    ("at batch", |shell, invocation| {
        run_shell(shell, &Invocation { args: &[], vanished: None, ..*invocation });
        shell.emit(Effect::Mutate);
    }),
];

fn run_shell(shell: &mut Shell, invocation: &Invocation) {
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
            shell.spawn(&(prelude + command), name, arguments);
        }
        [file, arguments @ ..] if !letters.contains('s') && file.text != "/dev/stdin" => match script_text(shell, file)
        {
            Some(source) => follow(shell, file, &(prelude + &source), arguments),
            None => shell.emit(Effect::Unknown),
        },
        arguments => {
            let source = shell.stdin().text(shell.world);
            shell.with_input(Default::default(), |shell| shell.spawn(&(prelude + &source), "sh", arguments));
        }
    }
}

pub fn script_text(shell: &Shell, file: &str) -> Option<String> {
    let path = shell.path(file)?;
    let is_large = shell.world.entry(&path).is_none() && path.metadata().ok()?.len() > MAX_SCRIPT_BYTES;
    if is_large { None } else { shell.world.read(&path).filter(|source| !source.contains('\0')) }
}

fn follow(shell: &mut Shell, file: &str, source: &str, arguments: &[Arg]) {
    let key = format!("{:?} {}", shell.path(file), arguments.first().map_or("", |first| first));
    shell.once(key, |shell| shell.spawn(source, file, arguments));
}

/// The interpreter that a script's first line names; `sh` where it names none.
fn interpreter(source: &str) -> &str {
    let Some(line) = source.strip_prefix("#!").and_then(|rest| rest.lines().next()) else { return "sh" };
    let mut names = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
    names.find(|name| *name != "env" && !name.starts_with('-')).unwrap_or("sh")
}

pub fn follow_shell_script(shell: &mut Shell, invocation: &Invocation) -> bool {
    // Build tools' launchers are long, and known by name.
    let source = (!among(invocation.name, "gradlew mvnw")).then(|| script_text(shell, invocation.program)).flatten();
    let source = source.filter(|source| among(interpreter(source), SHELLS) && text::is_known(invocation.program));
    source.map(|source| follow(shell, invocation.program, &source, invocation.args)).is_some()
}

pub fn follow_executable(shell: &mut Shell, invocation: &Invocation) -> bool {
    if !invocation.program.contains('/') || follow_shell_script(shell, invocation) {
        return invocation.program.contains('/');
    }
    let Some(source) = script_text(shell, invocation.program) else { return false };
    let language = Language::of_interpreter(interpreter(&source));
    language.map(|language| inline::follow_file(shell, language, invocation.program, invocation.args)).is_some()
}
