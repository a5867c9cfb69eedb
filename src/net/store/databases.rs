//! The latest state of each database on a server.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Row, params};

use super::Store;
use super::values::{Json, json};
use crate::base::stamp::FileTime;
use crate::net::model::{State, Subject};

pub struct Tracked {
    /// `None` until it has been seen.
    pub state: Option<State>,
    /// When the look began that has last changed this row.
    pub seen_at: FileTime,
    pub is_in_sight: bool,
    /// For the next look.
    pub notes: String,
}

impl Store {
    pub fn databases(&self) -> Result<BTreeMap<Subject, Tracked>> {
        let read = |row: &Row| {
            let tracked = Tracked {
                state: row
                    .get::<_, Option<String>>(1)?
                    .map(|_| json(row, 1))
                    .transpose()?,
                seen_at: row.get(2)?,
                is_in_sight: row.get(3)?,
                notes: row.get(4)?,
            };
            Ok((row.get(0)?, tracked))
        };
        let sql = "SELECT subject, state, seen_at, is_in_sight, notes FROM databases";
        Ok(BTreeMap::from_iter(self.rows(sql, [], read)?))
    }

    pub fn put_database(&self, subject: &Subject, tracked: &Tracked) -> Result<()> {
        let state = tracked.state.as_ref();
        self.run(
            "INSERT OR REPLACE INTO databases VALUES (?, ?, ?, ?, ?, ?)",
            params![
                subject,
                state.map(Json),
                state.and_then(State::object),
                tracked.seen_at,
                tracked.is_in_sight,
                tracked.notes,
            ],
        )
    }
}
