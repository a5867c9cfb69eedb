//! ssh, and the programs that copy to and from other machines.

use super::Program;
use super::archives::carried;
use super::deploy::DESTROY;
use super::files::{Transfer, destination_of, place};
use super::http::{host_of, is_this_machine, send};
use super::options::Options;
use crate::effects::{Effect, Target};
use crate::shell::{Arg, Invocation, Shell, Site, joined};
use crate::world::{Kind, pattern, text};

pub const PROGRAMS: &[Program] = &[
    ("ssh autossh", ssh),
    ("sshpass", |shell, invocation| shell.exec(&Options::leading(invocation.args, "-p -f").operands)),
    ("scp rsync", copy),
    ("rclone", rclone),
];

/// The host as it is spelled, and as `~/.ssh/config` resolves it.
fn host_targets(shell: &Shell, host: &str) -> Vec<Target> {
    let config = shell.world.read(&shell.world.home.join(".ssh/config")).unwrap_or_default();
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
pub fn run_on(shell: &mut Shell, host: &str, targets: Vec<Target>, command: &str) {
    let source = if command.is_empty() { shell.stdin().text(shell.world) } else { command.to_owned() };
    shell.elsewhere(Site::Remote { host: host.to_owned(), targets }, |shell| shell.spawn(&source, "sh", &[]));
}

fn ssh(shell: &mut Shell, invocation: &Invocation) {
    const VALUED: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w";
    let options = Options::leading(invocation.args, VALUED);
    let host = host_of(options.word(0));
    let command = joined(&Options::leading(options.from(1), VALUED).operands);
    send(shell, host, &shell.stdin());
    if is_this_machine(host) {
        shell.isolated(|shell| {
            shell.work_in(&text::from_os(&shell.world.home));
            shell.spawn(&command, "sh", &[]);
        });
    } else {
        run_on(shell, host, host_targets(shell, host), &command);
    }
}

fn remote_host(location: &str) -> Option<&str> {
    location.split('/').next().is_some_and(|first| first.contains(':')).then(|| host_of(location))
}

fn copy(shell: &mut Shell, invocation: &Invocation) {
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
            send(shell, host, &carried(shell, source, &excluded));
        }
        return shell.emit(Effect::Change(host_targets(shell, host)));
    }
    let deletes = options.flags.iter().any(|(flag, _)| flag.starts_with("--del"));
    if deletes && destination.blind.is_some() {
        return shell.delete(destination, true);
    }
    for source in sources {
        let is_remote = remote_host(source).is_some();
        let is_contents = is_rsync && (source.ends_with('/') || source.text == ".");
        let spelled = if is_contents {
            format!("{}/.", source.trim_end_matches('/'))
        } else {
            source.rsplit(':').next().unwrap_or_default().to_owned()
        };
        let Some(to) = destination_of(shell, &spelled, destination, false) else { return shell.emit(Effect::Mutate) };
        if deletes && !is_remote && sources.len() == 1 && shell.kind(source) == Some(Kind::Dir) {
            delete_extraneous(shell, source, &text::from_os(&to), &excluded, 0);
        }
        match is_remote || !excluded.is_empty() || options.has("--ignore-existing") {
            true if is_remote && !shell.world.is_dir(&to) => place(shell, &Arg::unknown(), &to, Transfer::Copy),
            true => {
                shell.emit(Effect::Write { path: to, how: crate::effects::How::Touch, content: Default::default() })
            }
            false if options.has("--remove-source-files") => place(shell, source, &to, Transfer::Move),
            false => place(shell, &spelled, &to, Transfer::Copy),
        }
    }
}

fn rclone(shell: &mut Shell, invocation: &Invocation) {
    let options =
        Options::gnu(invocation.args, "--config --exclude --include --filter --transfers --min-age --max-age");
    let (verb, destination) = (options.word(0), options.word(options.operands.len().saturating_sub(1)));
    let changes = text::among(verb, "sync copy copyto move moveto delete deletefile purge rmdir");
    match destination.split_once(':') {
        _ if options.has("-n --dry-run") || verb.starts_with("ls") || text::among(verb, "size tree check about") => {}
        Some((_, path)) if verb == "purge" && !path.trim_matches('/').contains('/') => {
            shell.emit(Effect::Irreversible(DESTROY))
        }
        Some((remote, path)) if changes => {
            let bucket = path.split('/').next().unwrap_or_default();
            shell.emit(Effect::Change(vec![Target::named("remote", remote), Target::named("bucket", bucket)]));
        }
        None if verb == "purge" => options.from(1).iter().for_each(|dir| shell.delete(dir, true)),
        None if verb == "sync"
            && shell.kind(options.word(1)) == Some(Kind::Dir)
            && !options.has("--include --filter") =>
        {
            let excluded: Vec<_> = options.values("--exclude").cloned().collect();
            delete_extraneous(shell, options.word(1), destination, &excluded, 0);
            shell.emit(Effect::Mutate);
        }
        _ => shell.emit(Effect::Unknown),
    }
}

fn delete_extraneous(shell: &mut Shell, source: &str, mirror: &str, excluded: &[Arg], depth: usize) {
    let children = shell.path(mirror).map(|dir| shell.world.children(&dir)).unwrap_or_default();
    for (name, kind) in children {
        let (original, copy) = (format!("{source}/{name}"), format!("{mirror}/{name}"));
        match shell.link_path(&original).and_then(|original| shell.world.kind(&original)) {
            _ if excluded.iter().any(|glob| pattern::covers(glob, &name)) => {}
            None => shell.delete(&Arg::swept(copy, true), true),
            Some(Kind::Dir)
                if kind == Kind::Dir && depth < 32 && !crate::world::kinds::is_tool_output(name.as_ref()) =>
            {
                delete_extraneous(shell, &original, &copy, excluded, depth + 1);
            }
            Some(_) => {}
        }
    }
}
