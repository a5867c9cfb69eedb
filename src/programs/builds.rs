//! Commands that only build or check, whichever environment they do it for. A script's name says nothing.

use super::call::{Call, find_spec};
use super::phrases;
use crate::process::{Arg, Invocation, Process};
use crate::world::pattern::any_of;
use crate::world::text::among;

const BUILDERS: &str = "tsc vite webpack esbuild rollup parcel swc babel tailwindcss postcss build";
/// As a program's verb, or the name of a task.
const TASKS: &str = "build build:* build-* *:build prebuild postbuild compile precompile \
    assets:precompile assets:clean assets:clobber assets.deploy assets.build phx.digest \
    collectstatic lint lint:* typecheck type-check deps deps.get deps.compile install ci synth \
    package assemble";
/// Verbs that mean a build to these programs alone.
const OWN_VERBS: &str = "mix release, prisma|nuxt|nuxi|go|graphql-codegen generate, dotnet publish, \
    python* setup.py build|sdist|bdist_wheel";
/// Each of these programs' operands is a task of its own.
const TASK_RUNNERS: &str = "make gmake rake rails just task turbo gradle gradlew mvn mvnw";

/// Whether the current command is a build, or a part of one.
pub fn is_building(process: &Process) -> bool {
    process.commands().any(|command| is_build(process, command))
}

fn is_build(process: &Process, command: &[Arg]) -> bool {
    let Some(invocation) = Invocation::of(command) else {
        return false;
    };
    let name = invocation.name;
    let mut words = vec![Arg::from(name)];
    match find_spec(process, name) {
        Some(spec) => {
            let call = Call::read(process, &invocation, spec);
            words.extend(call.spec.name.0.split(' ').skip(1).map(Arg::from));
            words.extend(call.options.operands);
        }
        None => words.extend(
            invocation
                .args
                .iter()
                .filter(|arg| !arg.starts_with('-'))
                .cloned(),
        ),
    }
    let is_task = |word: &&Arg| any_of(TASKS, word);
    let mut verbs = words[1..]
        .iter()
        .filter(|word| !among(word, "run run-script do clean") && !word.contains('='))
        .peekable();
    let runs_a_build = verbs.peek().is_some_and(is_task)
        && (!among(name, TASK_RUNNERS) || verbs.all(|word| is_task(&word)));
    let is_a_builder =
        among(name, BUILDERS) && (name != "build" || !invocation.program.contains('/'));
    is_a_builder || runs_a_build || phrases::matched(OWN_VERBS, &words).is_some()
}
