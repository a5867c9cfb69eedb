//! Linux and macOS.

use std::ffi::{CStr, OsString};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use super::{Fingerprint, Opening, Output};

pub use std::os::unix::fs::symlink;

impl Opening for OpenOptions {
    fn never_waiting(&mut self) -> &mut Self {
        self.custom_flags(libc::O_NONBLOCK)
    }

    fn never_following(&mut self) -> &mut Self {
        self.custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW)
    }

    fn private(&mut self) -> &mut Self {
        self.mode(0o600)
    }
}

pub fn os_string(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, PermissionsExt::from_mode(mode))
}

pub fn create_private_dirs(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// When anything about the file last changed, in nanoseconds since 1970.
pub fn change_time(metadata: &Metadata) -> i64 {
    nanoseconds(metadata.ctime(), metadata.ctime_nsec())
}

fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds
        .saturating_mul(1_000_000_000)
        .saturating_add(fraction)
}

/// What tells a file from another that has taken its name.
pub fn identity(metadata: &Metadata) -> u64 {
    metadata.ino()
}

pub fn fingerprint(metadata: &Metadata) -> Fingerprint {
    (
        metadata.len(),
        nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
        change_time(metadata),
        metadata.ino(),
        metadata.mode(),
    )
}

/// The fingerprints of the files in `dir` that have these names, each ended by a zero byte. Asking by name costs
/// much less than listing the folder.
#[allow(
    clippy::unnecessary_cast,
    reason = "the fields' types differ between systems"
)]
pub fn visit_files(dir: &Path, names: &[u8], mut visit: impl FnMut(Fingerprint)) -> io::Result<()> {
    let dir = File::options()
        .read(true)
        .custom_flags(libc::O_DIRECTORY)
        .open(dir)?;
    for name in names.split_inclusive(|&byte| byte == 0) {
        let name = CStr::from_bytes_with_nul(name).map_err(io::Error::other)?;
        // SAFETY: `stat` is plain data, and it and the name outlive the call.
        let mut file: libc::stat = unsafe { std::mem::zeroed() };
        if unsafe {
            libc::fstatat(
                dir.as_raw_fd(),
                name.as_ptr(),
                &mut file,
                libc::AT_SYMLINK_NOFOLLOW,
            )
        } != 0
        {
            return Err(io::Error::last_os_error());
        }
        visit((
            file.st_size as u64,
            nanoseconds(file.st_mtime as i64, file.st_mtime_nsec as i64),
            nanoseconds(file.st_ctime as i64, file.st_ctime_nsec as i64),
            file.st_ino as u64,
            file.st_mode as u32,
        ));
    }
    Ok(())
}

pub fn has_hard_links(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.nlink() > 1)
}

/// Only root may give a file away, and only root needs to.
pub fn give_to_owner_of(path: &Path, other: &Metadata) {
    let _ = std::os::unix::fs::chown(path, Some(other.uid()), Some(other.gid()));
}

/// Whether another process holds a lock on any part of the file.
pub fn is_held(path: &Path) -> bool {
    let Ok(file) = File::open(path) else {
        return false;
    };
    // SAFETY: `flock` is plain data, for which zeroes ask about the whole file, and it outlives the call.
    let mut lock: libc::flock = unsafe { std::mem::zeroed() };
    lock.l_type = libc::F_WRLCK as _;
    let has_answer = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_GETLK, &mut lock) } == 0;
    has_answer && lock.l_type != libc::F_UNLCK as libc::c_short
}

/// Whether any process has the file open, or the system does not say. Linux leases only a file that nobody else has open.
#[cfg(target_os = "linux")]
pub fn may_be_open(path: &Path) -> bool {
    const F_SETSIG: libc::c_int = 10;
    File::open(path).map_or(true, |file| {
        // SAFETY: both calls take plain numbers. Whoever opens the file during the lease signals us, and unlike the usual
        // signal this one is ignored.
        unsafe {
            libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) != 0
                || libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_WRLCK) != 0
        }
    })
}

#[cfg(not(target_os = "linux"))]
pub fn may_be_open(_path: &Path) -> bool {
    true
}

/// `child` must not have been reaped, or its id may be another's by now.
pub fn kill(child: u32) {
    // SAFETY: `kill` takes plain numbers.
    unsafe { libc::kill(child as libc::pid_t, libc::SIGKILL) };
}

/// Like `kill`, but lets it end its own children first.
pub fn ask_to_end(child: u32) {
    // SAFETY: `kill` takes plain numbers.
    unsafe { libc::kill(child as libc::pid_t, libc::SIGTERM) };
}

static ON_ALARM: OnceLock<fn() -> !> = OnceLock::new();

/// Calls `expire` after so many seconds, whatever this process is doing. It must neither allocate nor lock.
pub fn set_alarm(seconds: u32, expire: fn() -> !) {
    extern "C" fn ring(_signal: libc::c_int) {
        if let Some(expire) = ON_ALARM.get() {
            expire();
        }
    }
    ON_ALARM.get_or_init(|| expire);
    // SAFETY: the handler makes only async-signal-safe calls.
    unsafe {
        libc::signal(libc::SIGALRM, ring as *const () as libc::sighandler_t);
        libc::alarm(seconds);
    }
}

/// Past a limit on file size, a write then fails instead of ending the process.
pub fn outlive_file_size_limit() {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// How long this process has computed, as against waited.
pub fn computing_time() -> Duration {
    // SAFETY: `timespec` is plain data that outlives the call, which is async-signal-safe.
    let mut busy: libc::timespec = unsafe { std::mem::zeroed() };
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut busy) };
    Duration::new(busy.tv_sec as u64, busy.tv_nsec as u32)
}

/// It neither allocates nor locks.
pub fn exit_saying(output: Output, message: &str, code: u8) -> ! {
    let descriptor = match output {
        Output::Standard => libc::STDOUT_FILENO,
        Output::Error => libc::STDERR_FILENO,
    };
    // SAFETY: `write` and `_exit` are async-signal-safe, and the message outlives them.
    unsafe {
        libc::write(descriptor, message.as_ptr().cast(), message.len());
        libc::_exit(code.into());
    }
}

/// The shell in which Claude Code runs a hook's command.
pub fn posix_shell() -> OsString {
    "sh".into()
}

/// What Rust's start-up would do: a closed pipe is an error and no signal, and no file can take a closed stream's place.
pub fn prepare_streams() {
    // SAFETY: the calls take plain values and a C string, and no other thread runs yet.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
}

/// Ctrl-C in the terminal then no longer reaches the program.
pub fn keep_from_terminal_signals(command: &mut std::process::Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}
