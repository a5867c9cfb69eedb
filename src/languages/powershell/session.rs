//! The state of one PowerShell: its variables, functions and locations.

use std::collections::HashMap;
use std::rc::Rc;

use poshtree::v2::Node;

use super::value::Value;
use crate::base::text::among;
use crate::base::{
    Alternatives, Arg, Bindings, Choice, Join, Junction, PathStyle, Truth, path_style,
};
use crate::process::{Branching, Control, Flow, Follow, Process};
use crate::world::World;

/// Assigning to one of these fails, and the script goes on.
const READ_ONLY: &str = "home true false null pid host pshome error";
/// These are set by PowerShell, to something that cannot be known here.
const AUTOMATIC: &str = "? lastexitcode matches error pid host psversiontable pshome profile \
    myinvocation pscmdlet psboundparameters";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    /// `pwsh`, version 6 and later.
    Core,
    /// Windows PowerShell 5.1, whose `Remove-Item -Recurse` goes through junctions.
    Desktop,
}

impl Edition {
    /// Agents take `pwsh` where they find it.
    pub fn installed(process: &Process) -> Self {
        let has_core = || {
            let path = process.env("PATH").unwrap_or_default();
            path.split(':')
                .any(|dir| process.world.style.path(dir).join("pwsh.exe").exists())
        };
        if !process.world.style.is_windows() || has_core() {
            Edition::Core
        } else {
            Edition::Desktop
        }
    }
}

#[derive(Clone, Default)]
pub struct Locals {
    pub variables: Bindings<Value>,
    /// Each function's whole definition.
    pub functions: Bindings<Rc<str>>,
    pub aliases: Bindings<String>,
    /// Where each `Push-Location` came from.
    pub locations: Alternatives<Vec<String>>,
}

impl Join for Locals {
    fn join(&mut self, other: &Self, at: Junction) {
        self.variables.join(&other.variables, at);
        self.functions.join(&other.functions, at);
        self.aliases.join(&other.aliases, at);
        self.locations.join(&other.locations, at);
    }

    fn narrow(&mut self, choice: &Choice) {
        self.variables.narrow(choice);
        self.functions.narrow(choice);
        self.aliases.narrow(choice);
        self.locations.narrow(choice);
    }
}

pub struct Session<'p, 'w> {
    pub edition: Edition,
    pub process: &'p mut Process<'w>,
    pub world: &'w World,
    pub locals: Locals,
    pub control: Control<Locals>,
    /// .NET resolves paths from here, whatever `Set-Location` has done.
    pub first_directory: String,

    trees: HashMap<Rc<str>, Rc<Node>>,
}

impl<'w> Follow<'w> for Session<'_, 'w> {
    fn process(&mut self) -> &mut Process<'w> {
        self.process
    }
}

impl<'w> Branching<'w> for Session<'_, 'w> {
    type Locals = Locals;

    fn locals(&mut self) -> &mut Locals {
        &mut self.locals
    }

    fn control(&mut self) -> &mut Control<Locals> {
        &mut self.control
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

fn environment_name(key: &str, style: PathStyle) -> Option<String> {
    let (drive, name) = key.split_once(':')?;
    drive
        .eq_ignore_ascii_case("env")
        .then(|| variable_name(name, style))
}

/// Windows takes an environment variable's name in any letter case.
pub fn variable_name(spelled: &str, style: PathStyle) -> String {
    if style.is_windows() {
        spelled.to_uppercase()
    } else {
        spelled.to_owned()
    }
}

impl<'p, 'w> Session<'p, 'w> {
    pub fn new(process: &'p mut Process<'w>, edition: Edition) -> Self {
        let (world, first_directory) = (process.world, process.spelled_directory().to_owned());
        // Any expression may hold a condition of its own.
        process.choice.expect_alternatives();
        Self {
            process,
            edition,
            world,
            locals: Locals::default(),
            control: Control::default(),
            first_directory,
            trees: HashMap::new(),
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
            self.world.style.spell(&self.world.home)
        } else {
            Arg::unknown().text
        }
    }

    pub fn variable(&self, spelled: &str) -> Value {
        let key = key_of(spelled);
        if let Some(name) = environment_name(key, self.world.style) {
            let stand_in = || self.world.production.use_variable(&name, None);
            return self
                .process
                .env(&name)
                .or_else(stand_in)
                .map_or(Value::Null, Value::of);
        }
        match key.to_lowercase().as_str() {
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "islinux" => Value::Bool(!self.world.style.is_windows()),
            "iswindows" => Value::Bool(self.world.style.is_windows()),
            "home" => Value::Text(super::value::as_shown(self.home().into(), self.world)),
            "pwd" => Value::Item(self.process.spelled_directory().into()),
            "psitem" => self.variable("_"),
            name if among(name, AUTOMATIC) => Value::unknown(),
            name => self
                .locals
                .variables
                .get(name, &self.process.choice)
                .cloned()
                .unwrap_or(Value::Null),
        }
    }

    pub fn set_variable(&mut self, spelled: &str, value: Value) {
        let key = key_of(spelled);
        if let Some(name) = environment_name(key, self.world.style) {
            let value = value.arg(self.world);
            self.process.set_env(&name, Some(value));
        } else if !among(&key.to_lowercase(), READ_ONLY) {
            self.locals.variables.set(key.to_lowercase(), value);
        }
    }

    /// Follows the program from its start to its exit, and prints its output.
    pub fn whole_life(&mut self, follow: impl FnOnce(&mut Self) -> Vec<Value>) {
        let mut output = Vec::new();
        self.deeper(|session| {
            session.until_exit(|session| output = session.until_return(follow));
        });
        self.process.print(Value::List(output).stream(self.world));
    }

    /// Follows a function or a script block.
    pub fn until_return(&mut self, follow: impl FnOnce(&mut Self) -> Vec<Value>) -> Vec<Value> {
        let mut output = Vec::new();
        self.landing(Flow::Return, |session| {
            session.whole_loop(|session| session.round(|session| output = follow(session)));
        });
        output
    }

    pub fn exit(&mut self, code: Option<&Value>) {
        let succeeds = code.map_or(Truth::Yes, |code| !code.truth(self.world));
        self.process.status = succeeds.into();
        self.control.flow = Flow::Exit;
    }

    /// A path as models see it. On Linux, Windows' drives are where WSL mounts them.
    pub fn native_path(&self, mut path: Arg) -> Arg {
        if self.world.style.is_windows() {
            path.text = path_style::in_git_bash(&self.on_current_drive(&path));
        } else {
            path.text = path.text.replace('\\', "/");
        }
        if path.text == "~" || path.starts_with("~/") {
            path.text = self.home() + &path[1..];
        } else if let Some((drive, rest)) = path_style::split_drive(&path) {
            let is_root = matches!(rest, "" | "/" | "/*");
            path.text = if is_root {
                "/".into()
            } else {
                format!("/mnt/{drive}{rest}")
            };
        }
        path
    }

    /// `\x` starts at the root of the current drive, and `C:x` in its current folder.
    fn on_current_drive(&self, spelled: &str) -> String {
        let Some((current, _)) = path_style::split_mounted_drive(self.process.spelled_directory())
        else {
            return spelled.to_owned();
        };
        match path_style::split_drive(spelled) {
            Some((drive, rest)) if drive == current && !rest.starts_with(['/', '\\']) => {
                format!("./{rest}")
            }
            None if spelled.starts_with('\\') && !spelled.starts_with(r"\\") => {
                format!("{current}:{spelled}")
            }
            _ => spelled.to_owned(),
        }
    }
}
