//! Archivers. An archive is a backup of what it holds, and carries its secrets.

use crate::base::bounds::MAX_PACKED_FOR_SECRETS;
use crate::base::{Arg, file_names, wildcard};
use crate::disk::Stream;
use crate::effects::{Coverage, How, Recursion};
use crate::process::{Process, Status};
use crate::programs::call::Call;
use crate::spec::parser::{self, Guess};

pub fn tar(process: &mut Process, call: &Call) -> Coverage {
    let mut args = call.invocation.args.to_vec();
    // The first word is a cluster of flags even without its dash.
    if let Some(first) = args.first_mut().filter(|first| !first.starts_with('-')) {
        first.text.insert(0, '-');
    }
    let options = parser::parse(Vec::new(), call.spec, &args, Guess::Usual, &|_| None)
        .1
        .options;
    let (dir, archive) = (
        options.value("--directory").unwrap_or("."),
        options.value("--file").unwrap_or("-"),
    );
    for command in options.values("--to-command") {
        process.spawn_line(command);
    }
    if options.has("--create") {
        let within = |member: &Arg| {
            if member.starts_with('/') {
                member.clone()
            } else {
                format!("{dir}/{}", member.text).into()
            }
        };
        let members: Vec<_> = options.operands.iter().map(within).collect();
        pack(
            process,
            archive,
            &members,
            &Vec::from_iter(options.values("--exclude").cloned()),
        );
        if options.has("--remove-files") {
            delete_all(process, &members, Recursion::Yes);
        }
    } else if options.has("--to-stdout") {
        process.print(process.content(archive).scrambled());
    } else if options.has("--append --update --delete --concatenate") {
        process.write(archive, How::Amend, Stream::default());
    } else if !options.has("--list --diff") {
        process.write(dir, How::Fill, Stream::default());
    }
    Coverage::Complete
}

pub fn zip(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    pack(
        process,
        options.word(0),
        options.from(1),
        &Vec::from_iter(options.values("--exclude").cloned()),
    );
    if options.has("--move") {
        delete_all(
            process,
            options.from(1),
            if options.has("-r") {
                Recursion::Yes
            } else {
                Recursion::No
            },
        );
    }
    Coverage::Complete
}

/// gzip and its kin, which turn a file into another beside it.
pub fn compress(process: &mut Process, call: &Call) -> Coverage {
    let files = &call.options.operands;
    if call.options.has("--stdout") || files.is_empty() {
        process.print(process.input(files).scrambled());
        return Coverage::Complete;
    }
    for file in files {
        process.write(file, How::Amend, Stream::default());
    }
    Coverage::Complete
}

fn delete_all(process: &mut Process, members: &[Arg], recursion: Recursion) {
    for member in members {
        process.delete(member, recursion);
    }
}

fn pack(process: &mut Process, archive: &str, members: &[Arg], excluded: &[Arg]) {
    let secrets = members
        .iter()
        .map(|member| carried(process, member, excluded))
        .collect::<Stream>()
        .scrambled();
    process.deliver(Some(archive), secrets);
    process.status = Status::Expected;
    let Some(archive) = process.path(archive) else {
        return;
    };
    if excluded.is_empty() {
        for member in members.iter().filter_map(|member| process.path(member)) {
            process
                .editor
                .files(|files| files.note_backup(&member, &archive));
        }
    }
}

/// The content of a file, or of the credential files in a directory, that a copy would take along.
pub fn carried(process: &Process, source: &str, excluded: &[Arg]) -> Stream {
    let world = process.world;
    let Some(dir) = process.path(source).filter(|path| world.is_dir(path)) else {
        return process.content(source);
    };
    let is_excluded = |path: &std::path::Path| {
        excluded.iter().any(|glob| {
            wildcard::covers(
                glob.trim_start_matches("./").trim_start_matches('/'),
                file_names::name_of(path),
            )
        })
    };
    let files = world
        .disk()
        .files_below(&dir, MAX_PACKED_FOR_SECRETS, |dir| {
            !is_excluded(dir) && !file_names::is_tool_output(dir) && !dir.ends_with(".git")
        });
    files
        .iter()
        .filter(|file| !is_excluded(file))
        .map(|file| world.content(file))
        .filter(|content| content.is_sensitive())
        .collect()
}
