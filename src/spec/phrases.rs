//! Matches a spec's verbs against a program's operands.

use crate::base::bounds::MAX_VERB_WORDS;
use crate::base::{Arg, wildcard};

/// How many operands the first matching phrase takes.
pub fn matched(phrases: &str, operands: &[Arg]) -> Option<usize> {
    phrases
        .split(',')
        .find_map(|phrase| take(phrase, operands, 0))
}

fn take(phrase: &str, operands: &[Arg], taken: usize) -> Option<usize> {
    let phrase = phrase.trim_start();
    let (word, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    match word {
        "" => Some(taken),
        "$" => (taken == operands.len()).then_some(taken),
        "**" => (taken..=operands.len().min(MAX_VERB_WORDS))
            .find_map(|skipped| take(rest, operands, skipped)),
        choices => {
            let operand = operands.get(taken)?;
            let is_match = |choice: &str| {
                choice == operand.text
                    || (choice.contains(['*', '?']) && wildcard::matches(choice, operand))
            };
            if choices.split('|').any(is_match) {
                take(rest, operands, taken + 1)
            } else {
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_from_the_start() {
        let operands = ["compute", "disks", "delete", "a"].map(Arg::from);
        assert_eq!(matched("list, compute disk*|images", &operands), Some(2));
        assert_eq!(matched("** delete", &operands), Some(3));
        assert_eq!(matched("** delete $, disks", &operands), None);
        assert_eq!(matched("$", &[]), Some(0));
    }
}
