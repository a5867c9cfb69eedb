//! A restore brings back every kind of object, for a user who is no superuser.

use super::Shop;
use crate::support::database::{Kind, Server};
use crate::support::stderr;

const OF_POSTGRES: &str = r#"
    CREATE EXTENSION citext; CREATE SCHEMA "Odd one"; COMMENT ON SCHEMA "Odd one" IS 'odd';
    CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN positive AS int CHECK (VALUE > 0); CREATE TYPE pair AS (a int, b int);
    CREATE TABLE "Odd one"."a (b" (id int GENERATED ALWAYS AS IDENTITY, mail citext, mood mood, twice int GENERATED ALWAYS AS (id * 2) STORED);
    INSERT INTO "Odd one"."a (b" (mail, mood) VALUES ('A@b.c', 'ok'), ('\.', 'sad');
    CREATE TABLE events (day int) PARTITION BY RANGE (day); CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (9);
    INSERT INTO events VALUES (1); CREATE MATERIALIZED VIEW names AS SELECT name FROM customers;
    CREATE PROCEDURE tidy(m mood) LANGUAGE plpgsql AS $$
BEGIN
COMMIT;
END $$;
    CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
    CREATE TRIGGER touch BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION touch();
    CREATE STATISTICS spread ON id, total FROM orders; CREATE PUBLICATION feed FOR TABLE orders;
    SELECT lo_from_bytea(4242, 'large')"#;
const OF_MYSQL: &str = "
    CREATE TABLE `odd ``one` (id int AUTO_INCREMENT PRIMARY KEY, data json, bytes blob, flag bit(1), at timestamp NULL,
        price double, twice int AS (price * 2) STORED) COMMENT 'ends;';
    INSERT INTO `odd ``one` (data, bytes, flag, at, price) VALUES ('{\"a\": \"ü\"}', x'00ff0a3b', 1, '2020-01-02 03:04:05', 0.1);
    CREATE TABLE days (day int) PARTITION BY HASH (day) PARTITIONS 2; CREATE TABLE plain (a int) ENGINE = MyISAM;
    INSERT INTO plain VALUES (1);
    CREATE TRIGGER touch BEFORE INSERT ON orders FOR EACH ROW BEGIN
INSERT INTO `plain` VALUES (2);
END;
    CREATE PROCEDURE tidy() BEGIN DELETE FROM plain; END;
    CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM plain";

fn all_comes_back(server: &Server) {
    let (shop, kind) = (Shop::open(server, "rich"), server.kind);
    let (objects, damage, dump) = match kind {
        Kind::Postgres => {
            let grants = "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO dev; CREATE EXTENSION pg_buffercache";
            shop.sandbox.sh(&format!(
                "psql -h {} -p {} -U root rich -c '{grants}'",
                server.folder.path().display(),
                server.port
            ));
            let damage = "DROP SCHEMA \"Odd one\" CASCADE; DROP TABLE orders CASCADE; CREATE EXTENSION hstore; CREATE SCHEMA new";
            (
                OF_POSTGRES,
                damage,
                format!("pg_dump {} | grep -v restrict", server.url("rich")),
            )
        }
        _ => {
            let socket = server.folder.path().join("socket");
            let dump = format!(
                "mysqldump --no-defaults -uroot -S {} -RE --compact --hex-blob rich",
                socket.display()
            );
            // MySQL spells out a column's character set once it has been given its collation.
            let dump = format!(
                "{dump} --loose-set-gtid-purged=OFF | sed 's/ CHARACTER SET utf8mb4//; s/; ;;/ ;;/'"
            );
            (
                OF_MYSQL,
                "DROP TABLE `odd ``one`, orders; DROP PROCEDURE tidy; CREATE VIEW extra AS SELECT 1",
                dump,
            )
        }
    };
    shop.sql(objects);
    if kind == Kind::Postgres {
        shop.sql(
            "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC;
            ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC",
        );
    }
    let before = shop.sandbox.sh(&dump);
    assert!(shop.call_sql(damage).contains("dropped table orders"));
    shop.sandbox.run("undo").success();
    assert_eq!(shop.sandbox.sh(&dump), before);
}

fn floats_keep_every_digit_beside_any_other_type(server: &Server) {
    let shop = Shop::open(server, "floats");
    shop.sql(
        r#"CREATE TABLE places (id int, lat float, `it's` text CHARSET latin1, bytes blob, flag bit(9), spot point, data json,
            size enum('a', 'b'), at timestamp(3) NULL, price decimal(30, 10), next int AS (id + 1) STORED);
        INSERT INTO places (id, lat, `it's`, bytes, flag, spot, data, size, at, price) VALUES
            (1, 123456.78125, 'ü "a\\\\b\';\n', x'00ff', 257, point(1, 2), '{"a": "😀"}', 'b', '2020-01-02 03:04:05.678', 0.1),
            (2, 16777215, '', '', 0, NULL, NULL, NULL, NULL, NULL), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"#,
    );
    let all = "SELECT concat_ws('|', next, lat + 0e0, hex(`it's`), hex(bytes), flag + 0, hex(spot), hex(data), size, at, price)
        FROM places ORDER BY id";
    let before = (shop.sql(all), shop.content());
    shop.call_sql("DELETE FROM places");
    shop.sandbox.run("undo").success();
    assert_eq!((shop.sql(all), shop.content()), before);
}

fn roots_views_and_triggers_come_back(server: &Server) {
    let shop = Shop::open(server, "rooted");
    server.as_admin(
        "USE rooted; CREATE VIEW answer AS SELECT 42;
        CREATE TRIGGER free BEFORE INSERT ON orders FOR EACH ROW SET NEW.total = 0",
    );
    shop.call_sql("DELETE FROM orders");
    if server.kind == Kind::Mysql {
        let damaged = shop.content();
        assert!(stderr(&shop.sandbox.run("undo").code(1)).contains("net.databases"));
        assert_eq!(shop.content(), damaged);
        let socket = server.folder.path().join("socket");
        let url = format!(
            "mysql://root@localhost:{}/rooted?socket={}",
            server.port,
            socket.display()
        );
        shop.sandbox
            .policy(&format!("[net]\ndatabases = ['{url}']"));
    }
    shop.sandbox.run("undo").success();
    let probe = "SELECT * FROM answer; INSERT INTO orders (total) VALUES (5); SELECT total FROM orders ORDER BY id";
    assert_eq!(shop.sql(probe), "42,10,20,30,0");
}

fn another_databases_foreign_key_survives(server: &Server) {
    let shop = Shop::open(server, "referred");
    server.create("referring");
    let mut other = server.connect("referring");
    other.run("CREATE TABLE notes (id bigint unsigned, FOREIGN KEY (id) REFERENCES referred.customers (id))");
    shop.call_sql("DELETE FROM orders");
    shop.sandbox.run("undo").success();
    assert_eq!(
        other.run("INSERT INTO notes VALUES (1); SELECT id FROM notes"),
        "1"
    );
}

fn sequences_and_the_history_of_rows_come_back(server: &Server) {
    let shop = Shop::open(server, "versioned");
    shop.sql(
        "CREATE SEQUENCE numbers; CREATE TABLE prices (id int DEFAULT nextval(numbers), price int CHECK (price > 0),
            CONSTRAINT fair CHECK (price < 99)) WITH SYSTEM VERSIONING;
        INSERT INTO prices (price) VALUES (1); UPDATE prices SET price = 2;
        CREATE PROCEDURE later() BEGIN\nCREATE SEQUENCE `more`;\nEND",
    );
    shop.call_sql("DROP DATABASE versioned");
    shop.sandbox.run("undo").success();
    let history = "SELECT price FROM prices FOR SYSTEM_TIME ALL ORDER BY price";
    assert_eq!(shop.sql(history), "1,2");
    assert_eq!(shop.sql("CALL later(); SELECT nextval(`more`)"), "1");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres() {
    all_comes_back(&Server::start(Kind::Postgres));
}

#[test]
#[ignore = "needs MariaDB"]
fn mariadb() {
    let server = Server::start(Kind::Mariadb);
    all_comes_back(&server);
    floats_keep_every_digit_beside_any_other_type(&server);
    roots_views_and_triggers_come_back(&server);
    another_databases_foreign_key_survives(&server);
    sequences_and_the_history_of_rows_come_back(&server);
}

#[test]
#[ignore = "needs MySQL"]
fn mysql() {
    let server = Server::start(Kind::Mysql);
    all_comes_back(&server);
    floats_keep_every_digit_beside_any_other_type(&server);
    roots_views_and_triggers_come_back(&server);
    another_databases_foreign_key_survives(&server);
}
