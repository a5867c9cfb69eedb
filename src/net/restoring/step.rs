//! What a restore does with one subject.

use crate::base::stamp::Stamp;
use crate::net::model::{ChangeId, FileState, State, Subject};

pub struct Step {
    pub subject: Subject,
    pub now: State,
    /// A file's stamp when it was saved.
    pub stamp: Option<Stamp>,
    pub target: State,
    pub course: Course,
    /// The changes that it takes back.
    pub changes: Vec<ChangeId>,
    /// What the file held after each of them.
    pub stages: Vec<FileState>,
    /// The rows that a database has gained since the last of them, in words.
    pub newer_rows: Vec<String>,
    /// The first of them moved it in from where the net does not see.
    pub was_brought_in: bool,
    /// Someone other than the session may have made them.
    pub is_unsure: bool,
}

#[derive(Clone, PartialEq)]
pub enum Course {
    /// It is as it should be already.
    Nothing,
    Restore,
    /// The target keeps changes that are not being taken back.
    Merge,
    /// A later change stands in the way.
    Collides,
    /// The same, and the person has asked to write over it.
    Overwrite,
    /// The same, for a file that an undo would put back only because the call changed it besides causing a loss.
    Spare,
    /// A folder that would go, but that holds something which stays.
    NotEmpty,
    /// It would go, but may be the last holder of something that cannot be put back where it came from.
    Withheld,
    Impossible(String),
}

impl Step {
    pub fn is_carried_out(&self) -> bool {
        matches!(
            self.course,
            Course::Restore | Course::Merge | Course::Overwrite
        )
    }

    pub fn removes(&self) -> bool {
        self.is_carried_out() && self.target == State::Absent
    }
}
