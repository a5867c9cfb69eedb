//! `test`, `[` and `[[`, decided against the disk where they can be.

use super::Bash;
use crate::base::{Arg, Truth, text, wildcard};
use crate::disk::Kind;

/// What the right side of `=` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Literal,
    Pattern,
}

impl Bash<'_, '_> {
    pub(super) fn test(&self, words: &[Arg], comparison: Comparison) -> Truth {
        if words.iter().any(|word| word.starts_with(['(', ')'])) {
            return Truth::Maybe;
        }
        let all_of = |group: &[Arg]| {
            let terms = group.split(|word| text::among(word, "&& -a"));
            terms.fold(Truth::Yes, |truth, term| {
                truth.and(self.term(term, comparison).into())
            })
        };
        let groups = words.split(|word| text::among(word, "|| -o"));
        groups.map(all_of).fold(Truth::No, Truth::or)
    }

    fn term(&self, words: &[Arg], comparison: Comparison) -> Option<bool> {
        let world = self.process.world;
        let negations = words.iter().take_while(|word| word.text == "!").count();
        let words: Vec<_> = words[negations..]
            .iter()
            .map(|word| word.is_known().then_some(&**word))
            .collect::<Option<_>>()?;
        let holds = match words[..] {
            [] | ["-z", ""] => words.len() == 2,
            ["-z", _] => false,
            [word] | ["-n", word] => !word.is_empty(),
            [_, ""] => false,
            ["-e" | "-r" | "-w", file] => world.kind(&self.process.certain_path(file)?).is_some(),
            ["-f", file] => world.kind(&self.process.certain_path(file)?) == Some(Kind::File),
            ["-d", file] => world.is_dir(&self.process.certain_path(file)?),
            ["-L" | "-h", file] => world.kind(&self.process.link_path(file)?) == Some(Kind::Link),
            ["-s", file]
                if world
                    .disk()
                    .entry(&self.process.certain_path(file)?)
                    .is_none() =>
            {
                self.process
                    .certain_path(file)?
                    .metadata()
                    .is_ok_and(|metadata| metadata.len() > 0)
            }
            [left, operator @ ("=" | "==" | "!="), right] => {
                let is_match = match comparison {
                    Comparison::Literal => left == right,
                    Comparison::Pattern => wildcard::matches(right, left),
                };
                is_match == (operator != "!=")
            }
            [left, operator, right] => {
                let order = left
                    .trim()
                    .parse::<i64>()
                    .ok()?
                    .cmp(&right.trim().parse().ok()?);
                match operator {
                    "-eq" => order.is_eq(),
                    "-ne" => order.is_ne(),
                    "-lt" => order.is_lt(),
                    "-le" => order.is_le(),
                    "-gt" => order.is_gt(),
                    "-ge" => order.is_ge(),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(holds == negations.is_multiple_of(2))
    }
}
