//! What belongs to one shell, and to no program that it starts.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::ast::Command;
use crate::base::{Alternatives, Arg};
use crate::disk::Hidden;
use crate::process::Variable;

pub type Functions = BTreeMap<String, Rc<Command>>;

#[derive(Clone, Copy, Default)]
pub struct ShellOptions {
    pub errexit: bool,
    pub nounset: bool,
    pub allexport: bool,
    pub noglob: bool,
    pub xtrace: bool,
    pub hidden: Hidden,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub functions: Rc<Functions>,
    pub aliases: Rc<BTreeMap<String, String>>,
    pub positional: Alternatives<Rc<[Arg]>>,
    /// The values that `local` has hidden, to restore on return.
    pub shadowed: Vec<(String, Option<Variable>)>,
    pub dir_stack: Vec<String>,
    pub exit_trap: Option<Rc<str>>,
    pub options: ShellOptions,
    /// The shell gets here only if a step that was expected to succeed has failed.
    pub is_unlikely: bool,
}

impl Scope {
    /// Takes in what a branch that might have run instead has defined.
    pub fn join(&mut self, other: &Scope) {
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            for (name, body) in other.functions.iter() {
                Rc::make_mut(&mut self.functions)
                    .entry(name.clone())
                    .or_insert_with(|| body.clone());
            }
        }
        self.positional.include(&other.positional);
        self.exit_trap = self.exit_trap.take().or_else(|| other.exit_trap.clone());
        self.options.errexit &= other.options.errexit;
        self.options.nounset &= other.options.nounset;
    }
}
