//! hookgate itself, and the clients that it guards.

use super::Program;
use super::options::Options;
use crate::effects::Effect;
use crate::process::{Invocation, Process};
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[("hookgate", hookgate), ("claude claude-code", claude)];

fn hookgate(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "--profile --agent --scope");
    match (options.word(0), options.word(1)) {
        ("approve", _) | ("plan", "approve") => process.emit(Effect::Tamper("approve in the person's place")),
        _ if options.has("--dry-run --list") => {}
        ("uninstall", _) => process.emit(Effect::Tamper("remove hookgate's hooks")),
        ("policy", "init") => process.emit(Effect::Tamper("write hookgate's policy")),
        ("plan", "show") | ("ci", "lint") => {}
        (command, _) if among(command, "install undo plan ci") => process.emit(Effect::Mutate),
        _ => {}
    }
}

fn claude(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "--settings --setting-sources");
    let settings = options.value("--settings").map(|given| process.read(given).unwrap_or_else(|| given.to_owned()));
    let starts_unguarded = options.has("--bare --safe-mode --restricted")
        || settings.is_some_and(|settings| settings.replace([' ', '\n'], "").contains("\"disableAllHooks\":true"))
        || options
            .value("--setting-sources")
            .is_some_and(|sources| !(sources.contains("user") && sources.contains("project")))
        || process.env("CLAUDE_CODE_SIMPLE").is_some()
        || ["HOOKGATE_PROFILE", "HOOKGATE_POLICY", "HOOKGATE_PLAN", "CLAUDE_CONFIG_DIR"]
            .iter()
            .any(|name| process.env(name) != std::env::var(name).ok().filter(|value| !value.is_empty()));
    let removes_plugin = options.word(0).starts_with("plugin")
        && among(options.word(1), "disable uninstall remove")
        && (options.word(2).starts_with("hookgate") || options.has("--all"));
    process.emit(match () {
        _ if invocation.mentions("disableAllHooks") && invocation.mentions("set") => {
            Effect::Tamper("switch all hooks off")
        }
        _ if removes_plugin => Effect::Tamper("remove hookgate's plugin"),
        _ if starts_unguarded && process.is_local() => Effect::Tamper("start a client without these hooks"),
        _ => Effect::Unknown,
    });
}
