//! The processes that are running, on Linux and on macOS.

#[cfg(any(target_os = "macos", test))]
mod kernel_arguments;
#[cfg(not(target_os = "macos"))]
mod linux;
#[cfg(target_os = "macos")]
mod mac;

#[cfg(not(target_os = "macos"))]
use linux as system;
#[cfg(target_os = "macos")]
use mac as system;
pub use system::processes;

/// The arguments of the program that has started this one, be it through a shell.
pub fn arguments_of_caller() -> Vec<String> {
    let parent = std::os::unix::process::parent_id();
    match &system::arguments_of(parent)[..] {
        [shell, flag, ..] if shell.ends_with("sh") && flag.ends_with('c') => {
            system::parent_of(parent)
                .map(system::arguments_of)
                .unwrap_or_default()
        }
        arguments => arguments.to_vec(),
    }
}
