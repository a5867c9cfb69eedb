//! The shell's syntax alone.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    hookgate::languages::bash::syntax_error(text);
});
