//! Programs without a model, where the command line says plainly that it deploys, and where to.

use crate::effects::{Effect, Target};
use crate::programs::options::Options;
use crate::process::{Invocation, Process};
use crate::world::text::among;

const DEPLOYS: &str = "deploy redeploy apply push publish promote rollback migrate destroy delete";
const NAMING: &str = "-e --env --environment --stage --target --context -n --namespace --profile -s --space --cluster";
const REHEARSES: &str = "--dry-run --dryrun --check --plan --preview --diff --noop --local -h";

pub fn follow(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, NAMING);
    let deploys = options.operands.iter().take(2).any(|word| among(word, DEPLOYS));
    let reads = options.operands.iter().any(|word| among(word, "status list show logs history diff plan help"));
    let mut targets: Vec<_> = options.values(NAMING).map(|name| Target::named("environment", &**name)).collect();
    targets.extend(options.has("--prod --production --live").then(|| Target::named("environment", "production")));
    if deploys && !reads && !options.has(REHEARSES) && !targets.is_empty() {
        process.emit(Effect::Change(targets));
    }
    process.emit(Effect::Unknown);
}
