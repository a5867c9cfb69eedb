//! Claude Code's transcript: when the session began, and what the person last typed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use memchr::memmem;
use serde_json::Value;

use crate::platform::Opening;

const FIRST_BLOCK: usize = 16 << 10;
const MAX_BLOCK: usize = 1 << 20;
/// The transcript is written a little after the hook starts.
const LAG: Duration = Duration::from_secs(2);
/// Only a line that holds this is worth parsing.
const HUMAN: &str = "\"human\"";

pub struct Message {
    pub text: String,
    pub time: SystemTime,
}

/// Where a message of human origin was written.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Terminal,
    /// An editor or the desktop app. Programs can send these too, so their text approves nothing.
    Host,
}

#[derive(Default)]
pub struct Latest {
    pub typed: Option<Message>,
    /// The latest message of human origin, typed or not.
    pub human: Option<(Author, SystemTime)>,
    /// The session began before the cutoff, and the search ended there.
    pub reaches_cutoff: bool,
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).never_waiting().open(path)
}

pub fn time_of(entry: &Value) -> Option<SystemTime> {
    entry["timestamp"]
        .as_str()?
        .parse::<jiff::Timestamp>()
        .ok()?
        .try_into()
        .ok()
}

pub fn session_start(path: &Path) -> Option<SystemTime> {
    let lines = BufReader::new(open(path).ok()?.take(8 << 20)).split(b'\n');
    lines
        .map_while(Result::ok)
        .find_map(|line| time_of(&serde_json::from_slice(&line).ok()?))
}

/// Shows `visit` the file in runs of whole lines, from its end, until it returns something.
fn backwards<T>(
    mut file: &File,
    mut visit: impl FnMut(&[u8]) -> Option<T>,
) -> io::Result<Option<T>> {
    let (mut end, mut size, mut block) = (file.metadata()?.len(), FIRST_BLOCK, Vec::new());
    while end > 0 {
        let start = end.saturating_sub(size as u64);
        block.resize((end - start) as usize, 0);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut block)?;
        let first_line = if start == 0 {
            Some(0)
        } else {
            memchr::memchr(b'\n', &block[..block.len() - 1]).map(|at| at + 1)
        };
        let Some(first_line) = first_line else {
            size *= 2;
            continue;
        };
        if let Some(found) = visit(&block[first_line..]) {
            return Ok(Some(found));
        }
        (end, size) = (start + first_line as u64, MAX_BLOCK.min(size * 4));
    }
    Ok(None)
}

fn typed_message(entry: &Value, accepts_print_prompt: bool) -> Option<Message> {
    let attachment = &entry["attachment"];
    let is_user =
        entry["type"] == "user" && entry["isMeta"] != true && entry["isCompactSummary"] != true;
    let content = match entry["promptSource"].as_str() {
        _ if entry["isSidechain"] == true => return None,
        Some("typed" | "queued") if is_user && entry["origin"]["kind"] == "human" => {
            &entry["message"]["content"]
        }
        Some("sdk") if is_user && accepts_print_prompt && entry["origin"].is_null() => {
            &entry["message"]["content"]
        }
        _ if attachment["type"] == "queued_command" && attachment["origin"]["kind"] == "human" => {
            &attachment["prompt"]
        }
        _ => return None,
    };
    let blocks = content
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|block| block["text"].as_str());
    let text = content
        .as_str()
        .into_iter()
        .chain(blocks)
        .collect::<Vec<_>>()
        .join("\n");
    Some(Message {
        text,
        time: time_of(entry)
            .or(time_of(attachment))
            .unwrap_or(SystemTime::UNIX_EPOCH),
    })
}

fn human_message(entry: &Value) -> Option<(Author, SystemTime)> {
    let attachment = &entry["attachment"];
    let is_sent = entry["type"] == "user"
        && entry["origin"]["kind"] == "human"
        && entry["isMeta"] != true
        && entry["isCompactSummary"] != true;
    let is_queued =
        attachment["type"] == "queued_command" && attachment["origin"]["kind"] == "human";
    if entry["isSidechain"] == true || !(is_sent || is_queued) {
        return None;
    }
    let author = if entry["promptSource"] == "sdk" {
        Author::Host
    } else {
        Author::Terminal
    };
    Some((author, time_of(entry).or(time_of(attachment))?))
}

/// Shows `visit` the entries that hold `mark`, newest first, until it has seen enough or they are older than `cutoff`.
/// Says whether the cutoff was reached.
fn entries_since(
    path: &Path,
    cutoff: SystemTime,
    mark: &str,
    mut visit: impl FnMut(&Value) -> bool,
) -> io::Result<bool> {
    let reaches_cutoff = backwards(&open(path)?, |lines| {
        let has_mark = |bytes: &[u8]| memmem::find(bytes, mark.as_bytes()).is_some();
        let marked = lines
            .rsplit(|&byte| byte == b'\n')
            .filter(|line| has_mark(line));
        if has_mark(lines)
            && marked
                .filter_map(|line| serde_json::from_slice(line).ok())
                .any(|entry| visit(&entry))
        {
            return Some(false);
        }
        let oldest =
            time_of(&serde_json::from_slice(lines.split(|&byte| byte == b'\n').next()?).ok()?)?;
        (oldest < cutoff).then_some(true)
    });
    Ok(reaches_cutoff?.unwrap_or(false))
}

/// When the result of a call that began at `start` was written. A call that was declined or interrupted has one too.
pub fn result_time(path: &Path, call_id: &str, start: SystemTime) -> Option<SystemTime> {
    let mut time = None;
    let is_result =
        |block: &Value| block["type"] == "tool_result" && block["tool_use_id"] == call_id;
    let visit = |entry: &Value| {
        let blocks = crate::base::documents::items(&entry["message"]["content"]);
        time = time_of(entry).filter(|_| blocks.iter().any(is_result));
        time.is_some()
    };
    entries_since(path, start, call_id, visit).ok()?;
    time
}

/// Whether more than one message of human origin has come since `time`.
pub fn has_moved_on_since(path: &Path, time: SystemTime) -> io::Result<bool> {
    let mut later = 0;
    entries_since(path, time, HUMAN, |entry| match human_message(entry) {
        Some((_, sent)) if sent > time => {
            later += 1;
            later > 1
        }
        other => other.is_some(),
    })?;
    Ok(later > 1)
}

/// The latest messages, once the turn `prompt_id` has reached the transcript. Nothing before `cutoff` is read.
pub fn latest(
    path: &Path,
    prompt_id: Option<&str>,
    cutoff: SystemTime,
    accepts_print_prompt: bool,
) -> io::Result<Latest> {
    let started = Instant::now();
    let has_turn = |id: &str| {
        open(path)
            .and_then(|file| backwards(&file, |lines| memmem::find(lines, id.as_bytes())))
            .is_ok_and(|found| found.is_some())
    };
    while prompt_id.is_some_and(|id| !has_turn(id)) {
        if started.elapsed() > LAG || !path.parent().is_some_and(Path::is_dir) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    let mark = if accepts_print_prompt { "\"" } else { HUMAN };
    let (mut typed, mut human) = (None, None);
    let reaches_cutoff = entries_since(path, cutoff, mark, |entry| {
        human = human.or_else(|| human_message(entry));
        typed = typed_message(entry, accepts_print_prompt);
        typed.is_some()
    })?;
    Ok(Latest {
        typed,
        human,
        reaches_cutoff,
    })
}
