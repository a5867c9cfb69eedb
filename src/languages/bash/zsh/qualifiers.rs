//! Glob qualifiers, as in `*(.m+7)`. One that is not followed rules no file out.

use std::cmp::Ordering;
use std::fs::Metadata;

use super::parameter::positions;
use crate::base::{Arg, Truth};
use crate::disk::Kind;
use crate::languages::bash::Bash;
use crate::process::{Follow, Status};

const SECONDS: [(char, u64); 6] = [
    ('d', 86_400),
    ('M', 30 * 86_400),
    ('w', 7 * 86_400),
    ('h', 3_600),
    ('m', 60),
    ('s', 1),
];
const BYTES: [(char, u64); 7] = [
    ('p', 512),
    ('k', 1 << 10),
    ('K', 1 << 10),
    ('m', 1 << 20),
    ('M', 1 << 20),
    ('g', 1 << 30),
    ('G', 1 << 30),
];

enum Test {
    Is(Kind),
    HasEntries,
    Age(Amount),
    Size(Amount),
    /// Shell code, which finds the file in `$REPLY`.
    Code(String),
    Other,
}

/// So many units, or more or fewer than that.
struct Amount {
    unit: u64,
    order: Ordering,
    count: u64,
}

struct Condition {
    test: Test,
    is_negated: bool,
    follows_links: bool,
}

#[derive(Clone, Copy)]
enum Order {
    Name,
    Age,
    Size,
    NotFollowed,
}

#[derive(Default)]
pub struct Qualifiers {
    pub matches_hidden: bool,
    /// A file must meet all the conditions of one of these.
    choices: Vec<Vec<Condition>>,
    /// With whether it is reversed.
    order: Option<(Order, bool)>,
    range: Option<(isize, isize)>,
    modifiers: String,
}

impl Qualifiers {
    pub fn parse(source: &str) -> Self {
        let (mut parsed, mut conditions) = (Self::default(), Vec::new());
        let mut rest = source.trim_start_matches("#q");
        let (mut is_negated, mut follows_links) = (false, false);
        while let Some(letter) = take_letter(&mut rest) {
            match letter {
                '^' => is_negated = !is_negated,
                '-' => follows_links = !follows_links,
                ',' => {
                    parsed.choices.push(std::mem::take(&mut conditions));
                    (is_negated, follows_links) = (false, false);
                }
                'D' => parsed.matches_hidden = !is_negated,
                'N' | 'M' | 'T' => {}
                'n' => parsed.order = Some((Order::NotFollowed, false)),
                'o' | 'O' => {
                    let order = match take_letter(&mut rest) {
                        Some('n') => Order::Name,
                        Some('m') => Order::Age,
                        Some('L') => Order::Size,
                        _ => Order::NotFollowed,
                    };
                    parsed
                        .order
                        .get_or_insert((order, (letter == 'O') != is_negated));
                }
                '[' => {
                    let range = take_while(&mut rest, |letter| letter != ']');
                    take_letter(&mut rest);
                    let (first, last) = range.split_once(',').unwrap_or((range, range));
                    parsed.range = first.parse().ok().zip(last.parse().ok());
                }
                ':' => parsed.modifiers = std::mem::take(&mut rest).to_owned(),
                _ => conditions.push(Condition {
                    test: take_test(letter, &mut rest),
                    is_negated,
                    follows_links,
                }),
            }
        }
        parsed.choices.push(conditions);
        parsed
    }
}

/// The test that starts with `letter`, with its argument.
fn take_test(letter: char, rest: &mut &str) -> Test {
    match letter {
        '.' => Test::Is(Kind::File),
        '/' => Test::Is(Kind::Dir),
        '@' => Test::Is(Kind::Link),
        'F' => Test::HasEntries,
        'm' => take_amount(rest, &SECONDS, 86_400).map_or(Test::Other, Test::Age),
        'L' => take_amount(rest, &BYTES, 1).map_or(Test::Other, Test::Size),
        'e' => Test::Code(take_delimited(rest).to_owned()),
        '+' => Test::Code(
            take_while(rest, |letter| letter.is_alphanumeric() || letter == '_').to_owned(),
        ),
        'a' | 'c' | 'l' | 'd' | 'Y' => {
            take_amount(rest, &SECONDS, 1);
            Test::Other
        }
        'u' | 'g' | 'f' | 'P' => {
            if take_while(rest, |letter| "0123456789+-=?".contains(letter)).is_empty() {
                take_delimited(rest);
            }
            Test::Other
        }
        _ => Test::Other,
    }
}

fn take_letter(rest: &mut &str) -> Option<char> {
    let mut letters = rest.chars();
    let letter = letters.next();
    *rest = letters.as_str();
    letter
}

fn take_while<'s>(rest: &mut &'s str, keep: impl Fn(char) -> bool) -> &'s str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|letter| !keep(letter)).unwrap_or(rest.len()));
    taken
}

fn take_delimited<'s>(rest: &mut &'s str) -> &'s str {
    let closer = match take_letter(rest) {
        Some('[') => Some(']'),
        Some('{') => Some('}'),
        opener => opener,
    };
    let inside = take_while(rest, |letter| Some(letter) != closer);
    take_letter(rest);
    inside
}

fn take_amount(rest: &mut &str, units: &[(char, u64)], usual_unit: u64) -> Option<Amount> {
    let named = units.iter().find(|(letter, _)| rest.starts_with(*letter));
    if named.is_some() {
        take_letter(rest);
    }
    let order = match take_while(rest, |letter| "+-".contains(letter)) {
        "+" => Ordering::Greater,
        "-" => Ordering::Less,
        _ => Ordering::Equal,
    };
    Some(Amount {
        unit: named.map_or(usual_unit, |(_, unit)| *unit),
        order,
        count: take_while(rest, |letter| letter.is_ascii_digit())
            .parse()
            .ok()?,
    })
}

fn age(metadata: &Metadata) -> Option<std::time::Duration> {
    Some(metadata.modified().ok()?.elapsed().unwrap_or_default())
}

impl Bash<'_, '_> {
    pub(super) fn qualify(&mut self, paths: Vec<Arg>, qualifiers: &Qualifiers) -> Vec<Arg> {
        let (mut kept, mut is_exact) = (Vec::new(), true);
        for path in paths {
            let mut truth = Truth::No;
            for conditions in &qualifiers.choices {
                let mut all = Truth::Yes;
                for condition in conditions {
                    if all != Truth::No {
                        all = all.and(self.meets(&path, condition).into());
                    }
                }
                truth = truth.or(all);
            }
            is_exact &= truth != Truth::Maybe;
            kept.extend((truth != Truth::No).then_some(path));
        }
        if let Some(range) = qualifiers.range.filter(|_| is_exact)
            && let Some(ordered) =
                self.ordered(&kept, qualifiers.order.unwrap_or((Order::Name, false)))
        {
            kept = ordered[positions(range, ordered.len())].to_vec();
        }
        for path in &mut kept {
            self.apply_modifiers(&qualifiers.modifiers, path);
        }
        kept
    }

    fn ordered(&self, paths: &[Arg], (key, is_reversed): (Order, bool)) -> Option<Vec<Arg>> {
        let rank = |path: &Arg| match key {
            Order::Name => Some(0),
            Order::Age => self
                .metadata(path, false)?
                .modified()
                .ok()?
                .duration_since(std::time::UNIX_EPOCH)
                .ok()
                .map(|time| u128::MAX - time.as_nanos()),
            Order::Size => Some(self.metadata(path, false)?.len().into()),
            Order::NotFollowed => None,
        };
        let mut ranked = paths
            .iter()
            .map(|path| Some((rank(path)?, path)))
            .collect::<Option<Vec<_>>>()?;
        ranked.sort_by_key(|(rank, _)| *rank);
        if is_reversed {
            ranked.reverse();
        }
        Some(ranked.into_iter().map(|(_, path)| path.clone()).collect())
    }

    fn located(&self, path: &str, follows_links: bool) -> Option<std::path::PathBuf> {
        if follows_links {
            self.process.path(path)
        } else {
            self.process.link_path(path)
        }
    }

    /// Of a file that the call has not changed.
    fn metadata(&self, path: &str, follows_links: bool) -> Option<Metadata> {
        let path = self.located(path, follows_links)?;
        let is_unchanged = self.process.world.disk().entry(&path).is_none();
        is_unchanged.then(|| path.symlink_metadata().ok())?
    }

    /// `None` where it cannot be told.
    fn meets(&mut self, path: &Arg, condition: &Condition) -> Option<bool> {
        let (world, follows_links) = (self.process.world, condition.follows_links);
        let holds = match &condition.test {
            Test::Is(kind) => world.kind(&self.located(path, follows_links)?)? == *kind,
            Test::HasEntries => {
                let dir = self.located(path, follows_links)?;
                world.is_dir(&dir) && !world.disk().children(&dir).is_empty()
            }
            Test::Age(Amount { unit, order, count }) => {
                (age(&self.metadata(path, follows_links)?)?.as_secs() / unit).cmp(count) == *order
            }
            Test::Size(Amount { unit, order, count }) => {
                self.metadata(path, follows_links)?
                    .len()
                    .div_ceil(*unit)
                    .cmp(count)
                    == *order
            }
            Test::Code(source) => {
                self.subshell(|bash| {
                    bash.set("REPLY", path.clone());
                    bash.deeper(|bash| bash.eval(source));
                });
                match self.process.status {
                    Status::Success => true,
                    Status::Failure => false,
                    Status::Expected | Status::Unknown => return None,
                }
            }
            Test::Other => return None,
        };
        Some(holds != condition.is_negated)
    }
}
