//! How a spec names some of a call's values. `docs/specs.md` lists the forms.

use crate::base::{Arg, documents};
use crate::process::Process;
use crate::spec::options::Options;

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub options: &'a Options,
    /// The operands after the verb.
    pub rest: &'a [Arg],
}

impl Selection<'_> {
    /// The values of the first alternative that has any.
    pub fn select(self, process: &Process, selector: &str) -> Vec<Arg> {
        for alternative in selector.split("||") {
            let terms = alternative.split_ascii_whitespace();
            let values: Vec<_> = terms.flat_map(|term| self.term(process, term)).collect();
            if !values.is_empty() {
                return values;
            }
        }
        Vec::new()
    }

    fn term(self, process: &Process, term: &str) -> Vec<Arg> {
        if let Some((source, keys)) = term.strip_suffix(']').and_then(|term| term.split_once('[')) {
            return self
                .term(process, source)
                .iter()
                .filter_map(|pair| value_under(keys, pair))
                .collect();
        }
        if let Some((file, key)) = term.split_once('#') {
            return self.configured(process, file, key);
        }
        if let Some(name) = term.strip_prefix('$') {
            return self.operands(name).map_or_else(
                || Vec::from_iter(process.env(name).map(Arg::from)),
                <[Arg]>::to_vec,
            );
        }
        if let Some(name) = term.strip_prefix('@') {
            let remembered = process.world.setting(name, &process.choice);
            return Vec::from_iter(remembered.map(Arg::from));
        }
        if term.starts_with('-') && term != "-" {
            self.options.values(term).cloned().collect()
        } else {
            vec![term.into()]
        }
    }

    /// `None` where `range` names no operands, and so an environment variable.
    fn operands(&self, range: &str) -> Option<&[Arg]> {
        let (all, last) = (self.rest, self.rest.len().saturating_sub(1));
        let selected = match range {
            "@" => Some(all),
            "*" => Some(&self.options.operands[..]),
            "^" => self.options.operands.get(..1),
            "--" => self.options.after_separator(),
            "-1" => all.get(last..),
            "..-1" => all.get(..last),
            _ => match range.strip_suffix("..") {
                Some(first) => all.get(first.parse::<usize>().ok()?.saturating_sub(1)..),
                None => all
                    .get(range.parse::<usize>().ok()?.saturating_sub(1))
                    .map(std::slice::from_ref),
            },
        };
        Some(selected.unwrap_or_default())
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

/// The value of `key=value`, if the key matches one of the `|`-separated `keys`.
fn value_under(keys: &str, pair: &Arg) -> Option<Arg> {
    let (key, value) = pair.split_once('=')?;
    keys.split('|')
        .any(|wanted| crate::base::wildcard::matches(wanted, key))
        .then(|| value.into())
}
