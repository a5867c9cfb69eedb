//! When hookgate connects and dumps, and when it must not.

use super::{Agent, Shop};
use crate::support::database::{Kind, PASSWORD, Server};
use crate::support::*;

pub const ALL: &[fn(&Server)] = &[
    it_dumps_only_what_has_changed_and_shows_no_password,
    a_server_that_hangs_or_is_locked_changes_no_verdict,
    settings_that_appear_during_a_turn_count_at_once,
    settings_that_the_person_writes_between_calls_count_too,
    an_undo_asks_where_a_lock_kept_the_dump_from_being_fresh,
    a_wrong_password_is_told,
    a_dump_that_was_not_loaded_outlives_another_databases_restore,
    a_socket_is_a_way_in_too,
    the_policy_turns_it_off_and_production_is_left_alone,
    a_notice_says_when_the_database_went_out_of_sight,
];

fn it_dumps_only_what_has_changed_and_shows_no_password(server: &Server) {
    let shop = Shop::open(server, "spared");
    let dumps = shop.spy_on_dumps("");
    server.create("neighbour");
    shop.call("acme-tool", || ());
    shop.call("pytest", || {
        drop(
            server
                .connect("neighbour")
                .run("CREATE TABLE a (b int); INSERT INTO a VALUES (1)"),
        )
    });
    shop.agent().is_told("Go on.");
    assert_eq!(shop.sandbox.read(dumps), "");
    shop.sql("UPDATE orders SET total = 11 WHERE id = 1");
    shop.call("ls", || ());
    shop.agent().writes("notes.md", "Notes.\n");
    assert_eq!(shop.sandbox.read(dumps), "");
    shop.call("acme-tool", || ());
    assert_eq!(shop.sandbox.read(dumps).lines().count(), 1);
    let doctor = shop.doctor();
    assert!(
        doctor.contains(&format!(
            "holds {}://localhost:{}/spared (2 tables",
            server.scheme(),
            server.port
        )),
        "{doctor}"
    );
    assert!(!shop.sandbox.read(dumps).contains(PASSWORD) && !doctor.contains(PASSWORD));
    assert_eq!(
        shop.sandbox.sh(&format!(
            "grep -rlE '{PASSWORD}|sixth' ~/.local/state || true"
        )),
        ""
    );
}

fn a_server_that_hangs_or_is_locked_changes_no_verdict(server: &Server) {
    let shop = Shop::open(server, "stuck");
    shop.sandbox.policy("on_error = \"block\"\n");
    let before = shop.content();
    server.signal(libc::SIGSTOP);
    shop.sandbox
        .judge("acme-tool")
        .code(0)
        .stdout(contains("did not answer in time"));
    shop.sandbox.refuses("dangerous-rm", "acme-tool; rm -rf ~");
    server.signal(libc::SIGCONT);

    shop.sql("INSERT INTO orders (total) VALUES (0); DELETE FROM orders WHERE total = 0");
    let mut holder = shop.connect();
    holder.run(match server.kind {
        Kind::Postgres => "BEGIN; LOCK orders",
        _ => "LOCK TABLES orders WRITE",
    });
    shop.sandbox
        .judge("acme-tool")
        .code(0)
        .stdout(contains("keeps one of its tables locked"));
    drop(holder);
    assert!(
        shop.call_sql("TRUNCATE orders")
            .contains("emptied table orders")
    );
    shop.sandbox.run("undo").success();
    assert_eq!(shop.content(), before);
}

fn settings_that_appear_during_a_turn_count_at_once(server: &Server) {
    let shop = Shop::without_settings(server, "late");
    shop.agent().is_told("Set the project up.");
    let settings = format!(
        "DB_HOST=localhost\nDB_PORT={}\nDB_NAME=late\nDB_USER=dev\nDB_PASS={PASSWORD}\n",
        server.port
    );
    shop.agent().runs(
        "acme-init",
        &format!("mkdir api; echo '{settings}' > api/.env"),
    );
    assert!(
        shop.call_sql("TRUNCATE orders")
            .contains("emptied table orders")
    );
    assert!(!shop.doctor().contains("does not hold"));
}

fn settings_that_the_person_writes_between_calls_count_too(server: &Server) {
    let shop = Shop::without_settings(server, "later");
    shop.agent().is_told("Work.");
    shop.sandbox
        .write(".env", format!("DATABASE_URL={}\n", server.url("later")));
    assert!(shop.call_sql("DELETE FROM orders").contains("restores it"));
}

/// One database is made on the first server, and one is there only on the second.
pub fn another_server_on_the_same_port_keeps_its_rows(first: Server) {
    let Shop { sandbox, .. } = Shop::without_settings(&first, "unused");
    let settings = format!(
        "A_URL={}\nB_URL={}\n",
        first.url("made"),
        first.url("found")
    );
    sandbox.write(".env", settings);
    let agent = Agent::of(&sandbox);
    agent.is_told("Work.");
    agent.begins("acme-tool create");
    first.create("made");
    agent.ends("acme-tool create");
    agent.begins("acme-tool switch");
    let (kind, port) = (first.kind, first.port);
    drop(first);
    let second = Server::start_at(kind, port);
    for name in ["made", "found"] {
        second.create(name);
        second
            .connect(name)
            .run("CREATE TABLE theirs (a int); INSERT INTO theirs VALUES (1)");
    }
    agent.ends("acme-tool switch");
    sandbox.run("rewind --yes").code(1);
    for name in ["made", "found"] {
        assert_eq!(second.connect(name).run("SELECT a FROM theirs"), "1");
    }
}

fn an_undo_asks_where_a_lock_kept_the_dump_from_being_fresh(server: &Server) {
    let shop = Shop::open(server, "stale");
    shop.sql("INSERT INTO customers (name) VALUES ('Mine')");
    let mut holder = shop.connect();
    holder.run(match server.kind {
        Kind::Postgres => "BEGIN; LOCK TABLE customers",
        _ => "LOCK TABLES customers WRITE",
    });
    let notice = shop.call("acme-tool", || {
        drop(holder);
        shop.sql("DELETE FROM orders");
    });
    assert!(notice.contains("may lack the newest rows"), "{notice}");
    shop.sandbox.run("undo").code(1);
    assert_eq!(shop.sql("SELECT count(*) FROM customers"), "7");
    shop.sandbox.run("undo --force").success();
    assert_eq!(shop.sql("SELECT count(*) FROM orders"), "3");
}

fn a_dump_that_was_not_loaded_outlives_another_databases_restore(server: &Server) {
    let [busy, quiet] = ["busy_one", "quiet_one"].map(|name| Shop::without_settings(server, name));
    let [first, second] = [busy.name, quiet.name].map(|name| server.url(name));
    busy.sandbox
        .write(".env", format!("A_URL={first}\nB_URL={second}\n"));
    busy.agent().is_told("Work.");
    busy.call("acme-tool", || {
        busy.sql("DELETE FROM orders");
        quiet.sql("DELETE FROM orders");
    });
    let mut writer = busy.connect();
    writer.run("BEGIN; UPDATE customers SET name = 'Not committed'");
    let said = stderr(&busy.sandbox.run("undo").code(1));
    assert_eq!(quiet.sql("SELECT count(*) FROM orders"), "3");
    let dump = said.split_once("Its dump is in ").unwrap().1.trim();
    assert!(std::fs::read_to_string(dump).unwrap().contains("Ada"));
}

fn a_wrong_password_is_told(server: &Server) {
    let shop = Shop::without_settings(server, "shut");
    let url = server.url("shut").replace(PASSWORD, "wrong");
    shop.sandbox.write(".env", format!("DATABASE_URL={url}\n"));
    let said = stdout(&shop.sandbox.hook(&shop.sandbox.event("UserPromptSubmit")));
    assert!(said.contains("refuses the login"), "{said}");
}

fn a_socket_is_a_way_in_too(server: &Server) {
    let shop = Shop::without_settings(server, "plugged");
    let (folder, before) = (server.folder.path().display(), shop.content());
    let url = match server.kind {
        Kind::Postgres => format!("postgresql://dev@:{}/plugged?host={folder}", server.port),
        _ => format!("mysql://root@localhost/plugged?unix_socket={folder}/socket"),
    };
    shop.sandbox.write(".env", format!("DATABASE_URL={url}\n"));
    shop.agent().is_told("Work.");
    assert!(
        shop.call_sql("TRUNCATE orders")
            .contains("emptied table orders")
    );
    shop.sandbox.run("undo").success();
    assert_eq!(shop.content(), before);
}

fn the_policy_turns_it_off_and_production_is_left_alone(server: &Server) {
    let shop = Shop::without_settings(server, "unwanted");
    let (dumps, url) = (shop.spy_on_dumps(""), server.url("unwanted"));
    for (settings, policy) in [
        (
            format!("DATABASE_URL={url}"),
            "[net]\nfind_databases = false",
        ),
        (format!("PROD_DATABASE_URL={url}"), ""),
        (format!("APP_ENV=production\nDATABASE_URL={url}"), ""),
        (
            format!("DATABASE_URL={url}"),
            "[production]\ncontexts = ['unwanted']",
        ),
    ] {
        shop.sandbox.write(".env", settings);
        shop.sandbox.policy(policy);
        shop.agent().is_told(policy);
        assert_eq!(shop.call_sql("DELETE FROM orders"), "");
    }
    assert!(shop.doctor().contains("it is named as production"));
    assert_eq!(shop.sandbox.read(dumps), "");
}

fn a_notice_says_when_the_database_went_out_of_sight(server: &Server) {
    let shop = Shop::open(server, "unnamed");
    let before = shop.content();
    let notice = shop.call("acme-tool", || {
        shop.sql("TRUNCATE orders");
        shop.sandbox.sh("rm .env");
    });
    assert!(
        notice.contains("could not see all of database unnamed"),
        "{notice}"
    );
    shop.sandbox.run("undo").success();
    shop.sandbox.run("undo").success();
    assert_eq!(shop.content(), before);
}

/// This test's own process stands in for `ssh -L`.
#[test]
fn nothing_connects_to_a_port_on_which_another_program_listens() {
    let (sandbox, tunnel) = (
        Sandbox::clean(),
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let port = tunnel.local_addr().unwrap().port();
    let settings = format!(
        "A_URL=postgres://localhost:{port}/a\nB_URL=mysql://127.0.0.1:{port}/b\nC_URL=postgres://db.invalid/c\n"
    );
    sandbox.write(".env", settings);
    super::Agent::of(&sandbox).is_told("Work.");
    assert_eq!(super::Agent::of(&sandbox).runs("acme-tool", "true"), "");
    let doctor = stdout(&sandbox.run("doctor"));
    assert_eq!(doctor.matches("may be a tunnel").count(), 2, "{doctor}");
    assert!(doctor.contains("postgres://db.invalid:5432/c: it is not on this machine"));
    tunnel.set_nonblocking(true).unwrap();
    assert!(tunnel.accept().is_err());
}
