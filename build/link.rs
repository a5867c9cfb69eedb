//! Arguments for the linker.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The limits on nesting assume the stack that Linux and macOS give. Windows gives 1 MiB.
const STACK_BYTES: usize = 8 << 20;

pub fn with_a_deep_stack() {
    let target = env::var("TARGET").unwrap_or_default();
    if target.ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}");
    } else if target.ends_with("-windows-gnu") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}");
    }
}

/// Links Linux release builds statically and without relocations, because start-up is the whole cost of most calls.
///
/// `-C target-feature=+crt-static` would be the usual way, but it needs `--target` and `cargo install` never sees it.
pub fn statically() {
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|actual| actual == value);
    let native_gnu =
        env::var("HOST").is_ok_and(|host| host.ends_with("-linux-gnu") && is("TARGET", &host));
    if !is("PROFILE", "release") || !native_gnu {
        return;
    }
    let Some(archives) = ["libc.a", "libm.a", "libgcc.a", "libgcc_eh.a"]
        .map(archive)
        .into_iter()
        .collect::<Option<Vec<_>>>()
    else {
        return;
    };
    // rustc asks for these libraries by name; a linker script found first answers with the static archives.
    let scripts = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for name in ["libc.so", "libm.so", "libgcc_s.so"] {
        fs::write(
            scripts.join(name),
            format!("GROUP({})\n", archives.join(" ")),
        )
        .expect("OUT_DIR is writable");
    }
    for argument in [&format!("-L{}", scripts.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    super::layout::hot_functions_together(&scripts);
}

fn archive(name: &str) -> Option<String> {
    let output = Command::new("cc")
        .arg(format!("-print-file-name={name}"))
        .output()
        .ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim())
        .is_absolute()
        .then(|| format!("\"{}\"", path.trim()))
}
