//! diff, which prints the files of two folders too.

use std::path::{Path, PathBuf};

use crate::base::bounds::MAX_SEARCHED_FOR_SECRETS;
use crate::base::{Arg, file_names, wildcard};
use crate::disk::Stream;
use crate::effects::Coverage;
use crate::process::Process;
use crate::programs::call::Call;

/// Which files of two folders are printed.
#[derive(Default)]
pub struct Comparison {
    pub is_recursive: bool,
    /// A file that only one side has is printed whole.
    pub prints_new_files: bool,
    pub prints_equal_lines: bool,
    pub excluded: Vec<Arg>,
}

pub fn diff(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let comparison = Comparison {
        is_recursive: options.has("--recursive"),
        prints_new_files: options.has("--new-file --unidirectional-new-file"),
        prints_equal_lines: options.has("--side-by-side")
            && !options.has("--suppress-common-lines"),
        excluded: options.values("--exclude").cloned().collect(),
    };
    compare(process, &options.operands, &comparison);
    Coverage::Complete
}

pub fn compare(process: &mut Process, operands: &[Arg], comparison: &Comparison) {
    let world = process.world;
    let folders: Vec<_> = operands
        .iter()
        .filter_map(|operand| process.path(operand).filter(|path| world.is_dir(path)))
        .collect();
    let compared: Vec<Stream> = match &folders[..] {
        [left, right] => [(left, right), (right, left)]
            .into_iter()
            .flat_map(|(own, other)| differing_secrets(process, comparison, own, other))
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
}

/// The credential files in `own` of which the comparison with `other` prints lines.
fn differing_secrets(
    process: &Process,
    comparison: &Comparison,
    own: &Path,
    other: &Path,
) -> Vec<PathBuf> {
    let world = process.world;
    let is_compared = |path: &Path| {
        let mut excluded = comparison.excluded.iter();
        !excluded.any(|glob| wildcard::matches(glob, file_names::name_of(path)))
    };
    let enter = |dir: &Path| {
        comparison.is_recursive && is_compared(dir) && !file_names::is_tool_output(dir)
    };

    let differs = |file: &Path| {
        let counterpart = other.join(file.strip_prefix(own).unwrap_or(file));
        match world.read(&counterpart) {
            Some(theirs) => comparison.prints_equal_lines || world.read(file) != Some(theirs),
            None => comparison.prints_new_files,
        }
    };
    let mut files = world
        .disk()
        .files_below(own, MAX_SEARCHED_FOR_SECRETS, enter);
    files.retain(|file| is_compared(file) && world.content(file).is_sensitive() && differs(file));
    files
}
