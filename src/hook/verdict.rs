//! Applies the person's approvals and tuning to a call's findings, and logs what becomes of each.

use super::judge::Judgement;
use super::{records, refusal};
use crate::action::ToolCall;
use crate::agents::{Decision, Payload};
use crate::policy::approval::{self, Approval};
use crate::policy::{Finding, Guard, Level, Overruling, PolicyFile};
use crate::state::log::{Log, Outcome};
use crate::world::World;

pub struct Hearing<'a> {
    pub payload: &'a Payload,
    pub call: &'a ToolCall,
    pub policy: &'a PolicyFile,
    pub world: &'a World,
}

impl Hearing<'_> {
    pub fn decide(&self, judgement: Judgement) -> Decision {
        let findings = judgement.findings;
        if findings.is_empty() {
            return Decision::Pass;
        }
        let code = approval::code(
            findings.iter(),
            judgement.unexamined,
            self.call,
            self.payload,
        );
        let is_open_to_approval = |finding: &Finding| {
            finding.level > Level::Warn && finding.overruled_by != Overruling::Nothing
        };
        let mut approval = Approval::default();
        if findings.iter().any(is_open_to_approval) {
            approval = approval::find(self.payload, self.call, self.policy, &code);
        }
        let is_approved = |finding: &Finding| {
            is_open_to_approval(finding)
                && (approval.by_code || (approval.by_phrase && finding.guard == Guard::ProdGate))
        };
        let standing: Vec<_> = findings
            .iter()
            .filter(|finding| finding.level > Level::Warn && !is_approved(finding))
            .collect();

        // A log that cannot be written never changes a verdict.
        let log = Log::open().ok();
        let history = log
            .as_ref()
            .map_or(History::FirstTry, |log| self.history(log, &code));
        let may_ask = approval.can_type
            && self.policy.approval.ask_on_retry != Some(false)
            && standing.iter().all(|finding| {
                finding.overruled_by == Overruling::OneKey || finding.level == Level::Ask
            });
        let asks = may_ask
            && matches!(
                history,
                History::SecondTry | History::SameCall(Outcome::Ask)
            );

        if let Some(mut log) = log
            && !matches!(history, History::SameCall(_))
        {
            let outcome = |finding: &Finding| match finding.level {
                Level::Off | Level::Warn => Outcome::Warn,
                _ if is_approved(finding) => Outcome::Approved,
                Level::Block if !asks => Outcome::Block,
                Level::Block | Level::Ask => Outcome::Ask,
            };
            let outcomes = findings.iter().map(|finding| (finding, outcome(finding)));
            let _ = log.append(&records::of_call(
                self.payload,
                self.call,
                self.world,
                &code,
                outcomes,
            ));
        }
        if standing.is_empty() {
            Decision::Pass
        } else if asks || standing.iter().all(|finding| finding.level == Level::Ask) {
            Decision::Ask(refusal::question(self.world, &standing))
        } else {
            let route = refusal::Route {
                code: &code,
                approval: &approval,
                phrase: self.policy.phrase(),
                may_ask,
            };
            Decision::Block(refusal::of_findings(self.world, &standing, &route))
        }
    }

    /// Without ids, a later call cannot be told from another hook's look at this one.
    fn history(&self, log: &Log, code: &str) -> History {
        if self.call.id.is_none() {
            return History::FirstTry;
        }
        let earlier = log
            .with_code(code)
            .filter(|record| record.session == self.payload.session);
        let mut history = History::FirstTry;
        for record in earlier {
            let was_stopped = matches!(record.outcome, Outcome::Block | Outcome::Ask);
            match (record.call_id == self.call.id, history) {
                (true, _) if record.outcome == Outcome::Block => {
                    return History::SameCall(Outcome::Block);
                }
                (true, History::SameCall(Outcome::Ask)) => {}
                (true, _) => history = History::SameCall(record.outcome),
                (false, History::FirstTry) if was_stopped => history = History::SecondTry,
                (false, _) => {}
            }
        }
        history
    }
}

/// What the log says of these findings in this session.
#[derive(Clone, Copy)]
enum History {
    FirstTry,
    SecondTry,
    /// Another of hookgate's entries has judged this very call.
    SameCall(Outcome),
}
