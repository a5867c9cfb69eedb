//! Follows one tool call and puts each of its effects before the guards. It writes nothing.

use std::hash::{DefaultHasher, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::undoing;
use crate::action::{Action, ToolCall};
use crate::agents::{Payload, transcript};
use crate::base::bounds::MAX_COMMAND_BYTES;
use crate::base::{dirs, joined, wildcard};
use crate::effects::{Cause, Effect};
use crate::guards::{self, Check, Context, rules};
use crate::languages::bash;
use crate::policy::leniency::{self, Leniency};
use crate::policy::{Finding, Guard, Level, PolicyFile, Profile, starts_command};
use crate::process::{Command, Launcher, Limit, Process};
use crate::programs;
use crate::programs::run::circumstances;
use crate::state::plans::Plan;
use crate::world::{Overlay, Scene, World};

/// Nobody would read more findings of one guard, and looking for them takes time.
const MAX_FINDINGS_PER_GUARD: usize = 6;
/// No policy lists a command by more words than this.
const MAX_COMMAND_WORDS: usize = 64;
const LAUNCHER: Launcher = Launcher {
    program: programs::run::run,
    request: programs::requests::follow,
    script: bash::run,
};

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// Run this guard alone.
    pub only: Option<Guard>,
    /// In place of `HOOKGATE_PROFILE`.
    pub profile: Option<Profile>,
}

impl Settings {
    pub fn has_profile(self) -> bool {
        self.profile.map_or_else(Profile::from_env, Ok) != Ok(Profile::Interactive)
            || dirs::from_env("HOOKGATE_PLAN").is_some()
    }
}

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub limit: Option<Limit>,
    /// A hash of the effects that came after a guard had found enough, so that an approval covers no others.
    pub unexamined: Option<u64>,
    /// What the call would leave.
    pub overlay: Overlay,
}

impl Judgement {
    /// Under a pause or `observe`, turns what can be relaxed into warnings.
    pub fn relax(&mut self, policy: &PolicyFile, settings: Settings) -> Option<Leniency> {
        if self.findings.is_empty() {
            return None;
        }
        let leniency = Leniency::current(policy)?;
        for finding in &mut self.findings {
            if leniency::can_relax(finding.guard, policy, settings.has_profile()) {
                finding.level = Level::Warn;
            }
        }
        Some(leniency)
    }
    pub fn level(&self) -> Level {
        self.findings
            .iter()
            .map(|finding| finding.level)
            .max()
            .unwrap_or(Level::Off)
    }
}

pub fn world_of(payload: &Payload, policy: &PolicyFile) -> World {
    let transcript = payload.transcript.clone();
    World::new(Scene {
        project_dir: &payload.project_dir,
        rules: policy.path_rules(),
        session: Some(payload.session.clone()).filter(|session| !session.is_empty()),
        session_start: Box::new(move || transcript::session_start(&transcript?)),
        ..Scene::at(&payload.cwd)
    })
}

/// Turns a panic into its message.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        format!(
            "internal error: {}",
            crate::secrets::redaction::redact(message.unwrap_or("panic"))
        )
    })
}

/// `watch` sees every effect, with the world as it stands just before it.
pub fn judge(
    payload: &Payload,
    call: &ToolCall,
    policy: &PolicyFile,
    settings: Settings,
    world: &World,
    watch: &mut dyn FnMut(&Effect, &World),
) -> Judgement {
    if matches!(&call.action, Action::Run(source) | Action::RunPowerShell(source) if source.len() > MAX_COMMAND_BYTES)
    {
        return Judgement {
            limit: Some(Limit::Command),
            ..Judgement::default()
        };
    }
    let (world, editor) = &world.fork();
    let plan_scope = plan_scope(world);
    let context = Context {
        world,
        policy,
        tool: &call.tool,
        profile: profile(settings, world),
        is_plan_mode: payload.is_plan_mode,
        plan_scope: plan_scope.as_deref(),
        transcript: payload.transcript.as_deref(),
        rules: rules::Compiled::new(&policy.rules),
    };
    let mut panel = Panel {
        context,
        only: settings.only,
        findings: Vec::new(),
        unexamined: None,
    };
    let mut observer = |effect: &Effect, process: &Process| {
        panel.consider(effect, process);
        watch(effect, world);
    };
    let mut follow = || {
        contain(|| {
            let mut process = Process::new(world, editor, LAUNCHER, &mut observer);
            process.team_specs = &policy.team_specs;
            crate::tools::follow_tool(&mut process, call);
            process.budget.exceeded
        })
    };
    let start = world.checkpoint();
    let mut followed = follow();
    if world.listings().are_too_short() {
        editor.rewind(start);
        world.listings().make_whole();
        followed = follow();
    }
    let is_search_cut = world.listings().is_search_cut() || world.listings().are_too_short();
    let limit = world
        .or_report(followed.map_err(anyhow::Error::msg))
        .or(is_search_cut.then_some(Limit::Search));
    let mut findings = panel.findings;
    findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.guard));
    Judgement {
        findings,
        limit,
        overlay: world.checkpoint(),
        unexamined: panel.unexamined.map(|hasher| hasher.finish()),
    }
}

/// Limits that cannot be read must not mean no limits, so an unknown profile is read-only.
fn profile(settings: Settings, world: &World) -> Profile {
    settings
        .profile
        .map_or_else(Profile::from_env, Ok)
        .unwrap_or_else(|error| {
            world.note_error(error);
            Profile::Review
        })
}

/// A plan that cannot be read has no scope.
fn plan_scope(world: &World) -> Option<Vec<String>> {
    let plan = Plan::load(&dirs::from_env("HOOKGATE_PLAN")?);
    Some(world.or_report(plan.and_then(|plan| Ok(plan.approved()?.scope.clone()))))
}

/// The guards that sit on one call, and what they have found.
struct Panel<'a> {
    context: Context<'a>,
    only: Option<Guard>,
    findings: Vec<Finding>,
    unexamined: Option<DefaultHasher>,
}

/// The commands that lead to the last one without spelling it out, as a script does and `sudo` does not.
fn scripts_among(running: &[Command]) -> Vec<String> {
    let Some((last, outer)) = running.split_last() else {
        return Vec::new();
    };
    // A redirection stands inside its own command, of which only the name is repeated.
    let is_redirection = last.cause == Cause::Redirection;
    let spelled = joined(last.words.iter().take(if is_redirection { 1 } else { 2 }));
    let lines = outer
        .iter()
        .map(|command| joined(command.words.iter().take(MAX_COMMAND_WORDS)));
    let mut scripts: Vec<_> = lines
        .filter(|line| !line.contains(&spelled) && !line.contains(['\n', '(', '{']))
        .collect();
    scripts.dedup();
    if scripts.len() > 2 {
        scripts.drain(1..scripts.len() - 1);
    }
    scripts
}

impl Panel<'_> {
    fn consider(&mut self, effect: &Effect, process: &Process) {
        for &(guard, check) in guards::REGISTRY {
            let level = self.context.policy.level(guard);
            if level == Level::Off || self.only.is_some_and(|only| only != guard) {
                continue;
            }
            let found = self
                .findings
                .iter()
                .filter(|found| found.guard == guard && found.level == level)
                .count();
            if found >= MAX_FINDINGS_PER_GUARD {
                self.pass_over(effect);
            } else if let (Guard::SelfProtection, Effect::Undo(undo)) = (guard, effect) {
                let writes = undoing::writes_of(undo, self.context.world);
                if let Some(finding) = writes.iter().find_map(|write| self.ask(check, write)) {
                    let instead = undoing::ADVICE.to_owned();
                    self.weigh(Finding { instead, ..finding }, effect, process);
                }
            } else if let Some(finding) = self.ask(check, effect) {
                self.weigh(finding, effect, process);
            }
        }
    }

    fn pass_over(&mut self, effect: &Effect) {
        let hasher = self.unexamined.get_or_insert_default();
        hasher.write(effect.describe(self.context.world).as_bytes());
        if let Effect::Data { statements, .. } = effect {
            hasher.write_u64(statements.digest.unwrap_or_default());
        }
    }

    /// A guard that breaks down takes no other with it.
    fn ask(&self, check: Check, effect: &Effect) -> Option<Finding> {
        self.context
            .world
            .or_report(contain(|| check(effect, &self.context)).map_err(anyhow::Error::msg))
    }

    fn weigh(&mut self, mut finding: Finding, effect: &Effect, process: &Process) {
        let (policy, running) = (self.context.policy, process.running());
        let words = |command: &Command| {
            command
                .words
                .iter()
                .take(MAX_COMMAND_WORDS)
                .map(|word| word.text.clone())
                .collect()
        };
        let commands: Vec<Vec<String>> = running.iter().map(words).collect();
        finding.level = finding.level.min(policy.level(finding.guard));
        finding.command = commands.last().cloned().unwrap_or_default();
        finding.through = scripts_among(running);
        let is_listed_read =
            finding.guard == Guard::ReadOnly && self.is_listed_read(&commands, process.cause());
        if finding.level == Level::Off
            || is_listed_read
            || policy.exempts(&finding, &commands, self.context.world)
        {
            return;
        }
        if !finding.stakes.is_empty() {
            finding.circumstances = circumstances::of_earlier_steps(process);
        } else if !finding.is_about_its_paths() {
            finding.circumstances = circumstances::of(process, effect);
        }
        if !self.findings.contains(&finding) {
            super::watchdog::note(finding.level);
            self.findings.push(finding);
        }
    }

    /// Listing a command makes it a read, but not a redirection of its output.
    fn is_listed_read(&self, commands: &[Vec<String>], cause: Cause) -> bool {
        let listed = &self.context.policy.read_only;
        if listed
            .tools
            .iter()
            .any(|glob| wildcard::matches(glob, self.context.tool))
        {
            return true;
        }
        cause != Cause::Redirection
            && listed.commands.iter().any(|start| {
                commands
                    .iter()
                    .any(|command| starts_command(start, command))
            })
    }
}
