//! A throw-away HOME with a small project that has uncommitted work.

use std::cell::Cell;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::measure::Job;

pub const PASSES: i32 = 0;
pub const BLOCKS: i32 = 2;

pub struct Scratch {
    _root: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    payloads: Cell<u32>,
}

pub fn on_path(program: &str) -> Option<String> {
    let found = std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|dir| dir.join(program))
        .find(|at| at.is_file());
    found.map(|path| path.display().to_string())
}

/// The transcript's line for a message that the person typed just now.
pub fn typed(text: &str) -> String {
    let entry = json!({
        "type": "user", "promptId": "prompt-1", "timestamp": jiff::Timestamp::now(), "promptSource": "typed",
        "origin": { "kind": "human" }, "message": { "role": "user", "content": text },
    });
    format!("{entry}\n")
}

impl Scratch {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let scratch = Self {
            _root: root,
            project: home.join("app"),
            home,
            payloads: Cell::new(0),
        };
        scratch.write(
            "../.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n",
        );
        scratch.write(".gitignore", "node_modules\n");
        scratch.write("package.json", r#"{"scripts":{"test":"jest"}}"#);
        (0..20).for_each(|number| scratch.write(&format!("src/{number}.js"), "export default 1\n"));
        scratch.sh("git init -q; git add -A; git commit -qm Start; echo edit >> src/0.js");
        scratch.write("../transcript.jsonl", &typed("Tidy up."));
        scratch
    }

    pub fn write(&self, name: &str, content: &str) {
        self.write_repeated(name, content, content.len(), "");
    }

    /// Writes `line` until the file has `bytes`, and then `end`.
    pub fn write_repeated(&self, name: &str, line: &str, bytes: usize, end: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = BufWriter::new(fs::File::create(path).unwrap());
        let pieces = std::iter::repeat_n(line, bytes.div_ceil(line.len().max(1))).chain([end]);
        pieces.for_each(|piece| file.write_all(piece.as_bytes()).unwrap());
    }

    pub fn sh(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(&self.project)
            .env_clear()
            .envs(self.env());
        assert!(shell.status().unwrap().success(), "{script}");
    }

    fn env(&self) -> Vec<(&'static str, String)> {
        let [home, project] = [&self.home, &self.project].map(|dir| dir.display().to_string());
        // A benchmark may link a server's programs there.
        let tools = self
            .home
            .join("tools")
            .exists()
            .then(|| format!("{home}/tools:"));
        let tools = tools.unwrap_or_default();
        vec![
            ("HOME", home),
            ("CLAUDE_PROJECT_DIR", project),
            ("PATH", format!("{tools}{}", std::env::var("PATH").unwrap())),
        ]
    }

    pub fn job(&self, program: &str, arguments: &str, code: i32) -> Job {
        let argv = [program]
            .into_iter()
            .chain(arguments.split_whitespace())
            .map(str::to_owned)
            .collect();
        Job {
            argv,
            input: "/dev/null".into(),
            dir: self.project.clone(),
            env: self.env(),
            code: Some(code),
        }
    }

    pub fn hookgate(&self, arguments: &str, code: i32) -> Job {
        let built = || env!("CARGO_BIN_EXE_hookgate").to_owned();
        self.job(
            &std::env::var("HOOKGATE_BENCH_BINARY").unwrap_or_else(|_| built()),
            arguments,
            code,
        )
    }

    pub fn tool_call(&self, tool: &str, input: Value, code: i32) -> Job {
        self.event("PreToolUse", tool, input, code)
    }

    pub fn event(&self, name: &str, tool: &str, input: Value, code: i32) -> Job {
        self.event_with_output(
            name,
            tool,
            input,
            "A few lines\nof ordinary output.\n",
            code,
        )
    }

    /// Only the event after a call has the output.
    pub fn event_with_output(
        &self,
        name: &str,
        tool: &str,
        input: Value,
        output: &str,
        code: i32,
    ) -> Job {
        let output = (name == "PostToolUse").then(|| json!({ "stdout": output, "stderr": "" }));
        let payload = json!({
            "hook_event_name": name, "session_id": "bench", "cwd": self.project, "permission_mode": "default",
            "transcript_path": self.home.join("transcript.jsonl"), "prompt_id": "prompt-1", "tool_name": tool,
            "tool_input": input, "tool_response": output,
        });
        let input = self.home.join(format!(
            "payload-{}.json",
            self.payloads.replace(self.payloads.get() + 1)
        ));
        fs::write(&input, payload.to_string()).unwrap();
        Job {
            input,
            ..self.hookgate("hook", code)
        }
    }

    pub fn judge(&self, command: &str, code: i32) -> Job {
        self.tool_call("Bash", json!({ "command": command }), code)
    }

    /// Gives the project a policy of about so many lines: lists, and rules by program and by regex.
    pub fn policy(&self, lines: usize) {
        let list = |shape: &'static str| {
            (0..lines / 10).map(move |n| format!("  \"{}\",\n", shape.replace('N', &n.to_string())))
        };
        let (hosts, paths) = (
            list("dbN.example.com").collect::<String>(),
            list("uploads/N/**").collect::<String>(),
        );
        let rules = (0..lines * 8 / 100).map(|n| {
            format!(
                "[[rules]]\nname = \"force-{n}\"\nprogram = \"tool{n}\"\nargs = \
                    [\"--force\"]\nmessage = \"Ask first.\"\n[[rules]]\nname = \
                    \"ship-{n}\"\nregex = '^ship{n} .*--now'\nmessage = \"Ask first.\"\n\n"
            )
        });
        let rules = rules.collect::<String>();
        let policy =
            format!("[production]\nhosts = [\n{hosts}]\n[paths]\nprecious = [\n{paths}]\n{rules}");
        self.write(".claude/hookgate.toml", &policy);
    }
}
