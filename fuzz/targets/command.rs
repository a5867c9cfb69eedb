//! Expansion, patterns and each program's arguments, through to the guards.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    hookgate_fuzz::judge(text);
});
