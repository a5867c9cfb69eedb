//! `history`: the project's messages, each with what changed after it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;

use anyhow::{Context, Result};
use serde::Serialize;

use super::timeline::{self, Project};
use crate::base::stamp::{self, FileTime, SECOND};
use crate::base::{dirs, text};
use crate::net::model::{Change, Commit, Kind, Operation, Standing, State, Subject};
use crate::net::preview::Preview;
use crate::net::turns::{self, Thread};
use crate::net::weakened_tests::WeakenedTests;
use crate::net::{self, migration, restoring, store, wording};
use crate::state::log::{self, Outcome, Record};

const FORMAT_VERSION: u32 = 1;
const USUAL_TURNS: usize = 20;
/// Of each kind of thing under a message, unless that one turn is asked for.
const USUAL_NAMES: usize = 8;
const USUAL_LINES: usize = 4;
const LINE_WIDTH: usize = 100;
const INDENT: usize = 14;

#[derive(clap::Args)]
pub struct History {
    /// Only the turn with this id, with nothing cut short
    id: Option<String>,
    /// Only this session's turns
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the last 30m, 12h, 7d…
    #[arg(long, value_parser = super::log::seconds)]
    since: Option<i64>,
    /// Only the last N turns. Default: 20, or all that `--since` covers
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Also show what each turn's calls changed in the files
    #[arg(short = 'p', long)]
    diff: bool,
    /// One JSON object for each turn, a line each
    #[arg(long)]
    json: bool,
}

/// One turn. `docs/net.md` describes the keys.
#[derive(Default, Serialize)]
struct Entry {
    version: u32,
    id: String,
    time: jiff::Timestamp,
    session: String,
    message: Option<String>,
    changed: Vec<String>,
    made: Vec<String>,
    removed: Vec<String>,
    outside: Vec<String>,
    refs: Vec<String>,
    commits_made: Vec<Commit>,
    commits_dropped: Vec<Commit>,
    tests_removed: Vec<String>,
    tests_skipped: Vec<String>,
    unsure: Vec<String>,
    taken_back: Vec<String>,
    losses: Vec<LossEntry>,
    refusals: Vec<Refusal>,
    between_calls: Vec<String>,
    restores: Vec<RestoreEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

#[derive(Serialize)]
struct LossEntry {
    id: String,
    time: jiff::Timestamp,
    /// `None` for a loss between calls.
    call: Option<String>,
    what: Vec<String>,
    subjects: Vec<String>,
    stands: bool,
    restorable: bool,
}

#[derive(Serialize)]
struct Refusal {
    time: jiff::Timestamp,
    rule: String,
    call: String,
}

#[derive(Serialize)]
struct RestoreEntry {
    id: String,
    time: jiff::Timestamp,
    command: String,
    subjects: Vec<String>,
}

impl History {
    pub fn run(self) -> Result<u8> {
        migration::run(None)?;
        let root = net::root_around(&dirs::real(&std::env::current_dir()?));
        if !store::exists(&root) && self.id.is_none() {
            eprintln!(
                "This project has no history yet. It begins with the first message to an agent here."
            );
            return Ok(0);
        }
        let project = Project::open(&root)?;
        if let Err(error) = restoring::look(project.net(), &project.store, None) {
            eprintln!(
                "hookgate: the latest changes may be missing, because the history cannot be written: {error:#}"
            );
        }
        let all = project.store.turns()?;
        let (shown, has_more) = self.chosen(&project, &all)?;
        let (records, preview) = (
            log::read().unwrap_or_default(),
            self.diff.then(|| project.preview()).transpose()?,
        );
        let has_sessions = shown
            .iter()
            .map(|turn| &turn.session)
            .filter(|it| !it.is_empty())
            .collect::<BTreeSet<_>>()
            .len()
            > 1;
        for turn in &shown {
            let next = all
                .iter()
                .rev()
                .find(|it| it.session == turn.session && it.time > turn.time);
            let mut entry = Entry::of(&project, turn, preview.as_ref())?;
            entry.refusals = refusals(&records, turn, next.map(|next| next.time));
            match self.json {
                true => println!("{}", serde_json::to_string(&entry)?),
                false => entry.print(turn, has_sessions, self.id.is_some()),
            }
        }
        if shown.is_empty() && !self.json {
            eprintln!("No turns.");
        } else if has_more && !self.json {
            println!("There are earlier turns; `-n N` shows more.");
        }
        Ok(0)
    }

    /// The turns to show, and whether a limit has cut them short.
    fn chosen<'a>(
        &self,
        project: &Project,
        all: &'a [Operation],
    ) -> Result<(Vec<&'a Operation>, bool)> {
        let store = &project.store;
        let named = |id: &String| {
            store
                .operation_named(id)?
                .with_context(|| format!("the history has no {}", text::excerpt(id, 40)))
        };
        let only = self
            .id
            .as_ref()
            .map(named)
            .transpose()?
            .map(|operation| operation.turn);
        let start = self
            .since
            .map(|seconds| stamp::now().saturating_sub(seconds.saturating_mul(SECOND)));
        let limit = self.limit.unwrap_or(if start.is_some() {
            usize::MAX
        } else {
            USUAL_TURNS
        });
        let mut shown = Vec::new();
        for turn in all {
            let is_asked_for = only.is_none_or(|only| turn.id == only)
                && self
                    .session
                    .as_ref()
                    .is_none_or(|it| turn.session.starts_with(it));
            let is_recent = |time| start.is_none_or(|start| time >= start);
            let has_recent_changes = || {
                anyhow::Ok(
                    store
                        .operations_in(turn.id)?
                        .iter()
                        .any(|it| is_recent(it.time)),
                )
            };
            if is_asked_for
                && ((turn.kind.starts_a_turn() && is_recent(turn.time)) || has_recent_changes()?)
            {
                if shown.len() == limit {
                    return Ok((shown, true));
                }
                shown.push(turn);
            }
        }
        Ok((shown, false))
    }
}

/// The calls that were refused from the start of a turn until `end`. One call may have several records.
fn refusals(records: &[Record], turn: &Operation, end: Option<FileTime>) -> Vec<Refusal> {
    let during =
        timeline::timestamp(turn.time)..end.map_or(jiff::Timestamp::MAX, timeline::timestamp);
    let is_refusal = |record: &&Record| {
        record.outcome == Outcome::Block
            && record.scope.is_some()
            && record.session == turn.session
            && during.contains(&record.time)
    };
    let refusal = |record: &Record| Refusal {
        time: record.time,
        rule: record.rule.clone(),
        call: record.call.clone(),
    };
    let mut refusals: Vec<_> = records.iter().filter(is_refusal).map(refusal).collect();
    refusals.dedup_by_key(|refusal| refusal.time);
    refusals
}

impl Entry {
    fn of(project: &Project, turn: &Operation, preview: Option<&Preview>) -> Result<Self> {
        let (store, contents) = (&project.store, project.contents());
        let changes = store.changes_by_calls_in(turn.id)?;
        let (made, dropped) = turns::commits(&changes);
        let tests = WeakenedTests::by(contents, &changes);
        let mut entry = Self {
            version: FORMAT_VERSION,
            id: turn.name.clone(),
            time: timeline::timestamp(turn.time),
            session: turn.session.clone(),
            message: (turn.kind == Kind::Message).then(|| turn.label.clone()),
            commits_made: made.into_iter().cloned().collect(),
            commits_dropped: dropped.into_iter().cloned().collect(),
            tests_removed: tests.removed,
            tests_skipped: tests.skipped,
            diff: preview.map(|_| String::new()),
            ..Self::default()
        };
        let mut threads = turns::threads(contents, &changes);
        threads.retain(|thread| !thread.runs.is_empty());
        let holders: BTreeSet<_> = threads
            .iter()
            .filter_map(|thread| thread.subject.path()?.parent())
            .collect();
        for thread in &threads {
            // A folder that came or went with its files is not worth a word of its own.
            if !matches!(thread.subject, Subject::Folder(dir) if holders.contains(dir.as_path())) {
                entry.add(project, thread, preview);
            }
        }
        let mut by_call: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for change in &changes {
            by_call
                .entry(change.operation)
                .or_default()
                .push(change.clone());
        }
        for operation in store.operations_in(turn.id)? {
            let changes = by_call
                .remove(&operation.id)
                .map_or_else(|| store.changes_of(operation.id), Ok)?;
            entry.add_operation(project, &operation, &changes)?;
        }
        entry.between_calls.sort();
        entry.between_calls.dedup();
        Ok(entry)
    }

    fn add(&mut self, project: &Project, thread: &Thread, preview: Option<&Preview>) {
        let name = wording::name_of(project.contents(), thread.subject);
        let (list, verb) = match (thread.before(), thread.after()) {
            (State::Absent, _) => (&mut self.made, "made"),
            (_, State::Absent) => (&mut self.removed, "removed"),
            _ => (&mut self.changed, "changed"),
        };
        match thread.subject.path() {
            Some(path) if project.world.project.root_of(path).is_some() => list.push(name.clone()),
            Some(_) => self.outside.push(format!("{verb} {name}")),
            None => self.refs.push(format!("{verb} {name}")),
        }
        self.unsure.extend(thread.is_unsure().then(|| name.clone()));
        self.taken_back
            .extend(thread.is_taken_back().then_some(name));
        if let (Subject::File(path), Some(preview), Some(diff)) =
            (thread.subject, preview, &mut self.diff)
        {
            let runs = thread.runs.iter();
            diff.extend(
                runs.filter_map(|run| {
                    preview.diff(project.contents(), path, run.before, run.after)
                }),
            );
        }
    }

    fn add_operation(
        &mut self,
        project: &Project,
        operation: &Operation,
        changes: &[Change],
    ) -> Result<()> {
        let (contents, time) = (project.contents(), timeline::timestamp(operation.time));
        let name = |change: &Change| wording::name_of(contents, &change.subject);
        let names = || {
            changes
                .iter()
                .filter(|it| !matches!(it.subject, Subject::Folder(_)))
                .map(name)
        };
        if operation.kind == Kind::Between {
            self.between_calls.extend(names());
        } else if operation.kind.restores() {
            let (id, command) = (operation.name.clone(), operation.label.clone());
            self.restores.push(RestoreEntry {
                id,
                time,
                command,
                subjects: names().collect(),
            });
        }
        // The person's own rewriting of a file is no loss to them, but something in the background may have deleted it.
        let is_shown =
            |change: &&Change| operation.kind == Kind::Call || change.after == State::Absent;
        let losses: Vec<_> = changes
            .iter()
            .filter(|change| change.judgement.loss.is_some())
            .filter(is_shown)
            .collect();
        if !losses.is_empty() {
            let mut stands = false;
            for loss in losses
                .iter()
                .filter(|loss| loss.standing != Standing::TakenBack)
            {
                stands = stands || turns::still_stands(contents, loss)?;
            }
            self.losses.push(LossEntry {
                id: operation.name.clone(),
                time,
                call: (operation.kind == Kind::Call).then(|| operation.label.clone()),
                what: wording::phrases(contents, &losses),
                subjects: losses.iter().map(|loss| name(loss)).collect(),
                stands,
                restorable: losses
                    .iter()
                    .all(|loss| wording::can_be_restored(contents, loss)),
            });
        }
        Ok(())
    }

    fn print(&self, turn: &Operation, names_session: bool, is_whole: bool) {
        let is_styled = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let styled = |code: &str, text: &str| {
            if is_styled {
                format!("\x1b[{code}m{text}\x1b[0m")
            } else {
                text.to_owned()
            }
        };
        let subjects: usize = [
            &self.changed,
            &self.made,
            &self.removed,
            &self.outside,
            &self.refs,
        ]
        .map(Vec::len)
        .iter()
        .sum();
        let is_rewound = subjects > 0 && self.taken_back.len() == subjects;
        let session = format!("  session {:.8}", text::excerpt(&self.session, 8));
        println!(
            "{}  {}  {}{}{}",
            styled("33", &self.id),
            timeline::when(turn.time),
            styled("1", &timeline::title(turn)),
            styled(
                "2",
                if names_session && !self.session.is_empty() {
                    &session
                } else {
                    ""
                }
            ),
            if is_rewound { "  (taken back)" } else { "" },
        );
        let marked = |verb: &str, things: &[String]| -> Vec<_> {
            things.iter().map(|it| format!("{verb} {it}")).collect()
        };
        let titles =
            |commits: &[Commit]| commits.iter().map(ToString::to_string).collect::<Vec<_>>();
        let lists = [
            ("changed", &self.changed[..]),
            ("made", &self.made),
            ("removed", &self.removed),
            ("outside", &self.outside),
            ("git", &self.refs),
            (
                "taken back",
                if is_rewound { &[] } else { &self.taken_back },
            ),
        ];
        let lines = [
            (
                "commits",
                [
                    marked("dropped", &titles(&self.commits_dropped)),
                    marked("made", &titles(&self.commits_made)),
                ]
                .concat(),
            ),
            (
                "tests",
                [
                    marked("removed", &self.tests_removed),
                    marked("skipped", &self.tests_skipped),
                ]
                .concat(),
            ),
            (
                "refused",
                self.refusals
                    .iter()
                    .map(|it| format!("`{}` ({})", text::excerpt(&it.call, 60), it.rule))
                    .collect(),
            ),
            (
                "restored",
                self.restores.iter().map(RestoreEntry::line).collect(),
            ),
        ];
        let wrapped = |(label, names)| (label, wrap(&cut(names, USUAL_NAMES, is_whole)));
        let rows = lists.into_iter().map(wrapped);
        let rows = rows.chain(
            lines
                .iter()
                .map(|(label, lines)| (*label, cut(lines, USUAL_LINES, is_whole))),
        );
        let lost = (
            "lost",
            self.losses
                .iter()
                .flat_map(|loss| loss.lines(is_whole))
                .collect(),
        );
        let rows = [lost]
            .into_iter()
            .chain(rows)
            .chain([wrapped(("meanwhile", &self.between_calls))]);
        for (label, lines) in rows {
            for (number, line) in lines.iter().enumerate() {
                let label = format!(
                    "  {:width$}",
                    if number == 0 { label } else { "" },
                    width = INDENT - 2
                );
                println!(
                    "{}{line}",
                    styled(if label.contains("lost") { "31" } else { "2" }, &label)
                );
            }
        }
        println!("{}", self.diff.as_deref().unwrap_or_default());
    }
}

impl LossEntry {
    fn lines(&self, is_whole: bool) -> Vec<String> {
        let who = self
            .call
            .as_ref()
            .map_or("between calls".to_owned(), |call| {
                format!("by `{}`", text::excerpt(call, 40))
            });
        let remedy = match (self.stands, self.restorable) {
            (false, _) => "it is back now".to_owned(),
            (true, true) => format!("`hookgate undo {}` restores it", self.id),
            (true, false) => format!("`hookgate undo {}` restores what has a copy", self.id),
        };
        let mut lines = cut(&self.what, USUAL_LINES, is_whole);
        lines.push(format!("  {who}; {remedy}"));
        lines
    }
}

impl RestoreEntry {
    fn line(&self) -> String {
        let when = timeline::when(self.time.as_nanosecond() as FileTime);
        format!(
            "{}, by `{}` {when}",
            text::list(self.subjects.iter().cloned()),
            self.command
        )
    }
}

fn cut(items: &[String], most: usize, is_whole: bool) -> Vec<String> {
    match items.len() > most + 1 && !is_whole {
        true => [
            &items[..most],
            &[format!("and {} more", items.len() - most)],
        ]
        .concat(),
        false => items.to_vec(),
    }
}

/// Names with commas between them, on as few lines as fit.
fn wrap(names: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut() {
            Some(line) if INDENT + line.len() + name.len() + 3 <= LINE_WIDTH => {
                *line += &format!(", {name}")
            }
            Some(line) => {
                line.push(',');
                lines.push(name.clone());
            }
            None => lines.push(name.clone()),
        }
    }
    lines
}
