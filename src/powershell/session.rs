//! The state of one PowerShell: its variables, functions and locations.

use std::collections::HashMap;
use std::rc::Rc;

use poshtree::v2::Node;

use super::value::Value;
use crate::process::{Arg, Follow, Process};
use crate::world::World;
use crate::world::text::{self, among};

/// Assigning to one of these fails, and the script goes on.
const READ_ONLY: &str = "home true false null pid host pshome error";
/// These are set by PowerShell, to something that cannot be known here.
const AUTOMATIC: &str = "? lastexitcode matches error pid host psversiontable pshome profile \
    myinvocation pscmdlet psboundparameters";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leaving {
    Loop,
    Round,
    Function,
    Script,
}

pub struct Session<'p, 'w> {
    pub process: &'p mut Process<'w>,
    pub world: &'w World,
    pub variables: HashMap<String, Value>,
    /// Each function's whole definition.
    pub functions: HashMap<String, Rc<str>>,
    pub aliases: HashMap<String, String>,
    pub locations: Vec<String>,
    /// .NET resolves paths from here, whatever `Set-Location` has done.
    pub first_directory: String,
    pub leaving: Option<Leaving>,
    trees: HashMap<Rc<str>, Rc<Node>>,
}

impl<'w> Follow<'w> for Session<'_, 'w> {
    fn process(&mut self) -> &mut Process<'w> {
        self.process
    }
}

fn key_of(spelled: &str) -> &str {
    let name = spelled.trim_start_matches('$').trim_matches(['{', '}']);
    match name.split_once(':') {
        Some((scope, name))
            if among(&scope.to_lowercase(), "script global local private using") =>
        {
            name
        }
        _ => name,
    }
}

fn environment_name(key: &str) -> Option<&str> {
    key.split_once(':')
        .filter(|(drive, _)| drive.eq_ignore_ascii_case("env"))
        .map(|(_, name)| name)
}

impl<'p, 'w> Session<'p, 'w> {
    pub fn new(process: &'p mut Process<'w>) -> Self {
        let (world, first_directory) = (process.world, process.spelled_directory().to_owned());
        let (variables, functions, aliases, trees) = Default::default();
        Self {
            process,
            world,
            variables,
            functions,
            aliases,
            locations: Vec::new(),
            first_directory,
            leaving: None,
            trees,
        }
    }

    pub fn tree(&mut self, source: &str) -> Rc<Node> {
        if let Some(tree) = self.trees.get(source) {
            return tree.clone();
        }
        let tree = Rc::new(poshtree::v2::parse(source).script);
        self.trees.insert(source.into(), tree.clone());
        tree
    }

    pub fn home(&self) -> String {
        if self.process.is_local() {
            text::from_os(&self.world.home)
        } else {
            Arg::unknown().text
        }
    }

    pub fn variable(&self, spelled: &str) -> Value {
        let key = key_of(spelled);
        if let Some(name) = environment_name(key) {
            let stand_in = || self.world.use_variable(name, None);
            return self
                .process
                .env(name)
                .or_else(stand_in)
                .map_or(Value::Null, Value::of);
        }
        match key.to_lowercase().as_str() {
            "true" | "islinux" => Value::Bool(true),
            "false" | "iswindows" => Value::Bool(false),
            "home" => Value::of(self.home()),
            "pwd" => Value::Item(self.process.spelled_directory().into()),
            "psitem" => self.variable("_"),
            name if among(name, AUTOMATIC) => Value::unknown(),
            name => self.variables.get(name).cloned().unwrap_or(Value::Null),
        }
    }

    pub fn set_variable(&mut self, spelled: &str, value: Value) {
        let key = key_of(spelled);
        if let Some(name) = environment_name(key) {
            let value = value.arg(self.world);
            self.process.set_env(name, Some(value));
        } else if !among(&key.to_lowercase(), READ_ONLY) {
            self.variables.insert(key.to_lowercase(), value);
        }
    }

    /// Follows what may or may not run. Afterwards, a variable that it has changed cannot be known.
    pub fn perhaps(&mut self, follow: impl FnOnce(&mut Self) -> Vec<Value>) -> Vec<Value> {
        let (before, variables) = (self.process.snapshot(), self.variables.clone());
        let output = follow(self);
        if self.leaving.take().is_some() {
            self.process.resume(before);
            self.variables = variables;
            return output;
        }
        let joined = self.process.snapshot().join(&before);
        self.process.resume(joined);
        for (name, old) in variables {
            let new = self.variables.entry(name).or_insert(Value::Null);
            // As a list, both values are judged where a path is wanted.
            if let (Value::Text(old_text), Value::Text(new_text)) = (&old, &*new)
                && old_text != new_text
            {
                *new = Value::List(vec![old, new.clone()]);
            }
        }
        output
    }

    /// A path as this machine spells it. Windows' drives are where WSL mounts them.
    pub fn native_path(&self, mut path: Arg) -> Arg {
        path.text = path.text.replace('\\', "/");
        if path.text == "~" || path.starts_with("~/") {
            path.text = self.home() + &path[1..];
        } else if let [drive, b':', rest @ ..] = path.as_bytes()
            && drive.is_ascii_alphabetic()
        {
            let is_root = matches!(rest, b"" | b"/" | b"/*");
            path.text = if is_root {
                "/".into()
            } else {
                format!("/mnt/{}{}", drive.to_ascii_lowercase() as char, &path[2..])
            };
        }
        path
    }
}
