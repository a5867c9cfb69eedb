//! Writes the workflows, and the prompts and schema that they use.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::world::text::quote;

const CLIENT_VERSION: &str = "2.1.358";
const PINS: [(&str, &str); 5] = [
    ("@ACTION@", "anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200"),
    ("@CHECKOUT@", "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1"),
    ("@UPLOAD@", "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0"),
    ("@DOWNLOAD@", "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1"),
    ("@APP_TOKEN@", "actions/create-github-app-token@bcd2ba49218906704ab6c1aa796996da409d3eb1 # v3.2.0"),
];
const SUPPORT: [(Kind, &str, &str); 6] = [
    (Kind::Review, "review.md", include_str!("templates/review.md")),
    (Kind::Review, "findings.schema.json", include_str!("templates/findings.schema.json")),
    (Kind::Fix, "fix.md", include_str!("templates/fix.md")),
    (Kind::NightlyTests, "nightly-tests.md", include_str!("templates/nightly-tests.md")),
    (Kind::Deploy, "deploy.md", include_str!("templates/deploy.md")),
    (Kind::Deploy, "preflight.sh", include_str!("templates/preflight.sh")),
];

/// A project's kind, by the file that marks it, and its commands.
struct Toolchain {
    marker: &'static str,
    setup: &'static str,
    test: &'static str,
    coverage: &'static str,
    fixers: &'static str,
}

const NODE: Toolchain = Toolchain {
    marker: "package.json",
    setup: "npm ci",
    test: "npm test",
    coverage: "npx --yes c8@10.1.3 --reporter=lcovonly --reports-dir \"$RUNNER_TEMP\" @TEST@ && mv \"$RUNNER_TEMP/lcov.info\" \"$RUNNER_TEMP/coverage\"",
    fixers: "Bash(npm run lint *),Bash(npm run format *),Bash(npm run typecheck *),Bash(npx eslint *),Bash(npx prettier *),Bash(npx tsc *)",
};
const OTHER: Toolchain = Toolchain {
    marker: "Makefile",
    setup: "true",
    test: "make test",
    coverage: "make coverage && mv lcov.info \"$RUNNER_TEMP/coverage\"",
    fixers: "Bash(make lint),Bash(make format)",
};
const PYTHON: Toolchain = Toolchain {
    marker: "pyproject.toml",
    setup: "pip install . pytest pytest-cov",
    test: "python -m pytest",
    coverage: "COVERAGE_FILE=\"$RUNNER_TEMP/data\" python -m pytest --cov --cov-report=\"xml:$RUNNER_TEMP/coverage\"",
    fixers: "Bash(ruff *),Bash(black *),Bash(mypy *)",
};
const TOOLCHAINS: [Toolchain; 9] = [
    Toolchain {
        marker: "Cargo.toml",
        setup: "cargo fetch",
        test: "cargo test",
        coverage: "cargo install --locked cargo-llvm-cov && cargo llvm-cov --lcov --output-path \"$RUNNER_TEMP/coverage\"",
        fixers: "Bash(cargo fmt *),Bash(cargo clippy *),Bash(cargo check *)",
    },
    Toolchain {
        marker: "pnpm-lock.yaml",
        setup: "corepack enable && pnpm install --frozen-lockfile",
        test: "pnpm test",
        ..NODE
    },
    Toolchain {
        marker: "yarn.lock",
        setup: "corepack enable && yarn install --frozen-lockfile",
        test: "yarn test",
        ..NODE
    },
    NODE,
    Toolchain {
        marker: "go.mod",
        setup: "go mod download",
        test: "go test ./...",
        coverage: "go test -coverprofile=\"$RUNNER_TEMP/go.out\" ./... && go run github.com/jandelgado/gcov2lcov@v1.1.1 -infile \"$RUNNER_TEMP/go.out\" -outfile \"$RUNNER_TEMP/coverage\"",
        fixers: "Bash(gofmt *),Bash(go vet *),Bash(go build *)",
    },
    Toolchain {
        marker: "uv.lock",
        setup: "pipx install uv && uv sync --locked",
        test: "uv run pytest",
        coverage: "COVERAGE_FILE=\"$RUNNER_TEMP/data\" uv run --with pytest-cov pytest --cov --cov-report=\"xml:$RUNNER_TEMP/coverage\"",
        ..PYTHON
    },
    PYTHON,
    Toolchain { marker: "requirements.txt", setup: "pip install -r requirements.txt pytest pytest-cov", ..PYTHON },
    OTHER,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Review,
    Fix,
    Interactive,
    NightlyTests,
    Plan,
    Deploy,
}

impl Kind {
    /// Its name, its workflow, and what the person must create for it.
    fn parts(self) -> (&'static str, &'static str, &'static [&'static str]) {
        const APP: &str = "a GitHub App with write access to contents and pull requests: the variable HOOKGATE_APP_CLIENT_ID, the secret \
            HOOKGATE_APP_PRIVATE_KEY, and its name as `app_name` under [ci] in .claude/hookgate.toml";
        match self {
            Kind::Review => (
                "review",
                include_str!("templates/review.yml"),
                &["a branch rule that requires the checks `review` and `publish`, to make the review blocking"],
            ),
            Kind::Fix => (
                "fix",
                include_str!("templates/fix.yml"),
                &[APP, "optionally the variable HOOKGATE_UPDATE_SNAPSHOTS=true, for Playwright snapshots"],
            ),
            Kind::Interactive => ("interactive", include_str!("templates/interactive.yml"), &[]),
            Kind::NightlyTests => ("nightly-tests", include_str!("templates/nightly-tests.yml"), &[APP]),
            Kind::Plan => (
                "plan",
                include_str!("templates/plan.yml"),
                &[APP, "the environment `plan-approval`, with required reviewers"],
            ),
            Kind::Deploy => (
                "deploy",
                include_str!("templates/deploy.yml"),
                &[
                    "allowlists for service, environment, branch and tag under [ci.deploy] in .claude/hookgate.toml",
                    "an environment with required reviewers and the secret DEPLOY_TOKEN, for each allowed environment",
                    "the script .github/hookgate/deploy.sh",
                ],
            ),
        }
    }
}

pub(super) fn support_file(name: &str) -> &'static str {
    SUPPORT.iter().find(|(_, known, _)| *known == name).map_or("", |(.., content)| content)
}

#[derive(clap::Args)]
pub struct Init {
    /// [default: review fix interactive]
    #[arg(value_enum)]
    kinds: Vec<Kind>,
    /// Where workflows get hookgate: an archive with its SHA-256, or a git URL with a commit
    #[arg(long, value_name = "URL#PIN")]
    hookgate_from: Option<String>,
    /// In place of the detected test command
    #[arg(long, value_name = "COMMAND")]
    test_command: Option<String>,
    /// Overwrite existing files
    #[arg(long)]
    force: bool,
}

impl Init {
    pub fn run(self) -> Result<u8> {
        let repo = super::current_repo()?;
        let kinds = if self.kinds.is_empty() { &[Kind::Review, Kind::Fix, Kind::Interactive] } else { &self.kinds[..] };
        let detected = TOOLCHAINS.iter().find(|toolchain| repo.root.join(toolchain.marker).exists());
        let toolchain = detected.unwrap_or(&OTHER);
        let test = self.test_command.as_deref().unwrap_or(toolchain.test);
        let current = || Some(repo.symbolic("HEAD")?.trim_start_matches("refs/heads/").to_owned());
        let usual = || ["main", "master"].into_iter().find(|name| repo.commit_of(name).is_some()).map(str::to_owned);
        let branch = repo.default_branch("origin").or_else(usual).or_else(current).unwrap_or_else(|| "main".into());
        let (watched, source) = (watched_workflows(&repo.root), self.source()?);
        for given in [test, &branch, &source, &watched] {
            ensure!(
                !given.contains("${{") && !given.contains(char::is_control),
                "`{}` cannot be written into a workflow as plain text",
                given.escape_debug()
            );
        }
        let yaml = |text: &str| serde_json::Value::from(text).to_string();
        let values = [
            ("@PUBLISH_TOKEN@", include_str!("templates/app-token.step").trim_end().to_owned()),
            ("@INSTALL_CLIENT@", include_str!("templates/client.step").trim_end().to_owned()),
            ("@CLAUDE@", include_str!("templates/claude.step").trim_end().to_owned()),
            ("@CLIENT_VERSION@", CLIENT_VERSION.to_owned()),
            ("@SETUP@", yaml(toolchain.setup)),
            ("@COVERAGE@", yaml(&toolchain.coverage.replace("@TEST@", test))),
            ("@FIXERS@", toolchain.fixers.to_owned()),
            ("@TEST@", yaml(test)),
            ("@BRANCH@", yaml(&branch)),
            ("@WATCHED@", watched),
            ("@INSTALL_HOOKGATE@", install_step(&source)?),
        ];
        let fill = |template: &str| {
            let values = values.iter().map(|(mark, value)| (*mark, value.as_str()));
            values.chain(PINS).fold(template.to_owned(), |workflow, (mark, value)| workflow.replace(mark, value))
        };
        let mut files: Vec<_> = kinds
            .iter()
            .map(|kind| (format!(".github/workflows/hookgate-{}.yml", kind.parts().0), fill(kind.parts().1)))
            .collect();
        files.extend(
            SUPPORT
                .iter()
                .filter(|(kind, ..)| kinds.contains(kind))
                .map(|(_, name, content)| (format!(".github/hookgate/{name}"), content.to_string())),
        );
        if let Some((path, _)) = files.iter().find(|(path, _)| !self.force && repo.root.join(path).exists()) {
            bail!("{path} exists, so nothing was written; --force overwrites it");
        }
        for (path, content) in &files {
            crate::state::write_atomically(&repo.root.join(path), content.as_bytes(), 0o644)
                .with_context(|| format!("cannot write {path}"))?;
            println!("wrote {path}");
        }
        let mut needs = vec!["the secret ANTHROPIC_API_KEY"];
        for need in kinds.iter().flat_map(|kind| kind.parts().2) {
            needs.extend((!needs.contains(need)).then_some(need));
        }
        needs.extend(
            (detected.is_none() && self.test_command.is_none())
                .then_some("a test command: none was detected, so the workflows run `make test`"),
        );
        println!(
            "Default branch: {branch}. Test command: {test}.\nYou must still create:\n  - {}",
            needs.join("\n  - ")
        );
        Ok(0)
    }

    fn source(&self) -> Result<String> {
        const QUESTION: &str = "hookgate has no public release, so give --hookgate-from URL#PIN: an archive with its SHA-256, or a git URL with a commit";
        if let Some(source) = &self.hookgate_from {
            return Ok(source.clone());
        }
        ensure!(std::io::IsTerminal::is_terminal(&std::io::stdin()), QUESTION);
        eprint!("{QUESTION}\nURL#PIN: ");
        Ok(std::io::stdin().lines().next().transpose()?.unwrap_or_default().trim().to_owned())
    }
}

fn install_step(source: &str) -> Result<String> {
    let (url, pin) = source
        .rsplit_once('#')
        .filter(|(url, pin)| url.contains("://") && pin.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .unwrap_or_default();
    let is_archive = url.ends_with(".tar.gz") || url.ends_with(".tgz");
    let template = match pin.len() {
        64 if is_archive => include_str!("templates/archive.step"),
        40 | 64 if !is_archive => include_str!("templates/cargo.step"),
        _ => bail!("--hookgate-from takes a .tar.gz URL, `#` and its SHA-256, or a git URL, `#` and a full commit id"),
    };
    Ok(template.trim_end().replace("@PIN@", pin).replace("@URL@", &quote(url)))
}

/// The names of the project's own workflows that run on pull requests, as a YAML list.
fn watched_workflows(root: &Path) -> String {
    let files = super::lint::workflow_files(&root.join(".github/workflows")).unwrap_or_default();
    let workflows = files.iter().filter_map(|file| super::lint::Node::parse(&std::fs::read_to_string(file).ok()?).ok());
    let names = workflows
        .filter(|workflow| workflow["on"].keys().contains(&"pull_request"))
        .map(|workflow| workflow["name"].text().to_owned());
    let names: Vec<_> = names.filter(|name| !name.is_empty() && !name.starts_with("hookgate")).collect();
    serde_json::json!(if names.is_empty() { vec!["CI".into()] } else { names }).to_string()
}
