//! Follows one tool call and puts each of its effects before the guards. It writes nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::effects::Effect;
use crate::guards::{self, Context, rules};
use crate::policy::{Finding, Guard, Level, PolicyFile, Profile, starts_command};
use crate::programs;
use crate::protocol::{Payload, ToolCall, transcript};
use crate::process::budget::MAX_COMMAND_BYTES;
use crate::process::{Arg, Launcher, Limit, Process};
use crate::state::plans::Plan;
use crate::world::{PathRules, World, dirs, pattern};

/// Further findings of one guard would add nothing to a refusal.
const MAX_FINDINGS_PER_GUARD: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// Run this guard alone.
    pub only: Option<Guard>,
    /// In place of `HOOKGATE_PROFILE`.
    pub profile: Option<Profile>,
}

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub limit: Option<Limit>,
}

impl Judgement {
    pub fn level(&self) -> Level {
        self.findings.iter().map(|finding| finding.level).max().unwrap_or(Level::Off)
    }
}

pub fn world_of(payload: &Payload, policy: &PolicyFile) -> World {
    let rules = PathRules { precious: policy.paths.precious.clone(), disposable: policy.paths.disposable.clone() };
    let transcript = payload.transcript.clone();
    World::new(&payload.cwd, &payload.project_dir, rules, Box::new(move || transcript::session_start(&transcript?)))
}

/// Turns a panic into its message.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("internal error: {}", crate::world::tokens::redact(message.unwrap_or("panic")))
    })
}

/// `watch` sees every effect, as the disk stands just before it.
pub fn judge(
    payload: &Payload,
    call: &ToolCall,
    policy: &PolicyFile,
    settings: Settings,
    world: &World,
    watch: &mut dyn FnMut(&Effect),
) -> Judgement {
    if programs::shell_command(&call.tool, &call.input).is_some_and(|command| command.len() > MAX_COMMAND_BYTES) {
        return Judgement { limit: Some(Limit::Command), ..Judgement::default() };
    }
    // Limits that cannot be read must not mean no limits: an unknown profile is read-only, a broken plan has no scope.
    let profile = settings.profile.map_or_else(Profile::from_env, Ok).unwrap_or_else(|error| {
        world.note_error(error);
        Profile::Review
    });
    let plan_scope = dirs::from_env("HOOKGATE_PLAN")
        .map(|file| world.or_report(Plan::load(&file).and_then(|plan| Ok(plan.approved()?.scope.clone()))));
    let context = Context {
        world,
        policy,
        profile,
        is_plan_mode: payload.is_plan_mode,
        plan_scope: plan_scope.as_deref(),
        transcript: payload.transcript.as_deref(),
        rules: rules::Compiled::new(&policy.rules),
    };
    let is_listed_tool = policy.read_only.tools.iter().any(|listed| pattern::matches(listed, &call.tool));
    let mut findings: Vec<Finding> = Vec::new();
    let mut observer = |effect: &Effect, running: &[std::rc::Rc<[Arg]>]| {
        let origin = running.last().map_or(&[][..], |origin| origin);
        for &(guard, check) in guards::REGISTRY {
            let is_done =
                findings.iter().filter(|found| found.guard == guard && found.level == policy.level(guard)).count()
                    >= MAX_FINDINGS_PER_GUARD;
            if is_done || policy.level(guard) == Level::Off || settings.only.is_some_and(|only| only != guard) {
                continue;
            }
            let Some(mut finding) = world.or_report(contain(|| check(effect, &context)).map_err(anyhow::Error::msg))
            else {
                continue;
            };
            let commands: Vec<Vec<String>> =
                running.iter().map(|words| words.iter().take(64).map(|word| word.text.clone()).collect()).collect();
            // Listing a command makes it a read, but not a redirection of its output.
            let is_redirected = origin.iter().rev().nth(1).is_some_and(|word| word.starts_with('>'));
            let is_listed =
                |listed: &String| !is_redirected && commands.iter().any(|command| starts_command(listed, command));
            let is_listed_read = || is_listed_tool || policy.read_only.commands.iter().any(is_listed);
            finding.level = finding.level.min(policy.level(guard));
            finding.command = commands.last().cloned().unwrap_or_default();
            let is_repeat = findings.iter().any(|found| found.rule == finding.rule && found.command == finding.command);
            let is_excused =
                || (guard == Guard::ReadOnly && is_listed_read()) || policy.exempts(&finding, &commands, world);
            if finding.level > Level::Off && !is_repeat && !is_excused() {
                super::watchdog::note(finding.level);
                findings.push(finding);
            }
        }
        watch(effect);
    };
    let followed = contain(|| {
        let launcher = Launcher { program: programs::run, script: crate::shell::run };
let mut process = Process::new(world, launcher, &mut observer);
programs::follow_tool(&mut process, &call.tool, &call.input);
process.budget.exceeded
    });
    let limit = world.or_report(followed.map_err(anyhow::Error::msg));
    findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.guard));
    Judgement { findings, limit }
}
