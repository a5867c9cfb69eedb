//! The three forms of a run's result.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = hookgate::ci::result::Run::read(bytes).map(|run| run.published_text());
});
