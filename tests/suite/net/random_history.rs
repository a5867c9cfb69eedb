//! A seeded property: two sessions and a person change a repository at random, and hookgate is killed at random points.
//! A rewind then gives exactly what a simple model predicts, and a redo exactly what was there before it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{Agent, bash, kill_after, turns};
use crate::hook::properties::runner;
use crate::support::{BINARY, Sandbox, json};

const SESSIONS: [&str; 2] = ["first", "second"];
const FILES: [&str; 6] = ["a", "b", "one/c", "one/d", "one/two/e", "data/ignored"];
const FOLDERS: [&str; 4] = ["one", "one/two", "data", "empty"];
/// Each is run in the shell, with `$F` a file, `$D` a folder, `$B` a branch and `$N` a number that is never used again.
/// The zero byte keeps files from being merged, which the model does not do.
const EDITS: [&str; 16] = [
    r"mkdir -p $(dirname $F); rm -f $F; printf '\0%s' $N > $F",
    r"mkdir -p $(dirname $F); rm -f $F; printf '\0%s' $N > $F",
    r"mkdir -p $(dirname $F); rm -f $F; (printf '\0'; seq $N 20000) > $F",
    r"[ -L $F ] || printf '\0%s' $N >> $F",
    "rm -f $F",
    "mv $F b",
    "[ -L $F ] || chmod 7$((N % 2 * 5))0 $F",
    "mkdir -p $(dirname $F); ln -sfn nowhere$N $F",
    "mkdir -p $D; chmod 7$((N % 2 * 5))0 $D",
    "rm -rf $D",
    "git add -A; git commit -qm $N",
    "git branch -f $B",
    "git branch -D $B",
    "git reset -q --hard HEAD~",
    "git stash push -qm $N",
    "git stash drop -q",
];

#[derive(Clone, Debug)]
enum Step {
    Message {
        session: usize,
        kill: Option<u64>,
    },
    /// The hook before it may be killed and run again, and the one after it killed for good.
    Call {
        session: usize,
        script: String,
        kills: [Option<u64>; 2],
    },
    /// The second session's call runs within the first's.
    Overlap([String; 2]),
    Person(String),
}

fn script() -> impl Strategy<Value = String> {
    let edit = (
        select(&EDITS[..]),
        select(&FILES[..]),
        select(&FOLDERS[..]),
        select(&["x", "y"][..]),
    );
    let line = |(edit, file, folder, branch)| {
        format!("F={file} D={folder} B={branch} N=$((N + 1)); ({edit}) || true\n")
    };
    vec(edit.prop_map(line), 1..4).prop_map(|lines| lines.concat())
}

/// In hundredths of the time that the same thing took when it was let finish.
fn kill() -> impl Strategy<Value = Option<u64>> {
    option::weighted(0.3, 0..120u64)
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => (0..2usize, kill()).prop_map(|(session, kill)| Step::Message { session, kill }),
        5 => (0..2usize, script(), [kill(), kill()]).prop_map(|(session, script, kills)| Step::Call { session, script, kills }),
        1 => [script(), script()].prop_map(Step::Overlap),
        2 => script().prop_map(Step::Person),
    ]
}

#[derive(Clone, Debug, PartialEq)]
enum Thing {
    File {
        content: blake3::Hash,
        mode: u32,
    },
    Link(std::path::PathBuf),
    Folder(u32),
    /// A branch's commit, or a stash's place in no order.
    Git(String),
}

type Things = BTreeMap<String, Thing>;

fn things(sandbox: &Sandbox) -> Things {
    let mut things = Things::new();
    for name in FILES
        .into_iter()
        .chain(FOLDERS)
        .filter(|name| sandbox.exists(name))
    {
        let path = sandbox.path(name);
        let thing = match path.read_link() {
            Ok(target) => Thing::Link(target),
            Err(_) if path.is_dir() => Thing::Folder(sandbox.mode_of(name)),
            Err(_) => Thing::File {
                content: blake3::hash(&std::fs::read(path).unwrap()),
                mode: sandbox.mode_of(name),
            },
        };
        things.insert(name.to_owned(), thing);
    }
    let refs = sandbox.sh("git for-each-ref --format='%(refname) %(objectname)' refs/heads; git stash list --format='stash:%H .'");
    let refs = refs.lines().filter_map(|line| line.split_once(' '));
    things.extend(refs.map(|(name, id)| (name.to_owned(), Thing::Git(id.to_owned()))));
    things
}

/// Plays steps, and remembers the disk after each.
struct Play<'a> {
    sandbox: &'a Sandbox,
    /// Each turn's session, in the order of their messages.
    turns: Vec<usize>,
    /// Each state, with the turn that led to it. `None` for the person.
    states: Vec<(Option<usize>, Things)>,
    hook_time: Duration,
}

impl<'a> Play<'a> {
    fn agent(&self, session: usize) -> Agent<'a> {
        Agent {
            sandbox: self.sandbox,
            session: SESSIONS[session],
        }
    }

    fn kill_hook(&self, payload: serde_json::Value, kill: Option<u64>) {
        if let Some(share) = kill {
            let mut hook = self.sandbox.command(BINARY);
            hook.arg("hook");
            kill_after(
                hook,
                &payload.to_string(),
                self.hook_time * share as u32 / 100,
            );
        }
    }

    fn act(&mut self, session: Option<usize>, script: &str) {
        self.sandbox
            .sh(&format!("N={}0\n{script}", self.states.len()));
        let turn = session.and_then(|session| self.turns.iter().rposition(|it| *it == session));
        self.states.push((turn, things(self.sandbox)));
    }

    fn step(&mut self, step: &Step) {
        let command = format!("acme-tool {}", self.states.len());
        match step {
            Step::Message { session, kill } => {
                let (agent, message) = (self.agent(*session), format!("Turn {}", self.turns.len()));
                self.kill_hook(
                    agent.payload("UserPromptSubmit", json!({ "prompt": message })),
                    *kill,
                );
                let started = std::time::Instant::now();
                agent.is_told(&message);
                self.hook_time = started.elapsed();
                self.turns.push(*session);
            }
            Step::Call {
                session,
                script,
                kills: [before, after],
            } => {
                let agent = self.agent(*session);
                self.kill_hook(agent.payload("PreToolUse", bash(&command)), *before);
                agent.begins(&command);
                self.act(Some(*session), script);
                self.kill_hook(agent.payload("PostToolUse", bash(&command)), *after);
                match after {
                    // Until some look has closed the call, nobody could tell the person's changes from its own.
                    Some(_) => drop(turns(self.sandbox, "-n 1")),
                    None => drop(agent.ends(&command)),
                }
            }
            Step::Overlap(scripts) => {
                for (session, script) in scripts.iter().enumerate() {
                    self.agent(session).begins(&command);
                    self.act(Some(session), script);
                }
                self.agent(1).ends(&command);
                self.agent(0).ends(&command);
            }
            Step::Person(script) => self.act(None, script),
        }
    }

    /// The disk once the changes of the chosen turns are gone, and whether any had to be left.
    fn predict(&self, is_chosen: impl Fn(usize) -> bool) -> (Things, bool) {
        let now = &self.states.last().unwrap().1;
        let names: BTreeSet<_> = self
            .states
            .iter()
            .flat_map(|(_, things)| things.keys())
            .collect();
        let (mut expected, mut collides) = (Things::new(), false);
        let mut missing = Vec::new();
        for name in names {
            // The states that it went through, in runs that nobody else's change interrupts.
            let mut runs: Vec<Vec<Option<&Thing>>> = Vec::new();
            for pair in self
                .states
                .windows(2)
                .filter(|pair| pair[1].0.is_some_and(&is_chosen))
            {
                match (pair[0].1.get(name), pair[1].1.get(name), runs.last_mut()) {
                    (before, after, _) if before == after => {}
                    (before, after, Some(run)) if run.last() == Some(&before) => run.push(after),
                    (before, after, _) => runs.push(vec![before, after]),
                }
            }
            let first_state = runs.first().and_then(|run| run[0]);
            let is_as_before = first_state == now.get(name);
            runs.retain(|run| run.first() != run.last());
            let reverted = runs
                .iter()
                .rev()
                .try_fold(now.get(name).cloned(), |now, run| revert(run, now));
            if reverted.is_none() && !is_as_before {
                collides = true;
                missing.extend(first_state.filter(|it| matches!(it, Thing::File { .. })));
            }
            expected.extend(
                reverted
                    .unwrap_or(now.get(name).cloned())
                    .map(|thing| (name.clone(), thing)),
            );
        }
        // What may hold a file that cannot be put back stays: a file with its content, the stash, and any branch.
        let content_of = |thing: &Thing| match thing {
            Thing::File { content, .. } => Some(*content),
            _ => None,
        };
        let is_stash = |name: &String| name.starts_with("stash:");
        if !missing.is_empty()
            && now
                .keys()
                .any(|name| is_stash(name) && !expected.contains_key(name))
        {
            expected.retain(|name, _| !is_stash(name));
        }
        for (name, thing) in now.iter().filter(|_| !missing.is_empty()) {
            let is_gone_from_git = matches!(thing, Thing::Git(_)) && !expected.contains_key(name);
            if is_gone_from_git || missing.iter().any(|it| content_of(it) == content_of(thing)) {
                expected.insert(name.clone(), thing.clone());
            }
        }
        // A folder stays, or comes back with the mode that it had last, for as long as something lies in it.
        for folder in FOLDERS.into_iter().rev() {
            if !expected.contains_key(folder)
                && expected
                    .keys()
                    .any(|name| Path::new(name).starts_with(folder))
            {
                let last = self
                    .states
                    .iter()
                    .rev()
                    .find_map(|(_, things)| things.get(folder));
                expected.insert(folder.to_owned(), last.unwrap().clone());
            }
        }
        (expected, collides)
    }
}

/// `None` where a later change collides.
fn revert(run: &[Option<&Thing>], now: Option<Thing>) -> Option<Option<Thing>> {
    match (run[0], run[run.len() - 1], &now) {
        _ if run.contains(&now.as_ref()) => Some(run[0].cloned()),
        (Some(Thing::Folder(_)), ..) | (_, Some(Thing::Folder(_)), _) => Some(now),
        (
            Some(Thing::File {
                content: old,
                mode: old_mode,
            }),
            Some(Thing::File {
                content: new,
                mode: new_mode,
            }),
            Some(Thing::File { content, mode }),
        ) if content == new || old == new || content == old => Some(Some(Thing::File {
            content: if content == new { *old } else { *content },
            mode: if mode == new_mode { *old_mode } else { *mode },
        })),
        _ => None,
    }
}

#[test]
fn a_rewind_and_a_redo_give_what_the_model_predicts() {
    let rewind = (
        any::<Index>(),
        option::weighted(0.4, 0..2usize),
        option::weighted(0.6, 0..110u64),
    );
    let result = runner(24).run(
        &(vec(step(), 4..14), rewind),
        |(steps, (first_turn, only, kill))| {
            let sandbox = Sandbox::new();
            sandbox.sh(
                r"git init -q; echo data > .git/info/exclude; git commit -qm Start --allow-empty
            mkdir one data; for f in a one/c data/ignored; do printf '\0%s' $f > $f; done
            git add -A; git commit -qm Files; printf '\0unsaved' > b",
            );
            let mut play = Play {
                sandbox: &sandbox,
                turns: Vec::new(),
                states: vec![(None, things(&sandbox))],
                hook_time: Duration::ZERO,
            };
            let opening = [0, 1].map(|session| Step::Message {
                session,
                kill: None,
            });
            opening
                .iter()
                .chain(&steps)
                .for_each(|step| play.step(step));

            let first_turn = first_turn.index(play.turns.len());
            let (expected, collides) = play.predict(|turn| {
                turn >= first_turn && only.is_none_or(|only| play.turns[turn] == only)
            });
            let before = things(&sandbox);
            let all = turns(&sandbox, "-n 99");
            let id = all
                .iter()
                .rfind(|turn| turn["message"] == format!("Turn {first_turn}"))
                .unwrap()["id"]
                .as_str()
                .unwrap();
            let command = format!(
                "rewind {id} --yes{}",
                only.map_or(String::new(), |only| format!(
                    " --session {}",
                    SESSIONS[only]
                ))
            );
            if let Some(share) = kill {
                let started = std::time::Instant::now();
                let _ = sandbox.run(&format!("{command} --dry-run"));
                let mut rewind = sandbox.command(BINARY);
                rewind.args(command.split(' '));
                kill_after(
                    rewind,
                    "",
                    started.elapsed() * (50 + 2 * share as u32) / 100,
                );
                // A git that it had started goes on.
                std::thread::sleep(Duration::from_millis(200));
                let _ = sandbox.run("redo");
                prop_assert_eq!(
                    &things(&sandbox),
                    &before,
                    "after a killed rewind and a redo"
                );
            }
            let run = sandbox.run(&command);
            prop_assert_eq!(&things(&sandbox), &expected, "{:?}", run.get_output());
            prop_assert!(!collides || run.get_output().status.code() == Some(1));
            if expected != before {
                prop_assert!(
                    collides || run.get_output().status.success(),
                    "{:?}",
                    run.get_output()
                );
                sandbox.run("redo").success();
            }
            prop_assert_eq!(&things(&sandbox), &before);
            Ok(())
        },
    );
    result.unwrap();
}
