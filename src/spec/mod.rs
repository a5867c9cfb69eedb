//! What is known of programs, as data. The files in `specs/` are compiled into static tables.

pub mod options;
pub mod parser;
pub mod phrases;
mod schema;

pub use schema::*;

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
    pub fn get(&self, key: K) -> Option<&'static str> {
        self.0
            .iter()
            .find(|(own, _)| *own == key)
            .map(|(_, selector)| selector.0)
    }
}

/// A keyword as a spec spells it.
pub fn keyword(value: impl serde::Serialize) -> String {
    let spelled = serde_json::to_value(value).unwrap_or_default();
    spelled.as_str().unwrap_or_default().to_owned()
}
