//! What a program's arguments mean, as effects. Each family lists its programs in `PROGRAMS`.

mod agents;
mod archives;
mod awk;
mod containers;
mod credentials;
mod database;
mod deploy;
mod editors;
mod files;
mod filters;
mod find;
mod generators;
mod git;
mod http;
mod inline;
mod make;
mod mcp;
mod options;
mod packages;
mod readers;
mod remote;
mod scripts;
mod search;
mod terminals;
mod tools;
mod wrappers;

pub use tools::{follow_tool, shell_command};

use crate::process::{Invocation, Process};
use crate::world::text::among;

/// Space-separated names, and the model that they share.
type Program = (&'static str, fn(&mut Process, &Invocation));

const FAMILIES: &[&[Program]] = &[
    readers::PROGRAMS,
    git::PROGRAMS,
    filters::PROGRAMS,
    search::PROGRAMS,
    files::PROGRAMS,
    packages::PROGRAMS,
    editors::PROGRAMS,
    awk::PROGRAMS,
    find::PROGRAMS,
    wrappers::PROGRAMS,
    scripts::PROGRAMS,
    inline::PROGRAMS,
    make::PROGRAMS,
    generators::PROGRAMS,
    archives::PROGRAMS,
    http::PROGRAMS,
    remote::PROGRAMS,
    containers::PROGRAMS,
    credentials::PROGRAMS,
    database::clients::PROGRAMS,
    database::stores::PROGRAMS,
    database::migrations::PROGRAMS,
    deploy::kubernetes::PROGRAMS,
    deploy::terraform::PROGRAMS,
    deploy::clouds::PROGRAMS,
    deploy::hosting::PROGRAMS,
    deploy::github::PROGRAMS,
    terminals::PROGRAMS,
    agents::PROGRAMS,
];

pub fn run(process: &mut Process, invocation: &Invocation) {
    let args = invocation.args.iter().map(|arg| arg.text.clone());
process.emit(crate::effects::Effect::Run(std::iter::once(invocation.name.to_owned()).chain(args).collect()));
if among(invocation.program, "echo printf test [ true false pwd /bin/echo /usr/bin/printf /bin/true /usr/bin/test") {
    let source = format!("builtin {} \"$@\"", invocation.name);
    return process.spawn(&crate::process::Script { source: &source, name: "sh", arguments: invocation.args });
}
let is_own_script = invocation.program.contains('/') && !invocation.program.contains("bin/");
    if is_own_script && scripts::follow_shell_script(process, invocation) {
        return;
    }
    // `python3.12` is `python3`, and `mkfs.ext4` is `mkfs`.
    let name = match invocation.name.split_once('.') {
        Some((stem, _)) if among(stem, "python3 python2 pip3 mkfs") => stem,
        _ => invocation.name,
    };
    match FAMILIES.iter().flat_map(|family| family.iter()).find(|(names, _)| among(name, names)) {
        Some(_) if asks_for_help(invocation) => {}
        Some((_, model)) => model(process, invocation),
        None if scripts::follow_executable(process, invocation) || asks_for_help(invocation) => {}
        None => deploy::unlisted::follow(process, invocation),
    }
}

fn asks_for_help(invocation: &Invocation) -> bool {
    // After `--`, a wrapper's program or a script, the flag is someone else's.
    let passes_on = [wrappers::PROGRAMS, scripts::PROGRAMS, inline::PROGRAMS, find::PROGRAMS, remote::PROGRAMS];
    let is_wrapper =
        || passes_on.iter().flat_map(|family| family.iter()).any(|(names, _)| among(invocation.name, names));
    let mut own = invocation.args.iter().take_while(|arg| arg.text != "--");
    match invocation.args {
        [only] if among(only, "--help --version -version -V") => true,
        _ => own.any(|arg| among(arg, "--help -help")) && !is_wrapper(),
    }
}
