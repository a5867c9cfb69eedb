//! Puts the server's own spelling in place of the rows that `mysqldump` does not write faithfully.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

use anyhow::Result;

use super::Mysql;
use super::dump::{self, Statement};
use crate::net::servers::{Driver, Server, Within};

/// As the dump and its restore have them.
const SETTINGS: &str =
    "SET NAMES utf8mb4; SET time_zone = '+00:00', sql_mode = '', lock_wait_timeout = 1;";

fn rows(server: &Server, query: &str) -> Result<File> {
    let mut script = server.scratch_file()?;
    writeln!(script, "{SETTINGS} {query};")?;
    let client = Mysql.client(server, Within::Database);
    client.output(server, Some(&script))
}

pub fn mend(server: &Server, dump: File) -> Result<File> {
    let listed = server.ask(Within::Database, include_str!("exact_rows.sql"))?;
    let pairs = listed.iter().filter_map(|row| row.split_once('\t'));
    let queries = HashMap::<_, _>::from_iter(pairs.map(|(table, query)| (table.as_bytes(), query)));
    if queries.is_empty() {
        return Ok(dump);
    }
    let mut mended = BufWriter::new(server.scratch_file()?);
    dump::read(&mut BufReader::new(dump), |statement| {
        match statement {
            Statement::Table { name, rest } => {
                mended.write_all(&[b"CREATE TABLE ", name, rest].concat())?;
                if let Some(query) = queries.get(name) {
                    io::copy(&mut rows(server, query)?, &mut mended)?;
                }
            }
            Statement::Row { table, .. } if queries.contains_key(table) => {}
            Statement::Row {
                table,
                start,
                values,
            } => mended.write_all(&[b"INSERT INTO ", table, start, values, b";\n"].concat())?,
            Statement::Other(line) => mended.write_all(line)?,
        }
        Ok(())
    })?;
    let mut mended = mended.into_inner()?;
    mended.rewind()?;
    Ok(mended)
}
