//! Where strangers' text and code, or the model's output, cross a boundary.

use super::{Check, Hits, Rule, expressions, hit_if};
use crate::base::wildcard::any_of;
use crate::ci::lint::Severity::{Error, Warning};
use crate::ci::lint::job::{Claude, Job, says};

const UNTRUSTED: &str = "github.head_ref github.event.*.title github.event.*.body \
    github.event.*.message github.event.*.head.ref github.event.*.head.label \
    github.event.*.head_branch github.event.*.display_title";

pub const RULES: &[Rule] = &[
    Rule {
        name: "untrusted-prompt",
        severity: Error,
        consequence: "a stranger's text becomes instructions",
        fix: "let Claude read it as data, or fence it with `hookgate ci prepare`",
        check: Check::Run(untrusted_prompt),
    },
    Rule {
        name: "open-trigger",
        severity: Warning,
        consequence: "anyone can spend your budget and steer the agent",
        fix: "name the users or bots",
        check: Check::Run(|_, run| {
            ["allowed_non_write_users", "allowed_bots"]
                .iter()
                .flat_map(|name| {
                    hit_if(
                        run.input(name).text().trim() == "*",
                        run.input(name),
                        &format!("`{name}` is `*`"),
                    )
                })
                .collect()
        }),
    },
    Rule {
        name: "untrusted-checkout",
        severity: Error,
        consequence: "a fork's code runs with secrets",
        fix: "require the head repository to be this one, or check out the base",
        check: Check::Job(untrusted_checkout),
    },
    Rule {
        name: "full-output",
        severity: Warning,
        consequence: "tool results, secrets included, reach the log",
        fix: "remove `show_full_output`",
        check: Check::Run(|_, run| {
            hit_if(
                run.input("show_full_output")
                    .text()
                    .eq_ignore_ascii_case("true"),
                run.input("show_full_output"),
                "the full output is shown",
            )
        }),
    },
    Rule {
        name: "output-to-shell",
        severity: Error,
        consequence: "the model's text runs as code",
        fix: "pass it through `env`, and quote the variable",
        check: Check::Job(|job| {
            let ids: Vec<_> = job
                .runs
                .iter()
                .map(|run| {
                    (
                        run.is_action,
                        format!("steps.{}.outputs.", run.step["id"].text()),
                    )
                })
                .collect();
            let is_model_text = |expression: &str| {
                ids.iter().any(|(is_action, id)| {
                    expression.contains(&format!(
                        "{id}{}",
                        if *is_action { "structured_output" } else { "" }
                    ))
                })
            };
            let scripts = job
                .steps()
                .iter()
                .flat_map(|step| [&step["run"], &step["with"]["script"]]);
            scripts
                .flat_map(|script| {
                    hit_if(
                        expressions(script.text()).any(is_model_text),
                        script,
                        "model output is pasted into a script",
                    )
                })
                .collect()
        }),
    },
];

fn untrusted_field(text: &str) -> Option<&str> {
    // A field that is only tested yields true or false, not its text.
    let values = expressions(text)
        .filter(|expression| !any_of("contains(* startsWith(* endsWith(* !*", expression));
    values
        .flat_map(|expression| expression.split(|c: char| c.is_whitespace() || "(),|&".contains(c)))
        .find(|field| any_of(UNTRUSTED, field))
}

fn untrusted_prompt(job: &Job, run: &Claude) -> Hits {
    let variables: Vec<_> = [&run.step["env"], &job.node["env"], &job.workflow["env"]]
        .into_iter()
        .flat_map(|env| &env.entries)
        .collect();
    let hits = run.prompts().into_iter().filter_map(|prompt| {
        let is_used = |name: &str| {
            let by_shell = !run.is_action
                && [format!("${name}"), format!("${{{name}")]
                    .iter()
                    .any(|spelled| prompt.text().contains(spelled));
            by_shell
                || expressions(prompt.text()).any(|expression| {
                    expression
                        .split_whitespace()
                        .any(|word| word == format!("env.{name}"))
                })
        };
        let through_env = || {
            variables
                .iter()
                .filter(|(name, _)| is_used(name))
                .find_map(|(_, value)| untrusted_field(value.text()))
        };
        Some((
            prompt.line,
            format!(
                "{} is pasted into the prompt",
                untrusted_field(prompt.text()).or_else(through_env)?
            ),
        ))
    });
    hits.collect()
}

fn untrusted_checkout(job: &Job) -> Hits {
    let is_privileged = ["pull_request_target", "workflow_run", "issue_comment"]
        .iter()
        .any(|event| job.has_trigger(event));
    if !is_privileged {
        return Hits::new();
    }
    let hits = job.steps().iter().flat_map(|step| {
        let excludes_forks = [&job.node["if"], &step["if"]]
            .iter()
            .any(|condition| says(condition, &["full_name", ".fork", "pull_requests[0]"]));
        let is_checkout = step["uses"].text().starts_with("actions/checkout");
        let takes_head = (is_checkout
            && says(
                &step["with"],
                &[
                    "head.sha",
                    "head.ref",
                    "head_sha",
                    "head_ref",
                    "refs/pull/",
                    "head.repo",
                    "head_repository",
                ],
            ))
            || says(&step["run"], &["gh pr checkout"]);
        hit_if(
            takes_head && !excludes_forks,
            if is_checkout {
                &step["uses"]
            } else {
                &step["run"]
            },
            "a privileged trigger checks out the pull request",
        )
    });
    hits.collect()
}
