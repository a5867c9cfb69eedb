//! Matches a spec's verbs against a program's operands.

use super::grammar::{PhraseWord, Phrases};
use crate::base::bounds::MAX_VERB_WORDS;
use crate::base::{Arg, wildcard};

impl Phrases {
    /// How many operands the first matching phrase takes. Where there is none to match, no operand is taken.
    pub fn matched(&self, operands: &[Arg]) -> Option<usize> {
        if self.is_empty() {
            return Some(0);
        }
        self.parts
            .0
            .iter()
            .find_map(|phrase| take(phrase.0, operands, 0))
    }

    /// Whether a phrase has this word as it stands, and not only by a wildcard.
    pub fn spell_out(&self, word: &str) -> bool {
        let mut words = self.parts.0.iter().flat_map(|phrase| phrase.0);
        words.any(|own| matches!(own, PhraseWord::OneOf(choices) if choices.0.contains(&word)))
    }
}

fn take(phrase: &[PhraseWord], operands: &[Arg], taken: usize) -> Option<usize> {
    match phrase {
        [] => Some(taken),
        [PhraseWord::End, ..] => (taken == operands.len()).then_some(taken),
        [PhraseWord::AnyWords, rest @ ..] => (taken..=operands.len().min(MAX_VERB_WORDS))
            .find_map(|skipped| take(rest, operands, skipped)),
        [PhraseWord::OneOf(choices), rest @ ..] => {
            let operand = operands.get(taken)?;
            let is_match = |choice: &&str| {
                *choice == operand.text
                    || (choice.contains(['*', '?']) && wildcard::matches(choice, operand))
            };
            choices
                .0
                .iter()
                .any(is_match)
                .then(|| take(rest, operands, taken + 1))?
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_from_the_start() {
        let operands = ["compute", "disks", "delete", "a"].map(Arg::from);
        let matched =
            |phrases, operands: &[Arg]| Phrases::parse(phrases).unwrap().matched(operands);
        assert_eq!(matched("list, compute disk*|images", &operands), Some(2));
        assert_eq!(matched("** delete", &operands), Some(3));
        assert_eq!(matched("** delete $, disks", &operands), None);
        assert_eq!(matched("$", &[]), Some(0));
    }
}
