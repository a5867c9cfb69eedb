//! awk, as far as one-liners go that pick lines and print fields.

use super::Program;
use super::filters::{input, unlines};
use super::options::Options;
use super::search::compile;
use crate::effects::{Effect, How};
use crate::process::{Invocation, Process};
use crate::world::text::UNKNOWN;

pub const PROGRAMS: &[Program] = &[("awk gawk mawk", awk)];

const MAX_PIECES: usize = 64;

fn awk(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-F -v -f -i");
    let (program, files) = (options.word(0).to_owned(), options.from(usize::from(!options.has("-f"))));
    let code: String = program.split('"').step_by(2).collect();
    let redirects =
        code.split([';', '}', '\n']).filter_map(|statement| statement.split_once("print")).any(|(_, printed)| {
            printed.rsplit(')').next().is_some_and(|tail| tail.contains(['>', '|'])) && !program.contains("/dev/stderr")
        });
    for command in program.split("system(\"").skip(1).filter_map(|call| call.split_once("\")")) {
        process.spawn_line(command.0);
    }
    if redirects || code.contains("system") || options.has("-f") {
        process.emit(Effect::Unknown);
    }
    if options.has("-i") {
        return files.iter().for_each(|file| process.write(file, How::Edit, process.content(file).scrambled()));
    }
    let separator = options.value("-F").map(str::to_owned);
    let output = input(process, files).through(move |text| run_awk(&program, separator.as_deref(), text));
    process.print(output);
}

enum Piece<'a> {
    Text(&'a str),
    /// Field 0 is the whole line.
    Field(usize),
    Unknown,
}

/// Runs an optional `/pattern/` and one `print`.
fn run_awk(program: &str, separator: Option<&str>, text: &str) -> Option<String> {
    let (selector, action) = program.split_once('{').unwrap_or((program, "print"));
    let pattern = selector.trim().strip_prefix('/').and_then(|rest| compile(rest.strip_suffix('/')?, false));
    let (before, printed) = action.split_once("print").unwrap_or((action, "nothing"));
    let mut pieces = pieces(printed.trim_matches([' ', '}', ';']))?;
    if !before.trim().is_empty() || (pattern.is_none() && !selector.trim().is_empty()) {
        pieces.insert(0, Piece::Unknown);
    }
    if (text.len() + text.lines().count() * printed.len()) * pieces.len() > 1 << 24 {
        return None;
    }
    let lines = text.lines().filter(|line| pattern.as_ref().is_none_or(|pattern| pattern.is_match(line)));
    Some(unlines(lines.map(|line| {
        let mut shown = String::new();
        for piece in &pieces {
            match (piece, separator) {
                (Piece::Text(text), _) => shown.push_str(text),
                (Piece::Field(0), _) => shown.push_str(line),
                (Piece::Field(at), Some(separator)) => shown.extend(line.split(separator).nth(at - 1)),
                (Piece::Field(at), None) => shown.extend(line.split_whitespace().nth(at - 1)),
                (Piece::Unknown, _) => shown.push(UNKNOWN),
            }
        }
        shown
    })))
}

/// What a `print` shows, or `None` if it may show any field. A field that is only tested or measured is not shown.
fn pieces(mut rest: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = if rest.is_empty() { vec![Piece::Field(0)] } else { Vec::new() };
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let (piece, next) = match first {
            _ if pieces.len() > MAX_PIECES => return None,
            ',' => (Piece::Text(" "), after),
            '"' => after.split_once('"').map(|(text, next)| (Piece::Text(text), next))?,
            '$' => {
                let next = after.trim_start_matches(|c: char| c.is_ascii_digit());
                let field = after[..after.len() - next.len()].parse().ok()?;
                let is_tested = next.trim_start().starts_with(['=', '!', '~', '?']);
                (if is_tested { Piece::Unknown } else { Piece::Field(field) }, next)
            }
            _ if rest.starts_with("length(") => (Piece::Unknown, rest.split_once(')')?.1),
            _ => (Piece::Unknown, after.trim_start_matches(char::is_alphanumeric)),
        };
        pieces.push(piece);
        rest = next.trim_start();
    }
    Some(pieces)
}
