//! One way through: payload → effects → findings → verdict → answer.

pub mod examples;
pub mod judge;
pub mod refusal;
mod watchdog;

use std::io::Read;

use once_cell::unsync::Lazy;

use crate::action::ToolCall;
use crate::agents::{Agent, Answer, Decision, Event, MAX_PAYLOAD_BYTES, Payload};
use crate::guards::{beyond_the_net, unpushed};
use crate::net::foresight::Foresight;
use crate::net::{self, Net};
use crate::policy::file::OnError;
use crate::policy::layers::Stack;
use crate::policy::{Finding, Guard, Level, PolicyFile, Profile, approval};
use crate::process::Limit;
use crate::state::log::{self, Outcome, Record};
use crate::state::{self, reported};
use crate::world::{World, dirs, text, tokens};
use judge::Settings;
pub use watchdog::BoundedHeap;

/// Reads a payload on standard input, answers it, and returns the exit code.
pub fn serve(agent: Agent, settings: Settings) -> u8 {
    watchdog::start();
    // The person is told of a panic through the answer.
    std::panic::set_hook(Box::new(|_| {}));
    let mut bytes = Vec::with_capacity(32 << 10);
    let read = std::io::stdin().lock().take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut bytes);
    if bytes.len() > MAX_PAYLOAD_BYTES {
        return agent.send(&refusal::of_limit(Limit::Payload));
    }
    bytes.shrink_to(32 << 10);
    let payload = read.map_err(Into::into).and_then(|_| agent.decode(&bytes));
    drop(bytes);
    let answer = match payload {
        Ok(payload) => judge::contain(|| answer(&payload, settings)).unwrap_or_else(|cause| failure(&cause)),
        Err(error) if format!("{error:#}").contains("recursion limit") => refusal::of_limit(Limit::Nesting),
        Err(error) => failure(&format!("{error:#}")),
    };
    agent.send(&answer)
}

/// The answer when there is no call to judge, or judging it broke down.
pub fn failure(cause: &str) -> Answer {
    let cwd = dirs::from_env("CLAUDE_PROJECT_DIR").or(std::env::current_dir().ok()).unwrap_or_default();
    let policy = Stack::load(&cwd).merged;
    let mut answer = Answer::default();
    report_errors(&Payload::outside_session(cwd), &policy, &[tokens::redact(cause)], &mut answer);
    answer
}

fn answer(payload: &Payload, settings: Settings) -> Answer {
    if matches!(payload.event, Event::Other) {
        return Answer::default();
    }
    let stack = Stack::load(&payload.project_dir);
let policy = &stack.merged;
if matches!(payload.event, Event::ToolEnded(..) | Event::Prompt) {
    return tend_net(payload, policy);
}
    let mut answer = match &payload.event {
        Event::Tool(call) => tool_call(payload, call, policy, settings),
        Event::Stop => stop(payload, policy, settings),
        _ => session_start(payload, &stack),
    };
    for problem in &stack.broken {
        answer.notices.push(format!("hookgate is ignoring a broken policy file; the other layers apply. {problem}"));
    }
    answer
}

fn session_start(payload: &Payload, stack: &Stack) -> Answer {
    let is_news = |_: &&str| reported::is_first_time(&payload.session, "min_version");
    let outdated = stack.merged.unmet_version().filter(is_news).map(|wanted| {
        format!("This project needs hookgate {wanted} or later, and you have {}. Upgrade it by running install/install.sh from hookgate's repository.", env!("CARGO_PKG_VERSION"))
    });
    Answer {
        notices: outdated
            .into_iter()
            .chain(stack.overruled.iter().map(|problem| format!("hookgate: {problem}")))
            .collect(),
        ..Answer::default()
    }
}

/// The net's own failures, such as a full disk, never stop a session. `doctor` shows what it holds.
fn tend_net(payload: &Payload, policy: &PolicyFile) -> Answer {
    watchdog::never_refuse();
    let world = judge::world_of(payload, policy);
    let net = Net { world: &world, limits: &policy.net, session: &payload.session };
    let told = judge::contain(|| match &payload.event {
        Event::ToolEnded(call, event) => Some((net::after_call(net, call).ok()??, *event)),
        _ => net::at_prompt(net).ok().and(None),
    });
    let Ok(Some((notice, event))) = told else { return Answer::default() };
    let notice = world.redact(&notice);
    Answer { notices: vec![notice.clone()], decision: Decision::Tell(notice, event) }
}

fn tool_call(payload: &Payload, call: &ToolCall, policy: &PolicyFile, settings: Settings) -> Answer {
    let world = judge::world_of(payload, policy);
    let mut foresight = Foresight::default();
    let mut judgement = judge::judge(payload, call, policy, settings, &world, &mut |effect| foresight.note(effect, &world));
    if let Some(limit) = judgement.limit
        && judgement.level() < Level::Block
    {
        return refusal::of_limit(limit);
    }
    let errors = world.errors();
    let net = Net { world: &world, limits: &policy.net, session: &payload.session };
    let unheld = Lazy::new(|| net::before_call(net, call, &foresight, || refusal::shown(&world, &call.subject(), 200)));
    if judgement.level() < Level::Block && settings.only.is_none_or(|guard| guard == Guard::DangerousRm) {
        judgement.findings.extend(uncopied_data(&world, policy, call, &unheld.data));
    }
    let mut answer = Answer::from(decide(payload, call, policy, &world, judgement.findings));
    report_errors(payload, policy, &errors, &mut answer);
    if !matches!(answer.decision, Decision::Block(_)) && !unheld.others.is_empty() {
        let files = refusal::shown(&world, &world.show_all(&unheld.others), 400);
        answer.notices.push(format!("hookgate cannot undo this: {files} is too large to save, or could not be copied."));
    }
    drop(unheld);
    // The process is about to end, and tearing down libgit2 would only delay it.
    std::mem::forget(world);
    answer
}

/// Data may go only because the net holds it, so what could not be copied after all may not.
fn uncopied_data(world: &World, policy: &PolicyFile, call: &ToolCall, data: &[std::path::PathBuf]) -> Option<Finding> {
    if data.is_empty() {
        return None;
    }
    let mut finding = beyond_the_net::unheld(Guard::DangerousRm, world, data.iter().collect());
    finding.level = policy.level(Guard::DangerousRm);
    finding.command = call.subject().split_whitespace().map(str::to_owned).collect();
    let is_exempt = policy.exempts(&finding, std::slice::from_ref(&finding.command), world);
    (finding.level > Level::Off && !is_exempt).then_some(finding)
}

/// Applies the person's approvals to the findings, and logs what becomes of each.
fn decide(payload: &Payload, call: &ToolCall, policy: &PolicyFile, world: &World, findings: Vec<Finding>) -> Decision {
    if findings.is_empty() {
    return Decision::Pass;
}
let code = approval::code(call, payload);
    let is_open_to_approval = |finding: &Finding| finding.level > Level::Warn && finding.overruled_by != crate::policy::Overruling::Nothing;
    let approval = if findings.iter().any(is_open_to_approval) {
        approval::find(payload, policy, &code)
    } else {
        Default::default()
    };
    let shown = refusal::shown(world, &call.subject(), 500);
    let mut standing = Vec::new();
    for finding in findings {
        let is_approved = is_open_to_approval(&finding)
            && (approval.by_code || (approval.by_phrase && finding.guard == Guard::ProdGate));
        let outcome = if is_approved { Outcome::Approved } else { outcome_of(finding.level) };
        record(payload, outcome, &finding.rule, &refusal::sentence(world, &finding), &shown, &code);
        standing.extend(matches!(outcome, Outcome::Block | Outcome::Ask).then_some(finding));
    }
    match standing.iter().map(|finding| finding.level).max() {
        Some(Level::Block) => Decision::Block(refusal::of_findings(
            world,
            &standing,
            &refusal::route(&standing, policy, &code, approval.can_type),
        )),
        Some(_) => Decision::Ask(
            standing
                .iter()
                .map(|finding| format!("hookgate ({}): {}", finding.guard.name(), refusal::sentence(world, finding)))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        None => Decision::Pass,
    }
}

fn outcome_of(level: Level) -> Outcome {
    match level {
        Level::Block => Outcome::Block,
        Level::Ask => Outcome::Ask,
        Level::Warn | Level::Off => Outcome::Warn,
    }
}

fn stop(payload: &Payload, policy: &PolicyFile, settings: Settings) -> Answer {
    let level = policy.level(Guard::Unpushed);
    let may_push = settings.profile.map_or_else(Profile::from_env, Ok) == Ok(Profile::Interactive)
        && dirs::from_env("HOOKGATE_PLAN").is_none();
    if level == Level::Off || !may_push || settings.only.is_some_and(|guard| guard != Guard::Unpushed) {
        return Answer::default();
    }
    match unpushed::check(&judge::world_of(payload, policy)) {
        Ok(Some((finding, commits))) if reported::is_first_time(&payload.session, &commits.join(" ")) => {
            let harm = tokens::redact(&finding.harm);
            record(payload, outcome_of(level), &finding.rule, &harm, "Stop", "");
            let reason = format!("hookgate blocked this (unpushed): {harm}.\nInstead: {}", finding.instead);
            Answer {
                decision: if level > Level::Warn { Decision::SendBack(reason) } else { Decision::Pass },
                ..Answer::default()
            }
        }
        Ok(_) => Answer::default(),
        Err(error) => Answer::unchecked(&format!("{error:#}")),
    }
}

fn report_errors(payload: &Payload, policy: &PolicyFile, errors: &[String], answer: &mut Answer) {
    if errors.is_empty() {
        return;
    }
    let cause = text::excerpt(&errors.join("; "), 500);
    record(payload, Outcome::Error, "error", &cause, "", "");
    match (&answer.decision, policy.on_error) {
        (Decision::Block(_), _) => {}
        (_, Some(OnError::Block)) => {
            answer.decision =
                Decision::Block(format!("hookgate blocked this (on_error): it could not check the call: {cause}"))
        }
        _ => answer.notices.extend(Answer::unchecked(&cause).notices),
    }
}

/// A full or read-only disk never changes a verdict, so a failure to log is dropped.
fn record(payload: &Payload, outcome: Outcome, rule: &str, reason: &str, call: &str, code: &str) {
    let [rule, reason, call, code, session] =
        [rule, reason, call, code, &payload.session].map(|field| text::excerpt(field, 1000));
    let _ = log::append(&Record {
        version: 1,
        time: state::now(),
        outcome,
        rule,
        reason,
        call,
        code,
        cwd: payload.cwd.display().to_string(),
        session,
    });
}
