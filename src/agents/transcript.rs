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

pub struct Message {
    pub text: String,
    pub time: SystemTime,
}

pub enum Latest {
    Typed(Message),
    /// The person has typed nothing since the cutoff.
    Old,
    /// A program drives this session.
    NeverTyped,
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

/// The latest typed message, once the turn `prompt_id` has reached the transcript. Nothing before `cutoff` is read.
pub fn latest_typed(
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
    let mark = if accepts_print_prompt {
        "\""
    } else {
        "\"human\""
    };
    let found = backwards(&open(path)?, |lines| {
        let marked = lines
            .rsplit(|&byte| byte == b'\n')
            .filter(|line| memmem::find(line, mark.as_bytes()).is_some());
        let mut entries = memmem::find(lines, mark.as_bytes())
            .into_iter()
            .flat_map(|_| marked.clone())
            .filter_map(|line| serde_json::from_slice(line).ok());
        let typed = entries
            .find_map(|entry| typed_message(&entry, accepts_print_prompt))
            .map(Latest::Typed);
        let oldest =
            || time_of(&serde_json::from_slice(lines.split(|&byte| byte == b'\n').next()?).ok()?);
        typed.or_else(|| {
            oldest()
                .is_some_and(|time| time < cutoff)
                .then_some(Latest::Old)
        })
    });
    Ok(found?.unwrap_or(Latest::NeverTyped))
}
