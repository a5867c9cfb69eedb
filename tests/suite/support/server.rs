//! An HTTP server on loopback that lasts as long as its value.

use std::io::Cursor;
use std::sync::Arc;

use serde_json::Value;
use tiny_http::Response;

pub struct Request {
    pub method: String,
    pub url: String,
    pub authorization: String,
    pub body: Value,
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Reply {
    pub fn json(status: u16, body: Value) -> Self {
        Self {
            status,
            headers: vec![("Content-Type", "application/json".into())],
            body: body.to_string(),
        }
    }
}

pub fn header(request: &tiny_http::Request, name: &'static str) -> String {
    let found = request
        .headers()
        .iter()
        .find(|header| header.field.equiv(name));
    found
        .map(|header| header.value.to_string())
        .unwrap_or_default()
}

pub struct Server {
    pub url: String,
    listener: Arc<tiny_http::Server>,
}

impl Server {
    /// Serves JSON.
    pub fn start(mut answer: impl FnMut(&str, Request) -> Reply + Send + 'static) -> Self {
        Self::start_raw(move |url, incoming| {
            let request = Request {
                method: incoming.method().to_string(),
                url: incoming.url().to_owned(),
                authorization: header(incoming, "Authorization"),
                body: serde_json::from_reader(incoming.as_reader()).unwrap_or_default(),
            };
            let reply = answer(url, request);
            let mut response = Response::from_string(reply.body).with_status_code(reply.status);
            for (name, value) in reply.headers {
                response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
            }
            response
        })
    }

    pub fn start_raw(
        mut answer: impl FnMut(&str, &mut tiny_http::Request) -> Response<Cursor<Vec<u8>>>
        + Send
        + 'static,
    ) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", listener.server_addr());
        let server = Self {
            url: url.clone(),
            listener: listener.clone(),
        };
        std::thread::spawn(move || {
            for mut incoming in listener.incoming_requests() {
                let response = answer(&url, &mut incoming);
                // The client may have left.
                let _ = incoming.respond(response);
            }
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}
