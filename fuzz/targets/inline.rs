//! Python, JavaScript, Ruby, Perl and makefiles.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    hookgate_fuzz::judge_input(
        &[
            "python3",
            "node",
            "ruby",
            "perl",
            "{ cat > Makefile; make; }",
        ],
        text,
    );
});
