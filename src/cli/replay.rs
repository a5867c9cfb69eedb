use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agents::{Payload, claude};
use crate::base::{dirs, documents, text};
use crate::hook::refusal;
use crate::judge::Judge;
use crate::policy::layers::Stack;
use crate::policy::{Level, PolicyFile};

/// A longer line is a tool's result, or a call that the hook would refuse for its size.
const MAX_LINE_BYTES: u64 = 8 << 20;
const PROGRESS_BYTES: u64 = 16 << 20;
const CAVEAT: &str =
    "Calls are judged against today's disk, repository and policy, not as they were then.";

#[derive(clap::Args)]
pub struct Replay {
    /// Default: this project's sessions
    transcripts: Vec<PathBuf>,
    /// One JSON object for each stop, then one with the totals
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Totals {
    calls: usize,
    stopped: usize,
    skipped_lines: usize,
    by_rule: BTreeMap<String, usize>,
    /// A subagent's call may stand both in its own transcript and in its parent's.
    subagent_calls: HashSet<String>,
}

/// Follows a session into plan mode and out of it.
#[derive(Default)]
struct Mode {
    is_plan: bool,
    /// The id of an ExitPlanMode call that the person has yet to answer.
    leaving: Option<String>,
}

impl Mode {
    fn is_concerned_by(&self, line: &[u8]) -> bool {
        let marks = ["\"tool_use\"", "\"permissionMode\""]
            .into_iter()
            .chain(self.leaving.as_deref());
        marks
            .into_iter()
            .any(|mark| memchr::memmem::find(line, mark.as_bytes()).is_some())
    }

    fn follow(&mut self, entry: &Value) {
        if let Some(mode) = entry["permissionMode"].as_str() {
            self.is_plan = mode == "plan";
        }
        for block in blocks_of(entry) {
            if block["name"] == "ExitPlanMode" {
                self.leaving = block["id"].as_str().map(str::to_owned);
            } else if self
                .leaving
                .take_if(|id| block["tool_use_id"] == **id)
                .is_some()
                && block["is_error"] != true
            {
                self.is_plan = false;
            }
        }
    }
}

/// A `progress` entry wraps a subagent's message.
fn blocks_of(entry: &Value) -> &[Value] {
    let entry = if entry["type"] == "progress" {
        &entry["data"]["message"]
    } else {
        entry
    };
    documents::items(&entry["message"]["content"])
}

impl Replay {
    pub fn run(mut self) -> Result<u8> {
        let project = dirs::current_project()?;
        if self.transcripts.is_empty() {
            let dir = dirs::claude()
                .join("projects")
                .join(text::from_os(&project).replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
            self.transcripts = transcripts_below(&dir);
            ensure!(
                !self.transcripts.is_empty(),
                "no transcripts in {}; name some",
                dir.display()
            );
        }
        let policy = Stack::load(&project).merged;
        let mut totals = Totals::default();
        for path in &self.transcripts {
            self.replay(path, &project, &policy, &mut totals)
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        let Totals {
            calls,
            stopped,
            skipped_lines,
            by_rule,
            ..
        } = totals;
        if self.json {
            println!(
                "{}",
                json!({ "calls": calls, "stopped": stopped, "skipped_lines": skipped_lines, "by_rule": by_rule, "note": CAVEAT })
            );
        } else {
            for (rule, count) in by_rule.iter() {
                println!("{count:6}  {rule}");
            }
            println!(
                "{stopped} of {calls} calls would have been stopped; {skipped_lines} lines could \
                    not be read.\n{CAVEAT}"
            );
        }
        Ok(0)
    }

    fn replay(
        &self,
        path: &Path,
        project: &Path,
        policy: &PolicyFile,
        totals: &mut Totals,
    ) -> Result<()> {
        let file = File::open(path)?;
        let size = file.metadata()?.len().max(1);
        let (mut reader, mut line, mut done) = (BufReader::new(file), Vec::new(), 0);
        let mut payload = Payload {
            transcript: Some(path.to_owned()),
            ..Payload::outside_session(project.to_owned())
        };
        let mut mode = Mode::default();
        while let length @ 1.. = reader
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)? as u64
        {
            if (done + length) / PROGRESS_BYTES > done / PROGRESS_BYTES {
                eprint!(
                    "{}: {}%{}",
                    path.display(),
                    100 * done / size,
                    if std::io::stderr().is_terminal() {
                        '\r'
                    } else {
                        '\n'
                    }
                );
            }
            done += length;
            match mode.is_concerned_by(&line).then(|| {
                serde_json::from_slice::<Value>(
                    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line),
                )
            }) {
                Some(Ok(entry)) => {
                    mode.follow(&entry);
                    payload.is_plan_mode = mode.is_plan;
                    payload.cwd = entry["cwd"]
                        .as_str()
                        .map(PathBuf::from)
                        .filter(|cwd| cwd.is_dir())
                        .unwrap_or_else(|| project.to_owned());
                    payload.project_dir = if payload.cwd.starts_with(project) {
                        project.to_owned()
                    } else {
                        payload.cwd.clone()
                    };
                    let is_subagents = entry["type"] == "progress" || entry["isSidechain"] == true;
                    for block in blocks_of(&entry)
                        .iter()
                        .filter(|block| block["type"] == "tool_use")
                    {
                        let id = block["id"].as_str().filter(|_| is_subagents);
                        if id.is_none_or(|id| totals.subagent_calls.insert(id.to_owned())) {
                            self.judge(block, &entry, &payload, policy, totals);
                        }
                    }
                }
                Some(Err(_)) => totals.skipped_lines += 1,
                None => {}
            }
            line.clear();
        }
        Ok(())
    }

    fn judge(
        &self,
        block: &Value,
        entry: &Value,
        payload: &Payload,
        policy: &PolicyFile,
        totals: &mut Totals,
    ) {
        let Ok(call) = claude::call(block["name"].as_str().unwrap_or_default(), &block["input"])
        else {
            totals.skipped_lines += 1;
            return;
        };
        let verdict = Judge::new(payload, policy).verdict(&call);
        totals.calls += 1;
        let Some(finding) = verdict
            .findings
            .first()
            .filter(|finding| finding.level > Level::Warn)
        else {
            return;
        };
        let (rule, reason) = (
            finding.rule.clone(),
            refusal::sentence(&verdict.world, finding),
        );
        let time = text::excerpt(entry["timestamp"].as_str().unwrap_or_default(), 30);
        match self.json {
            true => println!(
                "{}",
                json!({ "time": time, "transcript": payload.transcript, "rule": rule, "reason": reason })
            ),
            false => println!("{time}  {rule}  {reason}"),
        }
        totals.stopped += 1;
        *totals.by_rule.entry(rule).or_default() += 1;
    }
}

fn transcripts_below(dir: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut files: Vec<_> = entries
        .flat_map(|path| {
            if path.is_dir() && !path.is_symlink() {
                transcripts_below(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "jsonl")
    });
    files.sort();
    files
}
