//! Queries whose rows are statements, as in `SELECT 'DROP TABLE ' || tablename FROM pg_tables`.

use crate::base::bounds::MAX_GENERATING_QUERY_BYTES;
use crate::base::text::UNKNOWN;

const OPENERS: [&str; 3] = ["select '", "select concat('", "select format('"];
const STATEMENTS: [&str; 3] = ["drop ", "truncate ", "delete from "];

/// The statement that each row of `query` would hold.
pub fn statement(query: &str) -> Option<String> {
    let words = (query.len() < MAX_GENERATING_QUERY_BYTES).then(|| query.split_whitespace())?;
    let query = words.collect::<Vec<_>>().join(" ").to_lowercase();
    let literal = OPENERS
        .iter()
        .find_map(|opener| query.rsplit_once(opener))?
        .1
        .split(['\'', '%', '"', '`'])
        .next()?;
    STATEMENTS
        .iter()
        .any(|start| literal.starts_with(start))
        .then(|| format!("{literal}{UNKNOWN};\n"))
}
