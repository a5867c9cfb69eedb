//! Proves that protection is on, by running the configured entries on harmless samples.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::entries::is_ours;
use super::settings::{self, Wanted};
use super::{probe, unproven};
use crate::agents::{Agent, Scope, claude};
use crate::base::{dirs, documents, text};
use crate::policy::layers::Stack;
use crate::policy::leniency::Leniency;
use crate::policy::{Guard, Level};

type IsOfType = fn(&Value) -> bool;

/// Keys whose wrong type makes the client drop the whole file, by the type that each must have.
const KEY_TYPES: [(IsOfType, &str, &str); 5] = [
    (
        Value::is_object,
        "an object",
        "/hooks /permissions /env /enabledPlugins /statusLine /sandbox",
    ),
    (
        Value::is_array,
        "a list",
        "/permissions/allow /permissions/deny /permissions/ask \
            /permissions/additionalDirectories /hooks/PreToolUse /hooks/Stop",
    ),
    (
        Value::is_string,
        "a string",
        "/model /outputStyle /apiKeyHelper /language /permissions/defaultMode",
    ),
    (Value::is_number, "a number", "/cleanupPeriodDays"),
    (
        Value::is_boolean,
        "true or false",
        "/disableAllHooks /includeCoAuthoredBy /alwaysThinkingEnabled \
            /enableAllProjectMcpServers /respectGitignore /spinnerTipsEnabled",
    ),
];
const MANAGED: [&str; 3] = [
    "/c/Program Files/ClaudeCode/managed-settings.json",
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];
const REINSTALL: &str = "run `hookgate install`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    Ok,
    Warning,
    Unprotected,
}

pub struct Diagnosis {
    pub grade: Grade,
    pub what: String,
    pub fix: String,
}

#[derive(Default)]
struct Doctor {
    diagnoses: Vec<Diagnosis>,
    /// The files whose entry was seen to block, and whether each belongs to the project.
    working: Vec<(PathBuf, bool)>,
    events: Vec<String>,
}

pub fn examine(cwd: &Path, is_in_a_sandbox: bool) -> Result<Vec<Diagnosis>> {
    let project = dirs::project_of(cwd);
    let mut doctor = Doctor::default();
    let mut files: Vec<_> = MANAGED
        .iter()
        .map(|file| (text::to_path(file), false))
        .collect();
    for scope in [Scope::User, Scope::Project, Scope::Local] {
        files.push((
            claude::ADAPTER.settings_path(scope, project)?,
            scope != Scope::User,
        ));
    }
    // A sandbox puts a device in the place of a settings file that does not exist.
    files.retain(|(file, _)| file.is_file() || !is_in_a_sandbox);
    files.dedup_by(|a, b| a.0 == b.0);
    for (file, is_project) in files.iter() {
        doctor.settings_file(file, *is_project, project);
    }
    doctor.coverage(cwd, project);
    doctor.other_agents(project)?;
    doctor.launch_flags();
    let stack = Stack::load(project);
    doctor.policy(&stack);
    if is_in_a_sandbox {
        let what = "this runs in the agent's sandbox, from where the net cannot be checked";
        doctor.note(
            Grade::Warning,
            what.into(),
            "run `hookgate doctor` in a terminal of your own",
        );
    } else {
        doctor.net(project, &stack);
    }
    Ok(doctor.diagnoses)
}

impl Doctor {
    fn note(&mut self, grade: Grade, what: String, fix: &str) {
        self.diagnoses.push(Diagnosis {
            grade,
            what,
            fix: fix.to_owned(),
        });
    }

    fn settings_file(&mut self, file: &Path, is_project: bool, project: &Path) {
        let shown = file.display();
        let settings = match settings::read(file) {
            Ok((_, settings)) => settings,
            Err(error) => {
                return self.note(
                    Grade::Warning,
                    format!("{error:#}, so the client ignores all of it"),
                    "repair the file",
                );
            }
        };
        for (has_type, wanted, keys) in KEY_TYPES {
            if let Some(key) = keys
                .split(' ')
                .find(|key| settings.pointer(key).is_some_and(|value| !has_type(value)))
            {
                return self.note(
                    Grade::Warning,
                    format!(
                        "{shown}: `{}` has the wrong type, so the client ignores the whole file",
                        &key[1..]
                    ),
                    &format!("make it {wanted}"),
                );
            }
        }
        for key in ["disableAllHooks", "allowManagedHooksOnly"]
            .into_iter()
            .filter(|key| settings[key] == true)
        {
            let spares_ours = key == "allowManagedHooksOnly"
                && settings["hooks"].to_string().contains("hookgate");
            self.note(
                if spares_ours {
                    Grade::Warning
                } else {
                    Grade::Unprotected
                },
                format!("{shown} sets {key}"),
                "remove that key",
            );
        }
        let has_plugin = settings["enabledPlugins"]
            .as_object()
            .is_some_and(|plugins| {
                plugins
                    .iter()
                    .any(|(name, on)| name.starts_with("hookgate") && *on == true)
            });
        let plugin = has_plugin.then(|| super::entries::settings_for(None));
        for hooks in [Some(&settings), plugin.as_ref()]
            .into_iter()
            .flatten()
            .map(|settings| &settings["hooks"])
        {
            let ours = documents::fields(hooks)
                .filter(|(_, groups)| groups.to_string().contains("hookgate"));
            self.events.extend(ours.map(|(event, _)| event.clone()));
            for group in hooks["PreToolUse"].as_array().into_iter().flatten() {
                for handler in group["hooks"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|handler| is_ours(handler))
                {
                    self.entry(file, is_project, project, group, handler);
                }
            }
        }
    }

    fn entry(
        &mut self,
        file: &Path,
        is_project: bool,
        project: &Path,
        group: &Value,
        handler: &Value,
    ) {
        let shown = file.display();
        if !matches!(group["matcher"].as_str(), None | Some("" | "*" | ".*"))
            || !handler["if"].is_null()
        {
            return self.note(
                Grade::Warning,
                format!("{shown}: a `matcher` or `if` filter keeps some calls from the hook"),
                REINSTALL,
            );
        }

        match probe::passes_and_blocks(handler, project) {
            Ok(()) => {
                self.note(
                    Grade::Ok,
                    format!("{shown}: the entry passes a harmless call and blocks a forbidden one"),
                    "",
                );
                self.working.push((file.to_owned(), is_project));
            }
            Err(error) => {
                return self.note(
                    Grade::Warning,
                    format!("{shown}: {error:#}"),
                    "put hookgate on the PATH with install/install.sh, or run `hookgate install`",
                );
            }
        }
        let version = Command::new(probe::program_of(handler, project))
            .arg("--version")
            .output()
            .map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
        if let Some(version) = version
            .ok()
            .filter(|version| !version.ends_with(concat!(" ", env!("CARGO_PKG_VERSION"))))
        {
            self.note(
                Grade::Warning,
                format!(
                    "{shown} runs a stale binary: {version}, not {}",
                    env!("CARGO_PKG_VERSION")
                ),
                REINSTALL,
            );
        }
    }

    fn coverage(&mut self, cwd: &Path, project: &Path) {
        let is_project_only = self.working.iter().all(|(_, is_project)| *is_project);
        if self.working.is_empty() {
            let fix = "fix what is listed above, or run `hookgate install`";
            return self.note(
                Grade::Unprotected,
                "no working hookgate entry was found for Claude Code".into(),
                fix,
            );
        }
        if let Some(pair) = self.working.windows(2).find(|pair| pair[0] == pair[1]) {
            let what = format!(
                "{} has duplicate entries, which slow every call",
                pair[0].0.display()
            );
            self.note(Grade::Warning, what, REINSTALL);
        }
        if is_project_only {
            let (grade, when) = if cwd == project {
                (
                    Grade::Warning,
                    "in a subdirectory or with `--setting-sources user`",
                )
            } else {
                (Grade::Unprotected, "here, in a subdirectory,")
            };
            self.note(
                grade,
                format!("a client started {when} skips the project's hooks"),
                "start it at the project's root, or also run `hookgate install`",
            );
        }
        let has = |events: &[&str]| {
            events
                .iter()
                .all(|event| self.events.iter().any(|known| known == event))
        };
        let (has_skills, has_stop, has_net) = (
            has(&["PreSkillShellCommand"]),
            has(&["Stop"]),
            has(&["PostToolUse", "PostToolUseFailure", "UserPromptSubmit"]),
        );
        if !has_skills {
            let what = "no entry sees the commands in a skill's text, so they run unjudged";
            self.note(Grade::Warning, what.into(), REINSTALL);
        }
        if !has_net {
            let what = "no entry follows a call or a message, so only the losses that hookgate \
                foresees can be undone";
            self.note(Grade::Warning, what.into(), REINSTALL);
        }
        if !has_stop {
            self.note(
                Grade::Warning,
                "there is no Stop entry, so unpushed commits go unreported".into(),
                REINSTALL,
            );
        }
    }

    /// Their entries are compared with those that `install` would write, and not run.
    fn other_agents(&mut self, project: &Path) -> Result<()> {
        let binary = std::env::current_exe()?;
        for adapter in Agent::all()
            .iter()
            .filter(|agent| **agent != Agent::Claude)
            .map(|agent| agent.adapter())
        {
            let mut is_installed = false;
            for (scope, name, wanted) in [
                (Scope::User, "user", Wanted::At(&binary)),
                (Scope::Project, "project", Wanted::OnPath),
            ] {
                let Ok(path) = adapter.settings_path(scope, project) else {
                    continue;
                };
                if !settings::has_hookgate(adapter, &path) {
                    continue;
                }
                is_installed = true;
                let [before, after] = settings::before_and_after(adapter, &path, wanted)?;
                let (grade, state) = if before == after {
                    (Grade::Ok, "are current")
                } else {
                    (Grade::Warning, "are out of date")
                };
                let fix = format!(
                    "run `hookgate install --agent {} --scope {name}`",
                    adapter.name
                );
                self.note(
                    grade,
                    format!(
                        "{}: the entries for {} {state}",
                        path.display(),
                        adapter.name
                    ),
                    &fix,
                );
            }
            if let Some(doubt) = unproven::doubt_about(adapter).filter(|_| is_installed) {
                self.note(Grade::Warning, doubt, unproven::HOW_TO_PROVE);
            }
            if !is_installed && adapter.user_folder().is_dir() {
                self.note(
                    Grade::Warning,
                    format!("{} is in use here without hookgate", adapter.name),
                    "run `hookgate install --agent all`",
                );
            }
        }
        Ok(())
    }

    fn launch_flags(&mut self) {
        for variable in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"]
            .into_iter()
            .filter(|name| dirs::from_env(name).is_some())
        {
            self.note(
                Grade::Unprotected,
                format!("{variable} is set, which starts the client without hooks"),
                "unset it",
            );
        }
        for file in [
            ".bashrc",
            ".zshrc",
            ".profile",
            ".bash_aliases",
            ".config/fish/config.fish",
        ]
        .map(|name| dirs::home().join(name))
        {
            let source = std::fs::read_to_string(&file).unwrap_or_default();
            let launches: Vec<_> = source
                .lines()
                .filter(|line| line.contains("claude") && !line.trim_start().starts_with('#'))
                .collect();
            for flag in ["--bare", "--safe-mode", "--setting-sources"]
                .into_iter()
                .filter(|flag| launches.iter().any(|line| line.contains(flag)))
            {
                self.note(
                    Grade::Warning,
                    format!(
                        "{} starts the client with {flag}, which can skip hooks",
                        file.display()
                    ),
                    "remove the flag",
                );
            }
        }
    }

    fn policy(&mut self, stack: &Stack) {
        for problem in &stack.broken {
            self.note(
                Grade::Unprotected,
                format!("part of a broken policy file is being ignored: {problem}"),
                "run `hookgate policy check`",
            );
        }
        if let Some(leniency) = Leniency::current(&stack.merged) {
            let fix = if matches!(leniency, Leniency::Observing) {
                "take it out after the trial"
            } else {
                "run `hookgate resume`"
            };
            self.note(
                Grade::Warning,
                format!("{}, so most guards only log", leniency.describe()),
                fix,
            );
        }
        if let Some(wanted) = stack.merged.unmet_version() {
            self.note(
                Grade::Warning,
                format!("the policy's min_version is {wanted}, and this binary is older"),
                "upgrade with install/install.sh",
            );
        }
        for name in Guard::ALL
            .iter()
            .filter(|guard| stack.merged.level(**guard) < Level::Ask)
            .map(|guard| guard.name())
        {
            self.note(
                Grade::Warning,
                format!("the policy does not enforce {name}"),
                "see `hookgate policy show`",
            );
        }
    }

    fn net(&mut self, project: &Path, stack: &Stack) {
        match super::net::report(project, &stack.merged) {
            Ok(net) => {
                for held in net.summary {
                    self.note(Grade::Ok, held, "");
                }
                for (what, fix) in net.warnings {
                    self.note(Grade::Warning, what, fix);
                }
            }
            Err(error) => self.note(
                Grade::Unprotected,
                format!("the net cannot record: {error:#}"),
                "until that is mended, nothing new can be undone",
            ),
        }
    }
}
