//! Windows. A file there takes its access rights from its folder, and a user's profile is private already.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::{
    AsRawHandle, FromRawHandle, HandleOrInvalid, HandleOrNull, OwnedHandle,
};
use std::path::Path;
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Foundation::{ERROR_SHARING_VIOLATION, FILETIME, HANDLE};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_OPEN_REPARSE_POINT, GetFileInformationByHandle,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, GetCurrentProcess, GetProcessTimes, OpenProcess,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_TERMINATE, TerminateProcess,
};

use super::{Fingerprint, Opening, Output, Running};

/// Windows counts time in ticks of 100 ns, from 1601.
const NANOSECONDS_PER_TICK: u64 = 100;
const TICKS_BEFORE_1970: u64 = 116_444_736_000_000_000;
const WRITABLE: u32 = 0o200;

impl Opening for OpenOptions {
    fn never_waiting(&mut self) -> &mut Self {
        self
    }

    fn never_following(&mut self) -> &mut Self {
        self.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
    }

    fn private(&mut self) -> &mut Self {
        self
    }
}

/// git gives names in UTF-8 here.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// Of a mode, only whether the file can be written has a counterpart.
pub fn mode_of(metadata: &Metadata) -> u32 {
    if metadata.is_dir() {
        0o755
    } else if metadata.permissions().readonly() {
        0o444
    } else {
        0o644
    }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & WRITABLE == 0);
    fs::set_permissions(path, permissions)
}

pub fn create_private_dirs(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)
}

pub fn symlink(target: impl AsRef<Path>, link: &Path) -> io::Result<()> {
    if link.with_file_name(target.as_ref()).is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link)
    }
}

fn since_1970(ticks: u64) -> Duration {
    let nanoseconds = ticks
        .saturating_sub(TICKS_BEFORE_1970)
        .saturating_mul(NANOSECONDS_PER_TICK);
    Duration::from_nanos(nanoseconds)
}

/// A copy keeps the time of its source's last write, so its birth counts too. A rename leaves no trace.
pub fn change_time(metadata: &Metadata) -> i64 {
    let latest = metadata.last_write_time().max(metadata.creation_time());
    since_1970(latest).as_nanos() as i64
}

/// The file's index would take opening it.
pub fn identity(metadata: &Metadata) -> u64 {
    metadata.creation_time()
}

pub fn fingerprint(metadata: &Metadata) -> Fingerprint {
    let modified = metadata.last_write_time() as i64;
    (
        metadata.len(),
        modified,
        change_time(metadata),
        identity(metadata),
        mode_of(metadata),
    )
}

/// The fingerprints of the files in `dir`. Here a listing has them all, so their names are not needed.
pub fn visit_files(
    dir: &Path,
    _names: &[u8],
    mut visit: impl FnMut(Fingerprint),
) -> io::Result<()> {
    for entry in dir.read_dir()? {
        let metadata = entry?.metadata()?;
        if !metadata.is_dir() {
            visit(fingerprint(&metadata));
        }
    }
    Ok(())
}

pub fn has_hard_links(path: &Path) -> bool {
    let Ok(file) = File::open(path) else {
        return false;
    };
    let mut facts = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle and `facts` outlive the call.
    unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut facts) };
    facts.nNumberOfLinks > 1
}

pub fn give_to_owner_of(_path: &Path, _other: &Metadata) {}

/// Whether another process has the file open.
pub fn is_held(path: &Path) -> bool {
    let alone = File::options().read(true).share_mode(0).open(path);
    alone.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
}

pub fn may_be_open(path: &Path) -> bool {
    is_held(path)
}

fn open_process(id: u32, access: u32) -> Option<OwnedHandle> {
    // SAFETY: the handle is new, or null.
    unsafe { HandleOrNull::from_raw_handle(OpenProcess(access, 0, id)) }
        .try_into()
        .ok()
}

pub fn kill(child: u32) {
    if let Some(process) = open_process(child, PROCESS_TERMINATE) {
        // SAFETY: the handle outlives the call.
        unsafe { TerminateProcess(process.as_raw_handle(), 1) };
    }
}

/// Windows has no gentler way for a program without a window.
pub fn ask_to_end(child: u32) {
    kill(child);
}

pub fn set_alarm(seconds: u32, expire: fn() -> !) {
    let _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(Duration::from_secs(seconds.into()));
        expire()
    });
}

pub fn outlive_file_size_limit() {}

/// In ticks: when the process started, and how long it has computed.
fn times_of(process: HANDLE) -> (u64, u64) {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the four times outlive the call, and stay zero if it fails.
    unsafe { GetProcessTimes(process, &mut start, &mut end, &mut kernel, &mut user) };
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    (ticks(start), ticks(kernel) + ticks(user))
}

pub fn computing_time() -> Duration {
    // SAFETY: it has no preconditions.
    let (_, busy) = times_of(unsafe { GetCurrentProcess() });
    Duration::from_nanos(busy * NANOSECONDS_PER_TICK)
}

pub fn exit_saying(output: Output, message: &str, code: u8) -> ! {
    let handle = match output {
        Output::Standard => io::stdout().as_raw_handle(),
        Output::Error => io::stderr().as_raw_handle(),
    };
    // SAFETY: the handle is never closed. It is used bare because the stalled thread may hold the stream's lock.
    let mut stream = ManuallyDrop::new(unsafe { File::from_raw_handle(handle) });
    let _ = stream.write_all(message.as_bytes());
    std::process::exit(code.into())
}

/// Git Bash, which stands in `bin` beside the `cmd` folder that holds git.
pub fn posix_shell() -> OsString {
    if let Some(named) = std::env::var_os("CLAUDE_CODE_GIT_BASH_PATH") {
        return named;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let beside_git = std::env::split_paths(&path)
        .filter(|dir| dir.join("git.exe").exists())
        .map(|dir| dir.with_file_name("bin").join("bash.exe"))
        .find(|bash| bash.exists());
    beside_git.map_or("sh".into(), Into::into)
}

pub fn processes() -> Vec<Running> {
    // SAFETY: the handle is new, or invalid.
    let snapshot = unsafe {
        HandleOrInvalid::from_raw_handle(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0))
    };
    let Ok(snapshot) = OwnedHandle::try_from(snapshot) else {
        return Vec::new();
    };
    let mut entry = PROCESSENTRY32W {
        dwSize: size_of::<PROCESSENTRY32W>() as u32,
        ..Default::default()
    };
    let mut table = Vec::new();
    // SAFETY: the handle and `entry` outlive the call.
    while unsafe { Process32NextW(snapshot.as_raw_handle(), &mut entry) } != 0 {
        let file = String::from_utf16_lossy(&entry.szExeFile);
        let file = file.split('\0').next().unwrap_or_default();
        let opened = open_process(entry.th32ProcessID, PROCESS_QUERY_LIMITED_INFORMATION);
        let start = opened.map_or(0, |process| times_of(process.as_raw_handle()).0);
        table.push(Running {
            id: entry.th32ProcessID,
            name: file.trim_end_matches(".exe").to_owned(),
            command_line: file.to_owned(),
            directory: None,
            started: SystemTime::UNIX_EPOCH + since_1970(start),
            is_above_us: false,
            parent: entry.th32ParentProcessID,
        });
    }
    table
}

/// Windows keeps a command line in its process's own memory, which hookgate does not read.
pub fn arguments_of_caller() -> Vec<String> {
    Vec::new()
}

/// Ctrl-C in the terminal then no longer reaches the program.
pub fn keep_from_terminal_signals(command: &mut std::process::Command) {
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
}
