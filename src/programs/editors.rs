//! sed and jq: small languages that filter their input or edit it in place.

use super::Program;
use super::filters::{input, unlines};
use super::options::Options;
use super::search::{compile, from_basic};
use crate::effects::{Effect, How};
use crate::process::{Arg, Invocation, Process};
use crate::world::{Stream, text};

pub const PROGRAMS: &[Program] = &[("sed gsed", sed), ("jq yq jaq", jq)];

fn sed(process: &mut Process, invocation: &Invocation) {
    // `-i` takes an optional suffix: glued with GNU, a separate and often empty word with BSD.
    let is_in_place = |arg: &Arg| arg.starts_with("-i") || arg.starts_with("--in-place");
    let args: Vec<_> = invocation.args.iter().filter(|arg| !arg.is_empty() && !is_in_place(arg)).cloned().collect();
    let options = Options::gnu(&args, "-e --expression -f");
    let mut scripts: Vec<_> = options.values("-e --expression").map(|script| script.text.clone()).collect();
    let files = options.from(usize::from(scripts.is_empty() && !options.has("-f")));
    if scripts.is_empty() {
        scripts.push(options.word(0).to_owned());
    }
    let script = scripts.join(";");
    if options.has("-f")
        || script
            .split([';', '/', '\n'])
            .any(|part| part.trim_start_matches(|c: char| c.is_ascii_digit() || ",$g ".contains(c)).starts_with("w "))
    {
        process.emit(Effect::Unknown);
    }
    let (quiet, extended) = (options.has("-n --quiet"), options.has("-E -r"));
    let hint = settings_outcome(&script);
    let filter = move |text: &str| run_sed(&script, text, quiet, extended);
    if options.has("-i") || invocation.args.iter().any(is_in_place) {
        for file in files {
            let edited = hint
                .clone()
                .filter(|_| file.ends_with(".json"))
                .unwrap_or_else(|| process.content(file).through(filter.clone()));
            let is_emptied = process.path(file).is_some_and(|path| process.world.looks_precious(&path))
                && edited.text(process.world).is_empty()
                && process.read(file).is_some_and(|before| before.lines().count() > 1);
            process.write(file, if is_emptied { How::Replace } else { How::Edit }, edited);
        }
    } else {
        let output = input(process, files).through(filter);
        process.print(output);
    }
}

/// Runs the common part of sed: `s`, `p` and `d`, by line number or pattern.
fn run_sed(script: &str, text: &str, quiet: bool, extended: bool) -> Option<String> {
    let regex = |pattern: &str| compile(&if extended { pattern.to_owned() } else { from_basic(pattern) }, false);
    let mut lines: Vec<(usize, String)> = text.lines().map(str::to_owned).enumerate().collect();
    let mut printed = Vec::new();
    for command in script.split([';', '\n']).map(str::trim).filter(|command| !command.is_empty()).take(64) {
        let (pattern, command) = match command.strip_prefix('/') {
            Some(rest) => rest.split_once('/').and_then(|(pattern, command)| Some((Some(regex(pattern)?), command)))?,
            None => (None, command),
        };
        let (range, command) = command.split_at(command.find(|c: char| !c.is_ascii_digit() && !",$".contains(c))?);
        let (first, last) = range.split_once(',').unwrap_or((range, range));
        let range = first.parse().unwrap_or(1)..=last.parse().unwrap_or(usize::MAX);
        let applies = |(at, line): &(usize, String)| {
            range.contains(&(at + 1)) && pattern.as_ref().is_none_or(|p| p.is_match(line))
        };
        match command {
            "d" => lines.retain(|line| !applies(line)),
            "p" => printed.extend(lines.iter().filter(|line| applies(line)).cloned()),
            _ => {
                let mut rest = command.strip_prefix('s')?.chars();
                let delimiter = rest.next()?;
                let [from, to, flags] = rest.as_str().split(delimiter).collect::<Vec<_>>()[..] else { return None };
                let to = (1..10).fold(to.replace('$', "$$").replace('&', "${0}"), |to, n| {
                    to.replace(&format!("\\{n}"), &format!("${{{n}}}"))
                });
                let from = regex(from).filter(|_| to.len() * text.len() < 1 << 24)?;
                for line in lines.iter_mut().filter(|line| applies(line) && from.is_match(&line.1)) {
                    line.1 = from.replacen(&line.1, usize::from(!flags.contains('g')), &to).into_owned();
                    printed.extend(flags.contains('p').then(|| line.clone()));
                }
            }
        }
    }
    Some(unlines(if quiet { printed } else { lines }.into_iter().map(|(_, line)| line)))
}

/// Runs the `perl -pe` and `perl -ne` one-liners that sed could run: a substitution, or a print of what matches.
pub fn run_one_liner(code: &str, text: &str, quiet: bool) -> Option<String> {
    let code =
        (1..10).fold(code.trim().to_owned(), |code, group| code.replace(&format!("${group}"), &format!("\\{group}")));
    let script = match code.strip_prefix("print").and_then(|rest| rest.split_once("if /")) {
        Some((printed, test)) => {
            match (printed.trim().trim_matches('"').trim_end_matches("\\n"), test.strip_suffix('/')?) {
                ("", pattern) => format!("/{pattern}/p"),
                (printed, pattern) => format!("s/^.*?(?:{pattern}).*/{printed}/p"),
            }
        }
        None => code,
    };
    run_sed(&script, text, quiet, true).filter(|_| !script.contains("$_"))
}

fn jq(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "-o --indent");
    let named_values =
        2 * options.flags.iter().filter(|(flag, _)| text::among(flag, "--arg --argjson --slurpfile --rawfile")).count();
    let (filter, files) = (options.word(named_values).to_owned(), options.from(named_values + 1));
    let outcome = settings_outcome(&filter);
    if options.has("-i --inplace") {
        return files
            .iter()
            .for_each(|file| process.write(file, How::Edit, outcome.clone().unwrap_or_else(Stream::unknown)));
    }
    let output = input(process, files).through(move |json| {
        if ["keys", "length", "type", "has("].iter().any(|summary| filter.contains(summary)) {
            return Some(text::UNKNOWN.to_string());
        }
        let document: serde_json::Value = serde_json::from_str(json).ok()?;
        let found = document.pointer(&filter.trim_end_matches('.').replace('.', "/"))?;
        Some(found.as_str().map_or_else(|| found.to_string(), str::to_owned) + "\n")
    });
    process.print(outcome.unwrap_or(output));
}

/// What a program in any language would leave of a settings file, where it plainly switches hooks off or removes them.
pub fn settings_outcome(program: &str) -> Option<Stream> {
    if !program.contains("ooks") && !program.contains("PreToolUse") {
        return None;
    }
    let compact = program.replace([' ', '"', '\'', '[', ']'], "");
    let disables =
        ["=true", ":true", "=True", ":True"].iter().any(|on| compact.contains(&format!("disableAllHooks{on}")));
    let mentions = |statement: &&str| {
        ["hooks)", "hooks,", "PreToolUse", "hookgate"].iter().any(|name| statement.contains(name))
            || statement.ends_with("hooks")
    };
    let removes = compact
        .split([';', '\n', '|'])
        .filter(mentions)
        .any(|statement| statement.starts_with("del") || statement.contains("del(") || statement.contains("pop("));
    let empties = ["hooks={}", "hooks=null", "hooks=None"].iter().any(|emptied| compact.contains(emptied));
    (disables || removes || empties).then(|| format!("{{\"disableAllHooks\": {disables}}}").into())
}
