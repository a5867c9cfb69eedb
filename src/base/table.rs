//! The values of which specs and tables are made. The build reads the TOML files with these types and prints them as
//! static data, so their `Debug` output must be the Rust expression that rebuilds them.

use std::fmt::{self, Debug, Formatter};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// Space-separated words. A policy's specs live as long as the process, so reading one leaks it.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Words(pub &'static str);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(
            String::deserialize(deserializer)?
                .trim()
                .replace('\n', " ")
                .leak(),
        ))
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct List<T: 'static>(pub &'static [T]);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(&[])
    }
}

impl<T: Debug> Debug for List<T> {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "List(&{:?})", self.0)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::deserialize(deserializer)?.leak()))
    }
}

/// Enums whose variants are spelled in snake case.
macro_rules! keywords {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $word:ident,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$doc])* $word,)* }

        #[allow(dead_code, reason = "only some keywords are ever listed")]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$word,)*];
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(match self { $(Self::$word => concat!(stringify!($name), "::", stringify!($word)),)* })
            }
        }
    )*};
}

pub(crate) use keywords;
