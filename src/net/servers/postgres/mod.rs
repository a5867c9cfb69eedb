//! PostgreSQL.

mod dump;

use std::fs::File;
use std::io::BufRead;

use anyhow::{Result, anyhow};
use postgres::error::SqlState;
use postgres::{Config, NoTls, SimpleQueryMessage};

use super::route::Endpoint;
use super::tools::Tool;
use super::{Digest, Driver, Failure, Server, Survey, Within};
use crate::base::text;
use crate::world::databases::address::Address;

const APPLICATION: &str = "hookgate";
/// A question gives way to whoever holds a lock, and does not run on for long once nobody waits for it.
const OPTIONS: &str = "-c lock_timeout=250 -c statement_timeout=60s";
/// A transaction that has only read, and now waits for its program, would hold a restore up for ever.
const END_IDLE_READERS: &str = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND state LIKE 'idle in transaction%' AND backend_xid IS NULL
        AND state_change < now() - interval '1 second'";
/// Under a busy application, a restore may lose a deadlock.
const ATTEMPTS: usize = 3;

pub struct Postgres;

fn database(address: &Address, within: Within) -> &str {
    match within {
        Within::Database => &address.name,
        Within::Server if address.name == "postgres" => "template1",
        Within::Server => "postgres",
    }
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}

fn explain(error: postgres::Error) -> anyhow::Error {
    match error.as_db_error() {
        Some(said) if *said.code() == SqlState::INVALID_CATALOG_NAME => {
            Failure::NoSuchDatabase.into()
        }
        Some(said) if *said.code() == SqlState::LOCK_NOT_AVAILABLE => Failure::Locked.into(),
        Some(said) if *said.code() == SqlState::INVALID_PASSWORD => Failure::WrongLogin.into(),
        Some(said) => anyhow!("{}", text::excerpt(said.message(), 300)),
        None => error.into(),
    }
}

/// A name on the command line could be taken for a connection string, so all goes in the environment.
fn tool(server: &Server, within: Within, name: &'static str, arguments: &str) -> Tool {
    let address = &server.address;
    let (host, port) = match server.endpoint_for_tools() {
        Endpoint::Port(at) => (at.ip().to_string(), at.port()),
        Endpoint::Socket(folder) => (text::verbatim(folder), address.port),
    };
    let mut variables = vec![
        ("PGHOST", host),
        ("PGPORT", port.to_string()),
        ("PGDATABASE", database(address, within).to_owned()),
        ("PGAPPNAME", APPLICATION.to_owned()),
        ("PGOPTIONS", OPTIONS.to_owned()),
    ];
    variables.extend(address.user.clone().map(|user| ("PGUSER", user)));
    variables.extend(address.password.clone().map(|it| ("PGPASSWORD", it)));
    Tool {
        names: name,
        arguments: arguments.split(' ').map(str::to_owned).collect(),
        variables,
    }
}

impl Driver for Postgres {
    fn ask_at(
        &self,
        at: &Endpoint,
        address: &Address,
        within: Within,
        sql: &str,
    ) -> Result<Vec<String>> {
        let mut config = Config::new();
        match at {
            Endpoint::Port(at) => config.hostaddr(at.ip()).port(at.port()),
            Endpoint::Socket(folder) => config.host(&text::verbatim(folder)).port(address.port),
        };
        config
            .dbname(database(address, within))
            .application_name(APPLICATION)
            .options(OPTIONS);
        config.user(address.user.as_deref().unwrap_or_default());
        config.password(address.password.as_deref().unwrap_or_default());
        let mut client = config.connect(NoTls).map_err(explain)?;
        let row = |message| match message {
            SimpleQueryMessage::Row(row) => Some(row.get(0).unwrap_or_default().to_owned()),
            _ => None,
        };
        let messages = client.simple_query(sql).map_err(explain)?;
        Ok(messages.into_iter().filter_map(row).collect())
    }

    fn client(&self, server: &Server, within: Within) -> Tool {
        let arguments =
            "--no-password --no-psqlrc --quiet --tuples-only --no-align --set=ON_ERROR_STOP=1";
        tool(server, within, "psql", arguments)
    }

    fn signature_query(&self) -> &'static str {
        "SELECT txid_current_snapshot() || ' ' || pg_postmaster_start_time()"
    }

    fn existence_query(&self, name: &str) -> String {
        format!(
            "SELECT 1 FROM pg_database WHERE datname = {}",
            literal(name)
        )
    }

    fn listing_query(&self) -> &'static str {
        include_str!("listing.sql")
    }

    /// A row's `xmin` is the transaction that wrote it.
    fn counting_query(&self, table: &str, limit: Option<i64>) -> String {
        let (versions, limit) = match limit {
            Some(limit) => ("0", limit.to_string()),
            None => ("sum(version::text::bigint)", "ALL".to_owned()),
        };
        format!(
            "SELECT unnest(ARRAY[json_build_object('count', count(*))::text, {versions}::text])
                FROM (SELECT xmin FROM ONLY {table} LIMIT {limit}) AS counted (version)"
        )
    }

    /// Loading a subscription would connect to another machine.
    fn dump(&self, server: &Server, _: &Survey) -> Result<File> {
        let arguments = "--no-password --no-subscriptions --lock-wait-timeout=500";
        tool(server, Within::Database, "pg_dump", arguments).output(server, None)
    }

    fn read_dump(&self, dump: &mut dyn BufRead, digest: &mut Digest) -> Result<()> {
        dump::digest(dump, digest)
    }

    fn create(&self, server: &Server, options: &str) -> Result<()> {
        let name = identifier(&server.address.name);
        let sql = format!("CREATE DATABASE {name} TEMPLATE template0 {options}");
        server.ask(Within::Server, &sql).map(drop)
    }

    fn drop(&self, server: &Server) -> Result<()> {
        let sql = format!(
            "DROP DATABASE {} WITH (FORCE)",
            identifier(&server.address.name)
        );
        server.ask(Within::Server, &sql).map(drop)
    }

    /// It is one transaction, so an application keeps its connections and sees all of it or nothing.
    fn load(&self, server: &Server, dump: &mut File, _: Option<&mut File>) -> Result<()> {
        let script = server.scratch_file()?;
        dump::write_restore(dump, &script)?;
        let attempt = || {
            let _ = server.ask(Within::Database, END_IDLE_READERS);
            self.client(server, Within::Database)
                .output(server, Some(&script))
                .map(drop)
        };
        (1..ATTEMPTS).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))
    }
}
