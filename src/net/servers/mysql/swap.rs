//! Replaces a database's content. MySQL commits each definition at once, so the dump is first loaded into tables of
//! other names, and one `RENAME TABLE` then swaps them all. That needs no rights beyond the database itself.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, Write};

use anyhow::{Result, ensure};
use memchr::memmem;

use super::dump::{self, OWN_PREFIX, Statement, own_name};
use super::{Mysql, owners};
use crate::net::servers::{Driver, Server, Within};

const SETTINGS: &str =
    "SET NAMES utf8mb4; SET foreign_key_checks = 0, unique_checks = 0, time_zone = '+00:00',
    sql_mode = 'NO_AUTO_VALUE_ON_ZERO', lock_wait_timeout = 2
    /*M!101100 , system_versioning_insert_history = 1, system_versioning_alter_history = KEEP */;\n";

/// One row a statement loads eight times slower.
const INSERT_BYTES: usize = 512 << 10;

/// What is left to do once the tables are loaded.
#[derive(Default)]
struct Staged {
    /// The names that the tables are to have, in the order of their numbers.
    tables: Vec<String>,
    /// Adds the constraints, whose names the present tables still have, and then makes all other objects.
    constraints: Vec<u8>,
    others: Vec<u8>,
}

/// Each object's kind and name.
fn objects(server: &Server) -> Result<Vec<(String, String)>> {
    let rows = server.ask(Within::Database, include_str!("objects.sql"))?;
    let pairs = rows.iter().filter_map(|row| row.split_once(' '));
    Ok(pairs
        .map(|(kind, name)| (kind.to_owned(), name.to_owned()))
        .collect())
}

fn drop_own_objects(server: &Server) -> Result<()> {
    let own = objects(server)?
        .into_iter()
        .filter(|(_, name)| name.starts_with(OWN_PREFIX));
    let drops: String = own
        .map(|(kind, name)| format!("DROP {kind} {name};"))
        .collect();
    server
        .ask(Within::Database, &format!("{SETTINGS} {drops} DO 0"))
        .map(drop)
}

fn run(server: &Server, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let script = server.scratch_file()?;
    let mut writer = BufWriter::new(&script);
    writer.write_all(SETTINGS.as_bytes())?;
    write(&mut writer)?;
    writer.flush()?;
    Mysql
        .client(server, Within::Database)
        .output(server, Some(&script))
        .map(drop)
}

impl Staged {
    fn create_table(
        &mut self,
        name: &[u8],
        definition: &[u8],
        script: &mut dyn Write,
    ) -> Result<()> {
        let lines: Vec<_> = definition
            .split_inclusive(|byte| *byte == b'\n')
            .skip(1)
            .collect();
        let (parts, options) =
            lines.split_at(lines.iter().take_while(|it| !it.starts_with(b")")).count());
        let parts = parts.iter().map(|part| part.trim_ascii());
        let parts = parts.map(|part| part.strip_suffix(b",").unwrap_or(part));
        let (constraints, parts): (Vec<_>, Vec<_>) =
            parts.partition(|it| it.starts_with(b"CONSTRAINT "));
        write!(
            script,
            "CREATE TABLE {} (",
            own_name("new", self.tables.len())
        )?;
        script.write_all(&[parts.join(&b",\n"[..]), options.concat()].concat())?;
        if !constraints.is_empty() {
            let additions = constraints.join(&b", ADD "[..]);
            self.constraints
                .extend([b"ALTER TABLE ", name, b" ADD ", &additions, b";\n"].concat());
        }
        self.tables.push(String::from_utf8_lossy(name).into_owned());
        Ok(())
    }

    /// A column's default needs it, now and whenever its table is altered.
    fn create_sequence(&mut self, line: &[u8], script: &mut dyn Write) -> Result<()> {
        let rest = line.strip_prefix(b"CREATE SEQUENCE").unwrap_or(line);
        script.write_all(&[b"CREATE SEQUENCE IF NOT EXISTS", rest].concat())?;
        Ok(self.constraints.write_all(line)?)
    }

    /// Fails now, while nothing has changed, if the user may not make the triggers.
    fn try_rights(&self, script: &mut dyn Write) -> Result<()> {
        if memmem::find(&self.others, b"/*!50003 TRIGGER").is_some() {
            let (name, table) = (own_name("trial", 1), own_name("new", 0));
            writeln!(
                script,
                "CREATE TRIGGER {name} BEFORE INSERT ON {table} FOR EACH ROW DO 0; DROP TRIGGER {name};"
            )?;
        }
        Ok(())
    }

    fn load(server: &Server, dump: &mut File) -> Result<Self> {
        let mut staged = Self::default();
        dump.rewind()?;
        run(server, |script| {
            writeln!(script, "SET autocommit = 0;")?;
            // How long the `INSERT` is to which more rows may be added.
            let mut open_bytes = 0;
            dump::read(&mut BufReader::new(dump), |statement| {
                let goes_on = matches!(statement, Statement::Row { values, .. } if open_bytes + values.len() < INSERT_BYTES);
                if open_bytes > 0 && !goes_on {
                    writeln!(script, ";")?;
                    open_bytes = 0;
                }
                match statement {
                    Statement::Table { name, rest } => staged.create_table(name, rest, script)?,
                    // A table's rows follow its definition.
                    Statement::Row { start, values, .. } => {
                        let table = own_name("new", staged.tables.len().saturating_sub(1));
                        script.write_all(&match open_bytes {
                            0 => [b"INSERT INTO ", table.as_bytes(), start, values].concat(),
                            _ => [b",", values].concat(),
                        })?;
                        open_bytes += values.len();
                    }
                    Statement::Sequence(line) => staged.create_sequence(line, script)?,
                    Statement::Other(line) => staged.others.write_all(line)?,
                }
                Ok(())
            })?;
            if open_bytes > 0 {
                writeln!(script, ";")?;
            }
            writeln!(script, "COMMIT;")?;
            staged.try_rights(script)
        })?;
        owners::settle(server, &mut staged.others)?;
        Ok(staged)
    }

    fn swap(&self, server: &Server) -> Result<()> {
        let (mut renames, mut drops, mut round_trips) = (Vec::new(), String::new(), String::new());
        let present = objects(server)?
            .into_iter()
            .filter(|(_, name)| !name.starts_with(OWN_PREFIX));
        for (number, (kind, mut name)) in present.enumerate() {
            if kind == "TABLE" {
                let old = own_name("old", number);
                renames.push(format!("{name} TO {old}"));
                // Another database's foreign key follows the old table to that name. This brings it back.
                if self.tables.contains(&name) {
                    round_trips += &format!("RENAME TABLE {name} TO {old}, {old} TO {name};\n");
                }
                name = old;
            }
            drops += &format!("DROP {kind} {name};\n");
        }
        let arriving = self.tables.iter().enumerate();
        renames.extend(
            arriving.map(|(number, name)| format!("{} TO {name}", own_name("new", number))),
        );
        run(server, |script| {
            if !renames.is_empty() {
                writeln!(script, "RENAME TABLE {};", renames.join(", "))?;
            }
            write!(script, "SET lock_wait_timeout = 60;\n{drops}{round_trips}")?;
            Ok(script.write_all(&[&self.constraints[..], &self.others].concat())?)
        })
    }

    fn is_still_waiting(&self, server: &Server) -> Result<bool> {
        let first = own_name("new", 0);
        Ok(objects(server)?.iter().any(|(_, name)| *name == first))
    }
}

/// The outer error leaves the database as it was. The inner one comes after the swap.
pub fn replace_content(server: &Server, dump: &mut File) -> Result<Result<()>> {
    drop_own_objects(server)?;
    let outcome = Staged::load(server, dump).and_then(|staged| {
        past_idle_readers(server, || match staged.swap(server) {
            Err(error) if staged.is_still_waiting(server)? => Err(error),
            outcome => Ok(outcome),
        })
    });
    let _ = drop_own_objects(server);
    outcome
}

/// A transaction that has only read, and now waits for its program, would hold `work` up for ever. So if that fails,
/// the idle connections are ended and it is tried again, unless one of them has written something.
pub fn past_idle_readers<T>(server: &Server, work: impl Fn() -> Result<T>) -> Result<T> {
    work().or_else(|_| {
        let tables = objects(server)?.into_iter().filter(|(kind, _)| kind == "TABLE");
        let checksums: String = tables.map(|(_, name)| format!("CHECKSUM TABLE {name};")).collect();
        let as_seen = |level| {
            let isolation = format!("SET SESSION TRANSACTION ISOLATION LEVEL READ {level}");
            server.ask(Within::Database, &format!("{SETTINGS} {isolation}; {checksums} DO 0"))
        };
        ensure!(
            as_seen("COMMITTED")? == as_seen("UNCOMMITTED")?,
            "a program has changes in it that are not committed yet; try again once it is done"
        );
        let idle = "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND command = 'Sleep' AND time > 0";
        for id in server.ask(Within::Database, idle)? {
            let _ = server.ask(Within::Server, &format!("KILL {id}"));
        }
        work()
    })
}
