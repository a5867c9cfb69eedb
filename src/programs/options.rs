//! Splits a program's arguments into flags and operands. Flag lists are space-separated, as in `"-f --force"`.

use crate::process::Arg;
use crate::world::text::among;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Gnu,
    Leading,
    Words,
    Greedy,
}

#[derive(Default)]
pub struct Options {
    pub flags: Vec<(String, Option<Arg>)>,
    pub operands: Vec<Arg>,
    /// How many operands came before `--`.
    pub separator: Option<usize>,
    abbreviates: bool,
}

impl Options {
    /// Short flags cluster, and flags may follow operands. The `valued` ones take a value.
    pub fn gnu(args: &[Arg], valued: &str) -> Self {
        Self::parse(args, valued, Style::Gnu)
    }

    /// Like `gnu`, and a long flag may be cut short.
    pub fn abbreviated(args: &[Arg], valued: &str) -> Self {
        Self { abbreviates: true, ..Self::gnu(args, valued) }
    }

    /// Flags end at the first operand, as for a program that starts another.
    pub fn leading(args: &[Arg], valued: &str) -> Self {
        Self::parse(args, valued, Style::Leading)
    }

    /// One dash introduces a whole word, as in `-auto-approve`.
    pub fn words(args: &[Arg], valued: &str) -> Self {
        Self::parse(args, valued, Style::Words)
    }

    /// For programs with too many flags to list: every flag takes a value, except the `switches`.
    pub fn greedy(args: &[Arg], switches: &str) -> Self {
        Self::parse(args, switches, Style::Greedy)
    }

    fn parse(args: &[Arg], listed: &str, style: Style) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().peekable();
        while let Some(arg) = args.next() {
            if arg.text == "--" {
                options.separator = Some(options.operands.len());
                break;
            } else if !arg.starts_with('-') || arg.text == "-" {
                options.operands.push(arg.clone());
                if style == Style::Leading {
                    break;
                }
            } else if arg.starts_with("--") || matches!(style, Style::Words | Style::Greedy) {
                let takes_value = |next: &&Arg| match style {
                    Style::Greedy => !among(arg, listed) && !arg.starts_with("--no-") && !next.starts_with('-'),
                    _ => among(arg, listed),
                };
                options.flags.push(match arg.split_once('=') {
                    Some((flag, value)) => (flag.to_owned(), Some(value.into())),
                    None => (arg.text.clone(), args.next_if(takes_value).cloned()),
                });
            } else {
                for (at, letter) in arg.char_indices().skip(1) {
                    let (flag, glued) = (format!("-{letter}"), &arg[at + letter.len_utf8()..]);
                    if among(&flag, listed) {
                        let value = if glued.is_empty() {
                            args.next().cloned()
                        } else {
                            Some(glued.strip_prefix('=').filter(|rest| !rest.is_empty()).unwrap_or(glued).into())
                        };
                        options.flags.push((flag, value));
                        break;
                    }
                    options.flags.push((flag, None));
                }
            }
        }
        options.operands.extend(args.cloned());
        options
    }

    fn is_one_of(&self, flag: &str, flags: &str) -> bool {
        let may_be_short = self.abbreviates && flag.starts_with("--") && flag.len() > 3;
        flags.split_ascii_whitespace().any(|full| full == flag || (may_be_short && full.starts_with(flag)))
    }

    /// Whether one of `flags` is given, and not as `=false` or `=none`.
    pub fn has(&self, flags: &str) -> bool {
        let is_off = |value: &Option<Arg>| value.as_ref().is_some_and(|value| among(value, "false none"));
        self.flags.iter().any(|(flag, value)| self.is_one_of(flag, flags) && !is_off(value))
    }

    pub fn values<'a>(&'a self, flags: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.flags.iter().filter(move |(flag, _)| self.is_one_of(flag, flags)).filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'a>(&'a self, flags: &'a str) -> Option<&'a str> {
        self.values(flags).last().map(|value| &**value)
    }

    /// The operand at `position`, or an empty string.
    pub fn word(&self, position: usize) -> &str {
        self.operands.get(position).map_or("", |operand| operand)
    }

    pub fn from(&self, position: usize) -> &[Arg] {
        self.operands.get(position..).unwrap_or_default()
    }

    pub fn after_separator(&self) -> Option<&[Arg]> {
        Some(self.from(self.separator?))
    }
}
