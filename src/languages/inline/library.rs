//! Finds a call in the tables of the standard libraries, and follows what its row says.

use super::evaluator::Evaluator;
use super::language::Language;
use super::library_rows::Does::{Database, Files, System, Values};
use super::library_rows::{
    DatabaseCall, Does, FileCall, LibraryCall, LibraryModule, ModuleKind, Receiver, SystemCall,
    ValueCall,
};
use super::value::{Value, named};
use crate::base::table::{List, Words};
use crate::base::text::among;
use crate::base::wildcard;

static CALLS: &[LibraryCall] = include!(concat!(env!("OUT_DIR"), "/library_calls.rs"));
static MODULES: &[LibraryModule] = include!(concat!(env!("OUT_DIR"), "/library_modules.rs"));

pub struct Call<'c> {
    pub receiver: &'c Value,
    pub name: &'c str,
    pub arguments: &'c [Value],
    /// The arguments without a name. A path's methods take the path first, as the modules' functions do.
    pub positional: Vec<&'c Value>,
}

impl Call<'_> {
    pub fn argument(&self, position: usize) -> Value {
        self.positional
            .get(position)
            .copied()
            .cloned()
            .unwrap_or_default()
    }

    pub fn text(&self, position: usize) -> String {
        self.argument(position).string()
    }

    pub fn option(&self, names: &str) -> Option<&Value> {
        named(self.arguments, names)
    }

    pub fn module(&self) -> Option<&str> {
        match self.receiver {
            Value::Module(module) => Some(module),
            _ => None,
        }
    }
}

impl Receiver {
    fn fits(self, receiver: &Value) -> bool {
        match (self, receiver) {
            (Receiver::None, Value::Module(name)) => name.is_empty(),
            (Receiver::Class, Value::Module(name)) => name.starts_with(char::is_uppercase),
            (Receiver::Value, Value::Text(_) | Value::List(_))
            | (Receiver::OpenFile, Value::File(_))
            | (Receiver::Settings, Value::Settings(_))
            | (Receiver::Unknown, Value::Unknown) => true,
            _ => false,
        }
    }
}

impl Does {
    fn has_no_effect(self) -> bool {
        matches!(
            self,
            Values(_)
                | Files(FileCall::Exists | FileCall::IsFile | FileCall::IsFolder)
                | System(
                    SystemCall::GetVariable
                        | SystemCall::Home
                        | SystemCall::WorkingDirectory
                        | SystemCall::TemporaryFolder
                )
        )
    }
}

pub fn changes_its_list(name: &str) -> bool {
    CALLS
        .iter()
        .any(|row| matches!(row.does, Values(ValueCall::AddItems)) && among(name, row.names.0))
}

pub fn is_bracketless(name: &str) -> bool {
    CALLS.iter().any(|row| among(name, row.bracketless.0))
}

impl Evaluator<'_, '_> {
    /// A row may turn out not to fit the arguments, and then the next one is tried.
    pub fn call(&mut self, receiver: &Value, name: &str, arguments: &[Value]) -> Value {
        let subject = Receiver::Value.fits(receiver).then_some(receiver);
        let positional = subject.into_iter().chain(arguments);
        let call = Call {
            receiver,
            name: name.trim_end_matches("Sync"),
            arguments,
            positional: positional
                .filter(|value| !matches!(value, Value::Named(..)))
                .collect(),
        };
        for row in CALLS {
            if (self.is_on_one_item && !row.does.has_no_effect()) || !self.fits(row, &call) {
                continue;
            }
            let result = match row.does {
                Files(does) => self.file_call(does, &call),
                Database(does) => self.database_call(does, &call),
                System(does) => self.system_call(does, &call),
                Values(does) => self.value_call(does, &call),
            };
            if let Some(result) = result {
                return result;
            }
        }
        self.is_opaque |= !self.is_on_one_item;
        Value::Unknown
    }

    pub fn is_module(&self, name: &str, kind: ModuleKind) -> bool {
        MODULES
            .iter()
            .any(|row| row.kind == kind && self.is_in(row.languages) && among(name, row.names.0))
    }

    fn is_in(&self, languages: List<Language>) -> bool {
        languages.0.is_empty() || languages.0.contains(&self.language)
    }

    fn fits(&self, row: &LibraryCall, call: &Call) -> bool {
        if !self.is_in(row.languages) {
            return false;
        }
        if Receiver::Value.fits(call.receiver) && among(call.name, row.methods.0) {
            return true;
        }
        if !row.names.0.is_empty() && !among(call.name, row.names.0) {
            return false;
        }
        let is_of_kind = |module: &str, kind| match module {
            "" => kind != ModuleKind::Environment,
            _ => self.is_module(module, kind),
        };
        let is_for_any =
            row.on.0.is_empty() && row.modules.0.is_empty() && row.module_kind.is_none();
        is_for_any
            || row.on.0.iter().any(|on| on.fits(call.receiver))
            || call.module().is_some_and(|module| {
                (!module.is_empty() && wildcard::any_of(row.modules.0, module))
                    || row.module_kind.is_some_and(|kind| is_of_kind(module, kind))
            })
    }
}
