//! A job that runs Claude, as the rules see it.

use super::args::Flags;
use super::yaml::Node;

/// v0 inputs, and the flags that they stood for.
const LEGACY_INPUTS: [(&str, &str); 3] = [
    ("max_turns", "--max-turns"),
    ("allowed_tools", "--allowedTools"),
    ("disallowed_tools", "--disallowedTools"),
];

pub struct Job<'a> {
    pub workflow: &'a Node,
    pub name: &'a str,
    pub node: &'a Node,
    pub runs: Vec<Claude<'a>>,
}

/// One step's run of Claude.
pub struct Claude<'a> {
    pub step: &'a Node,
    pub is_action: bool,
    pub is_legacy: bool,
    pub flags: Flags,
}

impl<'a> Claude<'a> {
    fn in_step(step: &'a Node) -> Vec<Self> {
        let (action, version) = step["uses"].text().split_once('@').unwrap_or_default();
        if !action.eq_ignore_ascii_case("anthropics/claude-code-action") {
            return Flags::from_script(step["run"].text())
                .into_iter()
                .map(|flags| Self {
                    step,
                    is_action: false,
                    is_legacy: false,
                    flags,
                })
                .collect();
        }
        let is_legacy = version == "beta" || version.starts_with("v0");
        let mut flags = Flags::from_claude_args(step["with"]["claude_args"].text());
        let legacy = LEGACY_INPUTS
            .iter()
            .filter(|(input, _)| is_legacy && step["with"][input].exists());
        flags.given.extend(legacy.map(|(input, flag)| {
            (
                flag.to_string(),
                vec![step["with"][input].text().to_owned()],
            )
        }));
        vec![Self {
            step,
            is_action: true,
            is_legacy,
            flags,
        }]
    }

    pub fn input(&self, name: &str) -> &'a Node {
        &self.step["with"][name]
    }

    /// Where its flags are written.
    pub fn flags_node(&self) -> &'a Node {
        [
            self.input("claude_args"),
            &self.step["run"],
            &self.step["uses"],
        ]
        .into_iter()
        .find(|node| node.exists())
        .unwrap_or(self.step)
    }

    pub fn prompts(&self) -> Vec<&'a Node> {
        let names: &[&str] = if self.is_legacy {
            &["direct_prompt", "override_prompt", "custom_instructions"]
        } else {
            &[]
        };
        let legacy = names.iter().map(|name| self.input(name));
        [self.input("prompt"), &self.step["run"]]
            .into_iter()
            .chain(legacy)
            .filter(|node| !node.text().is_empty())
            .collect()
    }

    /// Whether it gets an App token, for want of `github_token`.
    pub fn uses_app_token(&self) -> bool {
        self.is_action && !self.input("github_token").exists()
    }

    pub fn settings(&self) -> serde_json::Value {
        let given = [self.input("settings").text()]
            .into_iter()
            .chain(self.flags.values("--settings"));
        given
            .into_iter()
            .find_map(|json| serde_json::from_str(&super::args::without_expressions(json)).ok())
            .unwrap_or_default()
    }

    pub fn allowed_tools(&self) -> Vec<String> {
        let settings = self.settings();
        let listed = settings["permissions"]["allow"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|tool| tool.as_str());
        let mut depth = 0;
        let all = self
            .flags
            .values("--allowedTools --allowed-tools")
            .into_iter()
            .chain(listed)
            .collect::<Vec<_>>()
            .join(",");
        let tools = all.split(|character: char| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth <= 0 && (character == ',' || character.is_whitespace())
        });
        tools
            .filter(|tool| !tool.is_empty())
            .map(|tool| tool.trim_matches(['"', '\'']).to_owned())
            .collect()
    }
}

impl<'a> Job<'a> {
    pub fn all_in(workflow: &'a Node) -> Vec<Self> {
        let job = |(name, node): &'a (String, Node)| Self {
            workflow,
            name,
            node,
            runs: node["steps"]
                .items
                .iter()
                .flat_map(Claude::in_step)
                .collect(),
        };
        workflow["jobs"]
            .entries
            .iter()
            .map(job)
            .filter(|job| !job.runs.is_empty())
            .collect()
    }

    pub fn steps(&self) -> &'a [Node] {
        &self.node["steps"].items
    }

    pub fn has_trigger(&self, event: &str) -> bool {
        self.workflow["on"].keys().contains(&event)
    }

    pub fn permissions(&self) -> &'a Node {
        if self.node["permissions"].exists() {
            &self.node["permissions"]
        } else {
            &self.workflow["permissions"]
        }
    }

    pub fn may_write(&self, scope: &str) -> bool {
        self.permissions().text() == "write-all" || self.permissions()[scope].text() == "write"
    }

    /// Everything that the job's steps say, for questions that a mention settles.
    pub fn mentions(&self, any: &[&str]) -> bool {
        says(self.node, any)
    }
}

pub fn says(node: &Node, any: &[&str]) -> bool {
    any.iter().any(|words| node.text().contains(words))
        || node
            .items
            .iter()
            .chain(node.entries.iter().map(|(_, value)| value))
            .any(|child| says(child, any))
}
