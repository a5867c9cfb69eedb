//! cmd's command lines.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    hookgate_fuzz::judge(&format!("cmd /c {}", hookgate::base::text::quote(text)));
});
