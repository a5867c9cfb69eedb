//! HEAD, a branch, a tag or the stash.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::file::{MAX_READ_BYTES, read_live};
use crate::base::stamp::{self, FileTime, SECOND};
use crate::base::text;
use crate::git::Repo;
use crate::git::history::{Logged, MAX_LOGGED};
use crate::git::refs::{HEAD, Stash, Target};
use crate::net::model::{Commit, Fate, Judgement, Loss, Observation, State, Subject};
use crate::net::store::{Fact, Store};
use crate::net::survival::Survival;
use crate::secrets::redaction;

/// Of the files that dropped commits changed, so many are looked for elsewhere.
const MAX_COMPARED_FILES: usize = 100;
/// What a file weighs that is too large to compare by its words.
const LARGE_FILE_WEIGHT: usize = 10_000;

/// How the refs have moved since the last look.
#[derive(Default)]
pub struct Moves {
    pub observations: Vec<Observation>,
    before: BTreeMap<Subject, State>,
    /// The commits that the moved refs have left behind, or `None` where git cannot list them all.
    left_behind: OnceCell<Option<Vec<Logged>>>,
    /// The repository has been made anew, and lacks the commit that was checked out.
    pub is_replaced: bool,
}

fn id_in(state: &State) -> Option<&str> {
    match state.target()? {
        Target::Object(id) => Some(id),
        Target::Ref(_) => None,
    }
}

/// Compares the refs with their latest state, and makes that the present one.
pub fn observe(store: &Store, repo: &Repo) -> Result<Moves> {
    let stamps = repo.ref_stamps();
    let digest = stamp::digest(&stamps);
    if store.fact(Fact::RefsDigest)? == Some(digest) {
        return Ok(Moves::default());
    }
    let is_racy = stamps.iter().flatten().any(|stamp| stamp.is_racy());
    // Where git gives no answer, the next look asks again.
    let (Ok(refs), Ok(stashes)) = (repo.refs(), repo.stashes()) else {
        return Ok(Moves::default());
    };
    let as_state = |(name, target)| (Subject::Ref(name), State::Ref(target));
    let mut now: BTreeMap<_, _> = refs.into_iter().map(as_state).collect();
    now.insert(Subject::Stash, State::Stashes(stashes));
    let before = store.refs()?;
    let mut observations = Vec::new();
    for subject in before.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
        let [old, new] = [&before, &now].map(|refs| refs.get(subject).cloned().unwrap_or_default());
        if old != new {
            store.put_ref(subject, &new)?;
            observations.push(Observation {
                subject: subject.clone(),
                before: old,
                after: new,
            });
        }
    }
    store.set_fact(Fact::RefsDigest, if is_racy { 0 } else { digest })?;
    let mut moves = Moves {
        observations,
        before,
        ..Moves::default()
    };
    let identity = repo.identity();
    moves.is_replaced = store.fact(Fact::RepositoryIdentity)? != Some(identity)
        && moves
            .old_head()
            .is_some_and(|commit| repo.resolve(commit).is_none());
    store.set_fact(Fact::RepositoryIdentity, identity)?;
    if moves.before.is_empty() || moves.is_replaced {
        moves.observations.clear();
    }
    Ok(moves)
}

/// The repository has gone, so the next one's refs will be no changes to its.
pub fn forget(store: &Store) -> Result<()> {
    store.set_fact(Fact::RefsDigest, 0)?;
    store
        .refs()?
        .keys()
        .try_for_each(|subject| store.put_ref(subject, &State::Absent))
}

impl Moves {
    /// The commit that was checked out before, if anything has moved.
    pub fn old_head(&self) -> Option<&str> {
        let state = |name: &str| self.before.get(&Subject::Ref(name.to_owned()));
        match state(HEAD)?.target()? {
            Target::Object(id) => Some(id),
            Target::Ref(branch) => id_in(state(branch)?),
        }
    }

    /// The commits at which the moved refs have arrived.
    pub fn new_tips(&self) -> impl Iterator<Item = &str> {
        self.observations
            .iter()
            .filter_map(|moved| id_in(&moved.after))
    }

    /// The commits that a move made and dropped, and whether anything is lost with them. Commits from before `since`
    /// have only been fetched or checked out.
    pub fn judge(&self, repo: &Repo, moved: &Observation, since: FileTime) -> Judgement {
        if moved.subject == Subject::Stash {
            return self.judge_stash(repo, moved);
        }
        let old_tips: Vec<_> = self.before.values().filter_map(id_in).collect();
        let made_up_to = |tips: Vec<&str>| {
            let mut made = repo.log(&tips, &old_tips, &[]).unwrap_or_default();
            made.retain(|commit| commit.committed >= since / SECOND - 1);
            made
        };
        let made = made_up_to(Vec::from_iter(id_in(&moved.after)));
        let old = id_in(&moved.before).filter(|old| self.may_be_left_behind(repo, old));
        let Ok(dropped) = repo.unreferenced(&Vec::from_iter(old)) else {
            return self.judge_unchecked(repo, moved);
        };
        let mut gone: Vec<_> = dropped.iter().filter(|commit| !commit.is_merge).collect();
        if !gone.is_empty() {
            // A rebase and an amend keep each commit's author and the time at which it was written.
            let rewritten = made_up_to(self.new_tips().collect());
            gone.retain(|old| !rewritten.iter().any(|new| new.authored == old.authored));
        }
        let is_lost =
            old.is_some_and(|tip| !gone.is_empty() && self.are_changes_lost(repo, tip, &gone));
        Judgement {
            fate: match (&moved.before, &moved.after) {
                (State::Absent, _) => Fate::Made,
                (_, State::Absent) => Fate::Deleted,
                _ => Fate::Edited,
            },
            loss: is_lost.then(|| Loss {
                parts: gone
                    .iter()
                    .map(|it| format!("commit {}", commit(it)))
                    .collect(),
                is_news: true,
            }),
            commits_made: made.iter().map(commit).collect(),
            commits_dropped: dropped.iter().map(commit).collect(),
            claim: None,
        }
    }

    /// git is asked once for all the moves, since there may be hundreds.
    fn may_be_left_behind(&self, repo: &Repo, old_tip: &str) -> bool {
        let left_behind = self.left_behind.get_or_init(|| {
            let old_tips: Vec<_> = self
                .observations
                .iter()
                .filter_map(|it| id_in(&it.before))
                .collect();
            repo.unreferenced(&old_tips)
                .ok()
                .filter(|commits| commits.len() < MAX_LOGGED)
        });
        left_behind.as_ref().is_none_or(|commits| {
            !commits.is_empty()
                && repo
                    .resolve(old_tip)
                    .is_none_or(|tip| commits.iter().any(|it| it.id == tip))
        })
    }

    /// Where there is no time to look closer, a dropped stash and a deleted ref's own commits count as lost.
    pub fn judge_unchecked(&self, repo: &Repo, moved: &Observation) -> Judgement {
        let dropped = moved
            .before
            .stashes()
            .iter()
            .filter(|it| !moved.after.stashes().contains(it));
        let deleted = id_in(&moved.before)
            .filter(|old| moved.after == State::Absent && self.may_be_left_behind(repo, old));
        let ids = dropped.map(|stash| stash.id.as_str()).chain(deleted);
        let parts: Vec<_> = ids
            .map(|id| format!("commit {id:.7}, which may be nowhere else"))
            .collect();
        loss_of(parts)
    }

    fn are_changes_lost(&self, repo: &Repo, tip: &str, gone: &[&Logged]) -> bool {
        let ids: Vec<_> = gone.iter().map(|commit| commit.id.as_str()).collect();
        let base = ids
            .last()
            .and_then(|oldest| repo.resolve(&format!("{oldest}^")));
        let files = repo.files_changed_by(&ids).unwrap_or_default();
        let was_squashed = || {
            let mut trunks = repo.remote_trunks().unwrap_or_default();
            trunks.extend([HEAD, "refs/heads/main", "refs/heads/master"].map(str::to_owned));
            repo.was_absorbed(tip, &trunks).unwrap_or(false)
        };
        self.survival(repo, base.as_deref(), tip, &files)
            .is_mostly_lost()
            && !was_squashed()
    }

    fn judge_stash(&self, repo: &Repo, moved: &Observation) -> Judgement {
        let is_lost = |stash: &&Stash| {
            let parent = |number| repo.resolve(&format!("{}^{number}", stash.id));
            let survival = |base: Option<&str>, tip: &str| {
                let differences = repo.differences(base, Some(tip)).unwrap_or_default();
                let files: Vec<_> = differences.into_iter().map(|it| it.file).collect();
                self.survival(repo, base, tip, &files)
            };
            let untracked = parent(3).map(|files| survival(None, &files));
            let all = [survival(parent(1).as_deref(), &stash.id)]
                .into_iter()
                .chain(untracked);
            all.sum::<Survival>().is_mostly_lost()
        };
        let is_gone = |stash: &&Stash| moved.after.stashes().iter().all(|it| it.id != stash.id);
        let lost = moved
            .before
            .stashes()
            .iter()
            .filter(is_gone)
            .filter(is_lost);
        let parts: Vec<_> = lost
            .map(|stash| format!("\"{}\"", shown(&stash.message)))
            .collect();
        loss_of(parts)
    }

    /// How much of what `tip` changed in these files is in the working tree, a moved ref or the latest stash.
    fn survival(&self, repo: &Repo, base: Option<&str>, tip: &str, files: &[PathBuf]) -> Survival {
        let mut holders: Vec<_> = self.new_tips().take(8).map(str::to_owned).collect();
        let usual = [HEAD, "refs/stash^3"];
        holders.extend(usual.iter().filter_map(|name| repo.resolve(name)));
        let stash = repo.resolve("refs/stash").zip(repo.resolve("refs/stash^1"));
        let of_file = |file: &Path| {
            // A stash is applied as a difference, so it gives back nothing of the commit that it was made on.
            let is_stashed = |(stash, base): &&(String, String)| {
                repo.blob_in(stash, file) != repo.blob_in(base, file)
            };
            let holders: Vec<_> = holders
                .iter()
                .chain(stash.iter().filter(is_stashed).map(|(stash, _)| stash))
                .collect();
            let text_in = |commit: &str| match repo.blob_in(commit, file) {
                Some(blob) => repo.blob(&blob, MAX_READ_BYTES),
                None => Some(Vec::new()),
            };
            let (blob, base) = (
                repo.blob_in(tip, file),
                base.and_then(text_in).unwrap_or_default(),
            );
            let old = text_in(tip);
            let added = old
                .as_ref()
                .map_or(LARGE_FILE_WEIGHT, |old| Survival::of(&base, old, b"").added);
            let is_on_disk = || match (&blob, &old) {
                (None, _) => file.symlink_metadata().is_err(),
                (Some(blob), None) => {
                    file.metadata().ok().map(|it| it.len()) == repo.blob_size(blob)
                }
                (Some(_), old) => read_live(file) == *old,
            };
            // A change that only removes lines or files still counts for something.
            let added = added.max(1);
            if is_on_disk()
                || holders
                    .iter()
                    .any(|holder| repo.blob_in(holder, file) == blob)
            {
                return Survival { kept: added, added };
            }
            let others = holders
                .iter()
                .filter_map(|holder| text_in(holder))
                .chain(read_live(file));
            let kept = others.filter_map(|new| Some(Survival::of(&base, old.as_ref()?, &new).kept));
            Survival {
                kept: kept.max().unwrap_or(0),
                added,
            }
        };
        files
            .iter()
            .take(MAX_COMPARED_FILES)
            .map(|file| of_file(file))
            .sum()
    }
}

/// No loss where there are no parts.
fn loss_of(parts: Vec<String>) -> Judgement {
    Judgement {
        loss: (!parts.is_empty()).then_some(Loss {
            parts,
            is_news: true,
        }),
        ..Judgement::default()
    }
}

fn shown(subject: &str) -> String {
    text::excerpt(&redaction::redact(subject), 60)
}

fn commit(logged: &Logged) -> Commit {
    Commit {
        id: logged.id.clone(),
        subject: shown(&logged.subject),
    }
}

/// Whether a move is the business of another work tree, which has one of `its_branches` checked out.
pub fn is_of_another_work_tree(moved: &Observation, its_branches: &[String]) -> bool {
    if let Subject::Ref(name) = &moved.subject {
        return its_branches.contains(name) && moved.before != State::Absent;
    }
    let [before, after] = [&moved.before, &moved.after].map(State::stashes);
    let is_theirs = |stash: &Stash| {
        // git begins a stash's message with "WIP on BRANCH:" or "On BRANCH:".
        let branch = stash
            .message
            .split(':')
            .next()
            .and_then(|start| start.rsplit(' ').next());
        branch.is_some_and(|branch| its_branches.contains(&format!("refs/heads/{branch}")))
    };
    let mut differing = before
        .iter()
        .chain(after)
        .filter(|it| before.contains(it) != after.contains(it));
    differing.all(is_theirs) && !its_branches.is_empty()
}

/// The stash `now`, without the entries that a change added, and with those that it dropped back in their places.
pub fn revert_stash(before: &[Stash], after: &[Stash], now: &[Stash]) -> Vec<Stash> {
    let mut stashes = now.to_vec();
    stashes.retain(|stash| before.contains(stash) || !after.contains(stash));
    let mut place = 0;
    for stash in before {
        match stashes.iter().position(|it| it == stash) {
            Some(position) => place = position + 1,
            None if after.contains(stash) => {}
            None => {
                stashes.insert(place, stash.clone());
                place += 1;
            }
        }
    }
    stashes
}

/// git cannot have both `fix` and `fix/login`.
pub fn exclude_each_other(one: &Subject, other: &Subject) -> bool {
    let is_below = |long: &str, short: &str| {
        long.strip_prefix(short)
            .is_some_and(|rest| rest.starts_with('/'))
    };
    matches!((one, other), (Subject::Ref(one), Subject::Ref(other)) if is_below(one, other) || is_below(other, one))
}

/// Why a ref cannot be given this state, if it cannot.
pub fn check(repo: &Repo, subject: &Subject, state: &State) -> Result<()> {
    let branch = match (subject, state.target()) {
        (_, Some(Target::Ref(branch))) | (Subject::Ref(branch), _) => Some(branch),
        _ => None,
    };
    ensure!(
        branch.is_none_or(|branch| !repo.branches_in_use_elsewhere().contains(branch)),
        "another work tree has that branch checked out"
    );
    check_commits(repo, state)
}

pub fn check_commits(repo: &Repo, state: &State) -> Result<()> {
    let stashes = state.stashes().iter().map(|stash| stash.id.as_str());
    for id in stashes.chain(id_in(state)) {
        ensure!(
            repo.resolve(id).is_some(),
            "git no longer has commit {id:.7}"
        );
    }
    Ok(())
}

pub fn restore(repo: &Repo, subject: &Subject, now: &State, state: &State) -> Result<()> {
    match subject {
        Subject::Ref(name) => repo.move_ref(name, now.target(), state.target()),
        _ => {
            ensure!(repo.stashes()? == now.stashes(), "it has changed just now");
            repo.set_stashes(state.stashes())
        }
    }
}
