//! A lock keeps every later layer from loosening a guard.

use super::Guard;
use super::file::{Paths, PolicyFile};
use crate::base::wildcard;
use crate::worth::path_list;

/// A setting that a lock has overruled.
pub struct Overruled {
    /// Text on the setting's line.
    pub needle: String,
    pub message: String,
}

/// One lock, as it is applied to one layer.
struct Lock<'a> {
    guard: Guard,
    overruled: &'a mut Vec<Overruled>,
}

impl Lock<'_> {
    fn note(&mut self, needle: &str, what: &str) {
        let reason = match self.guard {
            Guard::SelfProtection => {
                "an earlier layer has a lock, which self-protection keeps".into()
            }
            guard => format!("an earlier layer locks {}", guard.name()),
        };
        let message = format!("{what}, because {reason}");
        if self.overruled.iter().all(|known| known.message != message) {
            self.overruled.push(Overruled {
                needle: needle.to_owned(),
                message,
            });
        }
    }

    fn drop_value<T>(&mut self, key: &str, value: &mut Option<T>, loosens: impl Fn(&T) -> bool) {
        if value.take_if(|value| loosens(value)).is_some() {
            self.note_key(key);
        }
    }

    fn drop_items<T>(&mut self, key: &str, list: &mut Vec<T>, loosens: impl Fn(&T) -> bool) {
        if list.extract_if(.., |item| loosens(item)).count() > 0 {
            self.note_key(key);
        }
    }

    fn note_key(&mut self, key: &str) {
        let name = key.rsplit('.').next().unwrap_or(key);
        self.note(name, &format!("{key} is ignored"));
    }

    /// The earlier list, which from now on also counts by itself.
    fn keep_list(&mut self, key: &str, earlier: &[String], later: &[String]) -> Vec<String> {
        for exception in later.iter().filter(|item| may_take_back(item, earlier)) {
            let what = format!("`{exception}` takes nothing from the earlier {key}");
            self.note(exception, &what);
        }
        earlier.to_vec()
    }
}

fn may_take_back(listed: &str, earlier: &[String]) -> bool {
    let Some(path) = listed.strip_prefix('!').filter(|_| !earlier.is_empty()) else {
        return false;
    };
    let is_one_path = path.trim_end_matches('/').contains('/')
        && !path.starts_with(['/', '~'])
        && !wildcard::has_wildcard(path);
    !is_one_path || path_list::covers_relative(earlier, path.trim_start_matches("./"))
}

impl PolicyFile {
    /// Takes from `self` whatever would loosen a guard that `earlier` layers have locked, and says what that was.
    pub fn respect_locks(&mut self, earlier: &PolicyFile) -> Vec<Overruled> {
        let mut overruled = Vec::new();
        // An agent that could edit the policy could take the lock away.
        let implied = (!earlier.locked.is_empty()).then_some(Guard::SelfProtection);
        for guard in earlier.locked.iter().copied().chain(implied) {
            let mut lock = Lock {
                guard,
                overruled: &mut overruled,
            };
            self.keep_level(&mut lock, earlier);
            if earlier.locked.contains(&guard) {
                self.keep_overruling(&mut lock, earlier);
                self.keep_paths(&mut lock, earlier);
                self.keep_own_keys(&mut lock, earlier);
            }
        }
        overruled
    }

    fn keep_level(&mut self, lock: &mut Lock, earlier: &PolicyFile) {
        let guard = lock.guard;
        if self
            .guards
            .get(&guard)
            .is_some_and(|new| *new < earlier.level(guard))
        {
            self.guards.remove(&guard);
            lock.note_key(&format!("guards.{}", guard.name()));
        }
        let is_its_rule = |rule: &str| {
            rule.split('/').next() == Some(guard.name())
                || (guard == Guard::Rules && earlier.rules.iter().any(|own| own.name == rule))
        };
        for exemption in self.exemptions.extract_if(.., |it| is_its_rule(&it.rule)) {
            lock.note(&exemption.rule, "an exemption is ignored");
        }
    }

    /// The keys that let any guard's refusal be passed.
    fn keep_overruling(&mut self, lock: &mut Lock, earlier: &PolicyFile) {
        let (ours, theirs) = (&mut self.approval, &earlier.approval);
        lock.drop_value("on_error", &mut self.on_error, |new| {
            *new < earlier.on_error.unwrap_or_default()
        });
        lock.drop_value(
            "approval.allow_print_prompt",
            &mut ours.allow_print_prompt,
            |new| *new,
        );
        lock.drop_value("approval.ask_on_retry", &mut ours.ask_on_retry, |new| {
            *new && theirs.ask_on_retry == Some(false)
        });
    }

    fn keep_paths(&mut self, lock: &mut Lock, earlier: &PolicyFile) {
        use Guard::*;
        let (ours, theirs, guard) = (&mut self.paths, &earlier.paths, lock.guard);
        // Outside the project, what is disposable counts as scratch, which every one of these guards leaves alone.
        lock.drop_items(
            "paths.disposable",
            &mut ours.disposable,
            |listed| match guard {
                DangerousRm | DestructiveGit | Ddl => true,
                SelfProtection | Machine | ReadOnly | Profile => {
                    listed.starts_with(['/', '~']) || listed.contains(':')
                }
                ProdGate | Outward | Secrets | Rules | Unpushed => false,
            },
        );
        let mut kept = Paths::default();
        if guard == DangerousRm {
            kept.protected = lock.keep_list("paths.protected", &theirs.protected, &ours.protected);
            kept.add_only = lock.keep_list("paths.add_only", &theirs.add_only, &ours.add_only);
        }
        if matches!(guard, DangerousRm | DestructiveGit) {
            kept.precious = lock.keep_list("paths.precious", &theirs.precious, &ours.precious);
        }
        if matches!(guard, DangerousRm | DestructiveGit | Secrets) {
            kept.secret = lock.keep_list("paths.secret", &theirs.secret, &ours.secret);
        }
        self.standalone_paths.push(kept);
    }

    fn keep_own_keys(&mut self, lock: &mut Lock, earlier: &PolicyFile) {
        match lock.guard {
            Guard::DangerousRm | Guard::DestructiveGit => {
                let (ours, theirs) = (&mut self.net, &earlier.net);
                lock.drop_value("net.max_mib", &mut ours.max_mib, |new| {
                    *new < theirs.max_bytes() >> 20
                });
                lock.drop_value("net.max_files", &mut ours.max_files, |new| {
                    *new < theirs.max_files()
                });
                lock.drop_value("net.store_mib", &mut ours.store_mib, |new| {
                    *new < theirs.store_bytes() >> 20
                });
                lock.drop_value("net.days", &mut ours.days, |new| *new < theirs.days());
            }
            Guard::ReadOnly => {
                lock.drop_items("read_only.commands", &mut self.read_only.commands, |_| true);
                lock.drop_items("read_only.tools", &mut self.read_only.tools, |_| true);
            }
            Guard::Profile => {
                for (profile, ours) in &mut self.profiles {
                    let theirs = earlier.profiles.get(profile).cloned().unwrap_or_default();
                    let key = |name| format!("profiles.{}.{name}", profile.name());
                    lock.drop_items(&key("write"), &mut ours.write, |_| true);
                    for exception in ours
                        .deny
                        .extract_if(.., |it| may_take_back(it, &theirs.deny))
                    {
                        lock.note(
                            &exception,
                            &format!("`{exception}` in {} is ignored", key("deny")),
                        );
                    }
                    lock.drop_value(&key("max_turns"), &mut ours.max_turns, |new| {
                        theirs.max_turns.is_some_and(|old| *new > old)
                    });
                    lock.drop_value(&key("max_cost_usd"), &mut ours.max_cost_usd, |new| {
                        theirs.max_cost_usd.is_some_and(|old| *new > old)
                    });
                }
            }
            Guard::Ddl => {
                lock.drop_value("ddl", &mut self.ddl, |new| {
                    *new < earlier.ddl.unwrap_or_default()
                });
                lock.drop_value("net.find_databases", &mut self.net.find_databases, |new| {
                    !new && earlier.net.find_databases != Some(false)
                });
            }
            Guard::ProdGate => {
                lock.drop_value("approval.phrase", &mut self.approval.phrase, |_| true)
            }
            _ => {}
        }
    }
}
