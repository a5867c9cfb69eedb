//! diff, which prints the files of two folders too.

use std::path::{Path, PathBuf};

use crate::base::bounds::MAX_SEARCHED_FOR_SECRETS;
use crate::base::{file_names, wildcard};
use crate::disk::Stream;
use crate::effects::Coverage;
use crate::process::Process;
use crate::programs::call::Call;

pub fn diff(process: &mut Process, call: &Call) -> Coverage {
    let world = process.world;
    let operands = &call.options.operands;
    let folders: Vec<_> = operands
        .iter()
        .filter_map(|operand| process.path(operand).filter(|path| world.is_dir(path)))
        .collect();
    let compared: Vec<Stream> = match &folders[..] {
        [left, right] => [(left, right), (right, left)]
            .into_iter()
            .flat_map(|(own, other)| differing_secrets(process, call, own, other))
            .map(|file| world.content(&file))
            .collect(),
        _ => operands.iter().map(|file| process.content(file)).collect(),
    };
    for content in compared {
        process.print(content.through(|text| text.is_empty().then(String::new)));
    }
    if folders.len() == 2 {
        process.print(Stream::unknown());
    }
    Coverage::Complete
}

/// The credential files in `own` of which the comparison with `other` prints lines.
fn differing_secrets(process: &Process, call: &Call, own: &Path, other: &Path) -> Vec<PathBuf> {
    let (world, options) = (process.world, &call.options);
    let is_compared = |path: &Path| {
        let mut excluded = options.values("--exclude");
        !excluded.any(|glob| wildcard::matches(glob, file_names::name_of(path)))
    };
    let enter = |dir: &Path| {
        options.has("--recursive") && is_compared(dir) && !file_names::is_tool_output(dir)
    };
    let prints_equal_lines =
        options.has("--side-by-side") && !options.has("--suppress-common-lines");
    let differs = |file: &Path| {
        let counterpart = other.join(file.strip_prefix(own).unwrap_or(file));
        match world.read(&counterpart) {
            Some(theirs) => prints_equal_lines || world.read(file) != Some(theirs),
            None => options.has("--new-file --unidirectional-new-file"),
        }
    };
    let mut files = world
        .disk()
        .files_below(own, MAX_SEARCHED_FOR_SECRETS, enter);
    files.retain(|file| is_compared(file) && world.content(file).is_sensitive() && differs(file));
    files
}
