//! The commands that are part of cmd.

use crate::effects::{Coverage, Effect, Gap};
use crate::languages::powershell::binding::{Argument, Bound};
use crate::languages::powershell::cmdlet::FileAction;
use crate::languages::powershell::session::Session;
use crate::languages::powershell::value::Value;
use crate::process::{Follow, Status};

fn is_switch(word: &str) -> bool {
    word.starts_with('/') && (2..=4).contains(&word.len())
}

impl Session<'_, '_> {
    pub(super) fn cmd_command(&mut self, words: &[String], input: Vec<Value>) -> Vec<Value> {
        let is_start = |word: &&String| word.eq_ignore_ascii_case("start");
        if let starts @ 1.. = words.iter().take_while(is_start).count() {
            self.in_background(|session| drop(session.cmd_command(&words[starts..], Vec::new())));
            return Vec::new();
        }
        let words = &words[words
            .iter()
            .take_while(|word| word.eq_ignore_ascii_case("call"))
            .count()..];
        let Some((name, rest)) = words.split_first() else {
            return input;
        };
        let Some(output) = self.cmd_builtin(&name.to_lowercase(), rest) else {
            let arguments = rest.iter().map(|word| Argument::Plain(Value::of(word)));
            return self.native(name.into(), arguments.collect(), input);
        };
        self.process.emit(Effect::Run {
            words: words.to_vec(),
            spec: None,
        });
        output
    }

    /// `None` for a program.
    fn cmd_builtin(&mut self, name: &str, words: &[String]) -> Option<Vec<Value>> {
        let (switches, operands): (Vec<_>, Vec<_>) = words.iter().partition(|word| is_switch(word));
        let operands: Vec<_> = operands.into_iter().map(Value::of).collect();
        let is_recursive = switches
            .iter()
            .any(|word| word.to_lowercase().contains("/s"));
        let recurse = ("recurse", Value::Bool(is_recursive));
        let paths = ("path", Value::List(operands.clone()));
        let transfer = |second: &str| {
            let named = ["path", second].into_iter().zip(operands.clone());
            Bound::of(named.chain([("force", Value::Bool(true))]))
        };
        let (action, bound) = match name {
            "rd" | "rmdir" => (FileAction::Remove, Bound::of([paths, recurse])),
            "del" | "erase" => {
                // It deletes the files in a folder, and with /s those below it too.
                let listing = Bound::of([paths, recurse, ("file", Value::Bool(true))]);
                let files = Value::List(self.file_cmdlet(FileAction::List, &listing, &[]));
                (FileAction::Remove, Bound::of([("literalpath", files)]))
            }
            "type" => (FileAction::Read, Bound::of([paths])),
            "cd" | "chdir" => (FileAction::SetLocation, Bound::of([paths])),
            "pushd" => (FileAction::PushLocation, Bound::of([paths])),
            "popd" => (FileAction::PopLocation, Bound::default()),
            "copy" => (FileAction::Copy, transfer("destination")),
            "move" => (FileAction::Move, transfer("destination")),
            "ren" | "rename" => (FileAction::Rename, transfer("newname")),
            "md" | "mkdir" => {
                let kind = ("itemtype", Value::of("directory"));
                self.file_cmdlet(FileAction::Create, &Bound::of([paths, kind]), &[]);
                return Some(Vec::new());
            }
            "exit" => {
                self.exit(operands.first());
                return Some(Vec::new());
            }
            _ => return self.cmd_plain_builtin(name, words),
        };
        Some(self.file_cmdlet(action, &bound, &[]))
    }

    fn cmd_plain_builtin(&mut self, name: &str, words: &[String]) -> Option<Vec<Value>> {
        self.process.status = Status::Success;
        match name {
            "echo" => return Some(vec![Value::of(words.join(" "))]),
            "set" => self.process.export_assignments(&[words.join(" ").into()]),
            "rem" | "cls" | "ver" => {}
            "dir" | "where" => self.process.status = Status::Unknown,
            "for" => self.process.report(Coverage::Partial(Gap::Code)),
            _ => return None,
        }
        Some(Vec::new())
    }
}
