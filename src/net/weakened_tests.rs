//! The tests that some changes removed or skipped.

use std::collections::HashSet;

use super::model::{Change, Standing, Subject};
use super::subjects::file::Contents;
use super::survival::Survival;
use super::turns;
use crate::base::test_cases::{self, TestCase};
use crate::base::{file_names, text};

/// A turn that changes more test files than this is a codemod or a merge.
const MAX_FILES: usize = 500;

/// Each as "name in file".
#[derive(Default)]
pub struct WeakenedTests {
    pub removed: Vec<String>,
    pub skipped: Vec<String>,
}

impl WeakenedTests {
    /// A test that has moved to another file, or has only been renamed, is still there.
    pub fn by(contents: Contents, changes: &[Change]) -> Self {
        // What a switch, a pull or a stash does to the files is nobody's edit.
        let moves = changes
            .iter()
            .filter(|change| change.subject.path().is_none());
        let (commits, switches): (Vec<_>, Vec<_>) =
            moves.partition(|it| !it.judgement.commits_made.is_empty());
        let mut switching: HashSet<_> = switches.iter().map(|change| change.operation).collect();
        switching.retain(|operation| commits.iter().all(|change| change.operation != *operation));
        let edits = changes.iter().filter(|change| {
            change.standing != Standing::TakenBack
                && !switching.contains(&change.operation)
                && may_hold_tests(contents, change)
        });

        let (mut before, mut after) = (Vec::new(), Vec::new());
        for thread in turns::threads(contents, edits).iter().take(MAX_FILES) {
            let Some(path) = thread.subject.path() else {
                continue;
            };
            let tests = |state| {
                Some(test_cases::all_in(&String::from_utf8_lossy(
                    &contents.bytes(path, state)?,
                )))
            };
            if let Some((old, new)) = tests(thread.before()).zip(tests(thread.after())) {
                before.extend(old.into_iter().map(|test| (path, test)));
                after.extend(new.into_iter().map(|test| (path, test)));
            }
        }
        let old_tests: HashSet<_> = before
            .iter()
            .map(|(path, test)| (*path, &test.name))
            .collect();
        let new_tests = after
            .iter()
            .filter(|(path, test)| !old_tests.contains(&(*path, &test.name)));
        let new_tests: Vec<_> = new_tests.map(|(_, test)| test).collect();
        let mut weakened = Self::default();
        for (path, old) in &before {
            let in_place = after
                .iter()
                .filter(|(file, test)| file == path && test.name == old.name);
            let in_place = in_place
                .map(|(_, test)| test)
                .min_by_key(|test| test.is_skipped);
            let moved = || new_tests.iter().copied().find(|new| new.name == old.name);
            let renamed = || {
                new_tests
                    .iter()
                    .copied()
                    .find(|new| has_same_body(old, new))
            };
            let name = || {
                text::excerpt(
                    &format!("{} in {}", old.name, contents.world.show(path)),
                    200,
                )
            };
            match in_place.or_else(moved).or_else(renamed) {
                None => weakened.removed.push(name()),
                Some(new) if new.is_skipped && !old.is_skipped => weakened.skipped.push(name()),
                Some(_) => {}
            }
        }
        weakened
    }
}

fn may_hold_tests(contents: Contents, change: &Change) -> bool {
    let Subject::File(path) = &change.subject else {
        return false;
    };
    path.strip_prefix(&contents.store.root)
        .map(text::from_os)
        .is_ok_and(|relative| {
            (file_names::is_test_file(&relative) && !file_names::is_snapshot(&relative))
                || relative.ends_with(".rs")
        })
}

fn has_same_body(old: &TestCase, new: &TestCase) -> bool {
    let survival = Survival::of(b"", old.body.as_bytes(), new.body.as_bytes());
    survival.lost() * 4 <= survival.kept
}
