//! A program's flags and operands. Lists of flags are space-separated, and any spelling of a flag stands for all.

use std::borrow::Cow;

use super::grammar::Conditions;
use crate::base::text::among;
use crate::base::{Arg, wildcard};

#[derive(Clone)]
pub struct Flag {
    /// As its spec lists it, such as `-f|--force`; or as it was given, if it is not listed.
    pub spellings: Cow<'static, str>,
    pub value: Option<Arg>,
    /// Its place among the program's arguments.
    pub position: usize,
}

impl Flag {
    pub fn is_one_of(&self, flags: &str) -> bool {
        let is_spelled = |wanted: &str, own: &str| {
            own == wanted || (wanted.contains('*') && wildcard::matches(wanted, own))
        };
        flags
            .split_ascii_whitespace()
            .any(|wanted| self.spellings.split('|').any(|own| is_spelled(wanted, own)))
    }

    fn is_switched_off(&self) -> bool {
        self.value
            .as_ref()
            .is_some_and(|value| among(value, "false none"))
    }
}

#[derive(Clone, Default)]
pub struct Options {
    pub flags: Vec<Flag>,
    pub operands: Vec<Arg>,
    /// Each operand's place among the program's arguments.
    pub positions: Vec<usize>,
    /// How many operands came before `--`.
    pub separator: Option<usize>,
    /// The first flag that the spec does not list.
    pub unlisted: Option<String>,
}

impl Options {
    /// Whether one of `flags` is given, and not as `=false` or `=none`.
    pub fn has(&self, flags: &str) -> bool {
        self.count(flags) > 0
    }

    pub fn count(&self, flags: &str) -> usize {
        self.flags
            .iter()
            .filter(|flag| flag.is_one_of(flags) && !flag.is_switched_off())
            .count()
    }

    pub fn meets(&self, conditions: Conditions) -> bool {
        conditions
            .parts
            .0
            .iter()
            .any(|condition| match condition.values.0 {
                [] => self.has(condition.flag),
                wanted => self
                    .values(condition.flag)
                    .any(|value| wanted.iter().any(|glob| wildcard::matches(glob, value))),
            })
    }

    pub fn values<'a>(&'a self, flags: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.flags
            .iter()
            .filter(move |flag| flag.is_one_of(flags))
            .filter_map(|flag| flag.value.as_ref())
    }

    pub fn value<'a>(&'a self, flags: &'a str) -> Option<&'a str> {
        self.values(flags).last().map(|value| &**value)
    }

    /// The operand at `position`, or an empty string.
    pub fn word(&self, position: usize) -> &str {
        self.operands.get(position).map_or("", |operand| operand)
    }

    pub fn from(&self, position: usize) -> &[Arg] {
        self.operands.get(position..).unwrap_or_default()
    }

    pub fn after_separator(&self) -> Option<&[Arg]> {
        Some(self.from(self.separator?))
    }

    /// The flags that stand before an operand, for a program that passes the rest on.
    pub fn before(&self, operand: usize) -> Options {
        let end = self.positions.get(operand).copied().unwrap_or(usize::MAX);
        let flags = self
            .flags
            .iter()
            .filter(|flag| flag.position < end)
            .cloned()
            .collect();
        Options {
            flags,
            ..Options::default()
        }
    }
}
