//! Answers in the hook's place when it runs out of time or memory. The client would let the call through and tell
//! nobody.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

use crate::policy::Level;

/// After the internal deadline and the wait for an approval, and before the client's timeout of 10 s.
const SECONDS: u32 = 8;
/// So much computing is the input's doing, where waiting is a stalled disk's.
const BUSY_SECONDS: libc::time_t = 2;
const MAX_HEAP_BYTES: isize = 224 << 20;

const UNCHECKED: &str =
    "{\"systemMessage\":\"hookgate ran out of time, so this call went unchecked.\"}\n";
const OBJECTED: &str = "hookgate blocked this: a guard objected, and time or memory ran out \
    before it could say more.\n";
const TOO_COSTLY: &str = "hookgate blocked this (limit): following the call takes too much time \
    or memory, so it cannot be checked.\nInstead: split it into smaller calls.\n";

static IS_ARMED: AtomicBool = AtomicBool::new(false);
static HAS_BLOCK: AtomicBool = AtomicBool::new(false);
static IS_QUIET: AtomicBool = AtomicBool::new(false);
static HEAP_BYTES: AtomicIsize = AtomicIsize::new(0);

pub fn start() {
    IS_ARMED.store(true, Relaxed);
    // SAFETY: the handler touches only atomics and async-signal-safe calls.
    unsafe {
        libc::signal(libc::SIGALRM, expire as *const () as libc::sighandler_t);
        // A file size limit must fail the log's write, not kill the hook.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::alarm(SECONDS);
    }
}

/// No call waits on this hook, and a refusal would throw the person's message away.
pub fn never_refuse() {
    IS_QUIET.store(true, Relaxed);
}

pub fn note(level: Level) {
    HAS_BLOCK.fetch_or(level == Level::Block, Relaxed);
}

extern "C" fn expire(_signal: libc::c_int) {
    let mut busy = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `clock_gettime` is async-signal-safe, and `busy` outlives the call.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut busy) };
    give_up(busy.tv_sec >= BUSY_SECONDS)
}

fn give_up(is_inputs_fault: bool) -> ! {
    let (output, message, code) = match (HAS_BLOCK.load(Relaxed), is_inputs_fault) {
        _ if IS_QUIET.load(Relaxed) => (libc::STDOUT_FILENO, "", 0),
        (true, _) => (libc::STDERR_FILENO, OBJECTED, 2),
        (false, true) => (libc::STDERR_FILENO, TOO_COSTLY, 2),
        (false, false) => (libc::STDOUT_FILENO, UNCHECKED, 0),
    };
    // SAFETY: `write` and `_exit` are async-signal-safe and allocate nothing, and the message is static.
    unsafe {
        libc::write(output, message.as_ptr().cast(), message.len());
        libc::_exit(code);
    }
}

/// The system's allocator, except that a hook which outgrows its heap refuses the call instead of aborting.
pub struct BoundedHeap;

fn grown(bytes: isize, block: *mut u8) -> *mut u8 {
    let total = HEAP_BYTES.fetch_add(bytes, Relaxed) + bytes;
    if (block.is_null() || total > MAX_HEAP_BYTES) && IS_ARMED.load(Relaxed) {
        give_up(true);
    }
    block
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for BoundedHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        grown(layout.size() as isize, unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        grown(size as isize - layout.size() as isize, unsafe {
            System.realloc(block, layout, size)
        })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size() as isize, Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}
