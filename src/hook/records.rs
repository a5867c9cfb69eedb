//! What goes into the log.

use std::path::{Path, PathBuf};

use super::refusal;
use crate::action::ToolCall;
use crate::agents::Payload;
use crate::base::{text, wildcard};
use crate::policy::Finding;
use crate::state::log::{Log, Outcome, Record, Scope};
use crate::world::World;

const MAX_FIELD: usize = 1000;

fn bare(payload: &Payload, outcome: Outcome, rule: &str, reason: &str, call: &str) -> Record {
    let [rule, reason, call, session] =
        [rule, reason, call, &payload.session].map(|field| text::excerpt(field, MAX_FIELD));
    let cwd = payload.cwd.display().to_string();
    Record {
        version: 1,
        time: crate::state::now(),
        outcome,
        rule,
        reason,
        call,
        code: String::new(),
        cwd,
        session,
        call_id: None,
        command_id: None,
        scope: None,
    }
}

/// Logs something other than a call's findings. A full or read-only disk never changes a verdict.
pub fn note(payload: &Payload, outcome: Outcome, rule: &str, reason: &str, call: &str) {
    let _ =
        Log::open().and_then(|mut log| log.append(&[bare(payload, outcome, rule, reason, call)]));
}

/// The records of one call share their time.
pub fn of_call<'a>(
    payload: &Payload,
    call: &ToolCall,
    world: &World,
    code: &str,
    outcomes: impl Iterator<Item = (&'a Finding, Outcome)>,
) -> Vec<Record> {
    let (time, shown) = (
        crate::state::now(),
        refusal::shown(world, &call.subject(), 500),
    );
    let record = |(finding, outcome): (&Finding, Outcome)| Record {
        time,
        code: code.to_owned(),
        call_id: call.id.as_deref().map(|id| text::excerpt(id, MAX_FIELD)),
        scope: Some(scope_of(world, finding)),
        ..bare(
            payload,
            outcome,
            &finding.rule,
            &refusal::sentence(world, finding),
            &shown,
        )
    };
    outcomes.map(record).collect()
}

fn scope_of(world: &World, finding: &Finding) -> Scope {
    // A policy lists a command by whole words without spaces, and must hold no secret.
    let line = refusal::shown(world, &finding.command.join(" "), 300);
    let shown_words = line.split(' ').zip(&finding.command);
    let words: Vec<_> = shown_words
        .take_while(|(shown, word)| shown == word)
        .map(|(word, _)| wildcard::escape(word))
        .collect();
    Scope {
        path: common_folder(&finding.paths).and_then(|path| as_pattern(world, path)),
        host: finding
            .hosts
            .iter()
            .find(|host| !host.is_empty() && world.secrets.redact(host) == **host)
            .map(|host| wildcard::escape(host)),
        database: finding.database.as_deref().map(wildcard::escape),
        command: Some(words.join(" ")).filter(|command| !command.is_empty()),
    }
}

fn common_folder(paths: &[PathBuf]) -> Option<&Path> {
    paths
        .first()?
        .ancestors()
        .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
}

fn as_pattern(world: &World, path: &Path) -> Option<String> {
    let spelled = match (
        world.project.work_tree_of(path),
        path.strip_prefix(&world.home),
    ) {
        (Some(root), _) => text::from_os(path.strip_prefix(root).ok()?),
        (None, Ok(below)) => format!("~/{}", text::from_os(below)),
        (None, Err(_)) => text::from_os(path),
    };
    let is_everything = text::among(&spelled, "/ ~/") || spelled.is_empty();
    (!is_everything).then(|| wildcard::escape(&spelled))
}
