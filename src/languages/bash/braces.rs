//! Brace expansion, on a word's unquoted text.

use std::borrow::Borrow;

use super::ast::Part;
use crate::base::bounds::{MAX_BRACE_PIECES, MAX_NESTING, MAX_PARTS, MAX_RANGE};
use crate::base::text::UNKNOWN;

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Bare(char),
    Other(&'a Part),
}

/// The words that `word` becomes; `None` when they are too many. A part that `as_number` knows may bound a range.
pub fn expand(
    word: &[Part],
    as_number: impl Fn(&Part) -> Option<String>,
) -> Option<Vec<Vec<Piece<'_>>>> {
    let pieces = word.iter().flat_map(|part| match part {
        Part::Bare(text) => text.chars().map(Piece::Bare).collect(),
        _ => match as_number(part) {
            Some(digits) => digits.chars().map(Piece::Bare).collect(),
            None => vec![Piece::Other(part)],
        },
    });
    let (mut waiting, mut done, mut budget) = (
        vec![(pieces.collect::<Vec<_>>(), 0)],
        Vec::new(),
        MAX_BRACE_PIECES,
    );
    while let Some((word, rounds)) = waiting.pop() {
        let Some((open, close, choices)) = innermost_group(&word) else {
            done.push(word);
            continue;
        };
        for choice in choices.iter().rev() {
            budget = budget.checked_sub(word.len())?;
            waiting.push((
                [&word[..open], choice, &word[close + 1..]].concat(),
                rounds + 1,
            ));
        }
        if done.len() + waiting.len() > MAX_PARTS || rounds > MAX_NESTING {
            return None;
        }
    }
    Some(done)
}

/// A part of a word whose braces have been expanded.
pub enum Expanded<'a> {
    Joined(Part),
    Kept(&'a Part),
}

impl Borrow<Part> for Expanded<'_> {
    fn borrow(&self) -> &Part {
        match self {
            Self::Joined(part) => part,
            Self::Kept(part) => part,
        }
    }
}

pub fn parts_of<'a>(pieces: &[Piece<'a>]) -> Vec<Expanded<'a>> {
    let mut parts = Vec::new();
    for piece in pieces {
        match (piece, parts.last_mut()) {
            (Piece::Bare(letter), Some(Expanded::Joined(Part::Bare(text)))) => text.push(*letter),
            (Piece::Bare(letter), _) => {
                parts.push(Expanded::Joined(Part::Bare(letter.to_string())))
            }
            (Piece::Other(part), _) => parts.push(Expanded::Kept(part)),
        }
    }
    parts
}

fn innermost_group<'a>(word: &[Piece<'a>]) -> Option<(usize, usize, Vec<Vec<Piece<'a>>>)> {
    let mut open = None;
    for (at, piece) in word.iter().enumerate() {
        match (piece, open) {
            (Piece::Bare('{'), _) => open = Some(at),
            (Piece::Bare('}'), Some(start)) => {
                let inside = &word[start + 1..at];
                let listed: Vec<_> = inside
                    .split(|piece| matches!(piece, Piece::Bare(',')))
                    .map(<[_]>::to_vec)
                    .collect();
                if let Some(choices) = if listed.len() > 1 {
                    Some(listed)
                } else {
                    range(inside)
                } {
                    return Some((start, at, choices));
                }
                open = None;
            }
            _ => {}
        }
    }
    None
}

fn range<'a>(inside: &[Piece]) -> Option<Vec<Vec<Piece<'a>>>> {
    let text: String = inside
        .iter()
        .map(|piece| {
            if let Piece::Bare(c) = piece {
                Some(*c)
            } else {
                None
            }
        })
        .collect::<Option<_>>()?;
    let mut bounds = text.split("..");
    let (from, to) = (bounds.next()?, bounds.next()?);
    let mut items: Vec<String> = match (
        from.parse::<i64>(),
        to.parse::<i64>(),
        from.parse::<char>(),
        to.parse::<char>(),
    ) {
        (Ok(a), Ok(b), ..) => {
            let width = if from.starts_with('0') {
                from.len().min(20)
            } else {
                0
            };
            (a.min(b)..=a.max(b))
                .take(MAX_RANGE)
                .map(|number| format!("{number:0width$}"))
                .collect()
        }
        (.., Ok(a), Ok(b)) => (a.min(b)..=a.max(b))
            .take(MAX_RANGE)
            .map(String::from)
            .collect(),
        _ => return None,
    };
    items.extend((items.len() == MAX_RANGE).then(|| UNKNOWN.to_string()));
    Some(
        items
            .iter()
            .map(|item| item.chars().map(Piece::Bare).collect())
            .collect(),
    )
}
