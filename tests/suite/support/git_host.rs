//! A private repository's git over HTTP on loopback: reading takes a token, and pushing one that may write.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use base64::Engine;
use tiny_http::{Header, Request, Response};

use super::github::{READ_TOKEN, WRITE_TOKEN};
use super::server::{Server, header};

/// The value of the `Authorization` header that carries `token`.
pub fn authorization(token: &str) -> String {
    let credential = format!("x-access-token:{token}");
    format!(
        "Basic {}",
        base64::prelude::BASE64_STANDARD.encode(credential)
    )
}

/// Serves the bare repositories in `root`.
pub fn serve(root: &Path) -> Server {
    let root = root.to_owned();
    Server::start_raw(move |_, request| {
        let offered = header(request, "Authorization");
        let may_write = offered == authorization(WRITE_TOKEN);
        if !may_write && offered != authorization(READ_TOKEN) {
            let challenge = Header::from_bytes("WWW-Authenticate", "Basic realm=\"GitHub\"");
            return Response::from_string("")
                .with_status_code(401)
                .with_header(challenge.unwrap());
        }
        if !may_write && request.url().ends_with("git-receive-pack") {
            return Response::from_string("").with_status_code(403);
        }
        through_backend(&root, request)
    })
}

fn through_backend(root: &Path, request: &mut Request) -> Response<Cursor<Vec<u8>>> {
    let mut body = Vec::new();
    request.as_reader().read_to_end(&mut body).unwrap();
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let mut backend = Command::new("git")
        .args(["-c", "safe.directory=*", "http-backend"])
        .env("HOME", root)
        .env("GIT_PROJECT_ROOT", root)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("REMOTE_USER", "dev")
        .env("REQUEST_METHOD", request.method().as_str())
        .env("PATH_INFO", path)
        .env("QUERY_STRING", query)
        .env("CONTENT_TYPE", header(request, "Content-Type"))
        .env("HTTP_CONTENT_ENCODING", header(request, "Content-Encoding"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    backend.stdin.take().unwrap().write_all(&body).unwrap();
    let output = backend.wait_with_output().unwrap().stdout;
    let end_of_head = memchr::memmem::find(&output, b"\r\n\r\n").unwrap();
    let mut response = Response::from_data(&output[end_of_head + 4..]);
    for line in str::from_utf8(&output[..end_of_head]).unwrap().lines() {
        response.add_header(line.parse::<Header>().unwrap());
    }
    response
}
