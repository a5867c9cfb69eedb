//! git. Each subcommand has a spec; these are the models of those that can lose or save work.

mod command;
mod listings;
pub mod nested;
pub mod refs;
pub mod rewrites;
pub mod worktree;

use crate::disk::Stream;
use crate::effects::{Bookkeeping, Coverage, Effect, Gap, GitEffect, How, SafetyNet};
use crate::process::{Follow, Process, Script, Status};
use crate::programs::call::Call;
use crate::worth::Place;
use command::Command;

/// These hardly ever fail. A commit does, whenever a hook objects.
const DEPENDABLE: [&str; 3] = ["git add", "git stash", "git reset"];

pub fn change(process: &mut Process, call: &Call, model: fn(&mut Process, &Command)) -> Coverage {
    process.emit(Effect::OtherChange);
    if let Some(command) = Command::of(process, call) {
        model(process, &command);
    }
    // Applying a stash may conflict.
    if DEPENDABLE.contains(&call.spec.name.0) && !matches!(call.options.word(0), "pop" | "apply") {
        process.status = Status::Expected;
    }
    Coverage::Complete
}

pub fn list(process: &mut Process, call: &Call) -> Coverage {
    if let Some(command) = Command::of(process, call) {
        listings::print(
            process,
            call.spec.name.0.trim_start_matches("git "),
            &command,
        );
    }
    Coverage::Complete
}

pub fn push(process: &mut Process, call: &Call) -> Coverage {
    let repo = Command::of(process, call).map(|command| command.repo);
    refs::push(process, repo, &call.options);
    Coverage::Complete
}

pub fn expire(process: &mut Process, call: &Call) -> Coverage {
    let removed = refs::expired(call.spec.name.0, call.top(), &call.options);
    process.emit(removed.map_or(Effect::OtherChange, |net| {
        Effect::Git(GitEffect::RemoveSafetyNet(net))
    }));
    Coverage::Complete
}

pub fn clone(process: &mut Process, call: &Call) -> Coverage {
    let url = call.options.word(0).trim_end_matches('/');
    let named_by_url = url
        .rsplit(['/', ':'])
        .next()
        .unwrap_or_default()
        .trim_end_matches(".git");
    process.write(
        call.options.operands.get(1).map_or(named_by_url, |dir| dir),
        How::MakeDir,
        Stream::default(),
    );
    Coverage::Complete
}

/// A later step may use the alias that this one sets.
pub fn configure(process: &mut Process, call: &Call) -> Coverage {
    if let [.., key, value] = &call.options.operands[..] {
        process.emit(Effect::Bookkeeping(Bookkeeping::Setting {
            name: format!("git {}", key.text),
            value: value.text.clone(),
        }));
    }
    process.emit(Effect::OtherChange);
    Coverage::Complete
}

/// A subcommand without a spec.
pub fn alias(process: &mut Process, call: &Call) -> Coverage {
    let key = format!("alias.{}", call.options.word(0));
    let given = call
        .options
        .values("-c")
        .find_map(|setting| setting.strip_prefix(&key)?.strip_prefix('='));
    let alias = given
        .map(str::to_owned)
        .or_else(|| {
            process
                .world
                .setting(&format!("git {key}"), &process.choice)
        })
        .or_else(|| Command::of(process, call)?.repo.config(&key));
    let Some(alias) = alias else {
        return Coverage::Partial(Gap::Verb);
    };
    let line = alias
        .strip_prefix('!')
        .map_or_else(|| format!("git {alias}"), str::to_owned);
    let script = Script {
        source: &format!("{line} \"$@\""),
        name: "git",
        arguments: call.options.from(1),
    };
    process.once(key, |process| process.spawn(&script));
    Coverage::Complete
}

pub fn rewrite_history(process: &mut Process, _call: &Call) -> Coverage {
    let is_scratch = process
        .path(".")
        .is_some_and(|cwd| process.world.place(&cwd) == Place::Scratch);
    process.emit(if is_scratch {
        Effect::OtherChange
    } else {
        Effect::Git(GitEffect::RemoveSafetyNet(SafetyNet::History))
    });
    Coverage::Complete
}
