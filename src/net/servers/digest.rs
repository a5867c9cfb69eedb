//! What a dump comes to, whatever order its rows are in.

use std::collections::HashMap;

use super::Survey;
use crate::net::subjects::tables::Sample;

/// A table with more rows has no sample, since hashing each of their fields would take too long.
const MAX_SAMPLED_ROWS: usize = 20_000;

#[derive(Default)]
pub struct Digest {
    content: u128,
    details: u128,
    /// By each table's name in SQL: its rows so far, and their sample.
    samples: HashMap<Vec<u8>, (usize, Sample)>,
}

fn hash(parts: &[&[u8]]) -> u128 {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part);
    }
    u128::from_le_bytes(hasher.finalize().as_bytes().as_chunks().0[0])
}

impl Digest {
    pub(super) fn add_row(&mut self, table: &[u8], row: &[u8], separator: u8) {
        self.content = self.content.wrapping_add(hash(&[table, row]));
        let (rows, sample) = self.samples.entry(table.to_owned()).or_default();
        *rows += 1;
        if *rows <= MAX_SAMPLED_ROWS {
            let is_text = |field: &&[u8]| {
                *field != b"NULL"
                    && field
                        .iter()
                        .filter(|it| !it.is_ascii() || it.is_ascii_alphabetic())
                        .count()
                        > 1
            };
            row.split(|byte| *byte == separator)
                .filter(is_text)
                .for_each(|text| sample.add(text));
        }
    }

    /// Takes what names a table, a column, an index or any other object.
    pub(super) fn add_name(&mut self, name: &[u8]) {
        self.content = self.content.wrapping_add(hash(&[name]));
    }

    /// Takes a line of a definition.
    pub(super) fn add_detail(&mut self, line: &[u8]) {
        self.details = self.details.wrapping_add(hash(&[line]));
    }

    pub fn of_content(&self) -> String {
        format!("{:032x}", self.content)
    }

    pub fn of_definitions(&self) -> String {
        format!("{:032x}", self.details)
    }

    pub fn add_samples_to(mut self, survey: &mut Survey) {
        for (table, name) in survey.tables.iter_mut().zip(&survey.names_in_sql) {
            let whole = self
                .samples
                .remove(name.as_bytes())
                .filter(|(rows, _)| *rows <= MAX_SAMPLED_ROWS);
            table.sample = whole.map(|(_, sample)| sample.into()).unwrap_or_default();
        }
    }
}
