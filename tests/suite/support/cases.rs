//! Reads `tests/cases`.

use serde_json::{Value, json};

use super::{Sandbox, repository_file};

#[derive(Clone, Debug)]
pub struct Case {
    pub world: String,
    pub rule: Option<String>,
    pub tool: String,
    pub input: Value,
}

pub fn of(guard: &str) -> Vec<Case> {
    let source =
        std::fs::read_to_string(repository_file(&format!("tests/cases/{guard}.txt"))).unwrap();
    let (mut cases, mut world) = (Vec::new(), "");
    for line in source
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(name) = line.strip_prefix('[') {
            world = name.trim_end_matches(']');
            continue;
        }
        let (verdict, call) = line.split_once(' ').unwrap();
        let other_tool = call.split_once(' ').and_then(|(tool, input)| {
            Some((
                tool,
                serde_json::from_str::<Value>(input)
                    .ok()
                    .filter(Value::is_object)?,
            ))
        });
        let (tool, input) =
            other_tool.unwrap_or_else(|| ("Bash", json!({ "command": call.replace('⏎', "\n") })));
        cases.push(Case {
            world: world.into(),
            rule: (verdict != "allow").then(|| verdict.into()),
            tool: tool.into(),
            input,
        });
    }
    cases
}

impl Case {
    /// Agents send absolute paths.
    pub fn payload(&self, sandbox: &Sandbox) -> Value {
        let mut input = self.input.clone();
        for (_, value) in input
            .as_object_mut()
            .unwrap()
            .iter_mut()
            .filter(|(key, _)| *key != "command")
        {
            if let Some(path) = value.as_str().filter(|path| path.starts_with("~/")) {
                *value = json!(sandbox.path(path));
            }
        }
        let mut payload = sandbox.payload(&self.tool, input);
        payload["permission_mode"] = if self.world.ends_with("plan") {
            "plan"
        } else {
            "default"
        }
        .into();
        payload
    }
}
