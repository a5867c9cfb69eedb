// Rust's own start-up reads /proc/self/maps and maps a signal stack, which is a good part of a simple call's cost.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

#[global_allocator]
static HEAP: hookgate::hook::BoundedHeap = hookgate::hook::BoundedHeap;

fn run() -> u8 {
    hookgate::cli::run(std::env::args_os().collect())
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    const PANICKED: u8 = 101;
    hookgate::platform::prepare_streams();
    let code = std::panic::catch_unwind(run).unwrap_or(PANICKED);
    // Unlike a return from here, this flushes standard output.
    std::process::exit(code.into())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    run().into()
}
