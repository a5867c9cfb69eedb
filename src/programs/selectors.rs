//! How a spec names some of a call's values. `docs/specs.md` lists the forms.

use crate::base::{Arg, documents};
use crate::process::Process;
use crate::spec::grammar::{Selector, Source, Term};
use crate::spec::options::Options;

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub options: &'a Options,
    /// The operands after the verb.
    pub rest: &'a [Arg],
}

impl Selection<'_> {
    pub fn select(self, process: &Process, selector: Selector) -> Vec<Arg> {
        self.select_with(selector, |source| match source {
            Source::Variable(name) => Vec::from_iter(process.env(name).map(Arg::from)),
            Source::Remembered(setting) => Vec::from_iter(process.setting(setting).map(Arg::from)),
            Source::KeyInFile(file, key) => self.configured(process, file, key),
            _ => self.arguments(source),
        })
    }

    fn select_with(self, selector: Selector, values_of: impl Fn(Source) -> Vec<Arg>) -> Vec<Arg> {
        let of_term = |term: &Term| match (term.keys.0, values_of(term.source)) {
            ([], values) => values,
            (keys, pairs) => pairs
                .iter()
                .filter_map(|pair| value_under(keys, pair))
                .collect(),
        };
        let mut alternatives = selector
            .parts
            .0
            .iter()
            .map(|terms| Vec::from_iter(terms.0.iter().flat_map(of_term)));
        alternatives
            .find(|values| !values.is_empty())
            .unwrap_or_default()
    }

    /// What a source takes from the call itself.
    fn arguments(self, source: Source) -> Vec<Arg> {
        let (rest, last) = (self.rest, self.rest.len().saturating_sub(1));
        let operands = match source {
            Source::ValuesOf(flag) => return self.options.values(flag).cloned().collect(),
            Source::Literal(text) => return vec![text.into()],
            Source::Operand(at) => rest.get(at..=at),
            Source::OperandsFrom(first) => rest.get(first..),
            Source::LastOperand => rest.get(last..),
            Source::AllButLast => rest.get(..last),
            Source::VerbAndOperands => Some(&self.options.operands[..]),
            Source::FirstWord => self.options.operands.get(..1),
            Source::AfterSeparator => self.options.after_separator(),
            Source::Variable(_) | Source::Remembered(_) | Source::KeyInFile(..) => None,
        };
        operands.unwrap_or_default().to_vec()
    }

    fn configured(self, process: &Process, file: &str, key: &str) -> Vec<Arg> {
        let file = match file.strip_prefix("~/") {
            Some(below) => process.world.style.spell(process.world.home.join(below)),
            None => file.to_owned(),
        };
        let Some(source) = process.read(&file) else {
            return Vec::new();
        };
        let Some(document) = documents::parse(&file, &source) else {
            let settings = source.lines().filter_map(documents::setting);
            return settings
                .filter(|(name, _)| *name == key)
                .map(|(_, value)| value.into())
                .collect();
        };
        let first_operand = self.rest.first().map_or("", |operand| operand);
        let found = key.split('.').fold(&document, |value, step| {
            &value[if step == "$1" { first_operand } else { step }]
        });
        documents::strings(found)
            .into_iter()
            .map(Arg::from)
            .collect()
    }
}

/// The value of `key=value`, if the key matches one of `keys`.
fn value_under(keys: &[&str], pair: &Arg) -> Option<Arg> {
    let (key, value) = pair.split_once('=')?;
    keys.iter()
        .any(|wanted| crate::base::wildcard::matches(wanted, key))
        .then(|| value.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::parser::{self, Guess};

    #[test]
    fn a_selector_picks_from_the_arguments() {
        let spec = Box::leak(Box::new(
            toml::from_str("values = '-v|--var --app'").unwrap(),
        ));
        let args = "verb a -v env=live --var size=3 b -- c"
            .split(' ')
            .map(Arg::from)
            .collect::<Vec<_>>();
        let options = parser::parse(Vec::new(), spec, &args, Guess::Usual, &|_| None)
            .1
            .options;
        let selection = Selection {
            options: &options,
            rest: options.from(1),
        };
        for (selector, wanted) in [
            ("$@", "a b c"),
            ("$2", "b"),
            ("$4", ""),
            ("$2..", "b c"),
            ("$-1 $..-1", "c a b"),
            ("$^ $--", "verb c"),
            ("$*", "verb a b c"),
            ("--var", "env=live size=3"),
            ("-v[stage|env*]", "live"),
            ("--app || $1 || .", "a"),
            ("--app || .", "."),
        ] {
            let selected = selection.select_with(Selector::parse(selector).unwrap(), |source| {
                selection.arguments(source)
            });
            assert_eq!(crate::base::joined(&selected), wanted, "{selector}");
        }
    }
}
