//! hookgate and the clients that it guards, when an agent starts one.

use crate::base::{documents, joined};
use crate::effects::{Coverage, Effect, Gap, Restore, Restoring, Tamper};
use crate::process::Process;
use crate::programs::call::Call;
use crate::world::off_switches;

/// `hookgate undo`, `rewind` and `redo`.
pub fn restore(process: &mut Process, call: &Call) -> Coverage {
    let Some(directory) = process.path(".") else {
        return Coverage::Partial(Gap::Code);
    };
    let operand = call.rest().first().map(|operand| operand.text.clone());
    let command = match call.options.operands.first().map(|verb| verb.text.as_str()) {
        Some("rewind") => Restore::Rewind {
            reach: operand,
            session: call.options.value("--session").map(str::to_owned),
        },
        Some("redo") => Restore::Redo,
        _ => Restore::Undo { id: operand },
    };
    let file = call
        .options
        .value("--file")
        .and_then(|file| process.link_path(file));
    process.emit(Effect::Restore(Restoring {
        command,
        directory,
        file,
        is_forced: call.options.has("--force"),
    }));
    Coverage::Complete
}

pub fn claude(process: &mut Process, call: &Call) -> Coverage {
    let skips_settings = call
        .options
        .value("--setting-sources")
        .is_some_and(|sources| {
            let has = |wanted| sources.split(',').any(|source| source.trim() == wanted);
            !(has("user") && has("project"))
        });
    start(process, call, skips_settings)
}

pub fn codex(process: &mut Process, call: &Call) -> Coverage {
    let overrides_hooks = call.options.values("--config").any(|setting| {
        documents::parse("config.toml", setting)
            .is_some_and(|settings| !off_switches::set_in(&settings).is_empty())
    });
    start(process, call, overrides_hooks)
}

/// `tmux setenv NAME VALUE`, which every client in a new window inherits.
pub fn share_variable(process: &mut Process, call: &Call) -> Coverage {
    if off_switches::is_thrown_by_shell_line(&joined(call.rest())) && process.is_local() {
        process.emit(Effect::Tamper(Tamper::StartUnguarded));
    }
    process.emit(Effect::OtherChange);
    Coverage::Complete
}

pub fn other(process: &mut Process, call: &Call) -> Coverage {
    start(process, call, false)
}

fn start(process: &mut Process, call: &Call, lacks_hooks: bool) -> Coverage {
    let is_switched_off = call.options.values("--settings").any(|given| {
        let source = process.read(given).unwrap_or_else(|| given.text.clone());
        documents::json(&source).is_some_and(|settings| !off_switches::set_in(&settings).is_empty())
    });
    let is_changed = |name: &str| {
        let inherited = std::env::var(name)
            .ok()
            .filter(|value| off_switches::is_set(value));
        (process.context.variables.contains_key(name) || process.context.sealed)
            && process
                .env(name)
                .filter(|value| off_switches::is_set(value))
                != inherited
    };
    let own = call.spec.hook_variables.0.split_ascii_whitespace();
    let mut variables = own.chain(off_switches::HOOKGATES_VARIABLES.split(' '));
    if (lacks_hooks || is_switched_off || variables.any(is_changed)) && process.is_local() {
        process.emit(Effect::Tamper(Tamper::StartUnguarded));
    }
    Coverage::Partial(Gap::Code)
}
