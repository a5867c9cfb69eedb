//! A database's tables, as the server counts them. This costs much less than a dump, and tells whether one is needed.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Server, Within};
use crate::net::model::Table;

/// Of a table in a database that is too large to hold, so many rows are counted, and the rest is the server's estimate.
const MAX_COUNTED: i64 = 20_000;

/// A row of the driver's queries.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Row {
    /// Its name in SQL, its name for a person, its estimated rows and its bytes.
    Table(String, String, i64, u64),
    /// Its table's name in SQL, and its own.
    Column(String, String),
    Count(i64),
    Server(String),
    /// What `CREATE DATABASE` takes to make this one again.
    Creation(String),
    /// An option that the dump needs.
    Option(String),
}

#[derive(Default)]
pub struct Survey {
    pub tables: Vec<Table>,
    /// The name that each of those has in SQL, and so in a dump.
    pub(super) names_in_sql: Vec<String>,
    pub server: String,
    pub creation: String,
    pub(super) dump_options: Vec<String>,
    /// Changes with the schema and the counts, and where `is_exact` with any row.
    pub fingerprint: String,
    pub(super) is_exact: bool,
}

impl Server {
    /// A row that is none of `Row` only goes into the fingerprint.
    pub fn survey(&self, max_bytes: u64) -> Result<Survey> {
        let (mut survey, mut hasher, mut bytes) = (Survey::default(), blake3::Hasher::new(), 0);
        for line in self.ask(Within::Database, self.driver().listing_query())? {
            match serde_json::from_str(&line) {
                Ok(Row::Table(in_sql, name, rows, size)) => {
                    // The estimates drift by themselves.
                    hasher.update(in_sql.as_bytes());
                    bytes += size;
                    survey.names_in_sql.push(in_sql);
                    survey.tables.push(Table {
                        name,
                        rows,
                        ..Table::default()
                    });
                    continue;
                }
                Ok(Row::Column(table, column)) => {
                    let at = survey.names_in_sql.iter().position(|name| *name == table);
                    at.into_iter()
                        .for_each(|at| survey.tables[at].columns.push(column.clone()));
                }
                Ok(Row::Server(identity)) => survey.server = identity,
                Ok(Row::Creation(options)) => survey.creation = options,
                Ok(Row::Option(option)) => survey.dump_options.push(option),
                Ok(Row::Count(_)) | Err(_) => {}
            }
            hasher.update(line.as_bytes());
        }
        // On disk a table takes more than in a dump.
        survey.is_exact = bytes / 2 < max_bytes;
        let limit = (!survey.is_exact).then_some(MAX_COUNTED);
        let counting = |table: &String| self.driver().counting_query(table, limit);
        let counting = Vec::from_iter(survey.names_in_sql.iter().map(counting)).join(";\n");
        let lines = match counting.is_empty() {
            true => Vec::new(),
            false => self.ask(Within::Database, &counting)?,
        };
        let mut counts = lines
            .iter()
            .filter_map(|line| match serde_json::from_str(line) {
                Ok(Row::Count(count)) => Some(count),
                _ => None,
            });
        for table in &mut survey.tables {
            let count = counts.next().context("its server left a table uncounted")?;
            table.rows = if Some(count) == limit {
                table.rows.max(count)
            } else {
                count
            };
        }
        survey.fingerprint = hasher
            .update(lines.join("\n").as_bytes())
            .finalize()
            .to_string();
        Ok(survey)
    }
}
