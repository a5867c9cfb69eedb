//! A client's conversation with a database: statements, transactions, temporary tables and included files.

use std::collections::HashSet;

use sqlparser::dialect::{GenericDialect, MySqlDialect, PostgreSqlDialect};
use sqlparser::tokenizer::{Token as Lexeme, Tokenizer};

use super::classify::{CHANGES, READS, Token, classify, subjects};
use crate::bounds::{MAX_SQL_BLOCK_DEPTH, MAX_SQL_FAILURES, MAX_TEXT};
use crate::effects::{Database, Effect, Impact};
use crate::process::Follow;
use crate::process::Process;
use crate::world::text::among;

/// Tokens take far more room than text, so a long script is read in pieces of about this size.
const CHUNK_BYTES: usize = 64 << 10;
const MAX_CHUNK_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Postgres,
    MySql,
    Other,
}

impl Dialect {
    pub fn named(name: &str) -> Self {
        match name {
            "postgres" => Dialect::Postgres,
            "mysql" => Dialect::MySql,
            _ => Dialect::Other,
        }
    }
}

pub struct Session {
    database: Database,
    dialect: Dialect,
    temporary: HashSet<String>,
    /// Statements of the open transaction, which count only if it is not rolled back.
    pending: Option<Vec<(Impact, String, Database)>>,
    reported: HashSet<(Impact, String, Option<String>)>,
}

impl Session {
    pub fn new(database: Database, dialect: Dialect) -> Self {
        Self {
            database,
            dialect,
            temporary: HashSet::new(),
            pending: None,
            reported: HashSet::new(),
        }
    }

    /// Whether `text` starts as SQL does.
    pub fn recognises(text: &str) -> bool {
        let first = text
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .trim_end_matches(';')
            .to_uppercase();
        among(&first, READS)
            || among(&first, CHANGES)
            || first.starts_with("--")
            || first.starts_with("/*")
    }

    /// Follows a whole conversation.
    pub fn run(mut self, process: &mut Process, script: &str) {
        self.feed(process, script);
        self.commit(process);
    }

    pub fn feed(&mut self, process: &mut Process, script: &str) {
        let (mut chunk, mut wanted, mut in_data) = (String::new(), CHUNK_BYTES, false);
        for line in script.split_inclusive('\n') {
            let trimmed = line.trim();
            let is_meta = trimmed.starts_with('\\')
                || trimmed.starts_with("source ")
                || trimmed
                    .strip_prefix('.')
                    .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
            if in_data {
                in_data = trimmed != "\\.";
            } else if let Some(query) = trimmed.strip_suffix("\\gexec") {
                chunk.push_str(query);
                let generated = super::generated::statement(&chunk).unwrap_or_default();
                self.flush(
                    process,
                    &format!("{}\n;{generated}", std::mem::take(&mut chunk)),
                );
            } else if is_meta || trimmed.eq_ignore_ascii_case("go") {
                self.flush(process, &std::mem::take(&mut chunk));
                self.meta_command(process, trimmed);
            } else {
                chunk.push_str(line);
                in_data = trimmed.starts_with("COPY ") && trimmed.ends_with("FROM stdin;");
                if chunk.len() >= wanted && trimmed.ends_with(';') {
                    // The line's end may lie inside a string, and then the piece must grow.
                    let (statements, failed_line) = self.statements(&chunk);
                    wanted = 2 * chunk.len();
                    if failed_line.is_none() || chunk.len() > MAX_CHUNK_BYTES {
                        for statement in &statements {
                            self.statement(process, statement, 0);
                        }
                        (chunk, wanted) = (String::new(), CHUNK_BYTES);
                    }
                }
            }
        }
        self.flush(process, &chunk);
    }

    /// Text that cannot be read as SQL hides only the rest of its line.
    fn flush(&mut self, process: &mut Process, mut text: &str) {
        let mut failures = 0;
        while !text.is_empty() && failures < MAX_SQL_FAILURES {
            let end = if text.len() > 2 * MAX_CHUNK_BYTES {
                text.floor_char_boundary(MAX_CHUNK_BYTES)
            } else {
                text.len()
            };
            let end = if end < text.len() {
                text[..end].rfind(';').map_or(end, |at| at + 1)
            } else {
                end
            };
            let (statements, failed_line) = self.statements(&text[..end]);
            for statement in &statements {
                self.statement(process, statement, 0);
            }
            failures += usize::from(failed_line.is_some() && end == text.len());
            text = &text[failed_line.map_or(end, |line| {
                text[..end]
                    .split_inclusive('\n')
                    .take(line.max(1))
                    .map(str::len)
                    .sum()
            })..];
        }
        for line in text.lines() {
            for statement in &self.statements(line).0 {
                self.statement(process, statement, 0);
            }
        }
    }

    /// The statements of `text`, and the line at which reading failed.
    fn statements(&self, text: &str) -> (Vec<Vec<Token>>, Option<usize>) {
        let dialect: &dyn sqlparser::dialect::Dialect = match self.dialect {
            Dialect::Postgres => &PostgreSqlDialect {},
            Dialect::MySql => &MySqlDialect {},
            Dialect::Other => &GenericDialect {},
        };
        let mut lexemes = Vec::new();
        let failure = Tokenizer::new(dialect, text)
            .tokenize_with_location_into_buf(&mut lexemes)
            .err();
        let mut statements = vec![Vec::new()];
        for lexeme in lexemes {
            let token = match lexeme.token {
                Lexeme::Whitespace(_) => continue,
                Lexeme::SemiColon => {
                    statements.push(Vec::new());
                    continue;
                }
                Lexeme::Word(word) if word.quote_style.is_none() => {
                    Token::Word(word.value.to_uppercase())
                }
                Lexeme::Word(word) => Token::Literal(word.value),
                Lexeme::DollarQuotedString(body) => Token::Literal(body.value),
                Lexeme::SingleQuotedString(text)
                | Lexeme::DoubleQuotedString(text)
                | Lexeme::Number(text, _) => Token::Literal(text),
                other => Token::Symbol(other.to_string()),
            };
            if let Some(statement) = statements.last_mut() {
                statement.push(token);
            }
        }
        (
            statements,
            failure.map(|error| error.location.line as usize),
        )
    }

    fn meta_command(&mut self, process: &mut Process, line: &str) {
        let (command, argument) = line.split_once(' ').unwrap_or((line, ""));
        let argument = argument.trim().trim_matches(['\'', '"', ';']);
        match command {
            "\\i" | "\\ir" | "\\include" | ".read" | "source" | "\\." => {
                self.include(process, argument)
            }
            "\\c" | "\\connect" => {
                self.database.name = argument.split(' ').next().map(str::to_owned)
            }
            "\\!" | ".shell" | ".system" => process.spawn_line(argument),
            ".restore" => self.report(
                process,
                Impact::Destroy,
                command.into(),
                self.database.clone(),
            ),
            ".import" => self.report(
                process,
                Impact::Write,
                command.into(),
                self.database.clone(),
            ),
            "\\copy" => self.flush(process, &line[1..]),
            ".backup" | ".save" | ".output" | ".once" | "\\o" => {
                process.write(
                    argument,
                    crate::effects::How::Replace,
                    crate::world::Stream::unknown(),
                );
                if let (crate::effects::Location::File(original), Some(copy), ".backup") =
                    (&self.database.location, process.path(argument), command)
                {
                    process.world.note_backup(original, &copy);
                }
            }
            _ => {}
        }
    }

    pub fn include(&mut self, process: &mut Process, file: &str) {
        let script = process.content(file).text(process.world);
        // Reading stops at this size, and what follows could be anything.
        if process
            .path(file)
            .and_then(|path| path.metadata().ok())
            .is_some_and(|file| file.len() > MAX_TEXT as u64)
        {
            return process.budget.exceed(crate::process::Limit::Script);
        }
        if script.is_empty() || !crate::world::text::is_known(&script) {
            // A script that cannot be read is still not known to be a read.
            self.report(
                process,
                Impact::Write,
                "a script".into(),
                self.database.clone(),
            );
        }
        process.once(format!("sql {file}"), |process| {
            process.deeper(|process| self.feed(process, &script))
        });
    }

    fn statement(&mut self, process: &mut Process, tokens: &[Token], depth: usize) {
        let word = |at: usize| tokens.get(at).map_or("", Token::word);
        match word(0) {
            "BEGIN" | "START" => drop(self.pending.get_or_insert_default()),
            "ROLLBACK" | "ABORT" if word(1) != "TO" => self.pending = None,
            "COMMIT" | "END" => self.commit(process),
            "USE" => self.database.name = tokens.get(1).map(|name| name.text().to_lowercase()),
            "CREATE" if among(word(1), "TEMP TEMPORARY") => self.temporary.extend(subjects(tokens)),
            "DO" | "EXECUTE" if depth < MAX_SQL_BLOCK_DEPTH => {
                let body = tokens
                    .iter()
                    .find(|token| matches!(token, Token::Literal(_)))
                    .map_or("", Token::text);
                for statement in self.statements(body).0 {
                    let starts = |at: &usize| {
                        among(
                            statement[*at].word(),
                            "DROP TRUNCATE DELETE UPDATE ALTER CREATE INSERT EXECUTE",
                        )
                    };
                    let start = (0..statement.len()).find(starts).unwrap_or(statement.len());
                    self.statement(process, &statement[start..], depth + 1);
                }
            }
            _ => {
                let (impact, what) = classify(tokens, 0);
                let mut database = self.database.clone();
                if impact.loses_data() {
                    let names = subjects(tokens);
                    if word(1) == "TEMPORARY"
                        || names.iter().all(|name| {
                            self.temporary.contains(name) || name.starts_with("PG_TEMP.")
                        })
                    {
                        return;
                    }
                    let qualifier = match names[0].split_once('.') {
                        Some((qualifier, _)) if self.dialect == Dialect::MySql => Some(qualifier),
                        _ => None,
                    };
                    database.name = qualifier
                        .or((word(1) == "DATABASE").then_some(&names[0]))
                        .map(str::to_lowercase)
                        .or(database.name);
                }
                // MySQL commits before any DDL.
                let is_transactional =
                    self.dialect != Dialect::MySql || among(word(0), "DELETE UPDATE INSERT");
                match &mut self.pending {
                    Some(pending) if is_transactional && impact > Impact::Read => {
                        pending.push((impact, what, database))
                    }
                    _ if tokens.is_empty() => {}
                    _ => self.report(process, impact, what, database),
                }
            }
        }
    }

    pub fn commit(&mut self, process: &mut Process) {
        for (impact, what, database) in self.pending.take().unwrap_or_default() {
            self.report(process, impact, what, database);
        }
    }

    fn report(&mut self, process: &mut Process, impact: Impact, what: String, database: Database) {
        if self
            .reported
            .insert((impact, what.clone(), database.name.clone()))
        {
            process.emit(Effect::Data {
                what,
                impact,
                database,
            });
        }
    }
}
