//! The chain of operations, and their changes.

use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::{Params, Row, params};

use super::Store;
use super::values::{Json, json, range_below};
use crate::base::stamp::{self, FileTime};
use crate::base::text;
use crate::net::intent::Intent;
use crate::net::model::{
    Author, Change, ChangeId, Kind, Operation, OperationId, Standing, State, Status, Subject,
};

const OPERATION: &str =
    "SELECT id, name, kind, status, turn, session, label, time, intent FROM operations";
const CHANGE: &str = "SELECT changes.id, operation, subject, before, after, author, judgement, standing FROM changes";
const WITH_OPERATION: &str = "JOIN operations ON operations.id = operation";
const FOUND_GONE: &str =
    "standing = 'takenback' AND kind = 'call' AND subject NOT GLOB 'folder:*' AND NOT EXISTS (
    SELECT 1 FROM changes AS written INDEXED BY of_subject
    WHERE written.subject = changes.subject AND written.operation = changes.taken_back_by)";

/// How long the state before a change is kept when room runs out, from the first to go to the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retention {
    WithinTurn = 1,
    BeforeTurn,
    /// The last copy of something that was lost, or that a restore wrote over.
    LastCopy,
}

pub struct NewOperation<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub session: &'a str,
    pub label: &'a str,
    /// `None` where it starts a turn, or belongs to none.
    pub turn: Option<OperationId>,
    /// For a call or a restore, which is open until it ends.
    pub intent: Option<&'a Intent>,
}

pub fn fresh_name() -> String {
    format!(
        "{:.8}",
        text::sha256(format!("{} {}", stamp::now(), std::process::id()))
    )
}

fn operation(row: &Row) -> rusqlite::Result<Operation> {
    Ok(Operation {
        id: row.get(0)?,
        name: row.get(1)?,
        kind: json(row, 2)?,
        status: json(row, 3)?,
        turn: row.get(4)?,
        session: row.get(5)?,
        label: row.get(6)?,
        time: row.get(7)?,
    })
}

fn change(row: &Row) -> rusqlite::Result<Change> {
    Ok(Change {
        id: row.get(0)?,
        operation: row.get(1)?,
        subject: row.get(2)?,
        before: json(row, 3)?,
        after: json(row, 4)?,
        author: json(row, 5)?,
        judgement: json(row, 6)?,
        standing: json(row, 7)?,
    })
}

impl Store {
    pub fn append(&self, new: NewOperation) -> Result<Operation> {
        let time = stamp::now();
        let status = new.intent.map_or(Status::Ended, |_| Status::Open);
        self.run(
            "INSERT INTO operations (name, kind, status, turn, session, label, time, call_key, intent)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                new.name,
                Json(new.kind),
                Json(status),
                new.turn,
                new.session,
                new.label,
                time,
                new.intent.map(|intent| &intent.key),
                new.intent.map(Json),
            ],
        )?;
        let id = self.index.last_insert_rowid();
        if new.turn.is_none() {
            self.run("UPDATE operations SET turn = id WHERE id = ?", [id])?;
        }
        Ok(Operation {
            id,
            name: new.name.to_owned(),
            kind: new.kind,
            status,
            turn: new.turn.unwrap_or(id),
            session: new.session.to_owned(),
            label: new.label.to_owned(),
            time,
        })
    }

    /// Gives an operation the time that it had in an earlier release.
    pub fn backdate(&self, id: OperationId, time: FileTime) -> Result<()> {
        self.run("UPDATE operations SET time = ? WHERE id = ?", (time, id))
    }

    pub fn latest_operation(&self) -> Result<OperationId> {
        self.number("SELECT max(id) FROM operations", [])
    }

    fn operation_where(
        &self,
        condition: &str,
        parameters: impl Params,
    ) -> Result<Option<Operation>> {
        self.first(
            &format!("{OPERATION} {condition} LIMIT 1"),
            parameters,
            operation,
        )
    }

    pub fn operation(&self, id: OperationId) -> Result<Operation> {
        let found = self.operation_where("WHERE id = ?", [id])?;
        found.context("the history has lost an operation")
    }

    pub fn operation_named(&self, name: &str) -> Result<Option<Operation>> {
        self.operation_where("WHERE name = ? ORDER BY id DESC", [name])
    }

    /// The first operation of the session's latest turn.
    pub fn turn_of(&self, session: &str) -> Result<Option<Operation>> {
        let condition = "INDEXED BY turns WHERE turn = id AND session = ? ORDER BY id DESC";
        self.operation_where(condition, [session])
    }

    /// The latest turn of any session.
    pub fn latest_turn(&self) -> Result<Option<OperationId>> {
        self.first("SELECT max(turn) FROM operations", [], |row| row.get(0))
            .map(Option::flatten)
    }

    /// The first operation of each turn, newest first.
    pub fn turns(&self) -> Result<Vec<Operation>> {
        let sql = format!("{OPERATION} INDEXED BY turns WHERE turn = id ORDER BY time DESC");
        self.rows(&sql, [], operation)
    }

    /// Those of a turn's operations that changed something.
    pub fn operations_in(&self, turn: OperationId) -> Result<Vec<Operation>> {
        let has_changes = "EXISTS (SELECT 1 FROM changes WHERE operation = operations.id)";
        self.rows(
            &format!("{OPERATION} WHERE turn = ? AND {has_changes}"),
            [turn],
            operation,
        )
    }

    /// Every operation with a loss, and the latest `others` that changed something.
    pub fn notable_operations(&self, others: usize) -> Result<Vec<Operation>> {
        let sql = format!(
            "{OPERATION} WHERE id IN (SELECT operation FROM changes WHERE is_loss)
                OR id IN (SELECT DISTINCT operation FROM changes ORDER BY operation DESC LIMIT ?)"
        );
        self.rows(&sql, [others as i64], operation)
    }

    /// The latest undo or rewind that has not been taken back.
    pub fn latest_restore(&self) -> Result<Option<Operation>> {
        let stands =
            "SELECT 1 FROM changes WHERE operation = operations.id AND standing = 'stands'";
        let condition = format!("WHERE kind = 'restore' AND EXISTS ({stands}) ORDER BY id DESC");
        self.operation_where(&condition, [])
    }

    /// The calls and restores that have this status, oldest first.
    pub fn unended(&self, status: Status) -> Result<Vec<(Operation, Intent)>> {
        let sql = format!(
            "{OPERATION} INDEXED BY unended WHERE intent IS NOT NULL AND status = ? ORDER BY id"
        );
        self.rows(&sql, [Json(status)], |row| {
            Ok((operation(row)?, json(row, 8)?))
        })
    }

    pub fn unended_call(&self, key: &str) -> Result<Option<(Operation, Intent)>> {
        let sql = format!(
            "{OPERATION} INDEXED BY unended WHERE intent IS NOT NULL
                AND status IN ('open', 'closed', 'abandoned') AND call_key = ? ORDER BY id DESC"
        );
        self.first(&sql, [key], |row| Ok((operation(row)?, json(row, 8)?)))
    }

    /// The sessions with a call that began after `time`, and may still be running though a look has closed it.
    pub fn sessions_busy_since(&self, time: FileTime) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT session FROM operations INDEXED BY unended
            WHERE intent IS NOT NULL AND status = 'closed' AND time > ?";
        self.rows(sql, [time], |row| row.get(0))
    }

    pub fn set_status(&self, id: OperationId, status: Status) -> Result<()> {
        let sql = "UPDATE operations SET status = ?1, ended = ?2, intent = iif(?1 = 'ended', NULL, intent) WHERE id = ?3";
        self.run(sql, (Json(status), stamp::now(), id))
    }

    pub fn keep_open(&self, id: OperationId, intent: &Intent) -> Result<()> {
        self.run(
            "UPDATE operations SET status = 'open', intent = ? WHERE id = ?",
            (Json(intent), id),
        )
    }

    /// Whether a call that began after `time` may still be running.
    pub fn has_unended_call_since(&self, time: FileTime) -> Result<bool> {
        let sql = "SELECT 1 FROM operations INDEXED BY unended
            WHERE intent IS NOT NULL AND status IN ('open', 'closed') AND kind = 'call' AND time > ?";
        Ok(self.number(sql, [time])? == 1)
    }

    pub fn abandon_calls_of(&self, session: &str) -> Result<()> {
        let sql = "UPDATE operations INDEXED BY unended SET status = 'abandoned'
            WHERE intent IS NOT NULL AND status IN ('open', 'closed') AND session = ?";
        self.run(sql, [session])
    }

    pub fn was_a_call_running(&self, session: &str, time: FileTime) -> Result<bool> {
        // Of the calls that began before that time, only the last few can have lasted until then.
        let sql = "SELECT count(*) FROM (SELECT kind, ended FROM operations WHERE session = ?1 AND time <= ?2 + ?3
            ORDER BY time DESC LIMIT 32) WHERE kind = 'call' AND ended >= ?2";
        Ok(self.number(sql, (session, time, stamp::TICK))? > 0)
    }

    /// `before_owner` is the session that had a claim on the state before.
    pub fn add_change(
        &self,
        change: &Change,
        retention: Retention,
        before_owner: Option<&str>,
    ) -> Result<()> {
        let loss = change.judgement.loss.as_ref();
        self.run(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                change.operation,
                change.subject,
                stamp::now(),
                Json(change.author),
                Json(change.standing),
                loss.is_some(),
                loss.is_some_and(|loss| loss.is_news),
                retention as u8,
                change.before.object(),
                before_owner,
                Json(&change.judgement),
                Json(&change.before),
                Json(&change.after),
            ],
        )
    }

    fn changes_where(&self, condition: &str, parameters: impl Params) -> Result<Vec<Change>> {
        self.rows(&format!("{CHANGE} {condition}"), parameters, change)
    }

    pub fn change(&self, id: ChangeId) -> Result<Change> {
        self.changes_where("WHERE id = ?", [id])?
            .pop()
            .context("the history has just been pruned; try again")
    }

    pub fn all_changes(&self) -> Result<Vec<Change>> {
        self.changes_where("", [])
    }

    pub fn changes_of(&self, operation: OperationId) -> Result<Vec<Change>> {
        self.changes_where("WHERE operation = ? ORDER BY id", [operation])
    }

    /// What the calls of a turn changed.
    pub fn changes_by_calls_in(&self, turn: OperationId) -> Result<Vec<Change>> {
        let condition =
            format!("{WITH_OPERATION} WHERE turn = ? AND kind = 'call' ORDER BY changes.id");
        self.changes_where(&condition, [turn])
    }

    pub fn changes_by_calls_of(&self, session: &str, subjects: &str) -> Result<Vec<Change>> {
        let condition =
            format!("{WITH_OPERATION} WHERE session = ? AND kind = 'call' AND subject GLOB ?");
        self.changes_where(&condition, [session, subjects])
    }

    /// The restores for which `changes_found_gone_by` has any.
    pub fn restores_with_changes_found_gone(&self) -> Result<Vec<OperationId>> {
        let sql = format!(
            "SELECT DISTINCT taken_back_by FROM changes {WITH_OPERATION} WHERE {FOUND_GONE}"
        );
        self.rows(&sql, [], |row| row.get(0))
    }

    /// The changes of calls that a restore has counted as taken back without writing their subject.
    pub fn changes_found_gone_by(&self, restore: OperationId) -> Result<Vec<Change>> {
        self.changes_where(
            &format!("{WITH_OPERATION} WHERE {FOUND_GONE} AND taken_back_by = ?"),
            [restore],
        )
    }

    /// What was found between calls since an operation began.
    pub fn changes_between_calls_since(&self, operation: OperationId) -> Result<Vec<Change>> {
        let condition = format!("{WITH_OPERATION} WHERE operations.id > ? AND kind = 'between'");
        self.changes_where(&condition, [operation])
    }

    pub fn changes_to(&self, subject: &Subject) -> Result<Vec<Change>> {
        self.changes_where("WHERE subject = ? ORDER BY id", [subject])
    }

    pub fn last_change_to(&self, subject: &Subject) -> Result<Option<Change>> {
        Ok(self
            .changes_where("WHERE subject = ? ORDER BY id DESC LIMIT 1", [subject])?
            .pop())
    }

    /// The files at and below `path` that have ever changed.
    pub fn changed_files(&self, path: &Path) -> Result<Vec<Subject>> {
        let (from, to) = range_below("file:", path);
        let sql = "SELECT DISTINCT subject FROM changes WHERE subject = ? OR (subject >= ? AND subject < ?)";
        self.rows(sql, (Subject::File(path.to_owned()), from, to), |row| {
            row.get(0)
        })
    }

    /// Whether the history has, or has had, a file at or below `path`.
    pub fn knows(&self, path: &Path) -> Result<bool> {
        Ok(self.file(path)?.is_some()
            || self.folder(path)?.is_some()
            || !self.changed_files(path)?.is_empty())
    }

    /// Every file that has ever changed.
    pub fn all_changed_files(&self) -> Result<Vec<Subject>> {
        self.rows(
            "SELECT DISTINCT subject FROM changes WHERE subject GLOB 'file:*'",
            [],
            |row| row.get(0),
        )
    }

    /// The losses that calls have caused and that have not been taken back, the latest first. A call that belongs to no
    /// turn has come over from an earlier release, and was recorded later than it ran.
    pub fn losses(&self) -> Result<Vec<Change>> {
        let condition = format!(
            "INDEXED BY losses {WITH_OPERATION} WHERE is_loss AND standing != 'takenback' AND kind = 'call'
                ORDER BY iif(turn = operation, time, recorded) DESC, changes.id DESC"
        );
        self.changes_where(&condition, [])
    }

    /// The untold losses of a session's calls, and of any call that began before `others_until`. They are returned
    /// only once.
    pub fn take_news(&self, session: &str, others_until: FileTime) -> Result<Vec<Change>> {
        let condition = format!(
            "INDEXED BY losses {WITH_OPERATION} WHERE is_loss AND is_untold = 1 AND kind = 'call'
                AND (session = ? OR time < ?) ORDER BY changes.id"
        );
        let mut news = self.changes_where(&condition, (session, others_until))?;
        for change in &news {
            self.run("UPDATE changes SET is_untold = 0 WHERE id = ?", [change.id])?;
        }
        news.retain(|change| change.standing == Standing::Stands);
        Ok(news)
    }

    /// Whether a file that was not this session's alone has had this content.
    pub fn has_been_anothers(&self, object: &str, session: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM changes WHERE before_object = ? AND before_owner IS NOT ? LIMIT 1";
        Ok(self.number(sql, [object, session])? == 1)
    }

    /// Hands a change to a call that turns out to have been running when it was made.
    pub fn hand_over(&self, change: ChangeId, call: OperationId) -> Result<()> {
        let sql = "UPDATE changes SET operation = ?, author = ? WHERE id = ?";
        self.run(sql, (call, Json(Author::Unsure), change))
    }

    /// For a file whose copy was made after its change was recorded.
    pub fn complete_change(&self, change: ChangeId, after: &State) -> Result<()> {
        self.run(
            "UPDATE changes SET after = ? WHERE id = ?",
            (Json(after), change),
        )
    }

    pub fn set_standing(
        &self,
        change: ChangeId,
        standing: Standing,
        by: OperationId,
    ) -> Result<()> {
        let sql = "UPDATE changes SET standing = ?, taken_back_by = ? WHERE id = ?";
        self.run(sql, (Json(standing), by, change))
    }

    /// The changes that a restore took back, to one subject or to all, stand again.
    pub fn reinstate(&self, restore: OperationId, subject: Option<&Subject>) -> Result<()> {
        let update =
            "UPDATE changes SET standing = 'stands', taken_back_by = NULL WHERE taken_back_by = ?";
        match subject {
            Some(subject) => self.run(&format!("{update} AND subject = ?"), (restore, subject)),
            None => self.run(update, [restore]),
        }
    }
}
