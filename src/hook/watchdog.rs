//! Answers in the hook's place if it hangs, as on a stalled disk. The client would time out and tell nobody.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::policy::Level;

/// After the internal deadline and the wait for an approval, and before the client's timeout of 10 s.
const SECONDS: u32 = 8;
const UNCHECKED: &str = "{\"systemMessage\":\"hookgate ran out of time, so this call went unchecked.\"}\n";
const BLOCKED: &str = "hookgate blocked this: a guard objected, and time ran out before it could say more.\n";

static HAS_BLOCK: AtomicBool = AtomicBool::new(false);

pub fn note(level: Level) {
    HAS_BLOCK.fetch_or(level == Level::Block, Ordering::Relaxed);
}

extern "C" fn expire(_signal: libc::c_int) {
    let (output, message, code) = if HAS_BLOCK.load(Ordering::Relaxed) { (2, BLOCKED, 2) } else { (1, UNCHECKED, 0) };
    // SAFETY: `write` and `_exit` are async-signal-safe, and the message is static.
    unsafe {
        libc::write(output, message.as_ptr().cast(), message.len());
        libc::_exit(code);
    }
}

pub fn start() {
    // SAFETY: the handler touches only an atomic and async-signal-safe calls.
    unsafe {
        libc::signal(libc::SIGALRM, expire as *const () as libc::sighandler_t);
        // A file size limit must fail the log's write, not kill the hook.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::alarm(SECONDS);
    }
}
