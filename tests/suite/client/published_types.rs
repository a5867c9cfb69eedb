//! Our lists of events and tools, against the types that the pinned client publishes. A new one fails here until
//! someone has decided what it means.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::model::clients;
use crate::support::*;

/// Nothing runs at these, or another event has told us already.
const EVENTS_LEFT_ALONE: &str = "PostToolBatch Notification UserPromptExpansion SessionEnd StopFailure Interrupt \
    SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch PermissionRequest \
    PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange \
    WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged MessageDisplay";
/// Plan mode lets these pass whatever their arguments.
const HARMLESS_TOOLS: &str = "Agent ExitPlanMode Glob TaskStop ListMcpResources RefreshMcpTools ReadMcpResourceDir \
    ReadMcpResource ReportFindings TodoWrite WebFetch WebSearch AskUserQuestion EnterPlanMode TaskCreate TaskGet \
    TaskUpdate TaskList CronList ScheduleWakeup ShowOnboardingRolePicker OfferChromeSetup ReadNotifications \
    ProposeSkills ProposeGoal PushNotification";
/// Plan mode refuses these, and otherwise they pass.
const CHANGING_TOOLS: &str = "Workflow CronCreate CronDelete EnterWorktree";
/// Their arguments decide, and `tests/cases` has each.
const JUDGED_TOOLS: &str = "Bash FileEdit FileRead FileWrite Grep Mcp NotebookEdit Monitor Projects RemoteTrigger Artifact ExitWorktree";

/// The names that `name` captures in the declaration that follows `start`.
fn declared(file: &str, start: &str, name: &str) -> BTreeSet<String> {
    let types = std::fs::read_to_string(clients().join("@anthropic-ai").join(file)).unwrap();
    let declaration = types
        .split_once(start)
        .unwrap()
        .1
        .split_once(';')
        .unwrap()
        .0;
    Regex::new(name)
        .unwrap()
        .captures_iter(declaration)
        .map(|found| found[1].to_owned())
        .collect()
}

fn names(lists: &[&str]) -> BTreeSet<String> {
    lists
        .iter()
        .flat_map(|list| list.split_whitespace())
        .map(str::to_owned)
        .collect()
}

#[test]
#[ignore = "needs Claude Code and its SDK"]
fn every_event_is_hooked_or_left_alone_on_purpose() {
    let hooked = (hookgate::agents::claude::ADAPTER.entries)(None);
    let mut ours = names(&[EVENTS_LEFT_ALONE]);
    assert!(
        hooked
            .iter()
            .all(|(event, _)| ours.insert((*event).to_owned()))
    );
    assert_eq!(
        declared(
            "claude-agent-sdk/sdk.d.ts",
            "const HOOK_EVENTS",
            r#"['"](\w+)['"]"#
        ),
        ours
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn every_built_in_tool_has_a_verdict() {
    assert_eq!(
        declared(
            "claude-code/sdk-tools.d.ts",
            "type ToolInputSchemas",
            r"(\w+)Input\b"
        ),
        names(&[HARMLESS_TOOLS, CHANGING_TOOLS, JUDGED_TOOLS])
    );
    let mut sandbox = Sandbox::clean();
    sandbox.mode = "plan";
    for (tools, code) in [(HARMLESS_TOOLS, 0), (CHANGING_TOOLS, 2)] {
        for tool in tools.split_whitespace() {
            sandbox
                .tool(tool, json!({}))
                .append_context("tool", tool)
                .code(code);
        }
    }
}
