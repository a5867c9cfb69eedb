//! Changes to production, and what cannot be taken back anywhere.

use super::Context;
use crate::effects::{Effect, Impact, Location, Target, TargetKind};
use crate::policy::file::Production;
use crate::policy::{Finding, Guard, starts_command};
use crate::world::pattern;
use crate::world::text::{among, name_words};

const PRODUCTION: &str = "prod production prd live";
const ELSEWHERE: &str =
    "dev development develop staging stage stg test testing qa uat preview sandbox local demo nonprod preprod pr";
const INSTEAD: &str = "use a dry run or a staging environment, and tell the user what would change.";

pub fn check(effect: &Effect, context: &Context) -> Option<Finding> {
    let listed = &context.policy.production;
    let finding = |kind, harm| Some(Finding::new(Guard::ProdGate, kind, harm, INSTEAD));
    let targets = match effect {
        Effect::Irreversible(what) => {
            return finding("irreversible", format!("would {}, which cannot be taken back", what.describe()));
        }
        Effect::Run { words: command, .. } => {
            let after_interpreter = among(&command[0], "sh bash zsh python python3 node").then(|| &command[1..]);
            let is_listed = |listed: &String| {
                starts_command(listed, command)
                    || after_interpreter.is_some_and(|script| starts_command(listed, script))
            };
            return listed
                .commands
                .iter()
                .any(is_listed)
                .then(|| finding("production", "is listed as changing production".into()))?;
        }
        Effect::Change(targets) | Effect::RemoveVolumes { targets, .. } => targets.clone(),
        Effect::Data { impact, database, .. } if *impact > Impact::Read => {
            let host = if let Location::Remote(host) = &database.location {
                Some(Target::named(TargetKind::Host, host))
            } else {
                None
            };
            database
                .targets
                .iter()
                .cloned()
                .chain(host)
                .chain(database.name.iter().map(|name| Target::named(TargetKind::Database, name)))
                .collect()
        }
        _ => return None,
    };
    let names = || {
        targets
            .iter()
            .filter_map(|target| if let Target::Named { name, .. } = target { Some(name.clone()) } else { None })
    };
    let is_elsewhere = || {
        names().any(|name| name_words(&name).iter().any(|word| among(word, ELSEWHERE)) || mentions(&name, "non pre"))
    };
    let named = targets.iter().find(|target| is_production(target, listed));
    let target = named.or_else(|| targets.iter().find(|target| **target == Target::Default && !is_elsewhere()))?;
    Some(finding("production", format!("would change production ({target})"))?.on(names()))
}

fn mentions(name: &str, words: &str) -> bool {
    name_words(name).iter().any(|word| among(word, words))
}

fn is_production(target: &Target, listed: &Production) -> bool {
    let Target::Named { kind, name } = target else { return false };
    if *kind == TargetKind::Url {
        return listed.urls.iter().any(|url| pattern::matches(&format!("{url}*"), name));
    }
    let words = name_words(name);
    let says_so = words.iter().enumerate().any(|(at, word)| {
        among(word.trim_end_matches(|c: char| c.is_ascii_digit()), PRODUCTION)
            && !(at > 0 && among(&words[at - 1], "non pre not"))
    });
    let is_listed = |listed: &String| {
        pattern::matches(&listed.to_lowercase(), &name.to_lowercase()) || name.split(':').any(|field| field == listed)
    };
    says_so || [&listed.hosts, &listed.contexts, &listed.accounts].into_iter().flatten().any(is_listed)
}
