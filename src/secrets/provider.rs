//! A row of `tables/providers.toml`.

use crate::base::table::Words;

#[derive(Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// The kind of token, as a refusal names it.
    pub what: Words,
    pub prefixes: Words,
    /// The least number of characters after the prefix.
    pub shortest: usize,
}
