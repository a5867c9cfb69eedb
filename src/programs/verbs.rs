//! The verbs of tools that have no spec.

use crate::base::text::among;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Read,
    Change,
}

const READS: &str = "get list ls describe show view read logs log tail status info inspect \
    history search find fetch query count aggregate check validate lint diff preview plan whoami \
    version help watch wait head cat stat du scan lookup filter explain resolve download export \
    output outputs top open print synth retrieve snapshot screenshot checks ask exists compare \
    analyze analyse summarize browse think sequentialthinking";
const CHANGES: &str = "create delete remove rm destroy update set unset add put apply deploy up \
    down restart stop start scale rollback promote run exec execute invoke import push publish \
    upload sync rsync enable disable attach detach reset restore migrate patch edit replace \
    resize reboot kill terminate cancel purge rename move mv cp copy clear revoke grant rotate \
    swap redeploy submit send trigger drop suspend resume pause failover upgrade install \
    uninstall write insert merge close reopen comment review alias on off bulk rerun abort undo \
    link unlink repair";

/// The first of `words` that is a known verb decides.
pub fn classify<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<Verb> {
    let verb = words
        .into_iter()
        .find(|word| among(word, READS) || among(word, CHANGES))?;
    Some(if among(verb, READS) {
        Verb::Read
    } else {
        Verb::Change
    })
}
