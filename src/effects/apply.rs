//! Lets later steps of a call see an effect's result. Nothing else changes the overlay.

use std::path::{Path, PathBuf};

use super::{Bookkeeping, Effect, GitEffect, How, LinkTarget, Original, Reach};
use crate::disk::{Entry, Fidelity, Stream};
use crate::git::State;
use crate::world::{Editor, World};

impl Effect {
    pub fn apply(self, world: &World, editor: &Editor) {
        match self {
            Effect::Delete { path, reach } => delete(world, editor, &path, reach),
            Effect::Move { from, to } => editor.files(|files| files.rename(&from, &to)),
            Effect::Write { path, how, content } => write(world, editor, &path, how, content),
            Effect::Copy {
                path,
                how,
                content,
                of,
            } => copy(world, editor, &path, how, content, of),
            Effect::Link { path, target, .. } => editor.files(|files| match target {
                LinkTarget::Symbolic(target) => files.put(&path, Entry::Link(target)),
                LinkTarget::Hard(target) => files.hard_link(&target, &path),
            }),
            Effect::Git(GitEffect::Discard(changes)) => {
                let untracked = changes
                    .iter()
                    .filter(|change| matches!(change.state, State::Untracked | State::Ignored));
                for change in untracked {
                    delete(world, editor, &change.path, Reach::Swept);
                }
            }
            Effect::Bookkeeping(Bookkeeping::Setting { name, value }) => {
                editor.remember(&name, &value)
            }
            Effect::Bookkeeping(Bookkeeping::Git(repo, step)) => editor.record(&repo, step),
            Effect::Bookkeeping(Bookkeeping::Pipe(descriptor, content)) => {
                let path = PathBuf::from(format!("/dev/fd/{descriptor}"));
                editor.files(|files| files.put(&path, Entry::File(content)))
            }
            _ => {}
        }
    }
}

fn delete(world: &World, editor: &Editor, path: &Path, reach: Reach) {
    // A named, ordinary file may go with or without a backup, so nothing rests on one.
    let needs_backup =
        |origin: &PathBuf| reach == Reach::Swept || world.project.looks_precious(origin);
    let origins = match reach {
        Reach::Committed => return,
        Reach::Named | Reach::Swept if world.disk().has_backups() => world.disk().origins(path),
        _ => Vec::new(),
    };
    editor.files(|files| {
        for origin in origins.into_iter().filter(needs_backup) {
            files.rely_on_backups(origin);
        }
        files.put(path, Entry::Gone);
    });
}

fn write(world: &World, editor: &Editor, path: &Path, how: How, content: Stream) {
    if how == How::Replace && world.disk().has_backups() && world.project.looks_precious(path) {
        editor.files(|files| files.rely_on_backups(path.to_owned()));
    }
    match how {
        How::Replace | How::Edit => editor.files(|files| files.write(path, content)),
        How::Append => {
            let earlier = (!world.disk().is_written(path)).then(|| world.content(path));
            editor.files(|files| files.append(path, earlier, content));
        }
        How::Touch if world.kind(path).is_none() => {
            editor.files(|files| files.write(path, content))
        }
        How::MakeDir => editor.files(|files| files.make_dirs(path)),
        How::Touch | How::Permissions | How::Amend | How::Fill => {}
    }
}

fn copy(world: &World, editor: &Editor, path: &Path, how: How, content: Stream, of: Original) {
    let members = match of {
        Original::Path(from, fidelity)
            if how == How::Fill || world.disk().real.kind(path).is_none() =>
        {
            return editor.files(|files| files.copy(&from, path, fidelity));
        }
        // A real file stays the file that it was, with new content.
        Original::Path(from, Fidelity::Whole) => vec![from],
        Original::Path(_, Fidelity::Partial) => Vec::new(),
        Original::Packed(members) => members,
    };
    write(world, editor, path, how, content);
    editor.files(|files| files.pack(path, &members));
}
