//! Databases whose client is `curl`, known by their ports.

use crate::base::hosts::host_of;
use crate::disk::Stream;
use crate::effects::Impact;
use crate::languages::sql::connection;
use crate::languages::sql::conversation::act;
use crate::languages::sql::dialect::Dialect;
use crate::languages::sql::session::Session;
use crate::process::Process;

const ELASTICSEARCH: &str = ":9200";
const CLICKHOUSE: &str = ":8123";

/// Follows a request to a database; `false` for any other.
pub fn follow(process: &mut Process, method: &str, url: &str, body: &Stream) -> bool {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let path = path.trim_end_matches('/');
    let names_index =
        path == "_all" || !(path.is_empty() || path.starts_with('_') || path.contains('/'));
    if authority.ends_with(ELASTICSEARCH) && method.eq_ignore_ascii_case("DELETE") && names_index {
        act(
            process,
            "a deletion of the index",
            Impact::Destroy,
            connection::server(process, host_of(url), Some(path)),
        );
    } else if authority.ends_with(CLICKHOUSE)
        && path.is_empty()
        && !method.eq_ignore_ascii_case("GET")
    {
        let parameter = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name));
        let start = parameter("query=")
            .unwrap_or_default()
            .replace("%20", " ")
            .replace('+', " ");
        let database = connection::server(process, host_of(url), parameter("database="));
        let mut session = Session::new(database, Dialect::Other);
        session.feed(process, &format!("{start} {}", body.text()));
        session.finish(process);
    } else {
        return false;
    }
    true
}
