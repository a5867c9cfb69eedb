//! cmd's command lines. There, a backslash escapes nothing.

use super::binding::Argument;
use super::session::{Edition, Session};
use super::value::Value;
use crate::base::Arg;
use crate::base::text::among;
use crate::effects::{Cause, Coverage, Gap};
use crate::process::{Follow, Process};

/// The pieces between the separators that stand outside quotes.
fn cut(line: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let pieces = line.split(|letter: char| {
        let is_plain = !is_quoted && !is_escaped;
        is_escaped = is_plain && letter == '^';
        is_quoted ^= letter == '"';
        is_plain && is_separator(letter)
    });
    pieces.filter(|piece| !piece.trim().is_empty()).collect()
}

pub fn split(line: &str) -> Vec<String> {
    cut(line, char::is_whitespace)
        .into_iter()
        .map(|word| word.replace(['"', '^'], ""))
        .collect()
}

/// Follows what comes after `cmd /c`.
pub fn run(process: &mut Process, line: &str) {
    process.isolated(|process| {
        Session::new(process, Edition::Core).deeper(|session| {
            for command in cut(line, |letter| "&|\n".contains(letter)) {
                let words = split(&expand(
                    session.process,
                    command.trim_matches([' ', '(', ')', '@']),
                ));
                session.attributed(
                    Cause::Builtin,
                    words.iter().map(Arg::from).collect::<Vec<_>>(),
                    |session| session.cmd_command(&words),
                );
            }
        });
    });
}

/// `%NAME%` stays as it is where the variable is not set.
fn expand(process: &Process, command: &str) -> String {
    let pieces = command
        .split('%')
        .enumerate()
        .map(|(position, piece)| match position % 2 {
            0 => piece.to_owned(),
            _ => process
                .env(&super::session::variable_name(piece, process.world.style))
                .unwrap_or_else(|| format!("%{piece}%")),
        });
    pieces.collect()
}

impl Session<'_, '_> {
    fn cmd_command(&mut self, words: &[String]) {
        let end = words
            .iter()
            .position(|word| word.trim_start_matches(['1', '2']).starts_with('>'))
            .unwrap_or(words.len());
        let output = Value::List(self.cmd_output(&words[..end])).stream(self.world);
        let redirection = words[end..].concat();
        match redirection.strip_prefix('>').map(|rest| {
            rest.split(['>', '2'])
                .find(|target| !target.is_empty())
                .unwrap_or("nul")
        }) {
            Some(target) if target.eq_ignore_ascii_case("nul") => {}
            Some(target) => {
                let operator = if redirection.starts_with(">>") {
                    ">>"
                } else {
                    ">"
                };
                self.process
                    .redirect(operator, &self.native_path(target.into()), output);
            }
            None => self.process.print(output),
        }
    }

    fn cmd_output(&mut self, words: &[String]) -> Vec<Value> {
        let Some((name, rest)) = words.split_first() else {
            return Vec::new();
        };
        let is_switch = |word: &&String| word.starts_with('/') && word.len() <= 4 && word.len() > 1;
        let has = |switch: &str| {
            rest.iter()
                .filter(is_switch)
                .any(|word| word.to_lowercase().contains(switch))
        };
        let operands: Vec<_> = rest
            .iter()
            .filter(|word| !is_switch(word))
            .map(Value::of)
            .collect();
        let all_paths = Argument::Plain(Value::List(operands.clone()));
        let switch =
            |name: &str, is_on: bool| Argument::Named(name.into(), Some(Value::Bool(is_on)));
        let each = || {
            operands
                .iter()
                .cloned()
                .map(Argument::Plain)
                .chain([switch("force", true)])
                .collect()
        };
        let (cmdlet, arguments) = match name.to_lowercase().as_str() {
            "rd" | "rmdir" => ("remove-item", vec![all_paths, switch("recurse", has("/s"))]),
            "del" | "erase" => {
                // It deletes the files in a folder, and with /s those below it too.
                let files = self.invoke(
                    "get-childitem".into(),
                    vec![
                        all_paths,
                        switch("recurse", has("/s")),
                        switch("file", true),
                    ],
                    Vec::new(),
                );
                return self.invoke("remove-item".into(), Vec::new(), files);
            }
            "type" => ("get-content", vec![all_paths]),
            "cd" | "chdir" | "pushd" => ("set-location", vec![all_paths]),
            "copy" => ("copy-item", each()),
            "move" => ("move-item", each()),
            "ren" | "rename" => ("rename-item", each()),
            "md" | "mkdir" => (
                "new-item",
                vec![
                    all_paths,
                    Argument::Named("itemtype".into(), Some(Value::of("directory"))),
                ],
            ),
            "echo" => return vec![Value::of(rest.join(" "))],
            "set" => {
                self.process.export_assignments(&[rest.join(" ").into()]);
                return Vec::new();
            }
            "if" => return self.cmd_if(rest),
            "call" | "start" => return self.cmd_output(rest),
            name if among(name, "dir rem cls ver where exit") => return Vec::new(),
            "for" => {
                self.process.report(Coverage::Partial(Gap::Code));
                return Vec::new();
            }
            _ => {
                return self.native(
                    name.into(),
                    rest.iter()
                        .map(|word| Argument::Plain(Value::of(word)))
                        .collect(),
                    Vec::new(),
                );
            }
        };
        self.invoke(cmdlet.into(), arguments, Vec::new())
    }

    fn cmd_if(&mut self, words: &[String]) -> Vec<Value> {
        let is_negated = words
            .first()
            .is_some_and(|word| word.eq_ignore_ascii_case("not"));
        match &words[usize::from(is_negated)..] {
            [test, path, command @ ..] if test.eq_ignore_ascii_case("exist") => {
                let is_skipped = self.exists(&self.native_path(path.into())) == Some(is_negated);
                if is_skipped {
                    Vec::new()
                } else {
                    self.cmd_output(command)
                }
            }
            [comparison, command @ ..] if comparison.contains("==") => self.cmd_output(command),
            other => self.cmd_output(other.get(2..).unwrap_or_default()),
        }
    }
}
