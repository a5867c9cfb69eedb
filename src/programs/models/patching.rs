//! Programs that apply a patch, which names the files that it changes.

use crate::base::text;
use crate::disk::Stream;
use crate::effects::{Coverage, Effect, How};
use crate::process::Process;
use crate::programs::call::Call;

pub fn patch(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let file = options
        .value("--input")
        .or(options.operands.get(1).map(|file| &**file));
    let changed = match (options.value("--output"), options.operands.first()) {
        (Some(_), _) => return Coverage::Complete,
        (None, Some(original)) => vec![original.text.clone()],
        (None, None) => {
            let strip = options
                .value("--strip")
                .and_then(|count| count.parse().ok());
            files_in(&process.content(file.unwrap_or("-")).text(), strip)
        }
    };
    if changed.is_empty() {
        process.emit(Effect::OtherChange);
    }
    amend(process, "", &changed);
    Coverage::Complete
}

/// `prefix` is empty, or a directory with its closing slash.
pub fn amend(process: &mut Process, prefix: &str, files: &[String]) {
    for file in files {
        process.write(&format!("{prefix}{file}"), How::Amend, Stream::default());
    }
}

/// The files that a unified or context diff names, without their first `strip` folders, or else without any.
pub fn files_in(patch: &str, strip: Option<usize>) -> Vec<String> {
    let stripped = |name: &str, strip| match strip {
        Some(count) => name.splitn(count + 1, '/').nth(count).map(str::to_owned),
        None => name.rsplit('/').next().map(str::to_owned),
    };
    let mut files = Vec::new();
    let lines: Vec<_> = patch.lines().collect();
    for pair in lines.windows(2) {
        // A removed line can start as a header does, so only a pair counts.
        for (marks, strip) in [
            (["--- ", "+++ "], strip),
            (["*** ", "--- "], strip),
            (
                ["rename from ", "rename to "],
                strip.map(|count| count.saturating_sub(1)),
            ),
        ] {
            let Some((old, new)) = pair[0]
                .strip_prefix(marks[0])
                .zip(pair[1].strip_prefix(marks[1]))
            else {
                continue;
            };
            let names = [old, new].map(|header| {
                header
                    .split('\t')
                    .next()
                    .unwrap_or(header)
                    .trim_matches('"')
            });
            let is_a_file = |name: &&str| {
                *name != "/dev/null" && !name.ends_with(" ****") && !name.ends_with(" ----")
            };
            files.extend(
                names
                    .into_iter()
                    .filter(is_a_file)
                    .filter_map(|name| stripped(name, strip)),
            );
        }
    }
    files.retain(|file| text::is_known(file));
    files.sort();
    files.dedup();
    files
}

#[cfg(test)]
mod tests {
    use super::files_in;

    #[test]
    fn headers_name_the_files_and_removed_lines_do_not() {
        let patch = "--- a/db/seed.sql\t2026-01-01\n+++ b/db/seed.sql\n@@ -1 +1 @@\n--- a comment\n+x\n\
            --- /dev/null\n+++ b/new.txt\nrename from old/a\nrename to new/a\n";
        assert_eq!(
            files_in(patch, Some(1)),
            ["db/seed.sql", "new.txt", "new/a", "old/a"]
        );
        assert_eq!(files_in(patch, None), ["a", "new.txt", "seed.sql"]);
        assert_eq!(
            files_in(
                "*** x/a\n--- x/a\n***************\n*** 1 ****\n--- 1 ----\n",
                Some(0)
            ),
            ["x/a"]
        );
    }
}
