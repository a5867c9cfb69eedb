//! What a database server adds to a call. It needs the servers that the tests do.

use std::time::Instant;

use crate::measure::{medians, print_header};
use crate::net::{Call, message};
use crate::scratch::Scratch;
use crate::server::{Kind, Server};

const ROUNDS: usize = 51;
const TABLES: usize = 30;
/// Each doubles the rows of one table.
const DOUBLINGS: [usize; 2] = [10, 9];

fn both_hooks(call: &Call, other: &Call) -> [f64; 2] {
    let times = medians(&[&call.0[..], &other.0].concat(), ROUNDS);
    [times[0] + times[2], times[3] + times[5]]
}

/// The milliseconds of the hook after a call that has changed one row.
fn after_a_change(scratch: &Scratch, server: &Server) -> u128 {
    let call = Call::bash(scratch, "acme-tool", None);
    message(scratch).peak_mib();
    call.0[0].peak_mib();
    server
        .connect("shop")
        .run("INSERT INTO t1 (name) VALUES ('one more')");
    let started = Instant::now();
    call.0[2].peak_mib();
    started.elapsed().as_millis()
}

pub fn run(_: &Scratch) {
    print_header(&[
        "Server",
        "Added to a read",
        "To an Edit",
        "To any other call",
        "A change, 1,000 rows",
        "A change, 520,000 rows",
    ]);
    for kind in [Kind::Postgres, Kind::Mariadb, Kind::Mysql] {
        let (server, with, without) = (Server::start(kind), Scratch::new(), Scratch::new());
        server.create("shop");
        let mut shop = server.connect("shop");
        for number in 0..TABLES {
            shop.run(&format!(
                "CREATE TABLE t{number} (id serial PRIMARY KEY, name varchar(120))"
            ));
        }
        shop.run(&format!(
            "INSERT INTO t0 (name) VALUES ('{}')",
            "Some words. ".repeat(8)
        ));
        with.write(".env", &format!("DATABASE_URL={}\n", server.url("shop")));
        with.sh(&format!("ln -s {} ~/tools", server.bin.display()));
        without.write(
            ".env",
            &format!(
                "OTHER_URL={}\n",
                server.url("shop").replace(server.scheme(), "other")
            ),
        );
        let changes = DOUBLINGS.map(|times| {
            (0..times).for_each(|_| drop(shop.run("INSERT INTO t0 (name) SELECT name FROM t0")));
            format!("{} ms", after_a_change(&with, &server))
        });
        message(&without).peak_mib();
        let calls: [fn(&Scratch) -> Call; 3] = [
            |scratch| Call::bash(scratch, "ls -la", None),
            Call::edit,
            |scratch| Call::bash(scratch, "acme-tool", None),
        ];
        let added = calls.map(|call| {
            let [with, without] = both_hooks(&call(&with), &call(&without));
            format!("{:.1} ms", with - without)
        });
        println!(
            "| {kind:?} | {} | {} |",
            added.join(" | "),
            changes.join(" | ")
        );
    }
}
