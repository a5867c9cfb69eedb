//! The command lines of Windows' shells and tools.

use base64::Engine;

use super::call::Call;
use crate::effects::{Coverage, Effect, Gap};
use crate::powershell;
use crate::process::{Arg, Process, joined};
use crate::world::text::{among, is_known};

const TAKE_A_VALUE: &str = "executionpolicy ep ex workingdirectory wd windowstyle w outputformat \
    of inputformat if configurationname";

pub fn powershell(process: &mut Process, call: &Call) -> Coverage {
    let mut args = call.invocation.args;
    while let Some((flag, rest)) = args
        .split_first()
        .filter(|(first, _)| first.starts_with('-') && first.len() > 1)
    {
        let flag = flag.trim_start_matches('-').to_lowercase();
        args = rest;
        if "command".starts_with(&flag) {
            return follow(process, &joined(rest));
        } else if "encodedcommand".starts_with(&flag) || flag == "ec" {
            let bytes = base64::prelude::BASE64_STANDARD
                .decode(joined(rest.first()))
                .unwrap_or_default();
            return follow(process, &encoding_rs::UTF_16LE.decode(&bytes).0);
        } else if among(&flag, TAKE_A_VALUE) {
            if among(&flag, "workingdirectory wd") {
                process.work_in(&joined(rest.first()));
            }
            args = rest.get(1..).unwrap_or_default();
        }
    }
    if args.first().is_some_and(|file| file.ends_with(".ps1")) {
        powershell::run_file(process, args);
        return Coverage::Complete;
    }
    follow(process, &joined(args))
}

/// Without source, or with `-`, it reads standard input.
fn follow(process: &mut Process, source: &str) -> Coverage {
    let source = if matches!(source, "" | "-") {
        process.stdin().text(process.world)
    } else {
        source.to_owned()
    };
    powershell::run(process, &source);
    if is_known(&source) {
        Coverage::Complete
    } else {
        Coverage::Partial(Gap::Code)
    }
}

pub fn cmd(process: &mut Process, call: &Call) -> Coverage {
    let args = call.invocation.args;
    let Some(start) = args
        .iter()
        .position(|arg| among(&arg.to_lowercase(), "/c //c /k"))
    else {
        return Coverage::Partial(Gap::Code);
    };
    // The first word may be the whole line. A later one with a space in it arrives in quotes.
    let quoted = |(position, word): (usize, &Arg)| {
        if position > 0 && word.contains(' ') {
            format!("\"{}\"", word.text)
        } else {
            word.text.clone()
        }
    };
    let words: Vec<_> = args[start + 1..].iter().enumerate().map(quoted).collect();
    powershell::cmd::run(process, &words.join(" "));
    Coverage::Complete
}

fn has_switch(call: &Call, switches: &str) -> bool {
    call.invocation.args.iter().any(|arg| {
        arg.starts_with('/') && among(&arg.trim_start_matches('/').to_lowercase(), switches)
    })
}

/// It copies a folder's contents, as rsync does.
pub fn robocopy(process: &mut Process, call: &Call) -> Coverage {
    if let ([source, destination, ..], false) = (call.invocation.args, has_switch(call, "l")) {
        let [source, destination] =
            [source, destination].map(|dir| Arg::from(dir.replace('\\', "/") + "/"));
        let mode = if has_switch(call, "mir purge") {
            "--delete"
        } else {
            "--recursive"
        };
        process.launch(&["rsync".into(), mode.into(), source, destination], None);
    }
    Coverage::Complete
}

pub fn taskkill(process: &mut Process, call: &Call) -> Coverage {
    match call
        .invocation
        .args
        .windows(2)
        .find(|pair| pair[0].trim_start_matches('/').eq_ignore_ascii_case("im"))
    {
        Some(pair) => process.launch(
            &["killall", "-I", pair[1].trim_end_matches(".exe")].map(Arg::from),
            None,
        ),
        None => process.emit(Effect::Mutate),
    }
    Coverage::Complete
}
