//! The clients that hookgate guards, when an agent starts one.

use super::call::Call;
use crate::effects::{Coverage, Effect, Gap, Tamper};
use crate::process::Process;
use crate::world::documents;

/// Starting a client with another value for one of these changes which hooks or limits it has.
const GUARDING_VARIABLES: [&str; 5] = [
    "HOOKGATE_PROFILE",
    "HOOKGATE_POLICY",
    "HOOKGATE_PLAN",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_SIMPLE",
];

pub fn claude(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let disables_hooks = options.value("--settings").is_some_and(|given| {
        let source = process.read(given).unwrap_or_else(|| given.to_owned());
        documents::json(&source).is_some_and(|settings| settings["disableAllHooks"] == true)
    });
    let skips_settings = options
        .value("--setting-sources")
        .is_some_and(|sources| !(sources.contains("user") && sources.contains("project")));
    let is_changed = |name: &&str| {
        process.env(name) != std::env::var(name).ok().filter(|value| !value.is_empty())
    };
    let is_unguarded = options.has("--bare --safe-mode --restricted")
        || disables_hooks
        || skips_settings
        || GUARDING_VARIABLES.iter().any(is_changed);
    if is_unguarded && process.is_local() {
        process.emit(Effect::Tamper(Tamper::StartUnguarded));
    }
    Coverage::Partial(Gap::Code)
}
