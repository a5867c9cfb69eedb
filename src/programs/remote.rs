//! ssh, and the programs that copy to and from other machines.

use super::Program;
use super::archives::carried;
use super::deploy::DESTROY;
use super::files::{Transfer, destination_of, place};
use super::http::{host_of, is_this_machine, send};
use super::options::Options;
use crate::effects::{Effect, Target};
use crate::process::{Arg, Invocation, Process, Site, joined};
use crate::world::{Kind, pattern, text};

pub const PROGRAMS: &[Program] = &[
    ("ssh autossh", ssh),
    ("sshpass", |process, invocation| process.exec(&Options::leading(invocation.args, "-p -f").operands)),
    ("scp rsync", copy),
    ("rclone", rclone),
];

/// The host as it is spelled, and as `~/.ssh/config` resolves it.
fn host_targets(process: &Process, host: &str) -> Vec<Target> {
    let config = process.world.read(&process.world.home.join(".ssh/config")).unwrap_or_default();
    let entries = config.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    let mut applies = false;
    let real = entries.filter_map(|(key, value)| {
        if key.eq_ignore_ascii_case("host") {
            applies = pattern::any_of(value, host);
        }
        (applies && key.eq_ignore_ascii_case("hostname")).then(|| value.trim())
    });
    [host].into_iter().chain(real.take(1)).map(|name| Target::named("host", name)).collect()
}

/// Follows a command line on another machine; without one, the shell there reads standard input.
pub fn run_on(process: &mut Process, host: &str, targets: Vec<Target>, command: &str) {
    let source = if command.is_empty() { process.stdin().text(process.world) } else { command.to_owned() };
    process.elsewhere(Site::Remote { host: host.to_owned(), targets }, |process| process.spawn_line(&source));
}

fn ssh(process: &mut Process, invocation: &Invocation) {
    const VALUED: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w";
    let options = Options::leading(invocation.args, VALUED);
    let host = host_of(options.word(0));
    let command = joined(&Options::leading(options.from(1), VALUED).operands);
    send(process, host, &process.stdin());
    if is_this_machine(host) {
        process.isolated(|process| {
            process.work_in(&text::from_os(&process.world.home));
            process.spawn_line(&command);
        });
    } else {
        run_on(process, host, host_targets(process, host), &command);
    }
}

fn remote_host(location: &str) -> Option<&str> {
    location.split('/').next().is_some_and(|first| first.contains(':')).then(|| host_of(location))
}

fn copy(process: &mut Process, invocation: &Invocation) {
    let is_rsync = invocation.name == "rsync";
    let valued = if is_rsync {
        "-e --rsh --exclude --include -f --filter --exclude-from --files-from --chmod"
    } else {
        "-i -P -o -F -J -l"
    };
    let options = Options::gnu(invocation.args, valued);
    let Some((destination, sources)) = options.operands.split_last().filter(|(_, sources)| !sources.is_empty()) else {
        return;
    };
    if options.has("-n --dry-run --list-only") {
        return;
    }
    let excluded: Vec<_> = options.values("--exclude").cloned().collect();
    if let Some(host) = remote_host(destination) {
        for source in sources.iter().filter(|_| !options.has("-f --filter --exclude-from --files-from")) {
            send(process, host, &carried(process, source, &excluded));
        }
        return process.emit(Effect::Change(host_targets(process, host)));
    }
    let deletes = options.flags.iter().any(|(flag, _)| flag.starts_with("--del"));
    if deletes && destination.blind.is_some() {
        return process.delete(destination, true);
    }
    for source in sources {
        let is_remote = remote_host(source).is_some();
        let is_contents = is_rsync && (source.ends_with('/') || source.text == ".");
        let spelled = if is_contents {
            format!("{}/.", source.trim_end_matches('/'))
        } else {
            source.rsplit(':').next().unwrap_or_default().to_owned()
        };
        let Some(to) = destination_of(process, &spelled, destination, false) else { return process.emit(Effect::Mutate) };
        if deletes && !is_remote && sources.len() == 1 && process.kind(source) == Some(Kind::Dir) {
            delete_extraneous(process, source, &text::from_os(&to), &excluded, 0);
        }
        match is_remote || !excluded.is_empty() || options.has("--ignore-existing") {
            true if is_remote && !process.world.is_dir(&to) => place(process, &Arg::unknown(), &to, Transfer::Copy),
            true => {
                process.emit(Effect::Write { path: to, how: crate::effects::How::Touch, content: Default::default() })
            }
            false if options.has("--remove-source-files") => place(process, source, &to, Transfer::Move),
            false => place(process, &spelled, &to, Transfer::Copy),
        }
    }
}

fn rclone(process: &mut Process, invocation: &Invocation) {
    let options =
        Options::gnu(invocation.args, "--config --exclude --include --filter --transfers --min-age --max-age");
    let (verb, destination) = (options.word(0), options.word(options.operands.len().saturating_sub(1)));
    let changes = text::among(verb, "sync copy copyto move moveto delete deletefile purge rmdir");
    match destination.split_once(':') {
        _ if options.has("-n --dry-run") || verb.starts_with("ls") || text::among(verb, "size tree check about") => {}
        Some((_, path)) if verb == "purge" && !path.trim_matches('/').contains('/') => {
            process.emit(Effect::Irreversible(DESTROY))
        }
        Some((remote, path)) if changes => {
            let bucket = path.split('/').next().unwrap_or_default();
            process.emit(Effect::Change(vec![Target::named("remote", remote), Target::named("bucket", bucket)]));
        }
        None if verb == "purge" => options.from(1).iter().for_each(|dir| process.delete(dir, true)),
        None if verb == "sync"
            && process.kind(options.word(1)) == Some(Kind::Dir)
            && !options.has("--include --filter") =>
        {
            let excluded: Vec<_> = options.values("--exclude").cloned().collect();
            delete_extraneous(process, options.word(1), destination, &excluded, 0);
            process.emit(Effect::Mutate);
        }
        _ => process.emit(Effect::Unknown),
    }
}

fn delete_extraneous(process: &mut Process, source: &str, mirror: &str, excluded: &[Arg], depth: usize) {
    let children = process.path(mirror).map(|dir| process.world.children(&dir)).unwrap_or_default();
    for (name, kind) in children {
        let (original, copy) = (format!("{source}/{name}"), format!("{mirror}/{name}"));
        match process.link_path(&original).and_then(|original| process.world.kind(&original)) {
            _ if excluded.iter().any(|glob| pattern::covers(glob, &name)) => {}
            None => process.delete(&Arg::swept(copy, true), true),
            Some(Kind::Dir)
                if kind == Kind::Dir && depth < 32 && !crate::world::kinds::is_tool_output(name.as_ref()) =>
            {
                delete_extraneous(process, &original, &copy, excluded, depth + 1);
            }
            Some(_) => {}
        }
    }
}
