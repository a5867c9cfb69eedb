//! Programs that delete, move, copy and create files.

use std::path::{Path, PathBuf};

use crate::base::{Arg, text};
use crate::disk::{Entry, Kind, Stream};
use crate::effects::{Coverage, Effect, How, Recursion};
use crate::process::{Process, Status};
use crate::programs::call::Call;

pub fn remove(process: &mut Process, call: &Call) -> Coverage {
    let operands = &call.options.operands;
    let recursion = if call.options.has("--recursive") {
        Recursion::Yes
    } else {
        Recursion::No
    };
    if operands.is_empty() && recursion == Recursion::Yes && call.invocation.vanished.is_some() {
        process.delete(
            &Arg {
                blind: call.invocation.vanished.clone(),
                ..Arg::default()
            },
            recursion,
        );
    }
    if let [first, _, .., last] = &operands[..]
        && last.swept
        && let Some((first, last)) = process.link_path(first).zip(process.link_path(last))
        && let Some(dir) = first.parent().filter(|dir| last.starts_with(dir))
        && let Some(repo) = process.world.repo_at(dir)
    {
        repo.focus_on(dir);
    }
    for operand in operands {
        process.delete(operand, recursion);
    }
    process.status = Status::Expected;
    Coverage::Complete
}

/// `rimraf` and its kin, which expand patterns themselves.
pub fn remove_globs(process: &mut Process, call: &Call) -> Coverage {
    for pattern in &call.options.operands {
        let is_pattern = pattern.contains('*') && pattern.blind.is_none();
        for path in if is_pattern {
            process.glob(pattern)
        } else {
            vec![pattern.clone()]
        } {
            process.delete(&path, Recursion::Yes);
        }
    }
    Coverage::Complete
}

pub fn truncate(process: &mut Process, call: &Call) -> Coverage {
    let grows = call
        .options
        .value("--size")
        .is_some_and(|size| size.starts_with(['+', '>']));
    for file in &call.options.operands {
        process.write(
            file,
            if grows { How::Append } else { How::Replace },
            Stream::default(),
        );
    }
    Coverage::Complete
}

pub fn shred(process: &mut Process, call: &Call) -> Coverage {
    for file in &call.options.operands {
        if file.starts_with("/dev/") {
            process.write(file, How::Replace, Stream::unknown());
        } else {
            process.delete(file, Recursion::No);
        }
    }
    Coverage::Complete
}

pub fn dd(process: &mut Process, call: &Call) -> Coverage {
    let operand = |name: &str| {
        call.invocation
            .args
            .iter()
            .find_map(|arg| arg.strip_prefix(name))
    };
    let content = process.content(operand("if=").unwrap_or("-"));
    let appends = operand("oflag=").is_some_and(|flags| flags.contains("append"));
    process.write(
        operand("of=").unwrap_or("/dev/stdout"),
        if appends { How::Append } else { How::Replace },
        content,
    );
    Coverage::Complete
}

/// Without an answer on its input, it refuses to overwrite a key.
pub fn ssh_keygen(process: &mut Process, call: &Call) -> Coverage {
    match call.options.value("-f") {
        Some(file) if !process.stdin().is_absent() => {
            process.write(file, How::Replace, Stream::unknown())
        }
        _ => process.emit(Effect::OtherChange),
    }
    Coverage::Complete
}

pub fn mv(process: &mut Process, call: &Call) -> Coverage {
    transfer(process, call, Transfer::Move)
}

pub fn cp(process: &mut Process, call: &Call) -> Coverage {
    transfer(process, call, Transfer::Copy)
}

pub fn ln(process: &mut Process, call: &Call) -> Coverage {
    transfer(
        process,
        call,
        if call.options.has("--symbolic") {
            Transfer::Link
        } else {
            Transfer::Copy
        },
    )
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Move,
    Copy,
    Link,
}

fn transfer(process: &mut Process, call: &Call, kind: Transfer) -> Coverage {
    let options = &call.options;
    let (destination, sources) = match (
        options.value("--target-directory"),
        options.operands.split_last(),
    ) {
        (Some(dir), _) => (dir, &options.operands[..]),
        (None, Some((last, sources))) => (&**last, sources),
        (None, None) => return Coverage::Complete,
    };
    let keeps_existing = options.has("--no-clobber --interactive -b --backup")
        || (call.name() == "ln" && !options.has("--force"));
    let replaces_dir =
        options.has("--no-target-directory") || (kind == Transfer::Link && options.has("-n -h"));
    if sources
        .iter()
        .all(|source| kind == Transfer::Link || process.kind(source).is_some())
    {
        process.status = Status::Expected;
    }
    for source in sources {
        let to = if replaces_dir {
            process.link_path(destination)
        } else {
            destination_of(process, source, destination)
        };
        match to {
            Some(to) if keeps_existing && process.world.kind(&to).is_some() => {
                process.emit(Effect::OtherChange)
            }
            Some(to) => place(process, source, &to, kind),
            None if destination == "/dev/null" && kind == Transfer::Move => {
                process.delete(source, Recursion::Yes)
            }
            None if destination.starts_with("/dev/") => {
                process.write(destination, How::Replace, process.content(source))
            }
            None => process.emit(Effect::OtherChange),
        }
    }
    Coverage::Complete
}

/// Where `source` lands: in `destination` if that is a directory, else at it.
pub fn destination_of(process: &Process, source: &str, destination: &str) -> Option<PathBuf> {
    let followed = process
        .path(destination)
        .filter(|path| !path.starts_with("/dev") || path.starts_with("/dev/shm"))?;
    match Path::new(source).file_name() {
        Some(name)
            if !source.ends_with("/.")
                && (process.world.is_dir(&followed) || destination.ends_with('/')) =>
        {
            text::is_known(source)
                .then(|| followed.join(process.world.style.path(&name.to_string_lossy())))
        }
        _ => Some(followed),
    }
}

pub fn place(process: &mut Process, source: &str, to: &Path, kind: Transfer) {
    let world = process.world;
    let from = if kind == Transfer::Copy {
        process.path(source)
    } else {
        process.link_path(source)
    };
    let content = process.content(source);
    if from.as_deref() == Some(to) {
        return;
    }
    match from.as_ref().map(|from| world.kind(from)) {
        _ if kind == Transfer::Link => process.emit(Effect::Write {
            path: to.to_owned(),
            how: How::Replace,
            content,
        }),
        Some(Some(Kind::Dir)) => merge_over(process, from.as_deref().unwrap_or(to), to),
        // An absent source may be made by an earlier program, but more often the copy just fails.
        Some(None) if world.kind(to).is_some() => {
            return process.emit(Effect::Write {
                path: to.to_owned(),
                how: How::Touch,
                content,
            });
        }
        _ => process.emit(Effect::Write {
            path: to.to_owned(),
            how: How::Replace.given(&content, to),
            content,
        }),
    }
    match (kind, from) {
        (Transfer::Link, _) => process
            .editor
            .files(|files| files.put(to, Entry::Link(world.style.path(source)))),
        (Transfer::Move, Some(from)) => process.emit(Effect::Move {
            from,
            to: to.to_owned(),
        }),
        (Transfer::Copy, Some(from)) if world.is_dir(&from) || to.symlink_metadata().is_err() => {
            process.editor.files(|files| files.copy(&from, to))
        }
        (Transfer::Copy, Some(from)) => process.editor.files(|files| files.note_backup(&from, to)),
        (_, None) => {}
    }
}

/// Copying a directory onto another overwrites the files that both hold.
fn merge_over(process: &mut Process, from: &Path, to: &Path) {
    let world = process.world;
    process.emit(Effect::Write {
        path: to.to_owned(),
        how: How::Fill,
        content: Stream::default(),
    });
    if !world.is_dir(to) {
        return;
    }
    let is_in_both = |dir: &Path| world.is_dir(&to.join(dir.strip_prefix(from).unwrap_or(dir)));
    for file in world.disk().all_files_below(from, |dir| {
        is_in_both(dir) && !crate::base::file_names::is_tool_output(dir)
    }) {
        let path = to.join(file.strip_prefix(from).unwrap_or(&file));
        if world.kind(&path) == Some(Kind::File) {
            process.emit(Effect::Write {
                path,
                how: How::Replace,
                content: world.content(&file),
            });
        }
    }
}
