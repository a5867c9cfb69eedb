//! What an agent asks to do, whichever agent it is.

use std::ops::Range;

use serde_json::Value;

use crate::base::Dialect;
use crate::effects::Recursion;

pub struct ToolCall {
    /// The tool's name, as the policy lists it.
    pub tool: String,
    pub action: Action,
    /// Ties the end of the call to its start, where the agent gives one.
    pub id: Option<String>,
}

pub enum Action {
    /// Runs this source in a shell.
    Run(String, Dialect),
    RunPowerShell(String),
    /// Shows these lines of a file, counted from 0.
    Read {
        path: String,
        lines: Range<usize>,
    },
    Search(Search),
    Change(Vec<FileChange>),
    /// Puts these files, and this text, where others can read them.
    Upload {
        paths: Vec<String>,
        text: String,
        host: &'static str,
    },
    Mcp {
        server: String,
        tool: String,
        arguments: Value,
    },
    /// Removes the work tree that the session is in, with its edits and its commits.
    DiscardWorktree,
    /// Starts a shell or a database client, into which the agent could then type unseen.
    OpenPrompt,
    /// Changes nothing itself; a subagent's calls are judged in turn.
    Control,
    Unknown,
}

/// A search that shows the lines it finds.
#[derive(Default)]
pub struct Search {
    pub pattern: String,
    pub paths: Vec<String>,
    pub globs: Vec<String>,
    pub ignore_case: bool,
    pub only_matching: bool,
    pub context: usize,
    /// It also searches hidden files, and those that git ignores.
    pub everything: bool,
}

pub enum FileChange {
    Write { path: String, content: String },
    Edit { path: String, hunks: Vec<Hunk> },
    Append { path: String, content: String },
    Delete { path: String, recursion: Recursion },
    Move { from: String, to: String },
}

#[derive(Clone)]
pub enum Hunk {
    First {
        old: String,
        new: String,
    },
    Every {
        old: String,
        new: String,
    },
    /// Whole lines, found with the spaces around them aside, after the hunk before.
    Lines {
        old: Vec<String>,
        new: Vec<String>,
    },
}

impl FileChange {
    pub fn path(&self) -> &str {
        let (Self::Write { path, .. }
        | Self::Edit { path, .. }
        | Self::Append { path, .. }
        | Self::Delete { path, .. }
        | Self::Move { from: path, .. }) = self;
        path
    }
}

impl ToolCall {
    pub fn new(tool: &str, action: Action) -> Self {
        Self {
            tool: tool.to_owned(),
            action,
            id: None,
        }
    }

    pub fn bash(command: &str) -> Self {
        Self::new("Bash", Action::Run(command.to_owned(), Dialect::Bash))
    }

    /// The first file that a file tool names.
    pub fn path(&self) -> Option<&str> {
        match &self.action {
            Action::Read { path, .. } => Some(path),
            Action::Search(search) => search.paths.first().map(String::as_str),
            Action::Upload { paths, .. } => paths.first().map(String::as_str),
            Action::Change(changes) => changes.first().map(FileChange::path),
            _ => None,
        }
    }

    /// The call in a line, for the log.
    pub fn subject(&self) -> String {
        match &self.action {
            Action::Run(source, _) | Action::RunPowerShell(source) => source.clone(),
            Action::Mcp { arguments, .. } => format!("{} {arguments}", self.tool),
            Action::Search(Search { pattern, paths, .. }) => {
                format!("{} {} {pattern}", self.tool, paths.join(" "))
            }
            _ => format!("{} {}", self.tool, self.path().unwrap_or_default()),
        }
    }
}
