//! Archivers. An archive is a backup of what it holds, and carries its secrets.

use std::path::{Path, PathBuf};

use crate::base::bounds::MAX_PACKED_FOR_SECRETS;
use crate::base::{Arg, file_names, wildcard};
use crate::disk::{Fidelity, Stream};
use crate::effects::{Coverage, How, Recursion};
use crate::process::{Copying, Process, Status};
use crate::programs::call::Call;
use crate::spec::options::Options;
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
        // Each `-C` holds for the members after it.
        let fidelity = if options.count("--directory") > 1 {
            Fidelity::Partial
        } else {
            call.fidelity(&options)
        };
        let copying = Copying {
            recursion: Recursion::Yes,
            fidelity,
            follows_link: options.has("--dereference"),
        };
        pack(process, archive, How::Replace, &members, &options, copying);
        if options.has("--remove-files") {
            delete_all(process, &members, Recursion::Yes);
        }
    } else if options.has("--to-stdout") {
        process.print(process.content(archive).scrambled());
    } else if options.has("--delete") {
        process.write(archive, How::Edit, process.content(archive).scrambled());
    } else if options.has("--append --update --concatenate") {
        process.write(archive, How::Amend, Stream::default());
    } else if !options.has("--list --diff") {
        process.write(dir, How::Fill, Stream::default());
    }
    Coverage::Complete
}

pub fn zip(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let (name, members) = (options.word(0), options.from(1));
    let has_suffix = name == "-" || Path::new(name).extension().is_some();
    let archive = if has_suffix {
        name.to_owned()
    } else {
        format!("{name}.zip")
    };
    let copying = Copying {
        recursion: options.has("-r").into(),
        fidelity: call.fidelity(options),
        follows_link: true,
    };
    // It adds to an archive that is there, and with some flags takes from it.
    let only_adds = copying.fidelity == Fidelity::Whole && process.kind(&archive).is_some();
    pack(
        process,
        &archive,
        if only_adds { How::Append } else { How::Replace },
        members,
        options,
        copying,
    );
    if options.has("--move") {
        delete_all(process, members, copying.recursion);
    }
    Coverage::Complete
}

/// gzip and its kin, which turn a file into another beside it.
pub fn compress(process: &mut Process, call: &Call) -> Coverage {
    let files = &call.options.operands;
    if call.options.has("--stdout") || files.is_empty() {
        let input = process.input(files);
        process.print(input.scrambled().as_dump_of(input.dump_of));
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

pub fn pack(
    process: &mut Process,
    archive: &str,
    how: How,
    members: &[Arg],
    options: &Options,
    copying: Copying,
) {
    let excluded = Vec::from_iter(options.values("--exclude").cloned());
    let secrets: Stream = members
        .iter()
        .map(|member| carried(process, member, &excluded))
        .collect();
    let path_of = |member: &Arg| {
        if copying.follows_link {
            process.path(member)
        } else {
            process.link_path(member)
        }
    };
    let is_held_whole = |path: &PathBuf| {
        copying.fidelity == Fidelity::Whole
            && (copying.recursion == Recursion::Yes || !process.world.is_dir(path))
    };
    let held = members
        .iter()
        .filter_map(path_of)
        .filter(is_held_whole)
        .collect();
    process.pack(archive, how, held, secrets.scrambled());
    process.status = Status::Expected;
}

/// The content of a file, or of the credential files in a directory, that a copy would take along.
pub fn carried(process: &Process, source: &str, excluded: &[Arg]) -> Stream {
    let world = process.world;
    let Some(dir) = process.path(source).filter(|path| world.is_dir(path)) else {
        return process.content(source);
    };
    let is_excluded = |path: &Path| {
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
            !is_excluded(dir) && !file_names::is_git_or_tool_output(dir)
        });
    files
        .iter()
        .filter(|file| !is_excluded(file))
        .map(|file| world.content(file))
        .filter(|content| content.is_sensitive())
        .collect()
}
