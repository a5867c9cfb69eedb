//! What is known of a program as its tokens are walked.

use std::collections::{HashMap, HashSet};

use super::json_edits::JsonEdits;
use super::language::Language;
use super::value::Value;
use crate::base::Arg;
use crate::effects::Database;
use crate::languages::sql::session::Session;
use crate::process::Process;

pub struct Evaluator<'s, 'w> {
    pub process: &'s mut Process<'w>,
    pub language: Language,
    pub variables: HashMap<String, Value>,
    pub database: Option<Database>,
    pub session: Option<Session>,
    /// Files that the program has read: writing one back is an edit.
    pub read: HashSet<String>,
    /// What the program does to a JSON file that it writes back.
    pub json_edits: JsonEdits,
    pub is_opaque: bool,
    pub definitions: usize,
    pub detours: usize,
    pub depth: usize,
}

impl<'s, 'w> Evaluator<'s, 'w> {
    pub fn new(
        process: &'s mut Process<'w>,
        language: Language,
        file: &str,
        arguments: &[Arg],
        database: Option<Database>,
    ) -> Self {
        let before = match language {
            Language::JavaScript if file != "-" => 2,
            Language::Ruby | Language::Perl => 0,
            _ => 1,
        };
        let argv = std::iter::repeat_n(Value::text(file), before)
            .chain(arguments.iter().cloned().map(Value::Text));
        let dir = file.rsplit_once('/').map_or(".", |(dir, _)| dir);
        let variables = [
            ("argv", Value::List(argv.collect())),
            ("__file__", Value::text(file)),
            ("__dirname", Value::text(dir)),
        ];
        let variables = variables
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        Self {
            process,
            language,
            variables,
            database,
            session: None,
            read: HashSet::new(),
            json_edits: JsonEdits::default(),
            is_opaque: false,
            definitions: 0,
            detours: 0,
            depth: 0,
        }
    }
}
