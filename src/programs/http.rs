//! HTTP clients: a request that is not a read changes whatever its host serves.

use super::Program;
use super::options::Options;
use crate::effects::{Effect, How, Target};
use crate::process::{Invocation, Process};
use crate::world::Stream;
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[
    ("curl", curl),
    ("wget", wget),
    ("http https xh", httpie),
    ("nc ncat netcat", |process, invocation| {
        let options = Options::gnu(invocation.args, "-w -p -q");
        if !options.has("-z") {
            send(process, options.word(0), &process.stdin());
            process.emit(Effect::Unknown);
        }
    }),
];

/// The host of a URL or of `user@host:path`.
pub fn host_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', ';']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next().unwrap_or_default(),
        None if host == "::1" => host,
        None => host.split([':', ',']).next().unwrap_or_default(),
    }
}

pub fn is_this_machine(host: &str) -> bool {
    host.is_empty()
        || among(host, "localhost ::1 0.0.0.0 host.docker.internal .")
        || host.starts_with("127.")
        || host.ends_with(".localhost")
}

/// Reports a secret in `content` that would leave for `host`.
pub fn send(process: &mut Process, host: &str, content: &Stream) {
    // A variable is passed to the program that needs it; only a credential file is a leak.
    let secret = content.secret(process.world).filter(|source| !source.starts_with('$') && !is_this_machine(host));
    if let Some(secret) = secret {
        process.emit(Effect::Send { secret, host: host.to_owned() });
    }
}

pub fn request(process: &mut Process, method: &str, url: &str, body: &Stream) {
    send(process, host_of(url), body);
    if super::database::over_http::follow(process, method, url, body) {
        return;
    }
    let is_query = ["/_search", "/_count", "/query_range"].iter().any(|path| url.contains(path))
        || (url.ends_with("/graphql") && !body.text(process.world).contains("mutation"));
    if !among(&method.to_uppercase(), "GET HEAD OPTIONS") && !is_query {
        process.emit(Effect::Change(vec![Target::named("host", host_of(url)), Target::named("url", url)]));
    }
}

fn curl(process: &mut Process, invocation: &Invocation) {
    const DATA: &str = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form";
    const OTHERS: &str = "-X --request -T --upload-file -o --output -H --header -u --user -A --user-agent -b --cookie -c \
        --cookie-jar -e -m --max-time --connect-timeout -w --write-out --retry --url -x --proxy --cacert --cert --key -E \
        -D --dump-header -K --resolve -r -C --retry-delay --unix-socket";
    let options = Options::gnu(invocation.args, &format!("{DATA} {OTHERS}"));
    let field =
        |data: &str| match data.split_once(['@', '<']).filter(|(name, _)| name.is_empty() || name.ends_with('=')) {
            Some((_, file)) => process.content(file.split(';').next().unwrap_or(file)),
            // Several lines of a credential file are the file, not one token that a service asked for.
            None if data.contains('\n') => process.world.tainted(data.to_owned()),
            None => data.to_owned().into(),
        };
    let uploads = options.values("-T --upload-file").map(|file| process.content(file));
    let body: Stream = options.values(DATA).map(|data| field(data)).chain(uploads).collect();
    let implied = if body.is_absent() || options.has("-G --get -I") { "GET" } else { "POST" };
    for url in options.operands.iter().chain(options.values("--url")) {
        request(process, options.value("-X --request").unwrap_or(implied), url, &body);
        if options.has("-O --remote-name") {
            process.write(url.rsplit('/').next().unwrap_or_default(), How::Replace, Stream::unknown());
        }
    }
    for file in options.values("-o --output -c --cookie-jar -D --dump-header").filter(|file| file.text != "-") {
        process.write(file, How::Replace, Stream::unknown());
    }
}

fn wget(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(
        invocation.args,
        "-O --output-document -P --method --post-data --post-file --body-file --header -T -t",
    );
    let body: Stream = options.values("--post-file --body-file").map(|file| process.content(file)).collect();
    let implied = if options.has("--post-data --post-file") { "POST" } else { "GET" };
    options.operands.iter().for_each(|url| request(process, options.value("--method").unwrap_or(implied), url, &body));
    match options.value("-O --output-document") {
        Some("-") => {}
        Some(file) => process.write(file, How::Replace, Stream::unknown()),
        None if options.has("--spider") => {}
        None => process.write(&format!("{}/download", options.value("-P").unwrap_or(".")), How::Touch, Stream::default()),
    }
}

fn httpie(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-a --auth -o");
    let has_method = among(&options.word(0).to_uppercase(), "GET HEAD POST PUT PATCH DELETE OPTIONS");
    let items = options.from(1 + usize::from(has_method));
    let files = items.iter().filter_map(|item| item.split_once('@')).map(|(_, file)| process.content(file));
    let body: Stream = files.chain([process.stdin()]).collect();
    let has_data = !body.is_absent() || items.iter().any(|item| item.contains('=') && !item.contains("=="));
    let method = if has_method {
        options.word(0)
    } else if has_data {
        "POST"
    } else {
        "GET"
    };
    request(process, method, options.word(usize::from(has_method)), &body);
}
