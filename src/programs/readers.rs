//! Programs that only look, and print nothing from inside a file.

use std::path::Path;

use super::Program;
use super::options::Options;
use crate::effects::{Effect, How};
use crate::process::{Invocation, Process};
use crate::world::text::{self, UNKNOWN};
use crate::world::{Kind, Stream};

pub const PROGRAMS: &[Program] = &[
    ("ls", list),
    (
        "wc du df stat file whereis type whoami id groups uname uptime free ps pgrep pidof pstree top lsof ss \
         netstat nproc arch lscpu lsblk sleep seq expr bc cal cmp md5sum md5 sha1sum sha256sum sha512sum shasum cksum \
         b2sum dig nslookup host ping traceroute whois man info tldr help history locale getent getconf tty tput clear \
         w who last vmstat iostat dmesg eza exa lsd tokei cloc scc dust nm objdump readelf otool ldd size sw_vers \
         locate mdfind pg_isready uuidgen yes shellcheck actionlint hadolint yamllint zipinfo identify pdfinfo ffprobe",
        |_, _| {},
    ),
    ("date hostname sysctl journalctl tree", |process, invocation| {
        let changing = match invocation.name {
            "date" => "-s --set",
            "sysctl" => "-w -p",
            "tree" => "-o",
            _ => "--rotate --vacuum-size --vacuum-time",
        };
        if Options::gnu(invocation.args, "-I -d").has(changing) {
            process.emit(Effect::Mutate);
        }
    }),
    ("systemctl service launchctl pm2 supervisorctl brew apt apt-cache dpkg crontab nginx ip", |process, invocation| {
        let reads = "status show cat list ls list-units list-timers list-unit-files is-active is-enabled is-failed logs \
            describe info jlist search policy outdated deps --prefix -l -L -s -t -T -v addr a route link tail";
        if !invocation.mentions(reads) || invocation.mentions("add del set flush reload stop") {
            process.emit(Effect::Mutate);
        }
    }),
    ("kill pkill killall reboot shutdown apt-get yum dnf", |process, invocation| {
        if !invocation.mentions("-0 -l") {
            process.emit(Effect::Mutate);
        }
    }),
    ("dirname basename realpath readlink", path_name),
    ("which", |process, invocation| locate(process, Options::gnu(invocation.args, "").word(0))),
    ("mktemp", make_temporary),
];

fn list(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-I");
    let operands = if options.operands.is_empty() { vec![".".into()] } else { options.operands.clone() };
    let paths: Option<Vec<_>> =
        operands.iter().map(|operand| Some((operand.text.clone(), process.path(operand)?))).collect();
    let Some(paths) = paths.filter(|_| !options.has("-l -R -s -i -I")) else { return };
    let (hidden, itself) = (options.has("-a -A"), options.has("-d"));
    process.print(Stream::listing(move |world| {
        let lines = paths.iter().flat_map(|(spelled, path)| match world.kind(path) {
            Some(Kind::Dir) if !itself => world
                .children(path)
                .into_iter()
                .map(|(name, _)| name)
                .filter(|name| hidden || !name.starts_with('.'))
                .collect(),
            Some(_) => vec![spelled.clone()],
            None => Vec::new(),
        });
        lines.map(|line| line + "\n").collect()
    }));
}

/// Prints where the PATH finds a program.
pub fn locate(process: &mut Process, program: &str) {
    let (dirs, program) = (process.env("PATH").unwrap_or_default(), program.to_owned());
    process.print(Stream::later(move |world| {
        let mut candidates = dirs.split(':').map(|dir| format!("{dir}/{program}"));
        let found = candidates.find(|file| !program.is_empty() && world.kind(&text::to_path(file)).is_some());
        found.unwrap_or_else(|| UNKNOWN.to_string()) + "\n"
    }));
}

fn path_name(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-s");
    let path = Path::new(options.word(0));
    let result = match invocation.name {
        "dirname" => path.parent().map(|parent| if parent == "" { ".".into() } else { text::from_os(parent) }),
        "basename" => path.file_name().map(|name| text::from_os(name).trim_end_matches(options.word(1)).to_owned()),
        _ => process.path(options.word(0)).map(text::from_os),
    };
    if let Some(result) = result.filter(|_| text::is_known(options.word(0))) {
        process.print_text(result + "\n");
    }
}

fn make_temporary(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-p --suffix");
    let template = options.word(0);
    let dir = match options.value("-p --tmpdir") {
        Some(dir) => format!("{dir}/"),
        None if template.contains('X') && !options.has("-t --tmpdir") => String::new(),
        None => format!("{}/", process.env("TMPDIR").unwrap_or_else(|| "/tmp".into())),
    };
    let stem = if template.is_empty() { "tmp." } else { template };
    let names = (0..).map(|number| format!("{dir}{stem}{number}").replace(UNKNOWN, "X"));
    let Some(name) = names.take(1000).find(|name| process.kind(name).is_none()) else { return };
    process.write(&name, if options.has("-d --directory") { How::MakeDir } else { How::Touch }, Stream::default());
    process.print_text(name + "\n");
}
