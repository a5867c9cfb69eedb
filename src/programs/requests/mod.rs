//! An HTTP request that is not a read changes whatever its host serves.

mod databases;
mod endpoint;
pub mod endpoints;

use crate::base::hosts::host_of;
use crate::base::text::among;
use crate::base::wildcard::any_of;
use crate::effects::{Effect, Outward, Target, TargetKind};
use crate::process::{Process, Request};

/// These are sent by POST, and only read.
const QUERY_PATHS: &str = "*/_search */_search/* */_count */query_range";

pub fn follow(process: &mut Process, request: &Request) {
    let &Request {
        method,
        url,
        body,
        logins,
    } = request;
    let method = method.to_uppercase();
    process.send(host_of(url), body);
    let without_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let is_in_test_mode =
        || is_test_key(without_scheme) || logins.iter().any(|login| is_test_key(login));
    match endpoints::effect_of(&method, url, || body.text()) {
        Some(Effect::Outward(Outward::Pay)) if is_in_test_mode() => {}
        Some(effect) => return process.emit(effect),
        None => {}
    }
    if databases::follow(process, &method, url, body) || among(&method, "GET HEAD OPTIONS") {
        return;
    }
    let path = url.split(['?', '#']).next().unwrap_or_default();
    let is_query = (method == "POST" && any_of(QUERY_PATHS, path))
        || (url.ends_with("/graphql") && !body.text().contains("mutation"));
    if !is_query {
        let targets = vec![
            Target::named(TargetKind::Host, host_of(url)),
            Target::named(TargetKind::Url, url),
        ];
        process.emit(Effect::Deploy(targets));
    }
}

/// A payment provider's test key moves no money.
fn is_test_key(login: &str) -> bool {
    let login = login.to_ascii_lowercase();
    let value = login.trim_start_matches("authorization:").trim_start();
    any_of("[sr]k_test_*", value.trim_start_matches("bearer "))
}
