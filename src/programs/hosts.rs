//! Hosts, and secrets on their way to one.

use crate::effects::Effect;
use crate::process::Process;
use crate::world::text::among;
use crate::world::{Source, Stream};

/// The host of a URL or of `user@host:path`.
pub fn host_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', ';']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next().unwrap_or_default(),
        None if host == "::1" => host,
        None => host.trim_start_matches("tcp:").split([':', ',']).next().unwrap_or_default(),
    }
}

pub fn is_this_machine(host: &str) -> bool {
    host.is_empty()
        || among(host, "localhost ::1 0.0.0.0 host.docker.internal .")
        || host.starts_with("127.")
        || host.ends_with(".localhost")
}

/// Reports a secret in `content` that would leave for `host`. A variable is passed to the program that needs it.
pub fn send(process: &mut Process, host: &str, content: &Stream) {
    if is_this_machine(host) {
        return;
    }
    if let Some(secret) = content.secret(process.world).filter(|source| !matches!(source, Source::Variable(_))) {
        process.emit(Effect::Send { secret, host: host.to_owned() });
    }
}
