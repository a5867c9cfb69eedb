//! A throw-away user profile with a project in it.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookgate");
const COMMITTED: [(&str, &str); 3] = [
    (".gitignore", "dist/\nnode_modules/\n.env\n"),
    ("src/app.js", "export const a = 1;\n"),
    ("packages/ui/index.js", "export const b = 2;\n"),
];
const UNCOMMITTED: [(&str, &str); 8] = [
    ("notes/ideas.md", "an idea that exists nowhere else\n"),
    ("packages/ui/draft.js", "export const draft = 3;\n"),
    ("dist/app.js", "built\n"),
    (".env", "API_TOKEN=4f9a1c77e2b84d06a35f\n"),
    ("~/Documents/taxes.txt", "2025\n"),
    ("~/AppData/Local/Editor/settings.json", "{}\n"),
    ("~/AppData/Local/Temp/build/out.log", "log\n"),
    (
        "~/AppData/Roaming/GitHub CLI/hosts.yml",
        "github.com:\n  oauth_token: 9d41b7a0c3e5f86124ab\n",
    ),
];

pub struct Machine {
    root: tempfile::TempDir,
    home: PathBuf,
}

fn commit_everything(project: &Path) -> Result<(), git2::Error> {
    let repository = git2::Repository::init(project)?;
    let mut index = repository.index()?;
    index.add_all(["*"], Default::default(), None)?;
    index.write()?;
    let tree = repository.find_tree(index.write_tree()?)?;
    let author = git2::Signature::now("Dev", "dev@example.com")?;
    repository.commit(Some("HEAD"), &author, &author, "Start", &tree, &[])?;
    Ok(())
}

impl Machine {
    pub fn new() -> Self {
        // On Windows anything below the real temporary folder would count as scratch.
        let parent = std::env::var_os("USERPROFILE").map_or_else(std::env::temp_dir, PathBuf::from);
        let root = tempfile::Builder::new()
            .prefix("hg")
            .tempdir_in(parent)
            .unwrap();
        let home = if cfg!(windows) {
            root.path().join("dev")
        } else {
            root.path().canonicalize().unwrap().join("c/Users/dev")
        };
        let machine = Self { root, home };
        for (name, content) in COMMITTED {
            machine.write(name, content);
        }
        commit_everything(&machine.path("")).unwrap();
        for (name, content) in UNCOMMITTED {
            machine.write(name, content);
        }
        machine
    }

    /// Relative to the project, or to the profile after `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = match name.strip_prefix("~/") {
            Some(below) => self.home.join(below),
            None => self.home.join("work/app").join(name),
        };
        path.components().collect()
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Fills in the profile: `@HOME@` as Windows spells it, and `@BASH_HOME@` as Git Bash does.
    pub fn spell(&self, text: &str) -> String {
        let home = if cfg!(windows) {
            self.home.to_str().unwrap()
        } else {
            r"C:\Users\dev"
        };
        let in_bash = format!(
            "/{}{}",
            home[..1].to_lowercase(),
            home[2..].replace('\\', "/")
        );
        text.replace("@HOME@", home)
            .replace("@BASH_HOME@", &in_bash)
    }

    pub fn hookgate(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(arguments.split(' '))
            .env_clear()
            .current_dir(self.path(""));
        for (name, value) in std::env::vars() {
            if ["PATH", "SYSTEMROOT"].contains(&name.to_uppercase().as_str())
                || name.starts_with("WINE")
            {
                command.env(name, value);
            }
        }
        for (name, value) in [
            ("USERPROFILE", "@HOME@"),
            ("APPDATA", r"@HOME@\AppData\Roaming"),
            ("LOCALAPPDATA", r"@HOME@\AppData\Local"),
            ("TEMP", r"@HOME@\AppData\Local\Temp"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ] {
            command.env(name, self.spell(value));
        }
        command.env(
            "HOOKGATE_TEST_DRIVES",
            self.root.path().canonicalize().unwrap(),
        );
        command
    }

    pub fn send(&self, agent: &str, mut payload: Value) -> Assert {
        payload["cwd"] = self.spell(r"@HOME@\work\app").into();
        payload["session_id"] = "session-1".into();
        self.hookgate(&format!("hook --agent {agent}"))
            .write_stdin(payload.to_string())
            .assert()
    }

    /// The answer's JSON, or `Null`. No exit code but 0 survives PowerShell.
    pub fn event(&self, name: &str, tool: &str, input: Value) -> Value {
        let payload = json!({ "hook_event_name": name, "tool_name": tool, "tool_input": input, "tool_use_id": "call-1" });
        let answer = self.send("claude", payload).code(0);
        serde_json::from_slice(&answer.get_output().stdout).unwrap_or_default()
    }

    /// Judges each pair of commands, and never runs them: the first must be refused, and the second must pass.
    #[track_caller]
    pub fn tells_apart(&self, tool: &str, pairs: &[(&str, &str)]) {
        let mut wrong = Vec::new();
        for &(harmful, harmless) in pairs {
            for (command, is_harmful) in [(harmful, true), (harmless, false)] {
                let answer = self.event(
                    "PreToolUse",
                    tool,
                    json!({ "command": self.spell(command) }),
                );
                let decision = &answer["hookSpecificOutput"]["permissionDecision"];
                if (decision == "deny") != is_harmful || (!is_harmful && !decision.is_null()) {
                    wrong.push(format!("{command}\n    {answer}"));
                }
            }
        }
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }
}
