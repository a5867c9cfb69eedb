//! Keeps the store within its limits. States within a turn go first, then the oldest turns, and the last copy of
//! something lost goes last. No project's hook ever removes another project's losses before their time.

use anyhow::Result;

use super::chain::Retention;
use super::latest::Rank;
use super::{Fact, Store};
use crate::base::stamp::{self, FileTime, SECOND};
use crate::net::model::Status;
use crate::policy::file::NetSettings;

const DAY: FileTime = 86_400 * SECOND;
const TIDYING_INTERVAL: FileTime = 600 * SECOND;
/// Pruning reads every change, so it frees this part of the limit, and is not due again at once.
const SLACK: i64 = 8;
/// Each batch is recorded on its own, so a hook that is killed has still made progress.
const BATCH: usize = 500;
/// About what a change takes in the index.
const BYTES_OF_A_CHANGE: i64 = 400;

/// A condition on the files: no change names this one, and no call is under way.
const UNMENTIONED: &str = "NOT EXISTS (SELECT 1 FROM changes WHERE subject = 'file:' || folder || '/' || name)
    AND NOT EXISTS (SELECT 1 FROM operations INDEXED BY unended WHERE intent IS NOT NULL AND status IN ('open', 'closed'))";

fn clamped(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

impl Store {
    /// What the history takes without its clones.
    pub fn size(&self) -> Result<i64> {
        let pages =
            self.number("PRAGMA page_count", [])? - self.number("PRAGMA freelist_count", [])?;
        Ok(pages * self.number("PRAGMA page_size", [])? + self.count(Fact::ChunkBytes)?)
    }

    /// The most that the clones can take. One takes room only once its file has changed, and the disk does not say how much.
    pub fn size_of_clones(&self) -> Result<i64> {
        let sql = "SELECT sum(size) FROM clones WHERE EXISTS (SELECT 1 FROM changes WHERE before_object = clones.id)";
        self.number(sql, [])
    }

    /// Clones have a limit of their own, since a single one may outweigh all other copies. For the same reason the
    /// one that is worth most stays.
    pub fn prune_clones(&self, limits: &NetSettings) -> Result<()> {
        let is_too_large = || anyhow::Ok(self.size_of_clones()? > clamped(limits.store_bytes()));
        if !is_too_large()? {
            return Ok(());
        }
        self.write(|| {
            let mut spare = self.spare_in("clones", Retention::LastCopy as u8)?;
            spare.pop();
            for clone in spare {
                if is_too_large()? {
                    self.remove_object(&clone)?;
                }
            }
            Ok(())
        })
    }

    /// The objects of a table that no file has as its only copy now, up to this retention, and those that are worth least
    /// first. The latest loss is never among them, whatever its size.
    fn spare_in(&self, table: &str, max_retention: u8) -> Result<Vec<String>> {
        let latest_loss = self.losses()?.first().map_or(-1, |loss| loss.operation);
        let sql = format!(
            "SELECT held.id FROM {table} AS held LEFT JOIN changes ON before_object = held.id
            WHERE held.id NOT IN (
                SELECT object FROM files INDEXED BY unsaved WHERE holding > 0 AND object IS NOT NULL
                UNION ALL SELECT object FROM databases WHERE object IS NOT NULL)
            GROUP BY held.id HAVING coalesce(max(retention), 0) <= ?1 AND max(operation IS ?2) = 0
            ORDER BY coalesce(max(retention), 0), max(changes.id)"
        );
        self.rows(&sql, (max_retention, latest_loss), |row| row.get(0))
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
        let mut others = Vec::new();
        for other in super::all().filter(|other| other.root != self.root) {
            if other.is_past_its_days().unwrap_or(false) {
                let dir = other.dir.clone();
                drop(other);
                let _ = std::fs::remove_dir_all(dir);
            } else if other.size().is_ok() {
                others.push(other);
            }
        }
        self.expire()?;
        let mut stores: Vec<_> = others.iter().chain([self]).collect();
        let total = |stores: &[&Store]| {
            stores
                .iter()
                .map(|store| store.size().unwrap_or(0))
                .sum::<i64>()
        };
        if total(&stores) > limit {
            for retention in [Retention::WithinTurn, Retention::BeforeTurn] {
                // The project that takes the most gives first.
                stores.sort_by_cached_key(|store| std::cmp::Reverse(store.size().unwrap_or(0)));
                for store in &stores {
                    // A project's policy binds no other project to a lower limit than its own.
                    let limit = limit.max(store.count(Fact::StoreBytes)?);
                    let excess = total(&stores) - (limit - limit / SLACK);
                    if excess > 0 {
                        let _ = store.thin(retention, store.size()? - excess);
                    }
                }
            }
        }
        let others_size = total(&stores) - self.size()?;
        if self.size()? > limit {
            self.remove_objects(Retention::LastCopy as u8, limit)?;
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
            self.write(|| self.forget_what_is_outside())?;
            self.remove_objects(0, 0)?;
        }
        self.write(|| {
            for unused in self.spare_in("clones", 0)? {
                self.remove_object(&unused)?;
            }
            self.remove_strays()
        })
    }

    /// A file outside the work tree is followed only for as long as a change or a call mentions it. The home's settings
    /// always are.
    fn forget_what_is_outside(&self) -> Result<()> {
        let (setting, cutoff) = (Rank::Setting as u8, self.cutoff()?);
        let sql = format!(
            "DELETE FROM files WHERE folder NOT IN (SELECT path FROM folders) AND rank != ? AND {UNMENTIONED}"
        );
        self.run(&sql, [setting])?;
        self.forget_fact(Fact::HomeDigest)?;
        self.run(
            "DELETE FROM databases WHERE NOT is_in_sight AND seen_at < ?",
            [cutoff],
        )?;
        self.run("DELETE FROM visits WHERE time < ?", [cutoff - DAY])
    }

    /// Lets go of the copies of what calls were handed and have left unchanged.
    pub fn forget_handed_files(&self) -> Result<()> {
        let sql = format!(
            "DELETE FROM files INDEXED BY unsaved WHERE holding > 0 AND rank = ? AND {UNMENTIONED}"
        );
        self.run(&sql, [Rank::Outside as u8])
    }

    /// Shrinks toward `target` bytes without touching a loss.
    fn thin(&self, up_to: Retention, target: i64) -> Result<()> {
        self.remove_objects(up_to as u8, target)?;
        let last_copy = Retention::LastCopy as u8;
        // The record itself is worth its room, unless it takes a good part of the limit.
        let is_record_large = || {
            let changes = self.number(
                "SELECT count(*) FROM changes WHERE retention < ?",
                [last_copy],
            )?;
            anyhow::Ok(changes * BYTES_OF_A_CHANGE > self.count(Fact::StoreBytes)? / SLACK)
        };
        while up_to == Retention::BeforeTurn && self.size()? > target && is_record_large()? {
            self.write(|| {
                let oldest = "SELECT turn FROM changes JOIN operations ON operations.id = operation
                    WHERE retention < ? ORDER BY changes.id LIMIT 1";
                let turn = self.number(oldest, [last_copy])?;
                let sql = "DELETE FROM changes WHERE retention < ? AND operation IN (SELECT id FROM operations WHERE turn = ?)";
                self.run(sql, (last_copy, turn))?;
                self.set_status(turn, Status::Thinned)?;
                self.release_pages()
            })?;
        }
        Ok(())
    }

    /// Removes objects up to this retention, the least first, until the store has shrunk to `target` bytes.
    fn remove_objects(&self, max_retention: u8, target: i64) -> Result<()> {
        let mut is_done = false;
        while !is_done {
            is_done = self.write(|| {
                let spare = self.spare_in("objects", max_retention)?;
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
