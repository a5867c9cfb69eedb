//! Workflows, with their `claude_args` and scripts.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = hookgate::ci::lint::lint("workflow.yml", text);
});
