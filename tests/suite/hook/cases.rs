use std::collections::HashMap;

use crate::support::*;

fn check(guard: &str) {
    let mut worlds = HashMap::new();
    let mut wrong = Vec::new();
    for case in cases::of(guard) {
        let is_clean = case.world.starts_with("clean");
        let sandbox = worlds.entry(is_clean).or_insert_with(if is_clean {
            Sandbox::clean
        } else {
            Sandbox::dirty
        });
        let run = sandbox.hook(&case.payload(sandbox));
        let expected = case.rule.as_deref().unwrap_or("allow");
        let is_right = match &case.rule {
            Some(rule) => {
                run.get_output().status.code() == Some(2)
                    && stderr(&run).contains(&format!("({rule}"))
            }
            None => run.get_output().status.success(),
        };
        if !is_right || !stdout(&run).is_empty() {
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

guards!(dangerous_rm destructive_git ddl prod_gate machine outward secrets read_only self_protection);
