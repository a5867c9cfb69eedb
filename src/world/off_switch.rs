//! A row of `tables/off_switches.toml`.

use crate::base::table::Words;

#[derive(Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OffSwitch {
    /// A JSON pointer into the settings.
    pub at: Words,
    /// The value that switches hooks off.
    pub off: bool,
}
