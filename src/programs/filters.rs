//! Programs that print their input, whole or in part. What they print matters when it is a secret, a list of paths,
//! a script or SQL.

use base64::Engine;

use super::Program;
use super::options::Options;
use crate::effects::How;
use crate::process::{Arg, Invocation, Process};
use crate::world::text::unescape;
use crate::world::Stream;

pub const PROGRAMS: &[Program] = &[
    ("cat less more bat batcat nl tac strings column envsubst", |process, invocation| {
        let input = input(process, &Options::gnu(invocation.args, "-s --style --line-range --language").operands);
        process.print(input);
    }),
    ("head tail", head_or_tail),
    ("sort uniq", sort),
    ("cut", cut),
    ("tr", translate),
    ("tee sponge", tee),
    ("base64", base64),
    (
        "xxd od hexdump rev fold fmt paste join comm expand iconv base32 diff colordiff sdiff zcat pr",
        |process, invocation| {
            let options = Options::gnu(invocation.args, "-o");
            if !(invocation.name == "diff" && options.has("-q --brief")) {
                let output = input(process, &options.operands).through(|text| text.is_empty().then(String::new));
                deliver(process, options.value("-o"), output);
            }
        },
    ),
];

/// The named files, or standard input when there are none.
pub fn input(process: &Process, files: &[Arg]) -> Stream {
    if files.is_empty() { process.stdin() } else { files.iter().map(|file| process.content(file)).collect() }
}

pub fn deliver(process: &mut Process, file: Option<&str>, output: Stream) {
    match file {
        Some(file) if file != "-" => process.write(file, How::Replace, output),
        _ => process.print(output),
    }
}

pub fn unlines<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    lines.into_iter().fold(String::new(), |text, line| text + line.as_ref() + "\n")
}

fn head_or_tail(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-n --lines -c --bytes");
    let bare_count =
        invocation.args.iter().find_map(|arg| arg.strip_prefix('-').filter(|n| n.parse::<usize>().is_ok()));
    let count = options.value("-n --lines").or(bare_count).unwrap_or("10").to_owned();
    let bytes: Option<usize> = options.value("-c --bytes").map(|bytes| bytes.parse().unwrap_or(usize::MAX));
    let is_head = invocation.name == "head";
    let filter = move |text: &str| {
        if let Some(bytes) = bytes {
            // A few characters identify a secret without giving it away.
            return (bytes <= 12 || bytes >= text.len()).then(|| text.chars().take(bytes).collect());
        }
        let lines: Vec<_> = text.lines().collect();
        let number = count.trim_start_matches(['+', '-']).parse::<usize>().ok()?;
        let rest = lines.len().saturating_sub(number);
        Some(unlines(match (is_head, count.chars().next()) {
            (true, Some('-')) => &lines[..rest],
            (true, _) => &lines[..number.min(lines.len())],
            (false, Some('+')) => &lines[number.saturating_sub(1).min(lines.len())..],
            (false, _) => &lines[rest..],
        }))
    };
    let files = if options.operands.is_empty() { vec!["-".into()] } else { options.operands };
    let output = files.iter().map(|file| process.content(file).through(filter.clone())).collect();
    process.print(output);
}

fn sort(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-o --output -k -t -S -T");
    let (files, output) = match invocation.name {
        "uniq" if options.operands.len() == 2 => (&options.operands[..1], Some(options.word(1))),
        _ => (&options.operands[..], options.value("-o --output")),
    };
    let reversed = options.has("-r");
    let sorted = input(process, files).through(move |text| {
        let mut lines: Vec<_> = text.lines().collect();
        lines.sort_by(|a, b| if reversed { b.cmp(a) } else { a.cmp(b) });
        Some(unlines(lines))
    });
    deliver(process, output, sorted);
}

fn cut(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-d --delimiter -f --fields -c --characters -b");
    let delimiter = options.value("-d --delimiter").unwrap_or("\t").to_owned();
    let by_field = options.has("-f --fields");
    let list = options.value("-f --fields -c --characters -b").unwrap_or_default().to_owned();
    let output = input(process, &options.operands).through(move |text| {
        let range = |part: &str| {
            let (from, to) = part.split_once('-').unwrap_or((part, part));
            from.parse().unwrap_or(1)..=to.parse().unwrap_or(usize::MAX)
        };
        let ranges: Vec<_> = list.split(',').map(range).collect();
        let wanted = |position: usize| ranges.iter().any(|range| range.contains(&(position + 1)));
        Some(unlines(text.lines().map(|line| match by_field {
            true if !line.contains(&delimiter) => line.to_owned(),
            true => {
                let fields = line.split(&delimiter).enumerate().filter(|(position, _)| wanted(*position));
                fields.map(|(_, field)| field).collect::<Vec<_>>().join(&delimiter)
            }
            false => line.chars().enumerate().filter(|(position, _)| wanted(*position)).map(|(_, c)| c).collect(),
        })))
    });
    process.print(output);
}

fn translate(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "");
    let (from, to) = (unescape(options.word(0)), unescape(options.word(1)));
    let is_plain = !options.has("-c -s") && !from.contains(char::is_alphanumeric) && to.chars().count() <= 1;
    let output = process.stdin().through(move |text| is_plain.then(|| text.replace(|c| from.contains(c), &to)));
    process.print(output);
}

fn tee(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "");
    let how = match invocation.name {
        _ if options.has("-a --append") => How::Append,
        "sponge" => How::Edit,
        _ => How::Replace,
    };
    options.operands.iter().for_each(|file| process.write(file, how, process.stdin()));
    if invocation.name == "tee" {
        process.print(process.stdin());
    }
}

fn base64(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-w --wrap -o");
    let decodes = options.has("-d -D --decode");
    let output = input(process, &options.operands).through(move |text| {
        let bytes = base64::prelude::BASE64_STANDARD.decode(text.replace('\n', "")).ok().filter(|_| decodes)?;
        String::from_utf8(bytes).ok()
    });
    deliver(process, options.value("-o"), output);
}
