//! What a call would do, in the terms that guards judge. Guards see these and never the command's text.

mod data;
mod git;

use std::path::PathBuf;

pub use data::{Database, Impact, Location};
pub use git::{GitEffect, PushKind};

use crate::world::{Entry, Stream, World, text};

#[derive(Debug)]
pub enum Effect {
    /// A program starts with these arguments, its own name first.
    Run(Vec<String>),
    Delete {
        path: PathBuf,
        reach: Reach,
    },
    /// A recursive deletion of a path that starts with this unset or unknowable variable.
    DeleteBlind {
        variable: String,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    Write {
        path: PathBuf,
        how: How,
        content: Stream,
    },
    WipeDevice(String),
    /// A secret from this source reaches the agent's context.
    Reveal(String),
    Send {
        secret: String,
        host: String,
    },
    Git(GitEffect),
    Data {
        what: String,
        impact: Impact,
        database: Database,
    },
    /// Changes a deployed environment, which `targets` identify.
    Change(Vec<Target>),
    /// Destroys a cloud resource or publishes a release.
    Irreversible(&'static str),
    /// Changes something that no other effect describes.
    Mutate,
    /// Runs something of which nothing is known.
    Unknown,
    /// Switches hookgate off, or approves in the person's place.
    Tamper(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Someone typed this file's name.
    Named,
    /// Recursion, a glob or a search reached it.
    Swept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum How {
    Replace,
    Append,
    /// Changes part of a file; the content is the whole result.
    Edit,
    /// Creates an empty file or changes its times.
    Touch,
    /// Changes its mode or owner.
    Permissions,
    MakeDir,
}

impl How {
    /// Replacing a file with a reworked credential file only edits it.
    pub fn given(self, content: &Stream) -> Self {
        if self == Self::Replace && content.reworked { Self::Edit } else { self }
    }
}

/// Something that says which environment a change lands in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Named {
        kind: &'static str,
        name: String,
    },
    /// The tool deploys to production unless it is told otherwise.
    Default,
}

impl Target {
    pub fn named(kind: &'static str, name: impl Into<String>) -> Self {
        Self::Named { kind, name: name.into() }
    }
}

impl Effect {
    pub fn changes_something(&self) -> bool {
        !matches!(self, Effect::Run(_) | Effect::Reveal(_) | Effect::Data { impact: Impact::Read, .. })
    }

    /// Lets later steps of the call see this one's result.
    pub fn apply(self, world: &World) {
        match self {
            Effect::Delete { path, .. } => world.put(&path, Entry::Gone),
            Effect::Move { from, to } => world.rename(&from, &to),
            Effect::Write { path, how, content } => match how {
                How::Replace | How::Edit => world.write(&path, content),
                How::Append => world.append(&path, content),
                How::Touch if world.kind(&path).is_none() => world.write(&path, content),
                How::MakeDir => world.make_dirs(&path),
                How::Touch | How::Permissions => {}
            },
            _ => {}
        }
    }

    pub fn describe(&self, world: &World) -> String {
        match self {
            Effect::Run(arguments) => format!("runs {}", text::excerpt(&arguments.join(" "), 200)),
            Effect::Delete { path, .. } => format!("deletes {}", world.show(path)),
            Effect::DeleteBlind { variable } => format!("deletes whatever ${variable} names"),
            Effect::Move { from, to } => format!("moves {} to {}", world.show(from), world.show(to)),
            Effect::Write { path, how, .. } => {
                let verb = match how {
                    How::Replace => "writes",
                    How::Append => "appends to",
                    How::Edit => "edits",
                    How::Touch => "touches",
                    How::Permissions => "changes the permissions of",
                    How::MakeDir => "creates",
                };
                format!("{verb} {}", world.show(path))
            }
            Effect::WipeDevice(device) => format!("wipes {device}"),
            Effect::Reveal(source) => format!("prints a secret from {source}"),
            Effect::Send { secret, host } => format!("sends {secret} to {host}"),
            Effect::Git(effect) => effect.describe(world),
            Effect::Data { what, database, .. } => format!("runs {what} on {}", database.describe(world)),
            Effect::Change(targets) if targets.is_empty() => "changes a remote service".into(),
            Effect::Change(targets) => format!("changes {}", text::list(targets.iter().map(Target::to_string))),
            Effect::Irreversible(what) | Effect::Tamper(what) => format!("would {what}"),
            Effect::Mutate => "changes something".into(),
            Effect::Unknown => "does something unknown".into(),
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Target::Named { kind, name } => write!(formatter, "{kind} {}", text::excerpt(name, 80)),
            Target::Default => formatter.write_str("the tool's default environment"),
        }
    }
}
