//! HTTP clients.

use crate::base::Arg;
use crate::base::text::among;
use crate::disk::Stream;
use crate::effects::{Coverage, How};
use crate::process::{Process, Request};
use crate::programs::call::Call;

fn texts<'a>(values: impl Iterator<Item = &'a Arg>) -> Vec<String> {
    values.map(|value| value.text.clone()).collect()
}

fn curl_field(process: &Process, data: &str) -> Stream {
    match data
        .split_once(['@', '<'])
        .filter(|(name, _)| name.is_empty() || name.ends_with('='))
    {
        Some((_, file)) => process.content(file.split(';').next().unwrap_or(file)),
        None => process.request_field(data),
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
        let headers = crate::base::joined(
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
        process.request(&Request {
            method,
            url,
            body: &body,
            logins: &logins,
        });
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
        process.request(&Request {
            method: options.value("--method").unwrap_or(implied),
            url,
            body: &body,
            logins: &texts(options.values("--header --user --http-user")),
        });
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
    process.request(&Request {
        method: if has_method { options.word(0) } else { implied },
        url: options.word(usize::from(has_method)),
        body: &body,
        logins: &texts(options.values("--auth -a").chain(items)),
    });
    if options.has("--download") && !options.has("--output") {
        process.write(".", How::Fill, Stream::default());
    }
    Coverage::Complete
}
