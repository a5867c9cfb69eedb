//! OpenCode and pi, which load a JavaScript plugin of ours. It sends their calls as Claude Code's events.

use anyhow::Result;
use serde_json::Value;

use super::adapter::{Adapter, Evidence, Format};
use super::claude_compatible::{Decoder, Output};
use super::input::Input;
use super::payload::Payload;
use super::{claude_compatible, patch};
use crate::action::{Action, ToolCall};
use crate::base::Dialect;
use crate::base::documents;
use crate::base::text::among;

pub static OPENCODE: Adapter = Adapter {
    name: "opencode",
    decode: |json| {
        decode(json, |tool, arguments| {
            call(tool, arguments, Dialect::of_user())
        })
    },
    encode: claude_compatible::encode_by_exit_code,
    entries: |_| Vec::new(),
    mark: None,
    folder: ".config/opencode",
    moved_by: Some(("XDG_CONFIG_HOME", "opencode")),
    user_file: "plugins/hookgate.js",
    project_file: Some(".opencode/plugins/hookgate.js"),
    local_file: None,
    other_files: "",
    format: Format::Plugin(include_str!("opencode.js")),
    evidence: Evidence::RealRuns,
};

pub static PI: Adapter = Adapter {
    name: "pi",
    decode: |json| decode(json, |tool, arguments| call(tool, arguments, Dialect::Bash)),
    folder: ".pi/agent",
    moved_by: Some(("PI_CODING_AGENT_DIR", "")),
    user_file: "extensions/hookgate.js",
    project_file: Some(".pi/extensions/hookgate.js"),
    format: Format::Plugin(include_str!("pi.js")),
    ..OPENCODE
};

const PATH: &str = "filePath path";
const CONTROL_TOOLS: &str =
    "glob find ls list task skill todowrite todoread webfetch websearch question lsp";

fn decode(json: Value, call: Decoder) -> Result<Payload> {
    claude_compatible::decode(json, call, "workdir", Output::Replaceable)
}

/// OpenCode runs the person's own shell, and pi always bash.
fn call(tool: &str, arguments: &Value, dialect: Dialect) -> Result<ToolCall> {
    let input = Input(arguments);
    let hunk = |edit| Input(edit).hunk("oldString oldText", "newString newText", "replaceAll");
    let action = match tool {
        "bash" => input.run_in(dialect)?,
        "powershell" => input.run_powershell()?,
        "read" => input.read(PATH, "offset", "limit"),
        "write" => input.write(PATH, "content"),
        "edit" if arguments["edits"].is_array() => input.edit(
            PATH,
            documents::items(&arguments["edits"])
                .iter()
                .map(hunk)
                .collect(),
        ),
        "edit" => input.edit(PATH, vec![hunk(arguments)]),
        "grep" => input.search("path", "include glob"),
        "patch" | "apply_patch" => patch::action(&input.text("patchText")),
        _ if among(tool, CONTROL_TOOLS) => Action::Control,
        _ => tool.split_once('_').map_or_else(
            || input.unknown_tool(),
            |(server, name)| input.mcp(server, name),
        ),
    };
    Ok(ToolCall::new(tool, action))
}
