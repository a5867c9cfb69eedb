//! Compiles `tables/NAME.toml` into the slice that `OUT_DIR/NAME.rs` holds. A mistake in a row fails the build.

use std::fmt::Debug;
use std::path::PathBuf;
use std::{env, fs};

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    row: Vec<toml::Table>,
}

#[derive(PartialEq)]
pub enum Examples {
    /// Each row has commands with their effects, as a spec has.
    Written,
    /// A test makes them from each row.
    Generated,
}

pub fn compile<Row: DeserializeOwned + Debug>(name: &str, examples: Examples) {
    let origin = format!("tables/{name}.toml");
    let source = fs::read_to_string(&origin).unwrap_or_else(|error| panic!("{origin}: {error}"));
    let file: File = toml::from_str(&source).unwrap_or_else(|error| panic!("{origin}: {error}"));
    let mut rows: Vec<Row> = Vec::new();
    for (number, mut row) in (1..).zip(file.row) {
        if examples == Examples::Written {
            assert!(
                row.remove("examples").is_some(),
                "{origin}: row {number} has no examples"
            );
        }
        rows.push(
            row.try_into()
                .unwrap_or_else(|error| panic!("{origin}: row {number}: {error}")),
        );
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join(format!("{name}.rs")), format!("&{rows:?}")).expect("OUT_DIR is writable");
}
