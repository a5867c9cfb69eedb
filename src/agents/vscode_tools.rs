//! The tools of VS Code's own agent, which runs the entries of Claude Code and of Copilot CLI.

use anyhow::Result;

use super::input::{self, Input};
use crate::action::{Action, FileChange, Search};
use crate::base::text::among;
use crate::base::{Dialect, documents};

const PATH: &str = "filePath";
/// The `command` of `memory` is a verb for its own notes.
const CONTROL_TOOLS: &str = "file_search list_dir semantic_search get_errors test_search fetch_webpage \
    get_changed_files search_workspace_symbols read_project_structure copilot_getNotebookSummary \
    read_notebook_cell_output get_terminal_output get_task_output terminal_selection terminal_last_command \
    testFailure get_vscode_api github_repo github_text_search tool_search runSubagent search_subagent \
    explore_subagent execution_subagent manage_todo_list vscode_askQuestions memory";

/// `None` for a tool that is not VS Code's.
pub fn action(tool: &str, input: Input) -> Result<Option<Action>> {
    let replacement = |input: Input| FileChange::Edit {
        path: input.text(PATH),
        hunks: vec![input.hunk("oldString", "newString", "")],
    };
    Ok(Some(match tool {
        "run_in_terminal" | "send_to_terminal" => input.run_in_native_shell(Dialect::of_user())?,
        "create_and_run_task" => Input(&input.0["task"])
            .command()
            .map_or(Action::Unknown, input::in_users_shell),
        "read_file" | "view_image" => read(input),
        "create_file" => input.write(PATH, "content"),
        "replace_string_in_file" => Action::Change(vec![replacement(input)]),
        "multi_replace_string_in_file" => {
            let replacements = input::decoded(&input.0["replacements"]);
            Action::Change(
                documents::items(&replacements)
                    .iter()
                    .map(|it| replacement(Input(it)))
                    .collect(),
            )
        }
        // A model works the code into the file, so only what it adds is known.
        "insert_edit_into_file" => input.append(PATH, "code"),
        "edit_notebook_file" => input.append(PATH, "newCode"),
        "grep_search" => Action::Search(search(input)),
        _ if among(tool, CONTROL_TOOLS) => Action::Control,
        _ => return Ok(None),
    }))
}

fn read(input: Input) -> Action {
    let mut read = input.read(PATH, "startLine offset", "limit");
    if let (Action::Read { lines, .. }, Some(last)) = (&mut read, input.number("endLine")) {
        lines.end = last.max(lines.start + 1);
    }
    read
}

/// `includePattern` becomes the folder that it starts with, and a pattern for the name.
fn search(input: Input) -> Search {
    let query = input.text("query");
    let included = input.text("includePattern");
    let steps: Vec<_> = included.split('/').collect();
    let is_literal = |step: &&&str| !step.contains(['*', '?', '{', '[']);
    let (paths, globs) = match steps.iter().take_while(is_literal).count() {
        _ if included.is_empty() => Default::default(),
        literal if literal == steps.len() && literal > 1 => (vec![included.clone()], Vec::new()),
        literal => {
            let folder = steps[..literal.min(steps.len() - 1)].join("/");
            let name = steps
                .last()
                .filter(|name| !among(name, "* **"))
                .map(|name| name.to_string());
            (
                Vec::from_iter(Some(folder).filter(|folder| !folder.is_empty())),
                Vec::from_iter(name),
            )
        }
    };
    Search {
        pattern: if input.0["isRegexp"] == false {
            regex::escape(&query)
        } else {
            query
        },
        paths,
        globs,
        ignore_case: true,
        everything: input.0["includeIgnoredFiles"] == true,
        ..Search::default()
    }
}
