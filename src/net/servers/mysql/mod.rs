//! MySQL and MariaDB.

mod dump;
mod exact_rows;
mod owners;
mod swap;

use std::fs::File;
use std::io::BufRead;

use anyhow::{Context, Result, anyhow};
use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder, Value};

use super::route::Endpoint;
use super::tools::Tool;
use super::{Digest, Driver, Failure, Server, Survey, Within};
use crate::base::text;
use crate::world::databases::address::Address;

const ACCESS_DENIED: u16 = 1045;
const UNKNOWN_DATABASE: u16 = 1049;
const LOCK_WAIT_TIMEOUT: u16 = 1205;
/// One row a line, and nothing around the tables that a restore would have to take out again. An option that only one
/// of the two engines has is `--loose`.
const DUMP_OPTIONS: &str = "--single-transaction --routines --hex-blob --no-tablespaces --skip-extended-insert \
    --skip-add-drop-table --skip-add-locks --skip-disable-keys --skip-comments \
    --loose-set-gtid-purged=OFF --loose-column-statistics=0";

pub struct Mysql;

fn identifier(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

fn explain(error: mysql::Error) -> anyhow::Error {
    match error {
        mysql::Error::MySqlError(said) => match said.code {
            ACCESS_DENIED => Failure::WrongLogin.into(),
            UNKNOWN_DATABASE => Failure::NoSuchDatabase.into(),
            LOCK_WAIT_TIMEOUT => Failure::Locked.into(),
            _ => anyhow!("{}", text::excerpt(&said.message, 300)),
        },
        other => anyhow!("{other}"),
    }
}

/// An option file could name another server, so none is read.
fn tool(server: &Server, names: &'static str, options: &str) -> Tool {
    let address = &server.address;
    let mut arguments = vec!["--no-defaults".to_owned()];
    arguments.extend(match server.endpoint_for_tools() {
        Endpoint::Port(at) => vec![
            "--protocol=tcp".to_owned(),
            format!("--host={}", at.ip()),
            format!("--port={}", at.port()),
        ],
        Endpoint::Socket(file) => vec![
            "--host=localhost".to_owned(),
            format!("--socket={}", text::verbatim(file)),
        ],
    });
    arguments.extend(address.user.iter().map(|user| format!("--user={user}")));
    let common = "--default-character-set=utf8mb4 --max-allowed-packet=1G --loose-skip-ssl-verify-server-cert";
    arguments.extend([common, options].join(" ").split(' ').map(str::to_owned));
    Tool {
        names,
        arguments,
        variables: Vec::from_iter(address.password.clone().map(|it| ("MYSQL_PWD", it))),
    }
}

impl Driver for Mysql {
    fn ask_at(
        &self,
        at: &Endpoint,
        address: &Address,
        within: Within,
        sql: &str,
    ) -> Result<Vec<String>> {
        let options = match at {
            Endpoint::Port(at) => OptsBuilder::new()
                .ip_or_hostname(Some(at.ip().to_string()))
                .tcp_port(at.port()),
            Endpoint::Socket(file) => OptsBuilder::new().socket(Some(text::verbatim(file))),
        };
        let options = options
            .prefer_socket(false)
            .max_allowed_packet(Some(1 << 30))
            .user(address.user.as_ref())
            .pass(address.password.as_ref())
            .db_name((within == Within::Database).then_some(&address.name));
        let mut connection = Conn::new(options).map_err(explain)?;
        let (mut results, mut lines) = (connection.query_iter(sql).map_err(explain)?, Vec::new());
        let column = |value| match value {
            Value::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            _ => "NULL".to_owned(),
        };
        while let Some(rows) = results.iter() {
            for row in rows {
                let columns = row.map_err(explain)?.unwrap().into_iter().map(column);
                lines.push(Vec::from_iter(columns).join("\t"));
            }
        }
        Ok(lines)
    }

    fn client(&self, server: &Server, within: Within) -> Tool {
        let options = "--batch --raw --skip-column-names --binary-mode --comments --skip-reconnect";
        let mut client = tool(server, "mysql mariadb", options);
        let database = format!("--database={}", server.address.name);
        client
            .arguments
            .extend((within == Within::Database).then_some(database));
        client
    }

    /// InnoDB's position in its log covers a transaction that ends between two looks, and the counts of statements
    /// cover the other storage engines.
    fn signature_query(&self) -> &'static str {
        "SHOW GLOBAL STATUS WHERE Variable_name LIKE 'Innodb%lsn_current' OR Variable_name LIKE 'Innodb%current_lsn'
            OR Variable_name REGEXP '^Com_(insert|update|delete|replace|load|truncate|create|drop|alter|rename|commit|xa_commit|call)'"
    }

    fn existence_query(&self, name: &str) -> String {
        let name = text::hexadecimal(name.as_bytes());
        format!(
            "SELECT 1 FROM information_schema.schemata WHERE HEX(schema_name) = UPPER('{name}')"
        )
    }

    fn listing_query(&self) -> &'static str {
        include_str!("listing.sql")
    }

    fn counting_query(&self, table: &str, limit: Option<i64>) -> String {
        let count = "SET SESSION lock_wait_timeout = 1; SELECT JSON_OBJECT('count', COUNT(*)) FROM";
        match limit {
            Some(limit) => format!("{count} (SELECT 1 FROM {table} LIMIT {limit}) AS counted"),
            None => format!("{count} {table}; CHECKSUM TABLE {table}"),
        }
    }

    fn dump(&self, server: &Server, survey: &Survey) -> Result<File> {
        let mut dumper = tool(server, "mysqldump mariadb-dump", DUMP_OPTIONS);
        dumper.arguments.extend(survey.dump_options.iter().cloned());
        dumper
            .arguments
            .extend(["--".to_owned(), server.address.name.clone()]);
        exact_rows::mend(server, dumper.output(server, None)?)
    }

    fn read_dump(&self, dump: &mut dyn BufRead, digest: &mut Digest) -> Result<()> {
        dump::digest(dump, digest)
    }

    fn create(&self, server: &Server, options: &str) -> Result<()> {
        let sql = format!(
            "CREATE DATABASE {} {options}",
            identifier(&server.address.name)
        );
        server.ask(Within::Server, &sql).map(drop)
    }

    fn drop(&self, server: &Server) -> Result<()> {
        let name = identifier(&server.address.name);
        let sql = format!("SET SESSION lock_wait_timeout = 2; DROP DATABASE {name}");
        swap::past_idle_readers(server, || server.ask(Within::Server, &sql).map(drop))
    }

    /// Once the tables are swapped there is no transaction to roll back, so a failure then loads what was saved.
    fn load(&self, server: &Server, dump: &mut File, saved: Option<&mut File>) -> Result<()> {
        match (swap::replace_content(server, dump)?, saved) {
            (Err(failure), Some(saved)) => {
                let back = swap::replace_content(server, saved).flatten();
                back.with_context(|| format!("{failure:#}; and it was left half restored"))?;
                Err(failure)
            }
            (outcome, _) => outcome,
        }
    }
}
