//! Programs whose job is to keep and print secrets.

use super::Program;
use super::database::connection::run_in_environment;
use super::options::Options;
use crate::effects::{Effect, How, Target};
use crate::shell::{Invocation, Shell};
use crate::world::{Stream, text};

pub const PROGRAMS: &[Program] = &[
    ("printenv", |shell, invocation| {
        let names = Options::gnu(invocation.args, "").operands;
        let values = if names.is_empty() {
            shell.environment()
        } else {
            names.iter().filter_map(|name| Some(shell.env(name)? + "\n")).collect()
        };
        shell.print_text(values);
    }),
    ("security", |shell, invocation| {
        reveal_if(
            shell,
            invocation,
            invocation.mentions("-w -g") && invocation.mentions("find-generic-password find-internet-password"),
        )
    }),
    ("op pass vault doppler infisical secret-tool", |shell, invocation| {
        let options = Options::gnu(invocation.args, "-c --config --env");
        match options.after_separator().filter(|_| options.word(0) == "run") {
            Some(command) => run_in_environment(shell, options.value("-c --config --env"), command),
            None if invocation.name == "vault" && invocation.mentions("put patch write delete destroy") => {
                let address = shell.env("VAULT_ADDR").map(|url| Target::named("host", super::http::host_of(&url)));
                let paths = options.operands.iter().filter(|word| word.contains('/') && !word.contains('='));
                shell.emit(Effect::Change(paths.map(|path| Target::named("path", &**path)).chain(address).collect()));
            }
            None => reveal_if(
                shell,
                invocation,
                invocation.mentions("read show lookup --reveal --plain")
                    || (invocation.name == "vault" && invocation.mentions("get")),
            ),
        }
    }),
    ("ssh-keygen", |shell, invocation| {
        let options = Options::gnu(invocation.args, "-f -t -b -C -N -E -F -R");
        match options.value("-f") {
            _ if options.has("-l -y -F -e -B") => {}
            // Without an answer on its input, it refuses to overwrite a key.
            Some(file) if !shell.stdin().is_absent() => shell.write(file, How::Replace, Stream::unknown()),
            _ => shell.emit(Effect::Mutate),
        }
    }),
    ("openssl", |shell, invocation| {
        let options = Options::words(invocation.args, "-in -out -keyout");
        options.values("-out -keyout").for_each(|file| shell.write(file, How::Replace, Stream::unknown()));
        let prints_key = text::among(options.word(0), "rsa ec pkey base64 enc") && !options.has("-pubout -noout -out");
        if let Some(file) = options.value("-in").filter(|_| prints_key) {
            shell.print(shell.content(file).scrambled());
        }
    }),
];

fn reveal_if(shell: &mut Shell, invocation: &Invocation, reveals: bool) {
    if reveals { shell.print_secret(invocation.name) } else { shell.emit(Effect::Unknown) }
}
