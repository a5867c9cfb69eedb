//! mise's tasks, from its settings files and its folders of scripts.

use std::path::Path;

use serde_json::Value;

use crate::base::{Arg, documents, wildcard};
use crate::effects::{Coverage, Gap};
use crate::process::{Follow, Process, Script};
use crate::programs::call::Call;

const FILES: [&str; 6] = [
    "mise.local.toml",
    "mise.toml",
    ".mise.toml",
    ".config/mise.toml",
    "mise/config.toml",
    ".mise/config.toml",
];
const FOLDERS: [&str; 5] = [
    "mise-tasks",
    ".mise-tasks",
    "mise/tasks",
    ".mise/tasks",
    ".config/mise/tasks",
];

pub fn run(process: &mut Process, call: &Call) -> Coverage {
    for words in call.rest().split(|word| word.text == ":::") {
        let (name, arguments) = words
            .split_first()
            .map_or(("default", words), |(name, arguments)| (name, arguments));
        task(process, name, arguments);
    }
    // It also installs the tools that the project names.
    Coverage::Partial(Gap::Code)
}

fn task(process: &mut Process, wanted: &str, arguments: &[Arg]) {
    for name in FILES {
        let Some(file) = process.find_up(name) else {
            continue;
        };
        let root = file
            .ancestors()
            .nth(name.split('/').count())
            .unwrap_or(&file);
        let settings = process.world.document(&file);
        for (name, definition) in documents::fields(&settings["tasks"]) {
            if wildcard::matches(wanted, name)
                || documents::strings(&definition["alias"]).contains(&wanted)
            {
                process.once(format!("mise {name}"), |process| {
                    process.deeper(|process| {
                        process.isolated(|process| {
                            follow(process, root, &settings, definition, arguments)
                        })
                    });
                });
            }
        }
    }
    let script = FOLDERS
        .iter()
        .find_map(|folder| process.find_up(&format!("{folder}/{}", wanted.replace(':', "/"))));
    if let Some(script) = script {
        process.exec(&[&[process.world.style.spell(script).into()], arguments].concat());
    }
}

fn follow(
    process: &mut Process,
    root: &Path,
    settings: &Value,
    definition: &Value,
    arguments: &[Arg],
) {
    for needed in ["depends", "depends_post"]
        .into_iter()
        .flat_map(|key| documents::strings(&definition[key]))
    {
        task(process, needed.split(' ').next().unwrap_or_default(), &[]);
    }
    process.work_in(
        &process
            .world
            .style
            .spell(root.join(definition["dir"].as_str().unwrap_or_default())),
    );
    for (name, value) in
        documents::fields(&settings["env"]).chain(documents::fields(&definition["env"]))
    {
        process.set_env(name, value.as_str().map(Arg::from));
    }
    for line in [definition, &definition["run"], &definition["file"]]
        .into_iter()
        .flat_map(documents::strings)
    {
        let source = if arguments.is_empty() {
            line.to_owned()
        } else {
            format!("{} \"$@\"", line.trim_end())
        };
        process.spawn(&Script {
            source: &source,
            name: "sh",
            arguments,
        });
    }
}
