//! The `apply_patch` format of OpenAI's models, which several agents offer.

use crate::action::{Action, FileChange, Hunk};
use crate::base::text::unlines;
use crate::effects::Recursion;

pub const OPENING: &str = "*** Begin Patch";

pub fn action(patch: &str) -> Action {
    let mut changes = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let Some((kind, path)) = header(line) else {
            continue;
        };
        let path = path.to_owned();
        let moved_to = lines
            .next_if(|line| matches!(header(line), Some(("Move to", _))))
            .and_then(header);
        let body: Vec<_> =
            std::iter::from_fn(|| lines.next_if(|line| header(line).is_none())).collect();
        match kind {
            "Add File" => {
                let content = unlines(body.iter().filter_map(|line| line.strip_prefix('+')));
                changes.push(FileChange::Write { path, content });
            }
            "Delete File" => changes.push(FileChange::Delete {
                path,
                recursion: Recursion::No,
            }),
            "Update File" => {
                changes.push(FileChange::Edit {
                    path: path.clone(),
                    hunks: hunks(&body),
                });
                changes.extend(moved_to.map(|(_, to)| FileChange::Move {
                    from: path,
                    to: to.to_owned(),
                }));
            }
            _ => {}
        }
    }
    Action::Change(changes)
}

fn header(line: &str) -> Option<(&str, &str)> {
    line.trim_end().strip_prefix("*** ")?.split_once(": ")
}

fn hunks(body: &[&str]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for section in body.split(|line| line.starts_with("@@")) {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for line in section.iter().filter(|line| !line.starts_with("***")) {
            let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
            if mark != "+" {
                old.push(text.to_owned());
            }
            if mark != "-" {
                new.push(text.to_owned());
            }
        }
        if old != new {
            hunks.push(Hunk::Lines { old, new });
        }
    }
    hunks
}
