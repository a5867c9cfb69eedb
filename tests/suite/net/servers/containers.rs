//! A server in a container. A script stands in for `docker`, and runs the tools against the real server.

use super::Shop;
use crate::support::database::{Kind, PASSWORD, Server};
use crate::support::*;

pub const ALL: &[fn(&Server)] =
    &[a_service_without_a_published_port_is_reached_through_its_container];

const DOCKER: &str = r#"#!/bin/sh
echo "$@" >> ~/docker.log
case $1 in
context) cat ~/engine ;;
ps) echo c0ffee ;;
inspect) cat ~/container.json ;;
top) echo "UID PID PPID C STIME TTY TIME CMD"; echo "postgres 7 1 0 10:00 ? 00:00:00 $(cat ~/program)" ;;
exec) while [ "$1" != c0ffee ]; do case $1 in *=*) export "$1" ;; esac; shift; done; shift; exec "$@" ;;
esac
"#;

fn a_service_without_a_published_port_is_reached_through_its_container(server: &Server) {
    let shop = Shop::without_settings(server, "contained");
    let (sandbox, before) = (&shop.sandbox, shop.content());
    let url = server.url("contained").replace("127.0.0.1", "db");
    sandbox.write("compose.yaml", format!("services:\n  db:\n    image: custom\n  web:\n    environment:\n      DATABASE_URL: {url}\n"));
    sandbox.write("~/docker.sh", DOCKER);
    sandbox.put_on_path(sandbox.path("~/docker.sh"), "docker");
    let labels = json!({ "com.docker.compose.service": "db", "com.docker.compose.project.working_dir": sandbox.project });
    sandbox.write(
        "~/container.json",
        json!([{ "Id": "c0ffee", "Config": { "Labels": labels } }]).to_string(),
    );

    let program = if server.kind == Kind::Postgres {
        "postgres"
    } else {
        "/usr/sbin/mysqld"
    };
    for (engine, running, why) in [
        ("ssh://db.invalid", program, "another machine's engine"),
        (
            "unix:///var/run/docker.sock",
            "ssh -L 5432:db:5432 postgres",
            "may be a tunnel",
        ),
    ] {
        sandbox.write("~/engine", engine);
        sandbox.write("~/program", running);
        assert!(shop.doctor().contains(why));
    }
    assert!(!sandbox.read("~/docker.log").contains("exec"));

    sandbox.write("~/program", program);
    shop.agent().is_told("Work.");
    assert!(
        shop.call_sql("TRUNCATE orders")
            .contains("emptied table orders (3 rows)")
    );
    sandbox.run("undo").success();
    assert_eq!(shop.content(), before);
    let notice = shop.call("acme-drop", || {
        drop(server.as_admin("DROP DATABASE contained"))
    });
    assert!(notice.contains("dropped database contained"), "{notice}");
    sandbox.run("undo").success();
    assert_eq!(shop.content(), before);
    assert!(!sandbox.read("~/docker.log").contains(PASSWORD));
}

/// A copy of Python under the name `docker-proxy` publishes the port.
#[test]
#[ignore = "needs PostgreSQL and Python"]
fn a_published_port_is_asked_directly_and_dumped_in_its_container() {
    const FORWARD: &str = "import socket, socketserver, sys, threading
def pump(a, b):
    while data := a.recv(65536): b.sendall(data)
    b.shutdown(1)
class Forward(socketserver.BaseRequestHandler):
    def handle(self):
        inner = socket.create_connection(('127.0.0.1', int(sys.argv[1])))
        threading.Thread(target=pump, args=(inner, self.request)).start()
        pump(self.request, inner)
server = socketserver.ThreadingTCPServer(('127.0.0.1', 0), Forward)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_address[1], flush=True)
sys.stdin.read()";
    let server = Server::start(Kind::Postgres);
    let shop = Shop::without_settings(&server, "published");
    let (sandbox, before) = (&shop.sandbox, shop.content());
    let mut proxy = sandbox.command(sandbox.put_on_path("/usr/bin/python3", "docker-proxy"));
    proxy.args(["-c", FORWARD, &server.port.to_string()]);
    let piped = std::process::Stdio::piped;
    let mut proxy = proxy
        .stderr(std::process::Stdio::null())
        .stdin(piped())
        .stdout(piped())
        .spawn()
        .unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(proxy.stdout.take().unwrap()));
    let port = lines.next().unwrap().unwrap();

    sandbox.write(
        ".env",
        format!("DATABASE_URL=postgres://dev:{PASSWORD}@localhost:{port}/published"),
    );
    sandbox.write("~/docker.sh", DOCKER);
    sandbox.put_on_path(sandbox.path("~/docker.sh"), "docker");
    sandbox.write("~/engine", "unix:///var/run/docker.sock");
    sandbox.write("~/program", "postgres");
    let ports =
        json!({ format!("{}/tcp", server.port): [{ "HostIp": "127.0.0.1", "HostPort": port }] });
    sandbox.write(
        "~/container.json",
        json!([{ "Id": "c0ffee", "NetworkSettings": { "Ports": ports } }]).to_string(),
    );
    shop.agent().is_told("Work.");
    assert!(sandbox.read("~/docker.log").contains("pg_dump"));
    sandbox.write("~/docker.log", "");
    shop.call("acme-tool", || ());
    assert_eq!(sandbox.read("~/docker.log"), "");
    assert!(
        shop.call_sql("TRUNCATE orders")
            .contains("emptied table orders")
    );
    sandbox.run("undo").success();
    assert_eq!(shop.content(), before);
    proxy.kill().and_then(|()| proxy.wait()).unwrap();
}
