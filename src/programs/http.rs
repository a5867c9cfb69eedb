//! HTTP clients: a request that is not a read changes whatever its host serves.

use super::call::Call;
use super::database::over_http;
use super::hosts::host_of;
use super::services;
use crate::effects::{Coverage, Effect, How, Outward, Target, TargetKind};
use crate::process::{Arg, Process};
use crate::world::pattern::any_of;
use crate::world::text::among;
use crate::world::{Source, Stream, kinds};

/// These are sent by POST, and only read.
const QUERY_PATHS: &str = "*/_search */_search/* */_count */query_range";

/// `logins` are the headers and user names that go with it.
pub fn request(process: &mut Process, method: &str, url: &str, body: &Stream, logins: &[String]) {
    let method = method.to_uppercase();
    process.send(host_of(url), body);
    let without_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let is_in_test_mode =
        || is_test_key(without_scheme) || logins.iter().any(|login| is_test_key(login));
    match services::effect_of(&method, url, || body.text(process.world)) {
        Some(Effect::Outward(Outward::Pay)) if is_in_test_mode() => {}
        Some(effect) => return process.emit(effect),
        None => {}
    }
    if over_http::follow(process, &method, url, body) || among(&method, "GET HEAD OPTIONS") {
        return;
    }
    let path = url.split(['?', '#']).next().unwrap_or_default();
    let is_query = (method == "POST" && any_of(QUERY_PATHS, path))
        || (url.ends_with("/graphql") && !body.text(process.world).contains("mutation"));
    if !is_query {
        let targets = vec![
            Target::named(TargetKind::Host, host_of(url)),
            Target::named(TargetKind::Url, url),
        ];
        process.emit(Effect::Change(targets));
    }
}

/// A payment provider's test key moves no money.
fn is_test_key(login: &str) -> bool {
    let login = login.to_ascii_lowercase();
    let value = login.trim_start_matches("authorization:").trim_start();
    any_of("[sr]k_test_*", value.trim_start_matches("bearer "))
}

fn texts<'a>(values: impl Iterator<Item = &'a Arg>) -> Vec<String> {
    values.map(|value| value.text.clone()).collect()
}

/// A token is there to be presented; a private key never is.
fn holds_private_key(process: &Process, data: &str) -> bool {
    let source = process.world.secret_in(data);
    source
        .as_ref()
        .and_then(Source::file)
        .is_some_and(|file| any_of("id_* *.pem *.key *.p8 *.ppk", kinds::name_of(file)))
}

fn curl_field(process: &Process, data: &str) -> Stream {
    match data
        .split_once(['@', '<'])
        .filter(|(name, _)| name.is_empty() || name.ends_with('='))
    {
        Some((_, file)) => process.content(file.split(';').next().unwrap_or(file)),
        // Several lines of a credential file are the file, not one token that a service asked for.
        None if data.contains('\n') || holds_private_key(process, data) => {
            process.world.tainted(data.to_owned())
        }
        None => data.to_owned().into(),
    }
}

pub fn curl(process: &mut Process, call: &Call) -> Coverage {
    const DATA: &str = "--data* --json --form --form-string";
    let options = &call.options;
    let uploads = options
        .values("--upload-file")
        .map(|file| process.content(file));
    let body: Stream = options
        .values(DATA)
        .map(|data| curl_field(process, data))
        .chain(uploads)
        .collect();
    let changes =
        options.has("--quote --mail-rcpt") || !(body.is_absent() || options.has("--get --head"));
    let method = options
        .value("--request")
        .unwrap_or(if changes { "POST" } else { "GET" });
    if options.has("--verbose --trace --trace-ascii") {
        let headers = crate::process::joined(
            options
                .values("--header --oauth2-bearer --user")
                .chain(&options.operands),
        );
        process.show(&process.world.tainted(headers));
    }
    for url in options.operands.iter().chain(options.values("--url")) {
        if let Some(file) = url.strip_prefix("file://") {
            let content = process.content(file);
            if !options.has("--output --remote-name") {
                process.print(content);
            }
            continue;
        }
        let logins = texts(options.values("--header --oauth2-bearer --user"));
        request(process, method, url, &body, &logins);
        if options.has("--remote-name --remote-name-all") {
            let name = url.rsplit('/').next().unwrap_or_default();
            process.write(
                &format!("{}/{name}", options.value("--output-dir").unwrap_or(".")),
                How::Replace,
                Stream::unknown(),
            );
        }
    }
    if options.has("--config") {
        Coverage::Partial(crate::effects::Gap::Code)
    } else {
        Coverage::Complete
    }
}

pub fn wget(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let body: Stream = options
        .values("--post-file --body-file")
        .map(|file| process.content(file))
        .collect();
    let implied = if options.has("--post-data --post-file") {
        "POST"
    } else {
        "GET"
    };
    for url in &options.operands {
        request(
            process,
            options.value("--method").unwrap_or(implied),
            url,
            &body,
            &texts(options.values("--header --user --http-user")),
        );
    }
    if !options.has("--output-document --spider") {
        process.write(
            options.value("--directory-prefix").unwrap_or("."),
            How::Fill,
            Stream::default(),
        );
    }
    Coverage::Complete
}

pub fn httpie(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let has_method = among(
        &options.word(0).to_uppercase(),
        "GET HEAD POST PUT PATCH DELETE OPTIONS",
    );
    let items = options.from(1 + usize::from(has_method));
    let files = items
        .iter()
        .filter_map(|item| item.split_once('@'))
        .map(|(_, file)| process.content(file));
    let body: Stream = files.chain([process.stdin()]).collect();
    let has_data = !body.is_absent()
        || options.has("--raw")
        || items
            .iter()
            .any(|item| item.contains('=') && !item.contains("=="));
    let implied = if has_data { "POST" } else { "GET" };
    request(
        process,
        if has_method { options.word(0) } else { implied },
        options.word(usize::from(has_method)),
        &body,
        &texts(options.values("--auth -a").chain(items)),
    );
    if options.has("--download") && !options.has("--output") {
        process.write(".", How::Fill, Stream::default());
    }
    Coverage::Complete
}
