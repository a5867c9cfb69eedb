//! The host that an address names.

/// The host of a URL or of `user@host:path`.
pub fn host_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', ';']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next().unwrap_or_default(),
        None if host == "::1" => host,
        None => host
            .trim_start_matches("tcp:")
            .split([':', ','])
            .next()
            .unwrap_or_default(),
    }
}

/// The port of a URL or of `host:port/path`.
pub fn port_of(address: &str) -> Option<u16> {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', ';']).next()?;
    authority.rsplit_once(':')?.1.parse().ok()
}
