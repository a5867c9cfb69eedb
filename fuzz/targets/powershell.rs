//! PowerShell, and cmd through it.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    hookgate_fuzz::judge_powershell(text);
});
