//! Programs without a spec, where the command line says plainly that it deploys, and where to.

use crate::base::text::among;
use crate::effects::{Coverage, Effect, Gap, Target, TargetKind};
use crate::process::{Invocation, Process};
use crate::programs::verbs::{self, Verb};
use crate::spec;
use crate::spec::parser::{self, Guess};

/// Holds the flags that most programs agree on.
const SPEC: &str = "*";
/// A verb further along is more likely the name of something.
const VERB_POSITIONS: usize = 3;
const DEPLOYS: &str = "deploy redeploy apply push publish promote rollback migrate destroy delete";

pub fn spec() -> Option<&'static spec::Spec> {
    spec::built_in(SPEC)
}

pub fn follow(process: &mut Process, invocation: &Invocation) -> Coverage {
    let Some(spec) = spec() else {
        return Coverage::Partial(Gap::Program);
    };
    let options = parser::parse(Vec::new(), spec, invocation.args, Guess::Usual, &|_| None)
        .1
        .options;
    if options.has("--help -help")
        || matches!(invocation.args, [only] if among(only, "--version -version -V"))
    {
        return Coverage::Complete;
    }
    let words = || {
        options
            .operands
            .iter()
            .take(VERB_POSITIONS)
            .flat_map(|word| word.split(':'))
    };
    // After a verb that removes, `logs` and `history` are what it removes.
    let mut before_removal = words().take_while(|word| !among(word, "destroy delete"));
    let deploys = words().any(|word| among(word, DEPLOYS))
        && !before_removal.any(|word| verbs::classify([word]) == Some(Verb::Read));
    let mut targets: Vec<_> = options
        .values(&spec.values.source.replace('|', " "))
        .map(|name| Target::named(TargetKind::Environment, &**name))
        .collect();
    if options.meets(spec.production) {
        targets.push(Target::named(TargetKind::Environment, "production"));
    }
    if deploys && !options.meets(spec.rehearsal) && !targets.is_empty() {
        process.emit(Effect::Deploy(targets));
    }
    Coverage::Partial(Gap::Program)
}
