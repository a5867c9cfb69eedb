//! Factory Droid, which has Claude Code's events and tools of its own.

use anyhow::Result;
use serde_json::Value;

use super::adapter::{Adapter, Evidence, Format};
use super::claude_compatible::Output;
use super::input::Input;
use super::{claude_compatible, claude_tools, patch};
use crate::action::{Action, ToolCall};
use crate::base::Dialect;

pub static ADAPTER: Adapter = Adapter {
    name: "droid",
    decode: |json| claude_compatible::decode(json, call, "cwd", Output::Final),
    encode: claude_compatible::encode,
    entries: |binary| claude_compatible::entries(binary, "droid", &["PostToolUse"]),
    mark: None,
    folder: ".factory",
    moved_by: Some(("FACTORY_HOME_OVERRIDE", ".factory")),
    user_file: "hooks.json",
    project_file: Some(".factory/hooks.json"),
    local_file: None,
    other_files: "*/.factory/settings.json */.factory/settings.local.json",
    format: Format::Events,
    evidence: Evidence::RealRuns,
};

fn call(tool: &str, arguments: &Value) -> Result<ToolCall> {
    let input = Input(arguments);
    let action = match tool {
        "Execute" => input.run_in_native_shell(Dialect::Bash)?,
        "Create" => input.write("file_path", "content"),
        "Edit" => input.edit(
            "file_path",
            vec![input.hunk("old_str", "new_str", "change_all")],
        ),
        "ApplyPatch" => patch::action(&input.text("input patch command")),
        "Grep" if arguments["output_mode"] == "content" => input.search("path", "glob_pattern"),
        "FetchUrl" | "AskUser" | "ExitSpecMode" => Action::Control,
        _ => match tool.split_once("___") {
            Some((server, name)) => input.mcp(server, name),
            None => return claude_tools::call(tool, arguments),
        },
    };
    Ok(ToolCall::new(tool, action))
}
