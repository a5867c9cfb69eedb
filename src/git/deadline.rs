//! How long a hook waits for git in all, so that a git which hangs costs only the facts that it would have given.

use std::process::{Child, Output};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

const MAX_WAIT: Duration = Duration::from_secs(5);

static IS_BOUNDED: AtomicBool = AtomicBool::new(false);
static WAITED_MICROSECONDS: AtomicU64 = AtomicU64::new(0);
static FAILURE: OnceLock<&str> = OnceLock::new();

/// The other commands wait for as long as git takes.
pub fn bound() {
    IS_BOUNDED.store(true, Relaxed);
}

pub fn waited() -> Duration {
    Duration::from_micros(WAITED_MICROSECONDS.load(Relaxed))
}

/// Why git gave no answer at all. Many callers take a failure for "no", so the verdict asks here.
pub fn failure() -> Option<&'static str> {
    FAILURE.get().copied()
}

fn fail(cause: &'static str) -> Result<Output> {
    bail!(*FAILURE.get_or_init(|| cause))
}

pub fn wait_for(start: impl FnOnce() -> std::io::Result<Child>) -> Result<Output> {
    const STALLED: &str = "git did not answer in time";
    if !IS_BOUNDED.load(Relaxed) {
        return Ok(anyhow::Context::context(start(), "cannot run git")?.wait_with_output()?);
    }
    let Some(left) = MAX_WAIT.checked_sub(waited()) else {
        return fail(STALLED);
    };
    let Ok(child) = start() else {
        return fail("cannot run git");
    };
    let (id, started, (sender, receiver)) = (child.id(), Instant::now(), mpsc::channel());
    std::thread::spawn(move || sender.send(child.wait_with_output()));
    let answer = receiver.recv_timeout(left);
    WAITED_MICROSECONDS.fetch_add(started.elapsed().as_micros() as u64, Relaxed);
    let Ok(output) = answer else {
        crate::platform::kill(id);
        return fail(STALLED);
    };
    Ok(output?)
}
