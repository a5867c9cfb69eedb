//! Programs that filter text. What they print matters when it is a secret, a list of paths, a script or SQL.

pub mod awk;
pub mod diff;
pub mod filters;
pub mod jq;
pub mod regexes;
pub mod search;
pub mod sed;
