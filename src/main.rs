use std::process::ExitCode;

#[global_allocator]
static HEAP: hookgate::hook::BoundedHeap = hookgate::hook::BoundedHeap;

fn main() -> ExitCode {
    hookgate::cli::run(std::env::args_os().collect()).into()
}
