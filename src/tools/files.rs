//! An agent's tools for reading and changing one file.

use std::ops::Range;

use crate::action::{FileChange, Hunk};
use crate::base::bounds::MAX_REPLACED_BYTES;
use crate::base::text::unlines;
use crate::disk::Stream;
use crate::effects::How;
use crate::process::{Destination, Process};

pub fn read(process: &mut Process, path: &str, lines: Range<usize>) {
    let content = process.content(&process.with_home(path));
    process.print(
        content.through(move |text| Some(unlines(text.lines().take(lines.end).skip(lines.start)))),
    );
}

pub fn change(process: &mut Process, change: &FileChange) {
    let path = process.with_home(change.path());
    match change {
        FileChange::Write { content, .. } => write(process, &path, content),
        FileChange::Append { content, .. } => {
            process.write(&path, How::Append, content.clone().into())
        }
        FileChange::Delete { recursion, .. } => process.delete(&path.into(), *recursion),
        FileChange::Move { to, .. } => {
            process.rename(&path, Destination::new(&process.with_home(to)))
        }
        FileChange::Edit { hunks, .. } => {
            let (before, hunks) = (process.content(&path), hunks.clone());
            process.write(
                &path,
                How::Edit,
                Stream::later(move || edited(before.text(), &hunks)),
            );
        }
    }
}

/// Writing a precious file with all its old lines only edits it.
fn write(process: &mut Process, path: &str, content: &str) {
    let is_precious = process
        .path(path)
        .is_some_and(|path| process.world.project.looks_precious(&path));
    let keeps_all = is_precious
        && process
            .read(path)
            .is_some_and(|old| old.lines().all(|line| content.contains(line)));
    process.write(
        path,
        if keeps_all { How::Edit } else { How::Replace },
        content.to_owned().into(),
    );
}

/// A hunk that does not fit is added at the end, so that what it would write is still seen.
fn edited(mut text: String, hunks: &[Hunk]) -> String {
    let mut first_line = 0;
    for hunk in hunks {
        text = match hunk {
            Hunk::Lines { old, new } => replace_lines(&text, old, new, &mut first_line),
            Hunk::First { old, new } | Hunk::Every { old, new }
                if old.is_empty() || !text.contains(old) =>
            {
                text + new
            }
            Hunk::Every { old, new }
                if text.len() + text.matches(old).count() * new.len() < MAX_REPLACED_BYTES =>
            {
                text.replace(old, new)
            }
            Hunk::First { old, new } | Hunk::Every { old, new } => text.replacen(old, new, 1),
        };
    }
    text
}

fn replace_lines(text: &str, old: &[String], new: &[String], first_line: &mut usize) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let fits = |start: &usize| {
        let window = lines.get(*start..*start + old.len());
        !old.is_empty()
            && window.is_some_and(|window| {
                window
                    .iter()
                    .zip(old)
                    .all(|(line, old)| line.trim() == old.trim())
            })
    };
    let replaced = match (*first_line..lines.len()).find(fits) {
        Some(start) => start..start + old.len(),
        None => lines.len()..lines.len(),
    };
    *first_line = replaced.start + new.len();
    lines.splice(replaced, new.iter().map(String::as_str));
    unlines(lines)
}
