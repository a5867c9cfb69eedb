//! What a file's name says about it.

use std::path::Path;

use super::pattern::{any_of, covers};
use super::text::among;
use super::{World, text};

/// Installed or generated whole by a tool, wherever they stand.
const TOOL_OUTPUT: &str = "node_modules __pycache__ .venv .tox .nox .pytest_cache .mypy_cache \
    .ruff_cache .next .nuxt .svelte-kit .turbo .parcel-cache .gradle .nyc_output .dart_tool \
    .angular .vite .docusaurus htmlcov .ipynb_checkpoints bower_components .terraform .astro \
    .expo .hypothesis .eggs .stack-work .zig-cache .sass-cache .swc __pypackages__ .pixi";
/// Output by convention, unless git tracks them.
const USUAL_OUTPUT: &str = "dist build target out coverage venv obj _build .build .cache .output \
    Pods DerivedData playwright-report test-results storybook-static *.egg-info cmake-build-* \
    vendor _site site-packages dist-* *-dist build-* bazel-* zig-out generated __generated__ \
    .yarn .serverless .aws-sam cdk.out .vercel .netlify tmp .tmp temp cache .pnpm-store";
/// A tool has marked a directory that holds one of these as its own.
pub const OUTPUT_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
const LITTER: &str = "*.pyc *.pyo *.o *.class *.tsbuildinfo .DS_Store Thumbs.db .coverage \
    .eslintcache *.log *.swp .coverage.* coverage.xml lcov.info *.lcov *.so *.dylib *.a *.pid \
    *-shm next-env.d.ts";
const DATABASES: &str =
    "*.sqlite *.sqlite3 *.db *.db3 *.duckdb *.rdb *.mdb *.kdbx PG_VERSION ibdata1 WiredTiger";
const STATE: &str = "*.tfstate *.tfstate.backup *.tfvars";
const HOME_SETUP: &str = ".bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile \
    .zlogin .gitconfig .config/fish/config.fish .ssh/* .gnupg/* .aws/config \
    *Documents/*PowerShell/*[pP]rofile.ps1 .config/powershell/*[pP]rofile.ps1";
const TESTS: &str = "test tests __tests__ spec specs e2e testdata __snapshots__ test_*.py \
    *_test.* *_spec.rb *.test.* *.spec.* *Test.java *Tests.java *Test.kt *Test.php *Tests.cs \
    *Tests.swift conftest.py tests.rs tests.py";
const MANIFESTS: &str = "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml \
    yarn.lock bun.lock bun.lockb Cargo.toml Cargo.lock go.mod go.sum pyproject.toml \
    requirements*.txt Pipfile Pipfile.lock poetry.lock uv.lock setup.py setup.cfg Gemfile \
    Gemfile.lock composer.json composer.lock pom.xml build.gradle* *.csproj mix.exs";

pub fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

pub fn is_tool_output(path: &Path) -> bool {
    among(name_of(path), TOOL_OUTPUT)
}

pub fn is_output_dir(path: &Path) -> bool {
    is_tool_output(path) || any_of(USUAL_OUTPUT, name_of(path))
}

pub fn is_litter(path: &Path) -> bool {
    any_of(LITTER, name_of(path))
}

pub fn is_database(path: &Path) -> bool {
    let name = name_of(path);
    any_of(DATABASES, name) && !any_of("Thumbs.db test.* *_test.* *-test.* cache.*", name)
}

pub fn is_test_file(relative: &str) -> bool {
    TESTS
        .split_ascii_whitespace()
        .any(|pattern| covers(pattern, relative))
}

pub fn is_snapshot(relative: &str) -> bool {
    ["__snapshots__", "*.snap", "*-snapshots"]
        .iter()
        .any(|pattern| covers(pattern, relative))
}

pub fn is_manifest(relative: &str) -> bool {
    any_of(MANIFESTS, name_of(Path::new(relative)))
}

pub fn is_workflow(relative: &str) -> bool {
    ["/.github", "/.gitlab-ci.yml", "/.circleci"]
        .iter()
        .any(|pattern| covers(pattern, relative))
}

impl World {
    /// Whether `path` is of a kind that cannot be rebuilt. Whether git holds it is a separate question.
    pub fn looks_precious(&self, path: &Path) -> bool {
        let is_setup = |below| {
            any_of(HOME_SETUP, &text::from_os(below)) && !name_of(path).starts_with("known_hosts")
        };
        is_database(path)
            || any_of(STATE, name_of(path))
            || self.credential_kind(path).is_some()
            || path.strip_prefix(&self.home).is_ok_and(is_setup)
            || self.is_listed(&self.rules.precious, path)
    }
}
