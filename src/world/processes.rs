//! The processes that are running, as Linux lists them in `/proc`. Other systems appear to have none.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{World, text};

/// Fields of `/proc/PID/stat`, counted from the one after the name.
const STATE_FIELD: usize = 0;
const PARENT_FIELD: usize = 1;
const START_FIELD: usize = 19;
/// `USER_HZ`, which the kernel fixes for these files.
const MILLISECONDS_PER_TICK: u64 = 10;

#[derive(Clone, Debug)]
pub struct Running {
    pub id: u32,
    /// As the kernel has it: at most 15 bytes.
    pub name: String,
    pub command_line: String,
    /// `None` for another user's process.
    pub directory: Option<PathBuf>,
    pub started: SystemTime,
    /// It is the client that called this hook, or something that the client runs in.
    pub is_above_us: bool,
    parent: u32,
}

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

/// Every process but this hook and the shell that started it, which end before the call runs.
pub fn table() -> Vec<Running> {
    let (Some(boot), Ok(entries)) = (boot_time(), fs::read_dir("/proc")) else {
        return Vec::new();
    };
    let mut table: Vec<_> = entries
        .flatten()
        .filter_map(|entry| describe(&entry.path(), boot))
        .collect();
    let parent = std::os::unix::process::parent_id();
    let mut ancestor = parent;
    while let Some(found) = table
        .iter_mut()
        .find(|process| process.id == ancestor && !process.is_above_us)
    {
        found.is_above_us = true;
        ancestor = found.parent;
    }
    let is_our_shell =
        |process: &Running| process.id == parent && text::among(&process.name, "sh bash dash zsh");
    table.retain(|process| process.id != std::process::id() && !is_our_shell(process));
    table
}

impl World {
    /// The table, for a program that prints from it.
    pub fn list_processes(&self) -> &[Running] {
        self.listed_processes.get_or_init(table)
    }

    /// The process with this id, if the call came by it through a listing and did not spell it out.
    pub fn listed_process(&self, id: u32) -> Option<&Running> {
        self.listed_processes
            .get()?
            .iter()
            .find(|process| process.id == id)
    }
}
