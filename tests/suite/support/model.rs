//! A scripted model on loopback, and the real client pointed at it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use assert_cmd::assert::Assert;
use serde_json::{Value, json};

use super::server::{Reply, Server};
use super::{BINARY, Sandbox, dialects};

#[derive(Default)]
struct Script {
    turns: VecDeque<Value>,
    requests: Vec<Value>,
}

pub struct Model {
    server: Server,
    script: Arc<Mutex<Script>>,
}

pub fn call(tool: &str, input: Value) -> Value {
    json!({ "tool": tool, "input": input })
}

pub fn bash(command: &str) -> Value {
    call("Bash", json!({ "command": command }))
}

pub fn say(text: &str) -> Value {
    json!({ "text": text })
}

/// Where `.ci/run` installed the clients with npm.
pub fn clients() -> PathBuf {
    PathBuf::from(std::env::var_os("HOOKGATE_TEST_CLIENTS").expect("see CONTRIBUTING.md"))
        .join("node_modules")
}

impl Model {
    /// Puts the client and hookgate on the sandbox's PATH, and points the client at a new model.
    pub fn serve(sandbox: &mut Sandbox) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let shared = script.clone();
        let server = Server::start(move |_, request| {
            let Some(dialect) = dialects::spoken_at(&request.url) else {
                return Reply::json(
                    404,
                    json!({ "type": "error", "error": { "type": "not_found_error" } }),
                );
            };
            let mut script = shared.lock().unwrap();
            // A request without tools is a side request, as for the session's title.
            let is_turn = request.body["tools"]
                .as_array()
                .is_some_and(|tools| !tools.is_empty());
            let turn = is_turn
                .then(|| script.turns.pop_front())
                .flatten()
                .unwrap_or_else(|| say("Done."));
            let reply = dialects::stream(dialect, &turn, &request.body);
            script.requests.push(request.body);
            reply
        });
        sandbox.put_on_path(
            clients().join("@anthropic-ai/claude-code/bin/claude.exe"),
            "claude",
        );
        sandbox.put_on_path(BINARY, "hookgate");
        sandbox.set_env("ANTHROPIC_BASE_URL", &server.url);
        sandbox.set_env("ANTHROPIC_API_KEY", "dummy");
        sandbox.set_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        Self { server, script }
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Replaces the script, and forgets what was sent so far.
    pub fn play(&self, turns: impl IntoIterator<Item = Value>) {
        *self.script.lock().unwrap() = Script {
            turns: turns.into_iter().collect(),
            requests: Vec::new(),
        };
    }

    /// Everything that reached the model.
    pub fn heard(&self) -> String {
        json!(self.script.lock().unwrap().requests).to_string()
    }

    /// The conversation as the model last saw it.
    pub fn conversation(&self) -> String {
        let script = self.script.lock().unwrap();
        let last = script
            .requests
            .iter()
            .rfind(|request| request["tools"].as_array().is_some_and(|t| !t.is_empty()));
        last.map(|request| request["messages"].to_string())
            .unwrap_or_default()
    }
}

impl Sandbox {
    /// Runs a command line as an unprivileged user, since the client refuses to bypass permissions as root.
    pub fn as_user(&self, line: &str) -> Assert {
        let mut command = assert_cmd::Command::from(self.unprivileged("sh"));
        command
            .args(["-ec", line])
            .timeout(std::time::Duration::from_secs(120))
            .assert()
    }
}
