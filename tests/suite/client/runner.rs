//! Runs a generated workflow's own `run:` steps in order, as GitHub's runner would. Checkout, artifacts and the App
//! token are played here, and so is `npm pack`, which hands over the client that is already installed.

use std::collections::HashMap;

use hookgate::ci::lint::Node;
use regex::{Captures, Regex};

use crate::support::github::{READ_TOKEN, WRITE_TOKEN};
use crate::support::*;

const NPM: &str = "#!/bin/sh\n[ \"$1\" != pack ] || cp ~/client.tgz anthropic-ai-claude-code-1.tgz\n";

pub struct Runner<'a> {
    sandbox: &'a Sandbox,
    context: HashMap<String, String>,
}

/// Writes `kind`'s workflow on main, and merges it into the pull request.
pub fn adopt(sandbox: &Sandbox, kind: &str) {
    sandbox.write("~/shims/npm.sh", NPM);
    let digest = sandbox.sh(
        "cd; mv shims/npm.sh .local/bin/npm; mkdir package release; mv .local/bin/claude claude; mv .local/bin/hookgate hookgate
        printf '#!/bin/sh\\nexec ~/claude \"$@\"' > package/claude; tar -czf client.tgz package
        strip -o release/hookgate hookgate; tar -cf - release | gzip -1 > hookgate.tar.gz; sha256sum < hookgate.tar.gz | cut -c1-64",
    );
    sandbox.sh(&format!(
        "git switch -q main; ~/hookgate ci init {kind} --test-command 'test -s src/app.py' --hookgate-from file://$HOME/hookgate.tar.gz#{digest}
        git add -A; git commit -qm Workflows; git switch -q feature/login; git merge -q main; git push -q origin main HEAD"
    ));
}

impl<'a> Runner<'a> {
    /// Runs every job, and returns the log of the step that failed, if one did.
    pub fn run(sandbox: &'a Sandbox, kind: &str, event: Value) -> Result<(), String> {
        sandbox.write("~/event.json", event.to_string());
        let temp = sandbox.path("~/temp");
        let context = [
            ("runner.temp", temp.to_str().unwrap()),
            ("github.token", READ_TOKEN),
            ("secrets.ANTHROPIC_API_KEY", "dummy"),
            ("steps.app.outputs.token", WRITE_TOKEN),
        ];
        let mut runner = Runner { sandbox, context: context.map(|(name, value)| (name.into(), value.into())).into() };
        let workflow = Node::parse(&sandbox.read(&format!(".github/workflows/hookgate-{kind}.yml"))).unwrap();
        workflow["jobs"].keys().into_iter().try_for_each(|name| runner.job(&workflow, name, &event))
    }

    fn value(&self, name: &str, event: &Value) -> String {
        let path = name.strip_prefix("github.event");
        let pointer = path.map_or(format!(".{name}"), str::to_owned).replace('.', "/");
        self.context
            .get(name)
            .cloned()
            .or(event.pointer(&pointer).and_then(Value::as_str).map(str::to_owned))
            .unwrap_or_default()
    }

    fn fill(&self, text: &str, event: &Value) -> String {
        Regex::new(r"\$\{\{ (.*?) \}\}")
            .unwrap()
            .replace_all(text, |found: &Captures| self.value(&found[1], event))
            .into()
    }

    /// Conditions here are comparisons with a quoted word, joined by `&&`.
    fn holds(&self, condition: &Node, event: &Value) -> bool {
        let comparison = Regex::new(r"([\w.]+) == '(\w+)'").unwrap();
        comparison.captures_iter(condition.text()).all(|found| self.value(&found[1], event) == found[2])
    }

    fn job(&mut self, workflow: &Node, name: &str, event: &Value) -> Result<(), String> {
        let job = &workflow["jobs"][name];
        if !self.holds(&job["if"], event) {
            return Ok(());
        }
        let may_write = job["permissions"]["pull-requests"].text() == "write";
        self.context.insert("github.token".into(), if may_write { WRITE_TOKEN } else { READ_TOKEN }.into());
        self.sandbox.sh("cd; rm -rf temp workspace .claude .local/bin/claude .local/bin/hookgate; mkdir -p temp/hookgate workspace artifacts");
        for step in &job["steps"].items {
            if self.holds(&step["if"], event) {
                self.step(workflow, step, event)?;
            }
        }
        for output in job["outputs"].keys() {
            self.context
                .insert(format!("needs.{name}.outputs.{output}"), self.fill(job["outputs"][output].text(), event));
        }
        Ok(())
    }

    fn step(&mut self, workflow: &Node, step: &Node, event: &Value) -> Result<(), String> {
        let input = |name: &str| self.fill(step["with"][name].text(), event).replace('\n', " ");
        let script = match step["uses"].text().split('@').next().unwrap() {
            "actions/checkout" => format!("git clone -q ~/remotes/app.git .; git checkout -q {}", input("ref")),
            "actions/upload-artifact" => {
                format!("mkdir -p ~/artifacts/{0}; cp {1} ~/artifacts/{0}", input("name"), input("path"))
            }
            "actions/download-artifact" => format!("cp ~/artifacts/{}/* {}", input("name"), input("path")),
            _ => step["run"].text().to_owned(),
        };
        let sandbox = self.sandbox;
        sandbox.write("~/output", "");
        let mut bash = assert_cmd::Command::from(sandbox.unprivileged("bash"));
        bash.args(["-e", "-c", &script])
            .env("RUNNER_TEMP", sandbox.path("~/temp"))
            .env("GITHUB_OUTPUT", sandbox.path("~/output"));
        bash.current_dir(sandbox.path("~/workspace").join(self.fill(step["working-directory"].text(), event)));
        for env in [&workflow["env"], &step["env"]] {
            bash.envs(env.keys().into_iter().map(|name| (name, self.fill(env[name].text(), event))));
        }
        let run = bash.timeout(std::time::Duration::from_secs(120)).assert();
        for (name, value) in sandbox.read("~/output").lines().filter_map(|line| line.split_once('=')) {
            self.context.insert(format!("steps.{}.outputs.{name}", step["id"].text()), value.to_owned());
        }
        let log = format!("{}: {}{}", step["name"].text(), stdout(&run), stderr(&run));
        run.get_output().status.success().then_some(()).ok_or(log)
    }
}
