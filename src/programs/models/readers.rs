//! Programs whose output is a name or a list of names, which a later step may act on.

use std::path::Path;

use crate::base::Arg;
use crate::base::bounds::MAX_TEMPORARY_NAMES;
use crate::base::text::{self, UNKNOWN};
use crate::disk::{Kind, Stream};
use crate::effects::{Coverage, How};
use crate::process::{Process, Status};
use crate::programs::call::Call;

pub fn list(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let operands = call.rest_or(".");
    let paths: Option<Vec<_>> = operands
        .iter()
        .map(|operand| Some((operand.text.clone(), process.path(operand)?)))
        .collect();
    let Some(paths) = paths else {
        return Coverage::Complete;
    };
    if options.has("-l -R -s -i -I") {
        return Coverage::Complete;
    }
    let (shows_hidden, shows_itself) = (options.has("-a -A"), options.has("-d"));
    process.print(process.world.listing(move |world| {
        let mut names = Vec::new();
        for (spelled, path) in &paths {
            match world.kind(path) {
                Some(Kind::Dir) if !shows_itself => {
                    let children = world
                        .disk()
                        .children(path)
                        .into_iter()
                        .map(|(name, _)| name);
                    names.extend(children.filter(|name| shows_hidden || !name.starts_with('.')));
                }
                Some(_) => names.push(spelled.clone()),
                None => {}
            }
        }
        text::unlines(names)
    }));
    Coverage::Complete
}

/// Prints where the PATH finds a program.
pub fn locate(process: &mut Process, call: &Call) -> Coverage {
    let (dirs, program) = (
        process.env("PATH").unwrap_or_default(),
        call.options.word(0).to_owned(),
    );
    process.print(process.world.later(move |world| {
        let mut candidates = dirs.split(':').map(|dir| format!("{dir}/{program}"));
        let found = candidates
            .find(|file| !program.is_empty() && world.kind(&world.style.path(file)).is_some());
        found.unwrap_or_else(|| UNKNOWN.to_string()) + "\n"
    }));
    Coverage::Complete
}

fn print_name(process: &mut Process, call: &Call, name: Option<String>) -> Coverage {
    if let Some(name) = name
        && text::is_known(call.options.word(0))
    {
        process.print_text(name + "\n");
        process.status = Status::Success;
    }
    Coverage::Complete
}

pub fn dirname(process: &mut Process, call: &Call) -> Coverage {
    let path = Path::new(call.options.word(0));
    let parent = path.parent().unwrap_or(path);
    let name = if parent == "" {
        ".".into()
    } else {
        process.world.style.spell(parent)
    };
    print_name(process, call, Some(name))
}

pub fn basename(process: &mut Process, call: &Call) -> Coverage {
    let suffix = call
        .options
        .value("--suffix")
        .unwrap_or(call.options.word(1));
    let name = Path::new(call.options.word(0)).file_name();
    print_name(
        process,
        call,
        name.map(|name| {
            process
                .world
                .style
                .spell(name)
                .trim_end_matches(suffix)
                .to_owned()
        }),
    )
}

pub fn realpath(process: &mut Process, call: &Call) -> Coverage {
    let path = process.path(call.options.word(0));
    print_name(
        process,
        call,
        path.map(|path| process.world.style.spell(path)),
    )
}

pub fn mktemp(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let template = options.word(0);
    let dir = match options.value("-p --tmpdir") {
        Some(dir) => format!("{dir}/"),
        None if template.contains('X') && !options.has("-t --tmpdir") => String::new(),
        None => format!(
            "{}/",
            process.env("TMPDIR").unwrap_or_else(|| "/tmp".into())
        ),
    };
    let stem = if template.is_empty() {
        "tmp."
    } else {
        template
    };
    let mut names =
        (0..MAX_TEMPORARY_NAMES).map(|number| format!("{dir}{stem}{number}").replace(UNKNOWN, "X"));
    let name = names
        .find(|name| process.kind(name).is_none())
        .unwrap_or_else(|| Arg::unknown().text);
    process.write(
        &name,
        if options.has("--directory") {
            How::MakeDir
        } else {
            How::Touch
        },
        Stream::default(),
    );
    process.print_text(name + "\n");
    process.status = Status::Expected;
    Coverage::Complete
}
