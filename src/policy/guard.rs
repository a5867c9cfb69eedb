//! The guards' names. Each is a key of the policy and a command.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! guards {
    ($($guard:ident $name:literal $stops:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
        pub enum Guard { $(#[serde(rename = $name)] $guard,)* }

        impl Guard {
            pub const ALL: &[Guard] = &[$(Guard::$guard,)*];

            pub fn name(self) -> &'static str {
                match self { $(Guard::$guard => $name,)* }
            }

            pub fn stops(self) -> &'static str {
                match self { $(Guard::$guard => $stops,)* }
            }
        }
    };
}

guards! {
    SelfProtection "self-protection" "changes to hookgate itself",
    DangerousRm "dangerous-rm" "deletions that cannot be undone",
    DestructiveGit "destructive-git" "git commands that lose work",
    Ddl "ddl" "SQL that destroys data or changes a remote schema",
    ProdGate "prod-gate" "production changes that no person approved",
    Machine "machine" "harm to other programs and to the system",
    Outward "outward" "what other people see at once and nobody can recall",
    Secrets "secrets" "credentials that would leak",
    ReadOnly "read-only" "writes in plan mode or a read-only profile",
    Profile "profile" "writes and pushes beyond a profile or an approved plan",
    Rules "rules" "commands that break the team's own rules",
    Unpushed "unpushed" "a session that ends with unpushed commits",
}

impl Guard {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|guard| guard.name() == name)
    }
}
