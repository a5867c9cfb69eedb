//! The other work trees that this one's sessions have reached. A turn, a call and a restore have one name in all of them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use crate::base::stamp::FileTime;
use crate::base::text;

impl Store {
    /// `turn_began` is the time of the turn in which it was reached.
    pub fn note_visit(&self, root: &Path, turn_began: FileTime) -> Result<()> {
        let sql = "INSERT INTO visits VALUES (?1, ?2) ON CONFLICT DO UPDATE SET time = ?2 WHERE time < ?2";
        self.run(sql, (text::from_os(root), turn_began))
    }

    /// Those that a turn has reached which began at `time` or later, and that have a history.
    pub fn visited_since(&self, time: FileTime) -> Result<Vec<PathBuf>> {
        let sql = "SELECT root FROM visits WHERE time >= ? ORDER BY root";
        let mut roots = self.rows(sql, [time], |row| {
            Ok(text::to_path(&row.get::<_, String>(0)?))
        })?;
        roots.retain(|root| super::exists(root));
        Ok(roots)
    }
}
