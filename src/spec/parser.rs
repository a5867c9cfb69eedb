//! Splits a program's arguments as its spec says, going down through subcommands that have specs of their own.

use super::options::{Flag, Options};
use super::{Spec, Style};
use crate::base::Arg;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    Switch,
    Value,
    Glued,
    Pair,
}

/// What to make of a flag that the spec does not list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    Usual,
    /// The usual guess led to no known verb.
    Opposite,
}

pub struct Level {
    pub spec: &'static Spec,
    pub options: Options,
}

struct Parser<'a> {
    args: &'a [Arg],
    next: usize,
    guess: Guess,
    outer: Vec<Level>,
    current: Level,
}

/// `outer` holds the programs above `spec`, where it was reached by a name of its own.
pub fn parse(
    outer: Vec<Level>,
    spec: &'static Spec,
    args: &[Arg],
    guess: Guess,
    find: &dyn Fn(&str) -> Option<&'static Spec>,
) -> (Vec<Level>, Level) {
    let mut parser = Parser {
        args,
        next: 0,
        guess,
        outer,
        current: Level {
            spec,
            options: Options::default(),
        },
    };
    while parser.style() != Some(Style::Raw)
        && let Some(arg) = parser.take()
    {
        if arg.text == "--" {
            parser.current.options.separator = Some(parser.current.options.operands.len());
            break;
        } else if parser.is_flag(arg) {
            parser.flag(arg);
        } else if !parser.enters_subcommand(arg, find) {
            parser.operand(arg);
            if parser.current.spec.leading {
                break;
            }
        }
    }
    while let Some(arg) = parser.take() {
        parser.operand(arg);
    }
    parser.finish()
}

impl<'a> Parser<'a> {
    fn take(&mut self) -> Option<&'a Arg> {
        let arg = self.args.get(self.next)?;
        self.next += 1;
        Some(arg)
    }

    fn style(&self) -> Option<Style> {
        self.current
            .spec
            .style
            .or_else(|| self.outer.iter().rev().find_map(|level| level.spec.style))
    }

    fn operand(&mut self, arg: &Arg) {
        self.current.options.operands.push(arg.clone());
        self.current.options.positions.push(self.next - 1);
    }

    fn enters_subcommand(
        &mut self,
        word: &str,
        find: &dyn Fn(&str) -> Option<&'static Spec>,
    ) -> bool {
        if !self.current.options.operands.is_empty() {
            return false;
        }
        let Some(spec) = find(&format!("{} {word}", self.current.spec.name.0)) else {
            return false;
        };
        if !std::ptr::eq(spec, self.current.spec) {
            self.outer.push(std::mem::replace(
                &mut self.current,
                Level {
                    spec,
                    options: Options::default(),
                },
            ));
        }
        true
    }

    fn is_flag(&self, arg: &str) -> bool {
        match arg.as_bytes() {
            [b'-'] => self.listed("-").is_some(),
            [b'+', ..] => self.listed("+*").is_some() && self.current.options.operands.is_empty(),
            bytes => bytes.starts_with(b"-"),
        }
    }

    /// The flags that may stand here: the subcommand's own, and those of the programs above that allow it.
    fn known(&self) -> impl Iterator<Item = (&'static str, Arity)> {
        let global = self
            .outer
            .iter()
            .rev()
            .map(|level| level.spec)
            .filter(|spec| spec.global);
        std::iter::once(self.current.spec)
            .chain(global)
            .flat_map(|spec| {
                let lists = [
                    (spec.values, Arity::Value),
                    (spec.glued, Arity::Glued),
                    (spec.pairs, Arity::Pair),
                    (spec.switches, Arity::Switch),
                ];
                lists
                    .into_iter()
                    .flat_map(|(list, arity)| list.parts.0.iter().map(move |flag| (flag.0, arity)))
            })
    }

    fn listed(&self, given: &str) -> Option<(&'static str, Arity)> {
        let spelled =
            |test: &dyn Fn(&str) -> bool| self.known().find(|(flag, _)| flag.split('|').any(test));
        spelled(&|own| own == given).or_else(|| match self.style()? {
            Style::Words => {
                spelled(&|own| own.trim_start_matches('-') == given.trim_start_matches('-'))
            }
            Style::Abbreviated if given.starts_with("--") && given.len() > 3 => {
                spelled(&|own| own.starts_with(given))
            }
            Style::Abbreviated | Style::Raw => None,
        })
    }

    fn flag(&mut self, arg: &'a Arg) {
        let (name, joined) = arg
            .split_once('=')
            .map_or((&**arg, None), |(name, value)| (name, Some(value)));
        if arg.starts_with('+') {
            self.add("+*", None);
        } else if arg[1..].parse::<u64>().is_ok() && self.listed(arg).is_none() {
            self.current.options.flags.push(Flag {
                spellings: "-#".into(),
                value: Some(arg[1..].into()),
                position: self.next - 1,
            });
        } else if arg.starts_with("--")
            || self.style() == Some(Style::Words)
            || self.listed(name).is_some()
        {
            // In `cut -d=`, the sign is the value.
            self.add(
                name,
                if name.len() == 2 && joined == Some("") {
                    Some("=")
                } else {
                    joined
                },
            );
        } else {
            self.cluster(arg);
        }
    }

    fn cluster(&mut self, arg: &str) {
        for (at, letter) in arg.char_indices().skip(1) {
            let (name, rest) = (format!("-{letter}"), &arg[at + letter.len_utf8()..]);
            if rest.is_empty() {
                return self.add(&name, None);
            }
            match self.listed(&name) {
                Some((_, Arity::Value | Arity::Glued | Arity::Pair)) => {
                    return self.add(&name, Some(rest));
                }
                Some((spellings, Arity::Switch)) => self.push(spellings.into(), None),
                None => {
                    self.current
                        .options
                        .unlisted
                        .get_or_insert_with(|| name.clone());
                    self.push(name.into(), None);
                }
            }
        }
    }

    fn add(&mut self, name: &str, joined: Option<&str>) {
        let (spellings, arity) = match self.listed(name) {
            Some((spellings, arity)) => (spellings.into(), arity),
            None => {
                // Most programs take `--no-x` for each `--x`.
                let is_negation = name
                    .strip_prefix("--no-")
                    .is_some_and(|rest| self.listed(&format!("--{rest}")).is_some());
                if !is_negation {
                    self.current
                        .options
                        .unlisted
                        .get_or_insert_with(|| name.to_owned());
                }
                (name.to_owned().into(), self.guessed_arity(name))
            }
        };
        let value = match (joined, arity) {
            (Some(joined), _) => Some(Arg {
                text: joined.to_owned(),
                ..self.args[self.next - 1].clone()
            }),
            (None, Arity::Value | Arity::Pair) => self.take().cloned(),
            (None, Arity::Switch | Arity::Glued) => None,
        };
        self.push(spellings, value);
        if arity == Arity::Pair {
            self.take();
        }
    }

    fn guessed_arity(&self, name: &str) -> Arity {
        let has_candidate = self
            .args
            .get(self.next)
            .is_some_and(|next| !next.starts_with('-'));
        let takes_value = self.current.spec.greedy == (self.guess == Guess::Usual);
        if takes_value && has_candidate && !name.starts_with("--no-") {
            Arity::Value
        } else {
            Arity::Switch
        }
    }

    fn push(&mut self, spellings: std::borrow::Cow<'static, str>, value: Option<Arg>) {
        self.current.options.flags.push(Flag {
            spellings,
            value,
            position: self.next - 1,
        });
    }

    /// A global flag counts wherever it stands, so it is shown to its own program and to the subcommand.
    fn finish(mut self) -> (Vec<Level>, Level) {
        for level in self
            .outer
            .iter_mut()
            .rev()
            .filter(|level| level.spec.global)
        {
            level.options.flags.append(&mut self.current.options.flags);
            self.current.options.flags = level.options.flags.clone();
        }
        (self.outer, self.current)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The flags as `spellings=value`, the operands, and the first flag that is not listed.
    fn read(keys: &str, line: &str) -> (String, String, Option<String>) {
        let flags =
            "switches = '-f|--force -r'\nvalues = '-o|--output'\nglued = '-i'\npairs = '--arg'";
        let spec = Box::leak(Box::new(
            toml::from_str(&format!("{flags}\n{keys}")).unwrap(),
        ));
        let args: Vec<_> = line.split(' ').map(Arg::from).collect();
        let options = parse(Vec::new(), spec, &args, Guess::Usual, &|_| None)
            .1
            .options;
        let spell = |flag: &Flag| match &flag.value {
            Some(value) => format!("{}={}", flag.spellings, value.text),
            None => flag.spellings.to_string(),
        };
        let flags: Vec<_> = options.flags.iter().map(spell).collect();
        (
            flags.join(" "),
            crate::base::joined(&options.operands),
            options.unlisted,
        )
    }

    #[test]
    fn flags_are_read_as_getopt_reads_them() {
        for (keys, line, flags, operands) in [
            ("", "-rfo out a", "-r -f|--force -o|--output=out", "a"),
            (
                "",
                "a -oout --output=b",
                "-o|--output=out -o|--output=b",
                "a",
            ),
            ("", "-i a -i.bak", "-i -i=.bak", "a"),
            ("", "--arg name value a", "--arg=name", "a"),
            ("", "-o -- -- -f", "-o|--output=--", "-f"),
            ("", "-5 -", "-#=5", "-"),
            ("", "--no-force a", "--no-force", "a"),
            ("leading = true", "-f a -r", "-f|--force", "a -r"),
            ("style = 'abbreviated'", "--out a", "-o|--output=a", ""),
            (
                "style = 'words'",
                "-force -output a",
                "-f|--force -o|--output=a",
                "",
            ),
            ("style = 'raw'", "-f a", "", "-f a"),
        ] {
            assert_eq!(
                read(keys, line),
                (flags.into(), operands.into(), None),
                "{line}"
            );
        }
    }

    #[test]
    fn a_flag_that_is_not_listed_is_noted_and_takes_a_value_only_if_the_spec_is_greedy() {
        let unlisted = Some("--new".to_owned());
        assert_eq!(
            read("", "--new a"),
            ("--new".into(), "a".into(), unlisted.clone())
        );
        assert_eq!(
            read("greedy = true", "--new a"),
            ("--new=a".into(), String::new(), unlisted)
        );
        assert_eq!(read("", "-fx").2, Some("-x".to_owned()));
    }
}
