//! The tables, or other objects, that a statement changes.

use super::classify::{Token, levels};
use crate::base::bounds::MAX_SQL_DEPTH;
use crate::base::text::among;

/// Between a verb and the first name.
const NOISE: &str = "TABLE TABLES DATABASE SCHEMA KEYSPACE DATASET INDEX VIEW MATERIALIZED SEQUENCE \
    TRIGGER FUNCTION TYPE EXTENSION UNIQUE CONCURRENTLY FROM INTO IF NOT EXISTS ONLY TEMP TEMPORARY \
    UNLOGGED OR REPLACE IGNORE LOW_PRIORITY QUICK OWNED BY";
/// The list of names ends at one of these.
const AFTER_NAMES: &str = "SET WHERE USING RETURNING ORDER LIMIT VALUES SELECT ADD DROP ALTER RENAME \
    MODIFY CHANGE ON WITH";
const VERBS: &str = "INSERT UPDATE DELETE MERGE REPLACE UPSERT CREATE ALTER DROP TRUNCATE COPY";

/// A name's parts, as in `database.schema.table`. One that was not quoted is in lower case.
pub type Name = Vec<String>;

pub fn subjects(tokens: &[Token]) -> Vec<Name> {
    within(tokens, 0)
}

fn within(tokens: &[Token], depth: usize) -> Vec<Name> {
    let (outer, groups) = levels(tokens);
    let mut names = Vec::new();
    if outer
        .first()
        .is_some_and(|first| among(first.word(), "WITH EXPLAIN"))
        && depth < MAX_SQL_DEPTH
    {
        let changes = |group: &&&[Token]| {
            group
                .first()
                .is_some_and(|first| among(first.word(), VERBS))
        };
        names.extend(
            groups
                .iter()
                .filter(changes)
                .flat_map(|group| within(group, depth + 1)),
        );
    }
    let Some(verb) = outer.iter().position(|token| among(token.word(), VERBS)) else {
        return names;
    };
    let mut rest = &outer[verb + 1..];
    let mut changes_joined_tables = outer[verb].word() == "UPDATE";
    // In `DELETE u FROM users u`, the first name is an alias.
    if outer[verb].word() == "DELETE"
        && let Some(from) = rest.iter().position(|token| token.word() == "FROM")
    {
        rest = &rest[from..];
        changes_joined_tables = from > 0;
    }
    let listed: Vec<_> = rest
        .iter()
        .copied()
        .skip_while(|token| among(token.word(), NOISE))
        .enumerate()
        .take_while(|(at, token)| *at == 0 || !among(token.word(), AFTER_NAMES))
        .map(|(_, token)| token)
        .collect();
    names.extend(
        listed
            .split(|token| is_symbol(token, ","))
            .filter_map(leading_name),
    );
    if changes_joined_tables {
        let end = rest
            .iter()
            .position(|token| among(token.word(), "SET WHERE"));
        let joined = rest[..end.unwrap_or(rest.len())].split(|token| token.word() == "JOIN");
        names.extend(joined.skip(1).filter_map(leading_name));
    }
    names
}

fn is_symbol(token: &Token, wanted: &str) -> bool {
    matches!(token, Token::Symbol(symbol) if symbol == wanted)
}

fn leading_name(tokens: &[&Token]) -> Option<Name> {
    let mut name = Name::new();
    let mut expects_part = true;
    for token in tokens.iter().skip_while(|token| token.word() == "ONLY") {
        match token {
            // SQL Server quotes a name in brackets, and leaves the usual schema out as in `app..users`.
            _ if is_symbol(token, "[") || is_symbol(token, "]") => continue,
            _ if is_symbol(token, ".") && expects_part => name.push(String::new()),
            _ if is_symbol(token, ".") => {}
            Token::Word(word) if expects_part => name.push(word.to_lowercase()),
            Token::Literal(text) if expects_part => name.push(text.clone()),
            _ => break,
        }
        expects_part = is_symbol(token, ".");
    }
    (!name.is_empty()).then_some(name)
}
