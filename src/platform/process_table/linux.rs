//! The processes that are running, as Linux lists them in `/proc`.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::platform::Running;

/// Fields of `/proc/PID/stat`, counted from the one after the name.
const STATE_FIELD: usize = 0;
const PARENT_FIELD: usize = 1;
const START_FIELD: usize = 19;
/// `USER_HZ`, which the kernel fixes for these files.
const MILLISECONDS_PER_TICK: u64 = 10;

fn boot_time() -> Option<SystemTime> {
    let seconds = fs::read_to_string("/proc/uptime")
        .ok()?
        .split(' ')
        .next()?
        .parse()
        .ok()?;
    SystemTime::now().checked_sub(Duration::from_secs_f64(seconds))
}

/// `None` for a kernel thread, or a process that has ended.
fn describe(dir: &Path, boot: SystemTime) -> Option<Running> {
    let id = dir.file_name()?.to_str()?.parse().ok()?;
    let stat = fs::read_to_string(dir.join("stat")).ok()?;
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<_> = fields.split(' ').collect();
    let arguments = fs::read(dir.join("cmdline")).ok()?;
    if arguments.is_empty() || fields[STATE_FIELD] == "Z" {
        return None;
    }
    let ticks: u64 = fields.get(START_FIELD)?.parse().ok()?;
    Some(Running {
        id,
        name: name.to_owned(),
        command_line: String::from_utf8_lossy(&arguments)
            .replace(['\0', '\n'], " ")
            .trim_end()
            .to_owned(),
        directory: dir.join("cwd").read_link().ok(),
        started: boot + Duration::from_millis(ticks * MILLISECONDS_PER_TICK),
        is_above_us: false,
        parent: fields.get(PARENT_FIELD)?.parse().ok()?,
    })
}

pub fn processes() -> Vec<Running> {
    let (Some(boot), Ok(entries)) = (boot_time(), fs::read_dir("/proc")) else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter_map(|entry| describe(&entry.path(), boot))
        .collect()
}

pub fn arguments_of(process: u32) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default();
    let line = String::from_utf8_lossy(&bytes);
    line.split_terminator('\0').map(str::to_owned).collect()
}

pub fn parent_of(process: u32) -> Option<u32> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    stat.rsplit_once(") ")?
        .1
        .split(' ')
        .nth(PARENT_FIELD)?
        .parse()
        .ok()
}
