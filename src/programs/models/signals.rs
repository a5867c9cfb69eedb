//! Programs that find processes and end them.

use super::text::regexes::{LetterCase, compile};
use crate::base::Arg;
use crate::base::text::{among, unlines};
use crate::effects::{Coverage, Effect, MachineHarm};
use crate::platform::PROCESS_NAME_BYTES;
use crate::process::Process;
use crate::programs::call::Call;
use crate::world::processes::{self, Running};

/// These probe, resume or prod a process, and do not end it.
const GENTLE_SIGNALS: &str = "0 CONT USR1 USR2 WINCH INFO CHLD";

/// Which processes a search picks.
struct Wanted {
    pattern: String,
    is_whole_line: bool,
    case: LetterCase,
    /// It also tests something that is not followed, such as the parent or the age.
    is_narrowed: bool,
}

impl Wanted {
    fn of_pgrep(call: &Call) -> Self {
        let options = &call.options;
        let given = options.operands.last().map_or("", |pattern| pattern);
        Self {
            pattern: if options.has("--exact") {
                format!("^({given})$")
            } else {
                given.to_owned()
            },
            is_whole_line: options.has("--full"),
            case: LetterCase::ignored_if(options.has("--ignore-case")),
            is_narrowed: options.has(
                "--parent --pgroup --session --terminal --pidfile --newest --inverse --cgroup --ns",
            ),
        }
    }

    fn by_names(call: &Call) -> Self {
        let options = &call.options;
        let exactly = |name: &Arg| {
            let name = name.rsplit('/').next().unwrap_or_default();
            format!(
                "^{}$",
                regex::escape(&name[..name.floor_char_boundary(PROCESS_NAME_BYTES)])
            )
        };
        let is_regex = options.has("--regexp -m");
        let patterns = options.operands.iter().map(|name| {
            if is_regex {
                name.text.clone()
            } else {
                exactly(name)
            }
        });
        Self {
            pattern: patterns.collect::<Vec<_>>().join("|"),
            is_whole_line: false,
            case: LetterCase::ignored_if(options.has("--ignore-case")),
            is_narrowed: options.has("--younger-than --ns"),
        }
    }

    fn among(&self, table: &[Running]) -> Vec<Running> {
        let Some(regex) = compile(&self.pattern, self.case).filter(|_| !self.is_narrowed) else {
            return Vec::new();
        };
        let matches = |process: &&Running| {
            regex.is_match(if self.is_whole_line {
                &process.command_line
            } else {
                &process.name
            })
        };
        table.iter().filter(matches).cloned().collect()
    }
}

fn is_gentle(call: &Call) -> bool {
    let args = call.invocation.args;
    let named = args
        .windows(2)
        .filter(|pair| among(&pair[0], "-s -n --signal"))
        .map(|pair| &*pair[1]);
    let mut signals = named.chain(args.first().and_then(|first| first.strip_prefix('-')));
    signals.any(|signal| {
        among(
            signal.to_uppercase().trim_start_matches("SIG"),
            GENTLE_SIGNALS,
        )
    })
}

/// `victims` is asked only where the processes are this machine's.
fn signal(
    process: &mut Process,
    call: &Call,
    victims: impl FnOnce(&Process) -> Vec<Running>,
) -> Coverage {
    let effect = if process.is_local() && !is_gentle(call) {
        Effect::Kill(victims(process))
    } else {
        Effect::OtherChange
    };
    process.emit(effect);
    Coverage::Complete
}

pub fn kill(process: &mut Process, call: &Call) -> Coverage {
    let args = call.invocation.args;
    // In first place, `-1` is a signal.
    if args.iter().skip(1).any(|arg| arg.text == "-1") && process.is_local() && !is_gentle(call) {
        process.emit(Effect::MachineHarm(MachineHarm::KillEverything));
        return Coverage::Complete;
    }
    let ids = args
        .iter()
        .flat_map(|arg| arg.split_whitespace())
        .filter_map(|id| id.parse().ok());
    signal(process, call, |process| {
        ids.filter_map(|id| process.world.processes.listed(id).cloned())
            .collect()
    })
}

pub fn pkill(process: &mut Process, call: &Call) -> Coverage {
    signal(process, call, |_| {
        Wanted::of_pgrep(call).among(&processes::table())
    })
}

pub fn killall(process: &mut Process, call: &Call) -> Coverage {
    signal(process, call, |_| {
        Wanted::by_names(call).among(&processes::table())
    })
}

fn print_ids(process: &mut Process, wanted: Wanted) -> Coverage {
    if process.is_local() && !wanted.is_narrowed {
        process.world.processes.note_listing();
        process.print(process.world.later(move |world| {
            let found = wanted.among(world.processes.all());
            // What the command starts on its way is not in the table yet.
            unlines(
                found
                    .iter()
                    .map(|found| found.id.to_string())
                    .chain([Arg::unknown().text]),
            )
        }));
    }
    Coverage::Complete
}

pub fn pgrep(process: &mut Process, call: &Call) -> Coverage {
    print_ids(process, Wanted::of_pgrep(call))
}

pub fn pidof(process: &mut Process, call: &Call) -> Coverage {
    print_ids(process, Wanted::by_names(call))
}

/// Of the usual listings, only the id's column and the command line are filled in.
pub fn ps(process: &mut Process, call: &Call) -> Coverage {
    // Without a dash, `e` adds each process's environment, and on a Mac so does `-E`.
    let is_macs_flag = |arg: &Arg| {
        arg.contains('E')
            && arg
                .strip_prefix('-')
                .is_some_and(|flags| flags.chars().all(char::is_alphabetic))
    };
    let bsd_flags = call
        .invocation
        .args
        .first()
        .filter(|first| first.chars().all(char::is_alphabetic));
    if bsd_flags.is_some_and(|flags| flags.contains(['e', 'E']))
        || call.invocation.args.iter().any(is_macs_flag)
    {
        process.print(process.content("/proc/1/environ"));
    }
    let columns_before = match call.invocation.args {
        [style] if style.contains(['u', 'f']) && style.contains(['x', 'e', 'A']) => "user ",
        [style] if among(style, "ax -ax -e -A x") => "",
        _ => return Coverage::Complete,
    };
    if process.is_local() {
        process.world.processes.note_listing();
        process.print(process.world.later(move |world| {
            let row = |running: &Running| {
                format!("{columns_before}{} {}", running.id, running.command_line)
            };
            unlines(
                world
                    .processes
                    .all()
                    .iter()
                    .map(row)
                    .chain([Arg::unknown().text]),
            )
        }));
    }
    Coverage::Complete
}
