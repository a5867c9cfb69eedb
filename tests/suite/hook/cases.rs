use std::collections::HashMap;

use crate::support::*;

fn check(guard: &str) {
    let mut worlds = HashMap::new();
    let mut wrong = Vec::new();
    for case in cases::of(guard) {
        let is_clean = case.world.starts_with("clean");
        let sandbox = worlds.entry(is_clean).or_insert_with(if is_clean { Sandbox::clean } else { Sandbox::dirty });
        let run = sandbox.hook(&case.payload(sandbox));
        let expected = if case.is_blocked { 2 } else { 0 };
        if run.get_output().status.code() != Some(expected) || !stdout(&run).is_empty() {
            wrong.push(format!(
                "wanted {expected} [{}] {}\n  {}{}",
                case.world,
                case.input,
                stdout(&run),
                stderr(&run)
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

macro_rules! guards {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(&stringify!($name).replace('_', "-"));
        }
    )*};
}

guards!(dangerous_rm destructive_git ddl prod_gate secrets read_only self_protection);
