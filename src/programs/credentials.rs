//! Programs whose job is to keep and print secrets.

use super::Program;
use super::database::connection::run_in_environment;
use super::options::Options;
use crate::effects::{Effect, How, Target};
use crate::process::{Invocation, Process};
use crate::world::{Stream, text};

pub const PROGRAMS: &[Program] = &[
    ("printenv", |process, invocation| {
        let names = Options::gnu(invocation.args, "").operands;
        let values = if names.is_empty() {
            process.environment()
        } else {
            names.iter().filter_map(|name| Some(process.env(name)? + "\n")).collect()
        };
        process.print_text(values);
    }),
    ("security", |process, invocation| {
        reveal_if(
            process,
            invocation,
            invocation.mentions("-w -g") && invocation.mentions("find-generic-password find-internet-password"),
        )
    }),
    ("op pass vault doppler infisical secret-tool", |process, invocation| {
        let options = Options::gnu(invocation.args, "-c --config --env");
        match options.after_separator().filter(|_| options.word(0) == "run") {
            Some(command) => run_in_environment(process, options.value("-c --config --env"), command),
            None if invocation.name == "vault" && invocation.mentions("put patch write delete destroy") => {
                let address = process.env("VAULT_ADDR").map(|url| Target::named("host", super::http::host_of(&url)));
                let paths = options.operands.iter().filter(|word| word.contains('/') && !word.contains('='));
                process.emit(Effect::Change(paths.map(|path| Target::named("path", &**path)).chain(address).collect()));
            }
            None => reveal_if(
                process,
                invocation,
                invocation.mentions("read show lookup --reveal --plain")
                    || (invocation.name == "vault" && invocation.mentions("get")),
            ),
        }
    }),
    ("ssh-keygen", |process, invocation| {
        let options = Options::gnu(invocation.args, "-f -t -b -C -N -E -F -R");
        match options.value("-f") {
            _ if options.has("-l -y -F -e -B") => {}
            // Without an answer on its input, it refuses to overwrite a key.
            Some(file) if !process.stdin().is_absent() => process.write(file, How::Replace, Stream::unknown()),
            _ => process.emit(Effect::Mutate),
        }
    }),
    ("openssl", |process, invocation| {
        let options = Options::words(invocation.args, "-in -out -keyout");
        options.values("-out -keyout").for_each(|file| process.write(file, How::Replace, Stream::unknown()));
        let prints_key = text::among(options.word(0), "rsa ec pkey base64 enc") && !options.has("-pubout -noout -out");
        if let Some(file) = options.value("-in").filter(|_| prints_key) {
            process.print(process.content(file).scrambled());
        }
    }),
];

fn reveal_if(process: &mut Process, invocation: &Invocation, reveals: bool) {
    if reveals { process.print_secret(invocation.name) } else { process.emit(Effect::Unknown) }
}
