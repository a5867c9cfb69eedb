//! No guard can change what another sees.

use hookgate::agents::Agent;
use hookgate::judge::Judge;
use hookgate::policy::{Finding, Guard, Level, PolicyFile};

use crate::support::*;

const SUBJECTS: [&str; 6] = [
    "backups",
    "destructive-git",
    "secrets",
    "ddl",
    "outward",
    "undecided",
];

#[test]
fn switching_one_guard_off_changes_no_others_findings() {
    let test = concat!(
        module_path!(),
        "::switching_one_guard_off_changes_no_others_findings"
    );
    Sandbox::inside(test, "dirty", Sandbox::dirty, |sandbox| {
        let all = SUBJECTS.into_iter().flat_map(cases::of);
        for case in all.filter(|case| case.world == "dirty") {
            let payload = Agent::Claude
                .decode(case.payload(sandbox).to_string().as_bytes())
                .unwrap();
            let hookgate::agents::Event::Tool(call) = &payload.event else {
                panic!("{} is no call", case.input);
            };
            let findings_under =
                |policy: &PolicyFile| Judge::new(&payload, policy).verdict(call).findings;
            let usual = findings_under(&PolicyFile::default());
            // These are the guards that read a stream or the repository, and so could work something out early.
            for off in [
                Guard::Secrets,
                Guard::DangerousRm,
                Guard::DestructiveGit,
                Guard::SelfProtection,
            ] {
                let mut policy = PolicyFile::default();
                policy.guards.insert(off, Level::Off);
                let others: Vec<Finding> = usual
                    .iter()
                    .filter(|found| found.guard != off)
                    .cloned()
                    .collect();
                assert_eq!(
                    findings_under(&policy),
                    others,
                    "{} with {} off",
                    case.input,
                    off.name()
                );
            }
        }
    });
}
