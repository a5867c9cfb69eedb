//! jq and yq, as far as filters go that pick one value or change a few.

use crate::base::text::UNKNOWN;
use crate::effects::{Coverage, How};
use crate::languages::inline::JsonEdits;
use crate::process::Process;
use crate::programs::call::Call;

/// Filters that describe values without showing them.
const SUMMARIES: [&str; 4] = ["keys", "length", "type", "has("];

pub fn jq(process: &mut Process, call: &Call) -> Coverage {
    let Some((filter, files)) = call.rest().split_first() else {
        process.print(process.stdin());
        return Coverage::Complete;
    };
    let filter = filter.text.clone();
    let run = move |json: &str| evaluate(&filter, json);
    if call.options.has("--inplace") {
        for file in files {
            process.write(file, How::Edit, process.content(file).through(run.clone()));
        }
    } else {
        process.print(process.input(files).through(run));
    }
    Coverage::Complete
}

fn evaluate(filter: &str, json: &str) -> Option<String> {
    if let Some(edited) = JsonEdits::of_jq(filter).applied_to(json) {
        return Some(edited);
    }
    if SUMMARIES.iter().any(|summary| filter.contains(summary)) {
        return Some(UNKNOWN.to_string());
    }
    let document: serde_json::Value = serde_json::from_str(json).ok()?;
    let found = document.pointer(&filter.trim_end_matches('.').replace('.', "/"))?;
    Some(
        found
            .as_str()
            .map_or_else(|| found.to_string(), str::to_owned)
            + "\n",
    )
}
