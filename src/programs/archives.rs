//! Archivers. An archive is a backup of what it holds, and carries its secrets.

use super::Program;
use super::options::Options;
use crate::effects::{Effect, How};
use crate::process::{Arg, Invocation, Process};
use crate::world::{Stream, kinds, pattern};

pub const PROGRAMS: &[Program] = &[
    ("tar gtar bsdtar", tar),
    ("zip", |process, invocation| {
        let options = Options::gnu(invocation.args, "-x");
        let excluded: Vec<_> = options.values("-x").cloned().collect();
        pack(process, options.word(0), options.from(1), &excluded);
        if options.has("-m --move") {
            options.from(1).iter().for_each(|member| process.delete(member, options.has("-r")));
        }
    }),
    ("unzip gzip gunzip bzip2 xz zstd", |process, invocation| {
        let options = Options::gnu(invocation.args, "-d");
        if options.has("-c --stdout -p") || options.operands.is_empty() {
            let output = super::filters::input(process, &options.operands).scrambled();
            process.print(output);
        } else if !options.has("-l -t") {
            unpack(process, options.value("-d").filter(|_| invocation.name == "unzip").unwrap_or(options.word(0)));
        }
    }),
];

fn tar(process: &mut Process, invocation: &Invocation) {
    let mut args = invocation.args.to_vec();
    if let Some(first) = args.first_mut().filter(|first| !first.starts_with('-')) {
        first.text.insert(0, '-');
    }
    let options = Options::gnu(&args, "-f --file -C --directory --exclude -T");
    let dir = options.value("-C --directory").unwrap_or(".");
    if options.has("-c --create") {
        let members: Vec<Arg> = options
            .operands
            .iter()
            .map(
                |member| if member.starts_with('/') { member.clone() } else { format!("{dir}/{}", member.text).into() },
            )
            .collect();
        let excluded: Vec<_> = options.values("--exclude").cloned().collect();
        pack(process, options.value("-f --file").unwrap_or("-"), &members, &excluded);
        if options.has("--remove-files") {
            members.iter().for_each(|member| process.delete(member, true));
        }
    } else if options.has("-O --to-stdout") {
        process.print(process.content(options.value("-f --file").unwrap_or("-")).scrambled());
    } else if !options.has("-t --list") {
        unpack(process, dir);
    }
}

fn unpack(process: &mut Process, into: &str) {
    match process.path(into) {
        Some(path) => process.emit(Effect::Write { path: path.join("…"), how: How::Touch, content: Stream::default() }),
        None => process.emit(Effect::Mutate),
    }
}

fn pack(process: &mut Process, archive: &str, members: &[Arg], excluded: &[Arg]) {
    let secrets = members.iter().map(|member| carried(process, member, excluded)).collect::<Stream>().scrambled();
    super::filters::deliver(process, Some(archive), secrets);
    if let Some(archive) = process.path(archive).filter(|_| excluded.is_empty()) {
        members
            .iter()
            .filter_map(|member| process.path(member))
            .for_each(|member| process.world.note_backup(&member, &archive));
    }
}

/// The content of a file, or of the credential files in a directory, that a copy would take along.
pub fn carried(process: &Process, source: &str, excluded: &[Arg]) -> Stream {
    let world = process.world;
    let Some(dir) = process.path(source).filter(|path| world.is_dir(path)) else { return process.content(source) };
    let is_excluded = |path: &std::path::Path| {
        excluded
            .iter()
            .any(|glob| pattern::covers(glob.trim_start_matches("./").trim_start_matches('/'), kinds::name_of(path)))
    };
    let files =
        world.files_below(&dir, 500, |dir| !is_excluded(dir) && !kinds::is_output_dir(dir) && !dir.ends_with(".git"));
    files
        .iter()
        .filter(|file| world.credential_kind(file).is_some() && !is_excluded(file))
        .map(|file| world.content(file))
        .collect()
}
