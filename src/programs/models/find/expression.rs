//! The expression of a `find`, tried on one file. A test that is not understood may hold or not.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use crate::base::stamp::{Stamp, file_time};
use crate::base::text::among;
use crate::base::{Truth, wildcard};
use crate::disk::Kind;
use crate::world::World;

/// Options, and actions that only print.
const ALWAYS_TRUE: &str = "-a -and -depth -d -xdev -mount -true -follow -noleaf -daystart -warn -nowarn \
    -ignore_readdir_race -noignore_readdir_race -ls -fls -printf -fprint -fprint0 -fprintf -quit";

pub enum Node {
    Any(Vec<Node>),
    All(Vec<Node>),
    Not(Box<Node>),
    Test(String, String),
    Regex(Option<regex::Regex>, Subject),
    Prune,
    /// The action at this position, and whether it succeeds.
    Act(usize, Truth),
}

#[derive(PartialEq)]
pub enum Subject {
    Path,
    Name,
}

pub struct Visit<'a> {
    pub spelled: &'a str,
    pub path: &'a Path,
    pub kind: Kind,
    pub depth: usize,
    /// The search is sure to stay out of this folder.
    pub pruned: bool,
    /// The actions that may be given this file.
    pub acted: Vec<(usize, Truth)>,
}

impl Visit<'_> {
    fn name(&self) -> &str {
        let path = self.spelled.trim_end_matches('/');
        path.rsplit('/').next().unwrap_or_default()
    }
}

impl Node {
    /// Whether it leaves any file out.
    pub fn is_selective(&self) -> bool {
        match self {
            Node::Any(nodes) | Node::All(nodes) => nodes.iter().any(Node::is_selective),
            Node::Test(test, value) => {
                !(among(test, ALWAYS_TRUE) || (test == "-type" && value == "f"))
            }
            Node::Not(_) | Node::Regex(..) | Node::Prune => true,
            Node::Act(..) => false,
        }
    }

    /// `is_reached` says whether `find` gets as far as this node.
    pub fn holds(&self, world: &World, visit: &mut Visit, is_reached: Truth) -> Truth {
        match self {
            Node::Any(nodes) => nodes.iter().fold(Truth::No, |so_far, node| match so_far {
                Truth::Yes => so_far,
                _ => so_far.or(node.holds(world, visit, is_reached.and(!so_far))),
            }),
            Node::All(nodes) => nodes.iter().fold(Truth::Yes, |so_far, node| match so_far {
                Truth::No => so_far,
                _ => so_far.and(node.holds(world, visit, is_reached.and(so_far))),
            }),
            Node::Not(node) => !node.holds(world, visit, is_reached),
            Node::Regex(regex, subject) => {
                let text = match subject {
                    Subject::Path => visit.spelled,
                    Subject::Name => visit.name(),
                };
                regex.as_ref().map(|regex| regex.is_match(text)).into()
            }
            Node::Prune => {
                visit.pruned |= is_reached == Truth::Yes;
                Truth::Yes
            }
            Node::Act(action, outcome) => {
                visit.acted.push((*action, is_reached));
                *outcome
            }
            Node::Test(test, value) => passes(world, visit, test, value).into(),
        }
    }
}

/// `None` for a test that is not understood.
fn passes(world: &World, visit: &Visit, test: &str, value: &str) -> Option<bool> {
    let in_any_case = |text: &str| wildcard::matches(&value.to_lowercase(), &text.to_lowercase());
    Some(match test {
        "-name" => wildcard::matches(value, visit.name()),
        "-iname" => in_any_case(visit.name()),
        "-path" | "-wholename" => wildcard::matches(value, visit.spelled),
        "-ipath" | "-iwholename" => in_any_case(visit.spelled),
        "-xtype" if visit.kind == Kind::Link => match visit.path.metadata() {
            Ok(target) => is_of_type(target.file_type().into(), value)?,
            Err(_) => value.contains('l'),
        },
        "-type" | "-xtype" => is_of_type(visit.kind, value)?,
        "-empty" if visit.kind == Kind::Dir => world.disk().children(visit.path).is_empty(),
        "-false" => false,
        "-level" => compare(
            visit.depth as u64,
            value,
            value.trim_start_matches(['+', '-']).parse().ok()?,
        ),
        _ if among(test, ALWAYS_TRUE) => true,
        _ => measure(test, value, &visit.path.symlink_metadata().ok()?)?,
    })
}

fn is_of_type(kind: Kind, letters: &str) -> Option<bool> {
    match kind {
        Kind::File => Some(letters.contains('f')),
        Kind::Dir => Some(letters.contains('d')),
        Kind::Link => Some(letters.contains('l')),
        Kind::Special => (!letters.contains(['b', 'c', 'p', 's'])).then_some(false),
    }
}

/// Tests of size and age.
fn measure(test: &str, value: &str, metadata: &Metadata) -> Option<bool> {
    const NANOSECONDS_PER_MINUTE: i64 = 60_000_000_000;
    let minutes_old = || {
        let time = match test.get(..2)? {
            "-a" => file_time(metadata.accessed().ok()?),
            "-c" => Stamp::of(metadata).changed,
            _ => Stamp::of(metadata).modified,
        };
        u64::try_from((file_time(SystemTime::now()) - time).max(0) / NANOSECONDS_PER_MINUTE).ok()
    };
    let mut number = value.trim_start_matches(['+', '-']);
    let actual = match test {
        "-empty" => return Some(metadata.len() == 0),
        "-mtime" | "-ctime" | "-atime" if number.ends_with(char::is_alphabetic) => {
            return Some(compare(minutes_old()?, value, minutes_in(number)?));
        }
        "-mtime" | "-ctime" | "-atime" => minutes_old()? / (24 * 60),
        "-mmin" | "-cmin" | "-amin" => minutes_old()?,
        "-size" => {
            number = number.trim_end_matches(['b', 'c', 'k', 'M', 'G']);
            metadata.len().div_ceil(match value.chars().last()? {
                'c' => 1,
                'k' => 1 << 10,
                'M' => 1 << 20,
                'G' => 1 << 30,
                _ => 512,
            })
        }
        _ => return None,
    };
    Some(compare(actual, value, number.parse().ok()?))
}

/// The sign of `value` says how.
fn compare(actual: u64, value: &str, wanted: u64) -> bool {
    match value.chars().next() {
        Some('+') => actual > wanted,
        Some('-') => actual < wanted,
        _ => actual == wanted,
    }
}

/// BSD's times with units, such as `1h30m`.
fn minutes_in(time: &str) -> Option<u64> {
    time.split_inclusive(char::is_alphabetic)
        .try_fold(0u64, |sum, part| {
            let (count, unit) = part.split_at_checked(part.len() - 1)?;
            let (_, seconds) = [
                ("s", 1),
                ("m", 60),
                ("h", 3_600),
                ("d", 86_400),
                ("w", 604_800),
            ]
            .into_iter()
            .find(|(name, _)| *name == unit)?;
            sum.checked_add(count.parse::<u64>().ok()?.checked_mul(seconds)? / 60)
        })
}
