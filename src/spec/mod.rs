//! What is known of programs, as data. The files in `specs/` are compiled into static tables.

pub mod check;
pub mod grammar;
pub mod options;
pub mod parser;
mod phrases;
mod schema;

pub use grammar::{Phrases, Selector, Setting};
pub use schema::*;

use grammar::PhraseWord::{AnyWords, End, OneOf};
#[allow(
    unused_imports,
    reason = "the built-in specs need not use every source"
)]
use grammar::Source::*;
use grammar::{Condition, Parsed, Spellings, Term};

include!(concat!(env!("OUT_DIR"), "/specs.rs"));

pub fn built_in(name: &str) -> Option<&'static Spec> {
    let position = NAMES.binary_search_by_key(&name, |(name, _)| name).ok()?;
    Some(&SPECS[NAMES[position].1])
}

pub fn all_built_in() -> &'static [Spec] {
    SPECS
}

/// How a team's spec stands to what hookgate knows by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Replaces,
    /// A lock forbids loosening, so its effects come on top of the usual ones.
    Adds,
}

#[derive(Clone, Copy)]
pub struct TeamSpec {
    pub spec: &'static Spec,
    pub standing: Standing,
}

impl<K: PartialEq> Selectors<K> {
    pub fn get(&self, key: K) -> Option<Selector> {
        self.0
            .iter()
            .find(|(own, _)| *own == key)
            .map(|(_, selector)| *selector)
    }
}

/// A keyword as a spec spells it.
pub fn keyword(value: impl serde::Serialize) -> String {
    let spelled = serde_json::to_value(value).unwrap_or_default();
    spelled.as_str().unwrap_or_default().to_owned()
}

/// The first key of a spec as it is written, or of one of its cases, that means nothing. With it come those that do.
pub fn unknown_key(written: &toml::Value) -> Option<(&str, Vec<String>)> {
    fn among_those_of<T: Default + serde::Serialize>(
        table: &toml::Value,
    ) -> Option<(&str, Vec<String>)> {
        let own = serde_json::to_value(T::default()).ok()?;
        let known: Vec<_> = own
            .as_object()?
            .keys()
            .cloned()
            .chain(Role::ALL.iter().map(keyword))
            .collect();
        let key = table.as_table()?.keys().find(|key| !known.contains(key))?;
        Some((key, known))
    }
    let mut cases = written
        .get("when")
        .and_then(toml::Value::as_array)
        .into_iter()
        .flatten();
    among_those_of::<Written>(written).or_else(|| cases.find_map(among_those_of::<Case>))
}
