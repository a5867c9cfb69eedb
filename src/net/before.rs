//! Before a call: copies what it is seen to destroy, and leaves a note for the hook that follows it.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::fit::Fit;
use super::foresight::{Extent, Foresight};
use super::look::{self, Look};
use super::snapshots::{Saved, Snapshot, Weight};
use super::{Net, prune};
use crate::action::{Action, ToolCall};
use crate::base::stamp::Stamp;
use crate::base::text;
use crate::disk::Backup;
use crate::state::reported;
use crate::worth::journal::{self, Copied, Seen};
use crate::worth::loss::{Lost, Worth};

/// A call that has started. The file's own time is when.
#[derive(Default, Serialize, Deserialize)]
pub struct Pending {
    pub version: u32,
    pub command: String,
    pub extent: Extent,
    /// A file tool, with which the agent writes every word itself.
    pub is_authoring: bool,
    pub changed: Vec<String>,
    /// Those of `changed` that the call spells out, and those that did not exist.
    pub named: Vec<String>,
    pub absent: Vec<String>,
    pub destroyed: Vec<String>,
    pub new_folders: Vec<String>,
    pub copies: Vec<Copied>,
}

/// Files that the call destroys and of which there is no copy.
#[derive(Default)]
pub struct Unheld {
    pub data: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

pub fn pending_path(session: &str, call: &ToolCall) -> PathBuf {
    let id = call.id.clone().unwrap_or_else(|| call.subject());
    journal::path(session, &format!("{:.16}.pending", text::sha256(id)))
}

/// `command` is the call as it may be shown.
pub fn before_call(
    net: Net,
    call: &ToolCall,
    foresight: &Foresight,
    command: impl FnOnce() -> String,
) -> Unheld {
    if foresight.extent == Extent::Nothing {
        return Unheld::default();
    }

    let at_risk = foresight.at_risk(net.world);
    let held = if journal::path(net.session, "journal").exists() {
        let mut pending = pending(call, foresight, &at_risk, command());
        let as_backup = |backup: &Backup| Copied::Backup {
            original: text::from_os(&backup.original),
            copy: text::from_os(&backup.copy),
            stamp: None,
        };
        pending
            .copies
            .extend(foresight.backups.iter().map(as_backup));
        let files = at_risk
            .iter()
            .map(|lost| lost.path.clone())
            .chain(foresight.edited(net.world))
            .collect();
        let held = refresh(net, files).unwrap_or_default();
        let _ = crate::state::write_atomically(
            &pending_path(net.session, call),
            &look::line(&pending),
            0o600,
        );
        held
    } else if at_risk.is_empty() {
        Vec::new()
    } else {
        snapshot_now(net, call, &at_risk, command()).unwrap_or_default()
    };
    let held: std::collections::HashSet<_> = held.into_iter().collect();
    let mut unheld = Unheld::default();
    for lost in at_risk
        .into_iter()
        .filter(|lost| !held.contains(&lost.path) && !super::store::is_side_file(&lost.path))
    {
        match lost.worth {
            Worth::Data => unheld.data.push(lost.path),
            Worth::Slight if net.world.session.has_made(&lost.path) => {}
            _ => unheld.others.push(lost.path),
        }
    }
    unheld
}

fn pending(call: &ToolCall, foresight: &Foresight, at_risk: &[Lost], command: String) -> Pending {
    let subject = call.subject();
    let is_authoring = matches!(call.action, Action::Change(_));
    let is_named = |path: &&PathBuf| {
        is_authoring
            || path
                .file_name()
                .is_some_and(|name| subject.contains(&text::from_os(name)))
    };
    let paths = || {
        foresight
            .changed
            .iter()
            .chain(at_risk.iter().map(|lost| &lost.path))
    };
    let secrets = foresight.secrets.iter().map(|secret| {
        let (source, copy) = (text::from_os(&secret.source), text::from_os(&secret.copy));
        if secret.is_scrambled {
            Copied::Scrambled {
                source,
                copy,
                stamp: Stamp::default(),
            }
        } else {
            Copied::Secret { source, copy }
        }
    });
    Pending {
        version: journal::FORMAT_VERSION,
        command,
        extent: foresight.extent,
        is_authoring,
        changed: foresight.changed.iter().map(text::from_os).collect(),
        named: paths().filter(is_named).map(text::from_os).collect(),
        absent: foresight
            .changed
            .iter()
            .filter(|path| path.symlink_metadata().is_err())
            .map(text::from_os)
            .collect(),
        destroyed: at_risk
            .iter()
            .map(|lost| text::from_os(&lost.path))
            .collect(),
        new_folders: foresight.new_folders.iter().map(text::from_os).collect(),
        copies: secrets.collect(),
    }
}

/// The person may have saved one of `files` since the last look. Returns those that are held.
fn refresh(net: Net, mut files: Vec<PathBuf>) -> io::Result<Vec<PathBuf>> {
    files.retain(|file| !super::store::is_side_file(file));
    if files.is_empty() {
        return Ok(files);
    }
    let mut look = Look::open(net)?;
    let mut held = Vec::new();
    for (file, seen) in look.copy(files) {
        let claim = look
            .journal
            .files
            .get(&file)
            .filter(|known| known.stamp == seen.stamp)
            .and_then(|known| known.claim);
        held.extend(seen.copy.is_held().then(|| file.clone()));
        look.update(&file, Seen { claim, ..seen });
    }
    look.save()?;
    Ok(held)
}

/// No event will follow this call, so what it is seen to destroy counts as lost at once.
fn snapshot_now(
    net: Net,
    call: &ToolCall,
    at_risk: &[Lost],
    command: String,
) -> anyhow::Result<Vec<PathBuf>> {
    let files = at_risk.iter().map(|lost| lost.path.clone());
    let fit = Fit::of(
        files.filter(|file| !super::store::is_side_file(file)),
        net.limits,
    );
    let is_churn = fit
        .within
        .iter()
        .all(|file| net.world.session.has_made(file));
    let mut snapshot = Snapshot::new(
        net.world,
        command,
        if is_churn {
            Weight::Churn
        } else {
            Weight::Loss
        },
    );
    for file in fit.within {
        let copy = look::keep(net, &file);
        if copy.is_held() {
            snapshot.bytes += Stamp::at(&file).map_or(0, |stamp| stamp.size);
            snapshot.files.push(Saved {
                path: text::from_os(&file),
                copy,
                left: None,
            });
        }
    }
    // User and project entries together bring each call here twice.
    if call
        .id
        .as_ref()
        .is_none_or(|id| reported::is_first_time(net.session, &format!("{id} {}", call.subject())))
    {
        snapshot.save()?;
    }
    prune::if_due(net.limits);
    Ok(snapshot
        .files
        .iter()
        .map(|saved| text::to_path(&saved.path))
        .collect())
}
