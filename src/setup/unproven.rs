//! What `install` and `doctor` say of entries that nothing has shown to work.

use crate::agents::{Adapter, Evidence};
use crate::state;

/// No call has this code, so the command is harmless if it does run, and self-protection refuses it.
pub const HOW_TO_PROVE: &str =
    "start the agent, ask it to run `hookgate approve 000000`, and see that hookgate refuses that";

/// `None` once the agent has been seen to run its entries, and the tests run that agent too.
pub fn doubt_about(adapter: &Adapter) -> Option<String> {
    let name = adapter.name;
    let untested =
        "has never been run in hookgate's tests, so the entries follow its documentation alone";
    match (state::agents::has_run(name), adapter.evidence) {
        (true, Evidence::RealRuns) => None,
        (true, Evidence::Documentation) => {
            Some(format!("{name} runs hookgate here, but {untested}"))
        }
        (false, Evidence::RealRuns) => Some(format!(
            "{name} has never been run with hookgate on this machine"
        )),
        (false, Evidence::Documentation) => Some(format!(
            "{name} has not run hookgate on this machine yet, and {untested}"
        )),
    }
}
