//! `test`, `[` and `[[`, decided against the disk where they can be.

use super::{Arg, Shell, Status};
use crate::world::{Kind, pattern, text};

impl Shell<'_> {
    pub(super) fn test(&self, words: &[Arg], has_patterns: bool) -> Status {
        let all = |group: &[Arg]| {
            let terms: Vec<_> =
                group.split(|word| text::among(word, "&& -a")).map(|term| self.term(term, has_patterns)).collect();
            if terms.contains(&Some(false)) { Some(false) } else { terms.into_iter().try_fold(true, |_, term| term) }
        };
        let groups: Vec<_> = words.split(|word| text::among(word, "|| -o")).map(all).collect();
        match () {
            _ if words.iter().any(|word| word.starts_with(['(', ')'])) => Status::Unknown,
            _ if groups.contains(&Some(true)) => Status::Success,
            _ if groups.contains(&None) => Status::Unknown,
            _ => Status::Failure,
        }
    }

    fn term(&self, words: &[Arg], has_patterns: bool) -> Option<bool> {
        let negations = words.iter().take_while(|word| word.text == "!").count();
        let words: Vec<_> =
            words[negations..].iter().map(|word| word.is_known().then_some(&**word)).collect::<Option<_>>()?;
        let holds = match words[..] {
            [] | ["-z", ""] => words.len() == 2,
            ["-z", _] => false,
            [word] | ["-n", word] => !word.is_empty(),
            [_, ""] => false,
            ["-e" | "-r" | "-w", file] => self.world.kind(&self.path(file)?).is_some(),
            ["-f", file] => self.world.kind(&self.path(file)?) == Some(Kind::File),
            ["-d", file] => self.world.is_dir(&self.path(file)?),
            ["-L" | "-h", file] => self.world.kind(&self.link_path(file)?) == Some(Kind::Link),
            ["-s", file] if self.world.entry(&self.path(file)?).is_none() => {
                self.path(file)?.metadata().is_ok_and(|metadata| metadata.len() > 0)
            }
            [left, operator @ ("=" | "==" | "!="), right] => {
                (left == right || (has_patterns && pattern::matches(right, left))) == (operator != "!=")
            }
            [left, operator, right] => {
                let order = left.trim().parse::<i64>().ok()?.cmp(&right.trim().parse().ok()?);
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
