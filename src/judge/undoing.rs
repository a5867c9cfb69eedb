//! An agent may undo, rewind and redo, but never to change what self-protection guards.

use std::path::PathBuf;

use crate::base::{file_names, text, wildcard};
use crate::disk::Stream;
use crate::effects::{Effect, How, Reach, Restore, Restoring};
use crate::guards::{Context, rules, self_protection};
use crate::net::model::{Change, State, Subject};
use crate::net::restoring::step::Step;
use crate::net::restoring::{self, selection};
use crate::net::store::Store;
use crate::net::{Contents, turns};
use crate::policy::{Guard, Level, PolicyFile, Profile};
use crate::world::World;

/// Settings are JSON or TOML, and a shell's start-up file is a dotfile. No other file's content matters to the guard.
const READ_BY_THE_GUARD: &str = "*.json *.toml .* *.fish *.ps1";

/// What the restore would write and delete, as far as the history knows now.
pub fn writes_of(request: &Restoring, world: &World) -> Vec<Effect> {
    let roots = restoring::roots_for(request);
    let stores: Vec<_> = roots
        .iter()
        .map_while(|root| Store::existing(root).ok()?)
        .collect();
    let trees: Vec<_> = stores
        .iter()
        .map(|store| Contents { world, store })
        .collect();
    let changes: Option<Vec<_>> = match &request.command {
        _ if trees.is_empty() => None,
        Restore::Undo { id: Some(given) }
        | Restore::Rewind {
            reach: Some(given), ..
        } if !text::is_known(given) => stores.iter().map(|it| it.all_changes().ok()).collect(),
        _ => {
            let selections = selection::select(&trees, request).ok();
            selections.map(|all| all.into_iter().map(|it| it.changes).collect())
        }
    };
    let effects = changes.map(|changes| {
        let of_trees = trees.iter().zip(changes);
        of_trees
            .flat_map(|(tree, changes)| effects_of(*tree, &changes))
            .collect()
    });
    // The call's earlier steps may yet give it something to take back.
    let write = |path| Effect::Write {
        path,
        how: How::Amend,
        content: Stream::default(),
    };
    effects.unwrap_or_else(|| Vec::from_iter(request.file.clone().map(write)))
}

fn effects_of(contents: Contents, changes: &[Change]) -> Vec<Effect> {
    let threads = turns::threads(contents, changes);
    let states = threads
        .iter()
        .flat_map(|thread| thread.runs.iter().map(|run| (thread.subject, run.before)));
    states
        .filter_map(|(subject, state)| effect_of(contents, subject, state))
        .collect()
}

/// What giving a file this state comes to.
fn effect_of(contents: Contents, subject: &Subject, state: &State) -> Option<Effect> {
    let Subject::File(path) = subject else {
        return None;
    };
    let is_read = wildcard::any_of(READ_BY_THE_GUARD, file_names::name_of(path));
    let text = is_read.then(|| contents.bytes(path, state)).flatten();
    let content = text.map_or_else(Stream::unknown, |text| {
        String::from_utf8_lossy(&text).into_owned().into()
    });
    Some(match state {
        State::Absent => Effect::Delete {
            path: path.clone(),
            reach: Reach::Named,
        },
        _ => Effect::Write {
            path: path.clone(),
            how: How::Replace,
            content,
        },
    })
}

/// The guarded files that these steps would change, for a restore that no hook has judged, or judged before the latest look.
pub fn guarded(contents: Contents, policy: &PolicyFile, steps: &[Step]) -> Vec<PathBuf> {
    let context = Context {
        world: contents.world,
        policy,
        tool: "",
        profile: Profile::Interactive,
        is_plan_mode: false,
        plan_scope: None,
        transcript: None,
        rules: rules::Compiled::new(&[]),
        writes_of_restore: writes_of,
    };
    let steps = steps.iter().filter(|step| step.is_carried_out());
    let mut effects: Vec<_> = steps
        .filter_map(|step| effect_of(contents, &step.subject, &step.target))
        .collect();
    effects.retain(|effect| {
        policy.level(Guard::SelfProtection) == Level::Block
            && self_protection::check(effect, &context).is_some()
    });
    effects
        .iter()
        .flat_map(Effect::changed_paths)
        .cloned()
        .collect()
}
