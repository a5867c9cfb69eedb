//! A row of `tables/database_sources.toml`.

use crate::base::table::{Words, keywords};

keywords! {
    Format {
        Env,
        Compose,
        /// Keys and values in any language, of which some may be looked up in the environment.
        Settings,
    }
}

#[derive(Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Patterns for the file's path. `*` matches any text.
    pub files: Words,
    pub format: Format,
    /// Each line that has one of these begins a block of the settings, which its indentation ends. The blocks of the
    /// first word count first. Without any, the whole file is one block.
    #[serde(default)]
    pub blocks: Words,
}
