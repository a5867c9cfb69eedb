//! Puts the server's own spelling in place of the rows that `mysqldump` does not write faithfully.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::Result;

use super::Mysql;
use super::dump::{self, Statement};
use crate::net::servers::{Driver, Server, Within};

/// As the dump and its restore have them.
const SETTINGS: &str =
    "SET NAMES utf8mb4; SET time_zone = '+00:00', sql_mode = '', lock_wait_timeout = 1;
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION WITH CONSISTENT SNAPSHOT;";

type Queries<'a> = HashMap<&'a [u8], &'a str>;

/// The rows of all the tables at one moment, in the order of the dump, with an empty line after each table.
fn rows(server: &Server, dump: &File, queries: &Queries) -> Result<File> {
    let mut script = server.scratch_file()?;
    writeln!(script, "{SETTINGS}")?;
    dump::read(&mut BufReader::new(dump), |statement| match statement {
        Statement::Table { name, .. } => {
            let query = queries.get(name).unwrap_or(&"DO 0");
            Ok(writeln!(script, "{query}; SELECT '';")?)
        }
        _ => Ok(()),
    })?;
    let client = Mysql.client(server, Within::Database);
    client.output(server, Some(&script))
}

/// If one table needs it, all are read again, so that their rows fit together.
pub fn mend(server: &Server, mut dump: File) -> Result<File> {
    let listed = server.ask(Within::Database, include_str!("exact_rows.sql"))?;
    if !listed.iter().any(|row| row.starts_with('1')) {
        return Ok(dump);
    }
    let pairs = listed
        .iter()
        .filter_map(|row| row.get(2..)?.split_once('\t'));
    let queries = Queries::from_iter(pairs.map(|(table, query)| (table.as_bytes(), query)));
    let mut rows = BufReader::new(rows(server, &dump, &queries)?).lines();
    let mut mended = BufWriter::new(server.scratch_file()?);
    dump.rewind()?;
    dump::read(&mut BufReader::new(dump), |statement| {
        match statement {
            Statement::Table { name, rest } => {
                mended.write_all(&[b"CREATE TABLE ", name, rest].concat())?;
                while let Some(row) = rows.next().transpose()?.filter(|it| !it.is_empty()) {
                    writeln!(mended, "{row}")?;
                }
            }
            Statement::Row { table, .. } if queries.contains_key(table) => {}
            Statement::Row {
                table,
                start,
                values,
            } => mended.write_all(&[b"INSERT INTO ", table, start, values, b";\n"].concat())?,
            Statement::Sequence(line) | Statement::Other(line) => mended.write_all(line)?,
        }
        Ok(())
    })?;
    let mut mended = mended.into_inner()?;
    mended.rewind()?;
    Ok(mended)
}
