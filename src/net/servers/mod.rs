//! PostgreSQL and MySQL servers on this machine: reaching one safely, asking it, dumping and loading a database.
//!
//! Each question has a connection of its own, since one that stayed open would make the agent's `DROP DATABASE` fail.

mod child;
mod container;
mod digest;
mod logins;
mod mysql;
mod postgres;
pub mod route;
mod survey;
mod tools;

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::base::database::Engine;
use crate::world::databases::address::Address;
pub use container::Docker;
pub use digest::Digest;
use route::{Endpoint, Route};
pub use survey::Survey;

/// The causes of a failure that decide what happens next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Down,
    NoSuchDatabase,
    Slow,
    Locked,
    WrongLogin,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Failure::Down => "its server is not running",
            Failure::NoSuchDatabase => "it does not exist",
            Failure::WrongLogin => "its server refuses the login in the project's settings",
            Failure::Slow => "its server did not answer in time",
            Failure::Locked => "a program keeps one of its tables locked",
        })
    }
}

impl std::error::Error for Failure {}

impl Failure {
    pub fn caused(self, error: &anyhow::Error) -> bool {
        error.downcast_ref() == Some(&self)
    }
}

/// Where a question is asked.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Database,
    /// Outside the database, which may not exist.
    Server,
}

/// All that differs between the engines.
trait Driver: Sync {
    /// The rows of all the statements, each with tabs between its columns.
    fn ask_at(
        &self,
        at: &Endpoint,
        address: &Address,
        within: Within,
        sql: &str,
    ) -> Result<Vec<String>>;
    /// The engine's own client, which runs its input and prints rows in that same form.
    fn client(&self, server: &Server, within: Within) -> tools::Tool;
    /// The answer to this changes whenever anything on the server does, and costs nearly nothing.
    fn signature_query(&self) -> &'static str;
    /// This has a row if the database exists.
    fn existence_query(&self, name: &str) -> String;
    /// The rows of `survey::Row` that list the tables and the other objects.
    fn listing_query(&self) -> &'static str;
    /// A row with the table's count, up to `limit`. Without a limit, also rows that change whenever its content does.
    fn counting_query(&self, table: &str, limit: Option<i64>) -> String;
    fn dump(&self, server: &Server, survey: &Survey) -> Result<File>;
    fn read_dump(&self, dump: &mut dyn BufRead, digest: &mut Digest) -> Result<()>;
    fn create(&self, server: &Server, options: &str) -> Result<()>;
    fn drop(&self, server: &Server) -> Result<()>;
    /// Replaces all that the database has with what `dump` has, or changes nothing. `saved` is its present dump.
    fn load(&self, server: &Server, dump: &mut File, saved: Option<&mut File>) -> Result<()>;
}

/// One database, on a server that is known to run on this machine.
pub struct Server {
    address: Address,
    route: Route,
    /// Takes files that have no name, and so are gone however this process ends.
    scratch: PathBuf,
    pub deadline: Option<Instant>,
}

impl Server {
    pub fn new(address: &Address, route: Route, scratch: &Path) -> Self {
        Self {
            address: logins::completed(address),
            route,
            scratch: scratch.to_owned(),
            deadline: None,
        }
    }

    fn driver(&self) -> &'static dyn Driver {
        match self.address.engine {
            Engine::Postgres => &postgres::Postgres,
            Engine::Mysql => &mysql::Mysql,
        }
    }

    pub fn scratch_file(&self) -> Result<File> {
        Ok(tempfile::tempfile_in(&self.scratch)?)
    }

    fn ask(&self, within: Within, sql: &str) -> Result<Vec<String>> {
        let Some(endpoint) = self.route.endpoint.clone() else {
            return self.ask_through_client(within, sql);
        };
        let (driver, address, sql) = (self.driver(), self.address.clone(), sql.to_owned());
        let (sender, answer) = mpsc::channel();
        // Neither library gives up on a server that has stopped in the middle of a login.
        std::thread::Builder::new()
            .spawn(move || sender.send(driver.ask_at(&endpoint, &address, within, &sql)))?;
        answer
            .recv_timeout(time_left(self.deadline))
            .map_err(|_| Failure::Slow)?
    }

    fn ask_through_client(&self, within: Within, sql: &str) -> Result<Vec<String>> {
        let answer = self
            .driver()
            .client(self, within)
            .lines(self, &format!("{sql};"));
        let exists = || {
            self.ask(
                Within::Server,
                &self.driver().existence_query(&self.address.name),
            )
        };
        match answer {
            Err(_) if within == Within::Database && exists().is_ok_and(|rows| rows.is_empty()) => {
                Err(Failure::NoSuchDatabase.into())
            }
            answer => answer,
        }
    }

    /// While this stays the same, nothing has changed.
    pub fn signature(&self) -> Result<String> {
        let rows = self.ask(Within::Database, self.driver().signature_query())?;
        Ok(blake3::hash(rows.join("\n").as_bytes()).to_string())
    }

    pub fn dump(&self, survey: &Survey, max_bytes: u64) -> Result<(File, Digest)> {
        const TOO_LARGE: &str = "it is larger than `net.max_mib`";
        ensure!(survey.is_exact, TOO_LARGE);
        let mut dump = self.driver().dump(self, survey)?;
        ensure!(dump.metadata()?.len() <= max_bytes, TOO_LARGE);
        let mut digest = Digest::default();
        self.driver()
            .read_dump(&mut BufReader::new(&dump), &mut digest)?;
        dump.rewind()?;
        Ok((dump, digest))
    }

    /// Makes the database what `dump` holds. `saved` is its present dump, or `None` if it must be created with `options`.
    pub fn restore(&self, dump: &mut File, options: &str, saved: Option<&mut File>) -> Result<()> {
        if saved.is_some() {
            return self.driver().load(self, dump, saved);
        }
        self.driver().create(self, options)?;
        self.driver()
            .load(self, dump, None)
            .inspect_err(|_| drop(self.remove()))
    }

    pub fn remove(&self) -> Result<()> {
        self.driver().drop(self)
    }
}

/// Even a person who waits for a command should not wait for ever.
fn time_left(deadline: Option<Instant>) -> Duration {
    let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    left.unwrap_or(Duration::from_secs(3600))
}
