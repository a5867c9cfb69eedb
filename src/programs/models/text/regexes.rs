//! The regular expressions of other programs.

use regex::{Regex, RegexBuilder};

use crate::base::bounds::MAX_REGEX_BYTES;
use crate::base::text;

const SPECIAL_WHEN_EXTENDED: &str = "|(){}+?";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LetterCase {
    #[default]
    Kept,
    Ignored,
}

impl LetterCase {
    pub fn ignored_if(is_ignored: bool) -> Self {
        if is_ignored {
            Self::Ignored
        } else {
            Self::Kept
        }
    }
}

/// A basic regular expression in the syntax of an extended one.
pub fn from_basic(basic: &str) -> String {
    let mut extended = String::new();
    let mut characters = basic.chars();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' {
            characters.next()
        } else {
            None
        };
        match escaped {
            Some(special) if SPECIAL_WHEN_EXTENDED.contains(special) => extended.push(special),
            Some(other) => extended.extend(['\\', other]),
            None if SPECIAL_WHEN_EXTENDED.contains(character) => extended.extend(['\\', character]),
            None => extended.push(character),
        }
    }
    extended
}

pub fn compile(pattern: &str, case: LetterCase) -> Option<Regex> {
    if !text::is_known(pattern) {
        return None;
    }
    RegexBuilder::new(pattern)
        .case_insensitive(case == LetterCase::Ignored)
        .size_limit(MAX_REGEX_BYTES)
        .build()
        .ok()
}
