//! How the history's nouns lie in SQLite's columns.

use std::path::Path;

use rusqlite::ToSql;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::base::text;
use crate::net::model::Subject;

/// A value as JSON. A variant that holds nothing goes without its quotes, so that a query can name it.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        json.trim_matches('"').to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let json = value.as_str()?;
        let parsed = match json.starts_with('{') {
            true => serde_json::from_str(json),
            false => T::deserialize(json.into_deserializer()),
        };
        parsed.map(Json).map_err(FromSqlError::other)
    }
}

pub fn json<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    row.get::<_, Json<T>>(column).map(|json| json.0)
}

impl ToSql for Subject {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        String::from(self.clone()).to_sql(column)
    }
}

impl FromSql for Subject {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        String::column_result(value).map(Subject::from)
    }
}

/// The bounds between which the keys of all that lies below `dir` sort.
pub fn range_below(prefix: &str, dir: &Path) -> (String, String) {
    let dir = text::from_os(dir);
    let dir = dir.trim_end_matches('/');
    (format!("{prefix}{dir}/"), format!("{prefix}{dir}0"))
}
