//! Keeps the store within its limits. States within a turn go first, then the oldest turns, and the last copy of
//! something lost goes last. No project's hook ever removes another project's losses before their time.

use anyhow::Result;

use super::chain::Worth;
use super::{Fact, Store};
use crate::base::stamp::{self, FileTime, SECOND};
use crate::policy::file::NetSettings;

const DAY: FileTime = 86_400 * SECOND;
const TIDYING_INTERVAL: FileTime = 600 * SECOND;
/// Pruning reads every change, so it frees this part of the limit, and is not due again at once.
const SLACK: i64 = 8;
/// Each batch is recorded on its own, so a hook that is killed has still made progress.
const BATCH: usize = 500;
/// The objects that no file has as its only copy now, with the worth and the time of their best use.
const SPARE_OBJECTS: &str = "
    SELECT all_objects.id FROM (SELECT id FROM objects UNION ALL SELECT id FROM clones) AS all_objects
    LEFT JOIN changes ON before_object = all_objects.id
    WHERE all_objects.id NOT IN (
        SELECT object FROM files INDEXED BY unsaved WHERE holding > 0 AND object IS NOT NULL)
    GROUP BY all_objects.id HAVING coalesce(max(worth), 0) <= ?1 AND max(operation IS ?2) = 0
    ORDER BY coalesce(max(worth), 0), max(changes.id)";

fn clamped(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

impl Store {
    /// A clone takes room only once its file has changed.
    pub fn size(&self) -> Result<i64> {
        let pages =
            self.number("PRAGMA page_count", [])? - self.number("PRAGMA freelist_count", [])?;
        let clones = "SELECT sum(size) FROM clones WHERE EXISTS (SELECT 1 FROM changes WHERE before_object = clones.id)";
        Ok(pages * self.number("PRAGMA page_size", [])?
            + self.count(Fact::ChunkBytes)?
            + self.number(clones, [])?)
    }

    /// Whether the limit or the time calls for `prune`.
    pub fn is_pruning_due(&self, limits: &NetSettings) -> Result<bool> {
        let (size, limit) = (self.size()?, clamped(limits.store_bytes()));
        let is_too_large = size + self.count(Fact::OthersBytes)? > limit;
        Ok(
            (is_too_large && size > self.count(Fact::PruneAbove)?)
                || self.is_tidying_due(limits)?,
        )
    }

    fn is_tidying_due(&self, limits: &NetSettings) -> Result<bool> {
        Ok(
            (stamp::now() - self.count(Fact::TidiedAt)?).abs() > TIDYING_INTERVAL
                || self.count(Fact::Days)? != clamped(limits.days())
                || self.count(Fact::StoreBytes)? != clamped(limits.store_bytes()),
        )
    }

    pub fn prune(&self, limits: &NetSettings) -> Result<()> {
        let limit = clamped(limits.store_bytes());
        self.write(|| {
            self.set_fact(Fact::Days, clamped(limits.days()))?;
            self.set_fact(Fact::StoreBytes, limit)
        })?;
        let mut stores = Vec::new();
        for other in super::all().filter(|other| other.root != self.root) {
            if other.is_past_its_days().unwrap_or(false) {
                let dir = other.dir.clone();
                drop(other);
                let _ = std::fs::remove_dir_all(dir);
            } else if let Ok(size) = other.size() {
                stores.push((other.count(Fact::LookedAt)?, size, other));
            }
        }
        self.expire()?;
        let mut others_size: i64 = stores.iter().map(|(_, size, _)| size).sum();
        stores.sort_by_key(|(looked_at, ..)| *looked_at);
        for (_, size, other) in &stores {
            // A project's policy binds no other project to a lower limit than its own.
            let limit = limit.max(other.count(Fact::StoreBytes)?);
            let rest = others_size - size + self.size()?;
            if rest + size > limit && other.thin(limit - limit / SLACK - rest).is_ok() {
                others_size += other.size()? - size;
            }
        }
        if self.size()? + others_size > limit {
            self.thin(limit - limit / SLACK - others_size)?;
        }
        if self.size()? > limit {
            self.remove_objects(Worth::LastCopy as u8, limit)?;
        }
        self.write(|| {
            self.set_fact(Fact::OthersBytes, others_size)?;
            self.set_fact(
                Fact::PruneAbove,
                self.size()?.saturating_add(limit / SLACK / 2),
            )?;
            self.set_fact(Fact::TidiedAt, stamp::now())
        })
    }

    fn cutoff(&self) -> Result<FileTime> {
        let days = self
            .fact(Fact::Days)?
            .unwrap_or(clamped(NetSettings::default().days()));
        Ok(stamp::now().saturating_sub(DAY.saturating_mul(days)))
    }

    /// Whether nothing has happened in this work tree for as long as its own policy keeps anything.
    fn is_past_its_days(&self) -> Result<bool> {
        let last_change =
            self.number("SELECT recorded FROM changes ORDER BY id DESC LIMIT 1", [])?;
        let last_operation =
            self.number("SELECT time FROM operations ORDER BY id DESC LIMIT 1", [])?;
        let last_use = last_change
            .max(last_operation)
            .max(self.count(Fact::LookedAt)?);
        Ok(last_use > 0 && last_use < self.cutoff()? - DAY)
    }

    /// Forgets the turns in which nothing has been recorded since the cutoff.
    fn expire(&self) -> Result<()> {
        let sql = "SELECT id FROM operations AS first INDEXED BY turns WHERE turn = id AND time < ?1 AND NOT EXISTS (
            SELECT 1 FROM operations LEFT JOIN changes ON operation = operations.id
            WHERE turn = first.id AND (time >= ?1 OR recorded >= ?1))";
        let turns: Vec<i64> = self.rows(sql, [self.cutoff()?], |row| row.get(0))?;
        for turn in &turns {
            self.write(|| {
                self.run("DELETE FROM changes WHERE operation IN (SELECT id FROM operations WHERE turn = ?)", [turn])?;
                self.run("DELETE FROM operations WHERE turn = ?", [turn])
            })?;
        }
        if !turns.is_empty() {
            self.write(|| self.forget_files_outside())?;
            self.remove_objects(0, 0)?;
        }
        self.write(|| self.remove_strays())
    }

    /// A file outside the work tree is followed only for as long as a change or a call mentions it.
    fn forget_files_outside(&self) -> Result<()> {
        let sql = "DELETE FROM files WHERE folder NOT IN (SELECT path FROM folders)
            AND NOT EXISTS (SELECT 1 FROM changes WHERE subject = 'file:' || folder || '/' || name)
            AND NOT EXISTS (SELECT 1 FROM operations WHERE intent IS NOT NULL AND status IN ('open', 'closed'))";
        self.run(sql, [])
    }

    /// Shrinks toward `target` bytes without touching a loss.
    fn thin(&self, target: i64) -> Result<()> {
        self.remove_objects(Worth::BeforeTurn as u8, target)?;
        // The record itself is worth its room, unless it takes a good part of the limit.
        let record_bytes = || self.number("SELECT count(*) * 400 FROM changes WHERE worth < 3", []);
        while self.size()? > target && record_bytes()? > self.count(Fact::StoreBytes)? / SLACK {
            let sql = "DELETE FROM changes WHERE worth < 3 AND operation IN (SELECT id FROM operations WHERE turn = (
                SELECT turn FROM changes JOIN operations ON operations.id = operation WHERE worth < 3
                ORDER BY changes.id LIMIT 1))";
            self.write(|| self.run(sql, []).and_then(|()| self.release_pages()))?;
        }
        Ok(())
    }

    /// Removes objects up to this worth, the least first, until the store has shrunk to `target` bytes. The latest
    /// loss stays, whatever its size.
    fn remove_objects(&self, max_worth: u8, target: i64) -> Result<()> {
        let mut is_done = false;
        while !is_done {
            is_done = self.write(|| {
                let latest_loss = self.losses()?.first().map_or(-1, |loss| loss.operation);
                let spare: Vec<String> =
                    self.rows(SPARE_OBJECTS, (max_worth, latest_loss), |row| row.get(0))?;
                // The list is made anew for each batch, since a look may have come to need an object meanwhile.
                let batch = BATCH.max(spare.len() / 4);
                for object in spare.iter().take(batch) {
                    if self.size()? <= target {
                        break;
                    }
                    self.remove_object(object)?;
                }
                self.release_pages()?;
                Ok(spare.len() <= batch || self.size()? <= target)
            })?;
        }
        Ok(())
    }

    fn release_pages(&self) -> Result<()> {
        self.rows("PRAGMA incremental_vacuum", [], |_| Ok(()))
            .map(drop)
    }
}
