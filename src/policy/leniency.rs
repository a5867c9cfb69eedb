//! Times when hookgate only logs what it would stop: a trial under `observe`, or a pause.

use super::{Guard, PolicyFile};
use crate::state::pause;

#[derive(Clone, Copy)]
pub enum Leniency {
    Observing,
    PausedUntil(jiff::Timestamp),
}

impl Leniency {
    pub fn current(policy: &PolicyFile) -> Option<Self> {
        if policy.observe == Some(true) {
            return Some(Self::Observing);
        }
        pause::until().map(Self::PausedUntil)
    }

    pub fn describe(self) -> String {
        match self {
            Self::Observing => "the policy sets `observe`".into(),
            Self::PausedUntil(end) => format!("hookgate is paused until {end:.0}"),
        }
    }
}

/// `has_profile` says that this is an unattended run, whose limits hold at all times.
pub fn can_relax(guard: Guard, policy: &PolicyFile, has_profile: bool) -> bool {
    let limits_a_run = guard == Guard::Profile || (guard == Guard::ReadOnly && has_profile);
    guard != Guard::SelfProtection && !limits_a_run && !policy.locked.contains(&guard)
}
