//! The client's own tools.

use serde_json::Value;

use super::search::Search;
use crate::effects::{Effect, How};
use crate::process::{Arg, Process};
use crate::world::text::among;
use crate::world::{Stream, pattern};

/// Tools that change nothing themselves; a subagent's calls are judged in turn.
const HARMLESS: &str = "Glob LS LSP NotebookRead WebSearch WebFetch Agent Task* Todo* ExitPlanMode EnterPlanMode \
    AskUserQuestion StructuredOutput ToolSearch Skill BashOutput KillShell KillBash ListMcpResources* ReadMcpResource* \
    CronList SendMessage";

/// The shell command that a tool call carries.
pub fn shell_command<'a>(tool: &str, input: &'a Value) -> Option<&'a str> {
    let is_mcp_shell = || {
        let words = crate::world::text::name_words(tool.rsplit("__").next().unwrap_or_default());
        tool.starts_with("mcp__")
            && !tool.contains("redis")
            && words.iter().any(|word| among(word, "bash shell terminal command process exec"))
    };
    let command = input["command"].as_str().filter(|_| among(tool, "Bash Monitor") || is_mcp_shell());
    command.or(input["cli_command"].as_str().filter(|_| tool.starts_with("mcp__")))
}

pub fn follow_tool(process: &mut Process, tool: &str, input: &Value) {
    if let Some(command) = shell_command(tool, input) {
        return process.spawn(&crate::process::Script { source: command, name: "bash", arguments: &[] });
    }
    let field = |name: &str| input[name].as_str().unwrap_or_default();
    let file =
        ["file_path", "notebook_path", "path"].into_iter().map(field).find(|file| !file.is_empty()).unwrap_or_default();
    let file = &match file.strip_prefix("~/") {
        Some(below) => crate::world::text::from_os(process.world.home.join(below)),
        None => file.to_owned(),
    };
    let shown = process.path(file).map(|path| process.world.show(&path));
    let words: Vec<_> = [tool.to_owned()].into_iter().chain(shown).map(Arg::from).collect();
crate::process::Follow::attributed(process, words, |process| match tool {
        "Read" => read(process, file, input),
        "Write" => write(process, file, field("content")),
        "Edit" => edit(process, file, std::slice::from_ref(input)),
        "MultiEdit" => edit(process, file, input["edits"].as_array().map_or(&[], Vec::as_slice)),
        "NotebookEdit" => process.write(file, How::Append, field("new_source").to_owned().into()),
        "Grep" => grep(process, file, input),
        "Delete" => process.delete(&file.as_str().into(), true),
        "apply_patch" => apply_patch(process, field("command")),
        _ if tool.starts_with("mcp__") => super::mcp::follow(process, tool, file, input),
        _ if pattern::any_of(HARMLESS, tool) => {}
        _ => process.emit(Effect::Unknown),
});
}

pub fn read(process: &mut Process, file: &str, input: &Value) {
    let number = |name: &str| input[name].as_u64().map(|number| number as usize);
    let (skipped, limit) = (number("offset").unwrap_or(1).saturating_sub(1), number("limit").unwrap_or(usize::MAX));
    process.print(
        process.content(file).through(move |text| Some(super::filters::unlines(text.lines().skip(skipped).take(limit)))),
    );
}

pub fn write(process: &mut Process, file: &str, content: &str) {
    let is_precious = process.path(file).is_some_and(|path| process.world.looks_precious(&path));
    let keeps_all = is_precious && process.read(file).is_some_and(|old| old.lines().all(|line| content.contains(line)));
    process.write(file, if keeps_all { How::Edit } else { How::Replace }, content.to_owned().into());
}

pub fn edit(process: &mut Process, file: &str, edits: &[Value]) {
    let (before, edits) = (process.content(file), edits.to_vec());
    let after = Stream::later(move |world| {
        edits.iter().fold(before.text(world), |text, edit| {
            let side = |names: [&str; 2]| names.iter().find_map(|name| edit[name].as_str()).unwrap_or_default();
            let (old, new) = (side(["old_string", "oldText"]), side(["new_string", "newText"]));
            match text.contains(old) && !old.is_empty() {
                true if edit["replace_all"] == true && text.len() * new.len() < 1 << 28 => text.replace(old, new),
                true => text.replacen(old, new, 1),
                false => text + new,
            }
        })
    });
    process.write(file, How::Edit, after);
}

fn grep(process: &mut Process, path: &str, input: &Value) {
    if input["output_mode"] != "content" {
        return;
    }
    let globs = input["glob"]
        .as_str()
        .map(str::to_owned)
        .into_iter()
        .chain(input["type"].as_str().map(|kind| format!("*.{kind}")));
    let search = Search {
        pattern: input["pattern"].as_str().unwrap_or_default().to_owned(),
        ignore_case: input["-i"] == true,
        only_matching: input["-o"] == true,
        context: ["-A", "-B", "-C", "context"].iter().filter_map(|name| input[name].as_u64()).max().unwrap_or(0)
            as usize,
        include: globs.collect(),
        ..Search::default()
    };
    let several = input["paths"].as_array().map_or(std::slice::from_ref(&input["paths"]), Vec::as_slice);
    let mut paths: Vec<Arg> = several.iter().filter_map(Value::as_str).map(Arg::from).collect();
    if paths.is_empty() {
        paths.push(if path.is_empty() { "." } else { path }.into());
    }
    process.print(search.lines(process, &paths));
}

/// Codex's patch format.
fn apply_patch(process: &mut Process, patch: &str) {
    for section in patch.split("\n*** ") {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let added = super::filters::unlines(body.lines().filter_map(|line| line.strip_prefix('+')));
        match header.split_once(": ") {
            Some(("Add File" | "Move to", file)) => write(process, file, &added),
            Some(("Update File", file)) => process.write(file, How::Append, added.into()),
            Some(("Delete File", file)) => process.delete(&file.into(), false),
            _ => {}
        }
    }
}
