//! Programs that delete, move, copy and create files.

use std::path::{Path, PathBuf};

use super::Program;
use super::options::Options;
use crate::effects::{Effect, How};
use crate::process::{Arg, Invocation, Process, Status};
use crate::world::{Entry, Kind, Stream, text};

pub const PROGRAMS: &[Program] = &[
    ("rm grm unlink srm", remove),
    ("rimraf del-cli del premove", |process, invocation| {
        let options = Options::gnu(invocation.args, "");
        for pattern in options.operands.iter().filter(|_| !options.has("--dry-run -d")) {
            let matches = if pattern.contains('*') && pattern.blind.is_none() {
                process.glob(pattern)
            } else {
                vec![pattern.clone()]
            };
            matches.iter().for_each(|path| process.delete(path, true));
        }
    }),
    ("rmdir trash trash-put patch", |process, _| process.emit(Effect::Mutate)),
    ("mv cp install ln", transfer),
    ("mkdir", |process, invocation| create(process, invocation, "-m --mode", How::MakeDir)),
    ("touch", |process, invocation| create(process, invocation, "-d -t -r", How::Touch)),
    ("chmod chown chgrp", |process, invocation| {
        let is_flag = |arg: &&Arg| text::among(arg, "-R -v -f -h --recursive");
        let files = invocation.args.iter().filter(|arg| !is_flag(arg)).skip(1);
        files.for_each(|file| process.write(file, How::Permissions, Stream::default()));
    }),
    ("truncate", |process, invocation| {
        let options = Options::gnu(invocation.args, "-s --size -r");
        let how = if options.value("-s --size").is_some_and(|size| size.starts_with(['+', '>'])) {
            How::Append
        } else {
            How::Replace
        };
        options.operands.iter().for_each(|file| process.write(file, how, Stream::default()));
    }),
    ("shred", |process, invocation| {
        for file in &Options::gnu(invocation.args, "-n --iterations -s --size").operands {
            match file.starts_with("/dev/") {
                true => process.write(file, How::Replace, Stream::unknown()),
                false => process.delete(file, false),
            }
        }
    }),
    ("dd", |process, invocation| {
        let operand = |name: &str| invocation.args.iter().find_map(|arg| arg.strip_prefix(name));
        let content = operand("if=").map_or_else(|| process.stdin(), |file| process.content(file));
        let how =
            if operand("oflag=").is_some_and(|flags| flags.contains("append")) { How::Append } else { How::Replace };
        process.write(operand("of=").unwrap_or("/dev/stdout"), how, content);
    }),
    ("mkfs mke2fs mkswap blkdiscard wipefs sgdisk parted diskutil", |process, invocation| {
        let erases = match invocation.name {
            "wipefs" => invocation.mentions("-a --all -af -fa") && !invocation.mentions("-n --no-act"),
            "sgdisk" | "parted" => invocation.mentions("-Z --zap-all -o --clear mklabel rm"),
            "diskutil" => invocation.mentions("eraseDisk eraseVolume zeroDisk secureErase partitionDisk"),
            _ => !invocation.mentions("-n"),
        };
        match invocation.args.iter().find(|arg| arg.starts_with("/dev/") || arg.starts_with("disk")) {
            Some(device) if erases && !device.starts_with("/dev/loop") => {
                process.emit(Effect::WipeDevice(device.text.clone()))
            }
            _ => process.emit(Effect::Unknown),
        }
    }),
];

fn remove(process: &mut Process, invocation: &Invocation) {
    let options = Options::abbreviated(invocation.args, "");
    let recursive = options.has("-r -R --recursive");
    if let Some(variable) = invocation.vanished.as_ref().filter(|_| recursive && options.operands.is_empty()) {
        process.delete(&Arg { blind: Some(variable.clone()), ..Arg::default() }, true);
    }
    if let [first, _, .., last] = &options.operands[..]
        && last.swept
        && let Some((first, last)) = process.link_path(first).zip(process.link_path(last))
        && let Some(dir) = first.parent().filter(|dir| last.starts_with(dir))
        && let Some(repo) = process.world.repo_at(dir)
    {
        repo.focus_on(dir);
    }
    options.operands.iter().for_each(|operand| process.delete(operand, recursive));
}

fn create(process: &mut Process, invocation: &Invocation, valued: &str, how: How) {
    Options::gnu(invocation.args, valued).operands.iter().for_each(|path| process.write(path, how, Stream::default()));
    process.status = Status::Success;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Move,
    Copy,
    Link,
}

fn transfer(process: &mut Process, invocation: &Invocation) {
    let options = Options::abbreviated(invocation.args, "-t --target-directory -S --suffix -m -o -g");
    let kind = match invocation.name {
        "mv" => Transfer::Move,
        "ln" if options.has("-s --symbolic") => Transfer::Link,
        "install" if options.has("-d") => return create(process, invocation, "-m -o -g", How::MakeDir),
        _ => Transfer::Copy,
    };
    let (destination, sources) = match (options.value("-t --target-directory"), options.operands.split_last()) {
        (Some(dir), _) => (dir, &options.operands[..]),
        (None, Some((last, sources))) => (&**last, sources),
        (None, None) => return,
    };
    let keeps_existing = options.has("-n --no-clobber -i --interactive -b --backup")
        || (invocation.name == "ln" && !options.has("-f --force"));
    let replaces_dir = options.has("-T --no-target-directory") || (kind == Transfer::Link && options.has("-n -h"));
    for source in sources {
        match destination_of(process, source, destination, replaces_dir) {
            Some(to) if keeps_existing && process.world.kind(&to).is_some() => process.emit(Effect::Mutate),
            Some(to) => place(process, source, &to, kind),
            None if destination == "/dev/null" && kind == Transfer::Move => process.delete(source, true),
            None if destination.starts_with("/dev/") => process.write(destination, How::Replace, process.content(source)),
            None => process.emit(Effect::Mutate),
        }
    }
}

/// Where `source` lands: in `destination` if that is a directory, else at it.
pub fn destination_of(process: &Process, source: &str, destination: &str, replaces_dir: bool) -> Option<PathBuf> {
    let followed = process.path(destination).filter(|path| !path.starts_with("/dev") || path.starts_with("/dev/shm"))?;
    match Path::new(source).file_name() {
        _ if replaces_dir => process.link_path(destination),
        Some(name) if !source.ends_with("/.") && (process.world.is_dir(&followed) || destination.ends_with('/')) => {
            text::is_known(source).then(|| followed.join(text::to_path(&name.to_string_lossy())))
        }
        _ => Some(followed),
    }
}

pub fn place(process: &mut Process, source: &str, to: &Path, kind: Transfer) {
    let world = process.world;
    let from = if kind == Transfer::Copy { process.path(source) } else { process.link_path(source) };
    let content = process.content(source);
    match from.as_ref().map(|from| world.kind(from)) {
        _ if from.as_deref() == Some(to) => return,
        _ if kind == Transfer::Link => process.emit(Effect::Write { path: to.to_owned(), how: How::Replace, content }),
        Some(Some(Kind::Dir)) => merge_over(process, from.as_deref().unwrap_or(to), to),
        // An absent source may be made by an earlier program, but more often the copy just fails.
        Some(None) if world.kind(to).is_some() => {
            return process.emit(Effect::Write { path: to.to_owned(), how: How::Touch, content });
        }
        _ => process.emit(Effect::Write { path: to.to_owned(), how: How::Replace.given(&content), content }),
    }
    match (kind, from) {
        (Transfer::Link, _) => world.put(to, Entry::Link(text::to_path(source))),
        (Transfer::Move, Some(from)) => process.emit(Effect::Move { from, to: to.to_owned() }),
        (Transfer::Copy, Some(from)) if world.is_dir(&from) || to.symlink_metadata().is_err() => world.copy(&from, to),
        (Transfer::Copy, Some(from)) => world.note_backup(&from, to),
        (_, None) => {}
    }
}

/// Copying a directory onto another overwrites the files that both hold.
fn merge_over(process: &mut Process, from: &Path, to: &Path) {
    let world = process.world;
    process.emit(Effect::Write { path: to.to_owned(), how: How::Permissions, content: Stream::default() });
    for file in if world.is_dir(to) { world.files_below(from, 2000, |_| true) } else { Vec::new() } {
        let path = to.join(file.strip_prefix(from).unwrap_or(&file));
        if world.kind(&path) == Some(Kind::File) {
            process.emit(Effect::Write { path, how: How::Replace, content: world.content(&file) });
        }
    }
}
