//! A tool's arguments. Each function takes the space-separated keys under which an agent may send a value.

use std::borrow::Cow;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::action::{Action, FileChange, Hunk, Search, ToolCall};
use crate::base::text::{among, name_words};
use crate::base::{Dialect, PathStyle, documents, text};
use crate::effects::Recursion;

const SHELL_TOOL_WORDS: &str = "bash shell terminal command process exec";
const COMMAND: &str = "command cmd command_line commandLine CommandLine shell_command";
/// The arguments in which a shell tool may take its directory.
pub const DIRECTORY: &str = "workdir cwd working_directory workspaceFolder";

#[derive(Clone, Copy)]
pub struct Input<'a>(pub &'a Value);

/// Some agents send the arguments as a JSON string.
pub fn decoded(arguments: &Value) -> Cow<'_, Value> {
    match arguments.as_str() {
        Some(text) => Cow::Owned(
            serde_json::from_str(text).unwrap_or_else(|_| serde_json::json!({ "command": text })),
        ),
        None => Cow::Borrowed(arguments),
    }
}

/// For an agent whose one shell tool is PowerShell on Windows, and `dialect` elsewhere.
pub fn in_native_shell(command: String, dialect: Dialect) -> Action {
    if PathStyle::native().is_windows() {
        Action::RunPowerShell(command)
    } else {
        Action::Run(command, dialect)
    }
}

pub fn in_users_shell(command: String) -> Action {
    in_native_shell(command, Dialect::of_user())
}

impl<'a> Input<'a> {
    pub fn given(self, keys: &str) -> Option<&'a str> {
        keys.split(' ')
            .find_map(|key| self.0[key].as_str().filter(|value| !value.is_empty()))
    }

    pub fn text(self, keys: &str) -> String {
        self.given(keys).unwrap_or_default().to_owned()
    }

    pub fn number(self, keys: &str) -> Option<usize> {
        keys.split(' ')
            .filter_map(|key| self.0[key].as_u64())
            .max()
            .map(|number| number as usize)
    }

    pub fn run(self) -> Result<Action> {
        self.run_in(Dialect::Bash)
    }

    pub fn run_in(self, dialect: Dialect) -> Result<Action> {
        let command = self.0["command"]
            .as_str()
            .context("the Bash call carries no command")?;
        Ok(Action::Run(command.to_owned(), dialect))
    }

    /// On Windows the shell is PowerShell, whatever `dialect` says.
    pub fn run_in_native_shell(self, dialect: Dialect) -> Result<Action> {
        if PathStyle::native().is_windows() {
            self.run_powershell()
        } else {
            self.run_in(dialect)
        }
    }

    pub fn run_powershell(self) -> Result<Action> {
        Ok(Action::RunPowerShell(
            self.0["command"]
                .as_str()
                .context("the PowerShell call carries no command")?
                .to_owned(),
        ))
    }

    /// The command that the arguments carry, as a line or as a list of words.
    pub fn command(self) -> Option<String> {
        COMMAND.split(' ').find_map(|key| match &self.0[key] {
            Value::String(line) => Some(
                [line.clone()]
                    .into_iter()
                    .chain(self.quoted("args"))
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
            Value::Array(_) => Some(self.quoted(key).collect::<Vec<_>>().join(" ")),
            _ => None,
        })
    }

    /// The directory that one of `keys` names for a command. Other tools mean something else by those names.
    pub fn directory_of_command(self, keys: &str) -> Option<&'a str> {
        self.given(keys).filter(|_| self.command().is_some())
    }

    fn quoted(self, key: &str) -> impl Iterator<Item = String> {
        let words = documents::items(&self.0[key]).iter();
        words.filter_map(|word| Some(text::quote(word.as_str()?)))
    }

    /// A tool that we do not know is a shell if it carries a command.
    pub fn unknown_tool(self) -> Action {
        self.command()
            .filter(|line| !line.trim().is_empty())
            .map_or(Action::Unknown, in_users_shell)
    }

    /// `first` is the key of the first line, counted from 1.
    pub fn read(self, path: &str, first: &str, limit: &str) -> Action {
        let start = self.number(first).unwrap_or(1).saturating_sub(1);
        let end = self
            .number(limit)
            .map_or(usize::MAX, |limit| start.saturating_add(limit));
        Action::Read {
            path: self.text(path),
            lines: start..end,
        }
    }

    pub fn write(self, path: &str, content: &str) -> Action {
        Action::Change(vec![FileChange::Write {
            path: self.text(path),
            content: self.text(content),
        }])
    }

    pub fn append(self, path: &str, content: &str) -> Action {
        Action::Change(vec![FileChange::Append {
            path: self.text(path),
            content: self.text(content),
        }])
    }

    pub fn delete(self, path: &str) -> Action {
        Action::Change(vec![FileChange::Delete {
            path: self.text(path),
            recursion: Recursion::Yes,
        }])
    }

    pub fn hunk(self, old: &str, new: &str, everywhere: &str) -> Hunk {
        let (old, new) = (self.text(old), self.text(new));
        if self.0[everywhere] == true {
            Hunk::Every { old, new }
        } else {
            Hunk::First { old, new }
        }
    }

    pub fn edit(self, path: &str, hunks: Vec<Hunk>) -> Action {
        Action::Change(vec![FileChange::Edit {
            path: self.text(path),
            hunks,
        }])
    }

    /// The agents' search tools all take ripgrep's flags as keys.
    pub fn search(self, paths: &str, glob: &str) -> Action {
        let by_type = self.given("type").map(|kind| format!("*.{kind}"));
        Action::Search(Search {
            pattern: self.text("pattern"),
            paths: paths
                .split(' ')
                .flat_map(|key| documents::strings(&self.0[key]))
                .map(str::to_owned)
                .collect(),
            globs: self
                .given(glob)
                .map(str::to_owned)
                .into_iter()
                .chain(by_type)
                .collect(),
            ignore_case: self.0["-i"] == true,
            only_matching: self.0["-o"] == true,
            context: self.number("-A -B -C context").unwrap_or(0),
            everything: false,
        })
    }

    /// A server's tool that takes a shell command is a shell.
    pub fn mcp(self, server: &str, tool: &str) -> Action {
        let is_shell = !server.contains("redis")
            && name_words(tool)
                .iter()
                .any(|word| among(word, SHELL_TOOL_WORDS));
        let command = self.command().filter(|line| is_shell && !line.is_empty());
        match command.or(self.given("cli_command").map(str::to_owned)) {
            Some(command) => Action::Run(command, Dialect::Bash),
            None => Action::Mcp {
                server: server.to_owned(),
                tool: tool.to_owned(),
                arguments: self.0.clone(),
            },
        }
    }
}

/// The call of a tool that is named `mcp_SERVER_TOOL`, under the name that a policy lists it by.
pub fn call_of_server(tool: &str, input: Input) -> Option<ToolCall> {
    let (server, name) = tool.strip_prefix("mcp_")?.split_once('_')?;
    let action = (!server.is_empty()).then(|| input.mcp(server, name))?;
    Some(ToolCall::new(&format!("mcp__{server}__{name}"), action))
}
