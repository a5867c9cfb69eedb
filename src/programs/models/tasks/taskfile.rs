//! Task, which reads a `Taskfile.yml`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::bounds::MAX_TASK_VALUE_BYTES;
use crate::base::text::UNKNOWN;
use crate::base::{documents, joined};
use crate::effects::{Coverage, Gap};
use crate::process::{Follow, Process};
use crate::programs::call::Call;
use crate::world::World;

const FILES: [&str; 6] = [
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "Taskfile.dist.yaml",
];

type Variables = HashMap<String, String>;

struct Taskfile {
    dir: PathBuf,
    document: Value,
}

pub fn task(process: &mut Process, call: &Call) -> Coverage {
    let options = &call.options;
    let path = match options.value("--taskfile") {
        Some(file) => process.path(file),
        None => FILES.iter().find_map(|name| process.find_up(name)),
    };
    let Some(taskfile) = path.and_then(|path| Taskfile::open(process.world, &path)) else {
        return Coverage::Partial(Gap::Code);
    };
    let (own, passed) = options
        .operands
        .split_at(options.separator.unwrap_or(options.operands.len()));
    let mut given = Variables::from([
        ("CLI_ARGS".into(), joined(passed)),
        ("ROOT_DIR".into(), process.world.style.spell(&taskfile.dir)),
    ]);
    given.extend(
        own.iter()
            .filter_map(|word| word.split_once('='))
            .map(|(name, value)| (name.to_owned(), value.to_owned())),
    );
    let mut names: Vec<_> = own
        .iter()
        .map(|name| &**name)
        .filter(|name| !name.contains('='))
        .collect();
    if names.is_empty() {
        names.push("default");
    }
    for name in names {
        taskfile.run(process, name, &given);
    }
    // Variables and preconditions run commands of their own.
    Coverage::Partial(Gap::Code)
}

/// Fills in `{{.NAME}}` and `{{.NAME | default "x"}}`; any other template is unknown.
fn fill(template: &str, variables: &Variables) -> String {
    let mut pieces = template.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (expression, after) = piece.split_once("}}").unwrap_or((piece, ""));
        let (name, default) = expression
            .split_once("| default")
            .map_or((expression, None), |(name, default)| (name, Some(default)));
        let value = variables
            .get(name.trim().trim_start_matches('.'))
            .map(String::as_str);
        match value.or(default.map(|default| default.trim().trim_matches('"'))) {
            Some(value) if value.len() < MAX_TASK_VALUE_BYTES => filled.push_str(value),
            _ => filled.push(UNKNOWN),
        }
        filled.push_str(after);
    }
    filled
}

fn define(variables: &mut Variables, definitions: &Value) {
    for (name, value) in documents::fields(definitions) {
        let value = value
            .as_str()
            .map_or_else(|| UNKNOWN.to_string(), |template| fill(template, variables));
        variables.insert(name.clone(), value);
    }
}

impl Taskfile {
    fn open(world: &World, path: &Path) -> Option<Self> {
        let file = FILES
            .iter()
            .map(|name| path.join(name))
            .find(|file| world.kind(file).is_some())
            .unwrap_or(path.to_owned());
        Some(Self {
            dir: file.parent()?.to_owned(),
            document: world.document(&file),
        })
    }

    fn run(&self, process: &mut Process, name: &str, given: &Variables) {
        let is_called = |(own, task): &(&String, &Value)| {
            *own == name || documents::strings(&task["aliases"]).contains(&name)
        };
        if let Some((name, task)) = documents::fields(&self.document["tasks"]).find(is_called) {
            process.once(format!("task {} {name}", self.dir.display()), |process| {
                process.deeper(|process| {
                    process.isolated(|process| self.follow(process, task, given))
                });
            });
        } else if let Some((namespace, name)) = name.split_once(':') {
            let include = &self.document["includes"][namespace];
            let Some(file) = include.as_str().or(include["taskfile"].as_str()) else {
                return;
            };
            let path =
                process
                    .world
                    .disk()
                    .resolve(&self.dir, &process.world.style.path(file), true);
            if let Some(included) = Self::open(process.world, &path) {
                let dir = self.dir.join(include["dir"].as_str().unwrap_or_default());
                Self { dir, ..included }.run(process, name, given);
            }
        }
    }

    fn follow(&self, process: &mut Process, task: &Value, given: &Variables) {
        let mut variables = given.clone();
        define(&mut variables, &self.document["vars"]);
        variables.extend(given.clone());
        define(&mut variables, &task["vars"]);
        process.work_in(
            &process.world.style.spell(
                self.dir
                    .join(fill(task["dir"].as_str().unwrap_or("."), &variables)),
            ),
        );
        for (name, value) in
            documents::fields(&self.document["env"]).chain(documents::fields(&task["env"]))
        {
            process.set_env(
                name,
                value.as_str().map(|value| fill(value, &variables).into()),
            );
        }
        for file in [&self.document["dotenv"], &task["dotenv"]]
            .into_iter()
            .flat_map(documents::strings)
        {
            process.load_env_file(&fill(file, &variables));
        }
        for needed in documents::items(&task["deps"]) {
            self.call(
                process,
                needed
                    .as_str()
                    .or(needed["task"].as_str())
                    .unwrap_or_default(),
                &needed["vars"],
                &variables,
            );
        }
        // A task may also be just a command, or a list of them.
        let steps = documents::items(task)
            .iter()
            .chain(documents::items(&task["cmds"]))
            .chain([task]);
        for step in steps.map(|step| step.get("defer").unwrap_or(step)) {
            if let Some(line) = step.as_str().or(step["cmd"].as_str()) {
                process.spawn_line(&fill(line, &variables));
            } else if let Some(name) = step["task"].as_str() {
                self.call(process, name, &step["vars"], &variables);
            }
        }
    }

    fn call(&self, process: &mut Process, name: &str, arguments: &Value, variables: &Variables) {
        let mut given = variables.clone();
        define(&mut given, arguments);
        self.run(process, name.trim_start_matches(':'), &given);
    }
}
