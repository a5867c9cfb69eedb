//! The fields that one word becomes.

use crate::base::bounds::{MAX_PARTS, MAX_TEXT};
use crate::base::{Arg, wildcard};

#[derive(Default)]
pub struct Fields {
    pub splits: bool,
    separators: Option<String>,
    pub done: Vec<(Arg, Option<String>)>,
    pub current: Arg,
    /// The current field as a pattern, from its first unquoted wildcard on.
    pub pattern: Option<String>,
    /// The current field exists even if it is empty.
    started: bool,
    pub bytes: usize,
    /// zsh's, which apply to the last field.
    pub qualifiers: Option<String>,
}

/// What becomes of an expansion's result.
#[derive(Clone, Copy)]
pub struct Handling {
    /// It makes a word even if it is empty.
    pub is_quoted: bool,
    pub splits: bool,
    pub globs: bool,
}

impl Fields {
    pub fn splitting(separators: Option<String>) -> Self {
        Self {
            splits: true,
            separators,
            ..Self::default()
        }
    }

    /// The fields as they stand, with no pattern expanded.
    pub fn into_values(mut self) -> Vec<Arg> {
        self.next_field();
        if self.done.is_empty() {
            return vec![self.current];
        }
        self.done.into_iter().map(|(value, _)| value).collect()
    }

    pub fn push(&mut self, piece: &str, quoted: bool) {
        self.bytes += piece.len();
        if self.bytes > MAX_TEXT {
            return;
        }
        if self.pattern.is_none() && !quoted && piece.contains(['*', '?', '[', '(']) {
            self.pattern = Some(wildcard::escape(&self.current.text));
        }
        if let Some(glob) = &mut self.pattern {
            glob.push_str(&if quoted {
                wildcard::escape(piece)
            } else {
                piece.to_owned()
            });
        }
        self.current.text.push_str(piece);
        self.started |= quoted || !piece.is_empty();
    }

    /// Adds the result of an expansion, which splits into fields unless it is quoted.
    pub fn push_value(&mut self, value: &Arg, is_quoted: bool) {
        let (splits, globs) = (!is_quoted, !is_quoted);
        self.push_as(
            value,
            Handling {
                is_quoted,
                splits,
                globs,
            },
        );
    }

    pub fn push_as(&mut self, value: &Arg, handling: Handling) {
        let is_literal = |piece: &str| handling.is_quoted || (!handling.globs && !piece.is_empty());
        if self.current.is_empty() && self.current.blind.is_none() {
            self.current.blind.clone_from(&value.blind);
        }
        self.current.swept |= value.swept;
        if !handling.splits || !self.splits {
            return self.push(value, is_literal(value));
        }
        let separators = self.separators.clone().unwrap_or_else(|| " \t\n".into());
        for (index, piece) in value
            .split(|c| separators.contains(c))
            .enumerate()
            .take(MAX_PARTS + 2)
        {
            if index > 0 {
                self.next_field();
                self.current.swept = value.swept;
            }
            self.push(piece, is_literal(piece));
        }
    }

    pub fn next_field(&mut self) {
        if !self.splits {
            self.push(" ", true);
        } else if std::mem::take(&mut self.started) {
            self.done
                .push((std::mem::take(&mut self.current), self.pattern.take()));
        }
    }
}
