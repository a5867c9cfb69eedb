//! SQL, and the commands of the database clients.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    hookgate_fuzz::judge_input(
        &["psql", "mysql", "sqlite3 app.db", "mongosh", "redis-cli"],
        text,
    );
});
