//! The generated set-up on small real projects. In each, `add` is tested and `untested` is not.

use crate::support::*;

const PYTHON: [(&str, &str); 4] = [
    ("src/calc/__init__.py", ""),
    ("src/calc/add.py", "def add(a, b):\n    return a + b\n"),
    ("src/calc/untested.py", "def half(a):\n    return a / 2\n"),
    (
        "tests/test_add.py",
        "from calc.add import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
    ),
];
const PYPROJECT: &str = "[project]\nname = \"calc\"\nversion = \"1\"\n[dependency-groups]\ndev = \
    [\"pytest\"]\n[build-system]\nrequires = [\"setuptools\"]\nbuild-backend = \
    \"setuptools.build_meta\"\n";
const VITEST: [(&str, &str); 5] = [
    (".gitignore", "node_modules\n"),
    (
        "package.json",
        r#"{"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "2.1.9"}}"#,
    ),
    ("src/add.js", "export const add = (a, b) => a + b;\n"),
    (
        "src/untested.js",
        "export function half(a) {\n  return a / 2;\n}\n",
    ),
    (
        "src/add.test.js",
        "import { expect, test } from 'vitest';\nimport { add } from './add.js';\ntest('add', () \
            => expect(add(2, 3)).toBe(5));\n",
    ),
];

/// Sets the project up as a workflow would, and returns a script that starts a later step.
fn set_up(files: &[(&str, &str)], lock: &str) -> (Sandbox, String) {
    let mut sandbox = Sandbox::new();
    let reaches_registries = |name: &str| {
        name.contains("CERT") || name.contains("_CA_") || name.to_uppercase().ends_with("_PROXY")
    };
    sandbox
        .env
        .extend(std::env::vars().filter(|(name, _)| reaches_registries(name)));
    for (variable, folder) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")] {
        sandbox.set_env(
            variable,
            std::env::var_os(variable).unwrap_or(std::env::home_dir().unwrap().join(folder).into()),
        );
    }
    for (variable, name) in [
        ("RUNNER_TEMP", "temp"),
        ("GITHUB_PATH", "path"),
        ("GITHUB_ENV", "env"),
        ("GITHUB_EVENT_PATH", "event.json"),
    ] {
        sandbox.set_env(variable, sandbox.home.join(name));
    }
    for (name, content) in files {
        sandbox.write(name, content);
    }
    sandbox.put_on_path(BINARY, "hookgate");
    sandbox.sh(&format!(
        "mkdir ~/temp; touch ~/path ~/env; echo {{}} > ~/event.json; git init -q; {lock}
        hookgate ci init nightly-tests --hookgate-from https://example.com/h.tar.gz#{}; git add -A; git commit -qm Start
        sh .github/hookgate/project.sh setup",
        "a".repeat(64)
    ));
    (
        sandbox,
        "for dir in $(cat ~/path); do PATH=$dir:$PATH; done; set -a; . ~/env; set +a;".into(),
    )
}

fn tests_see_the_checkout(sandbox: &Sandbox, step: &str) {
    let workflow = hookgate::ci::lint::Node::parse(
        &sandbox.read(".github/workflows/hookgate-nightly-tests.yml"),
    )
    .unwrap();
    let test = workflow["env"]["TEST_COMMAND"].text();
    sandbox.sh(&format!("{step} hookgate ci baseline"));
    sandbox.sh(&format!("{step} {test}; hookgate ci baseline --check"));
    sandbox.sh(&format!(
        "{step} git grep -l 'a + b' | xargs sed -i 's/a + b/a * b/'; if {test}; then exit 1; fi"
    ));
}

fn check(files: &[(&str, &str)], lock: &str) {
    let (sandbox, step) = set_up(files, lock);
    sandbox.sh(&format!(
        "{step} sh .github/hookgate/project.sh coverage; hookgate ci prepare \
        nightly-tests --coverage ~/temp/coverage"
    ));
    assert!(sandbox.read("~/temp/hookgate/prompt.md").contains("a / 2"));
    tests_see_the_checkout(&sandbox, &step);
}

#[test]
#[ignore = "needs Python and its registry"]
fn pip_with_a_src_layout() {
    check(
        &[&PYTHON[..], &[("pyproject.toml", PYPROJECT)]].concat(),
        "true",
    );
}

#[test]
#[ignore = "needs Python and its registry"]
fn pip_with_only_tool_settings() {
    let settings = "[tool.pytest.ini_options]\npythonpath = [\"src\"]\n[tool.ruff]\n";
    let (sandbox, step) = set_up(
        &[&PYTHON[..], &[("pyproject.toml", settings)]].concat(),
        "true",
    );
    assert!(sandbox.exists("~/temp/venv/bin/ruff"));
    tests_see_the_checkout(&sandbox, &step);
}

#[test]
#[ignore = "needs uv and its registry"]
fn uv() {
    check(
        &[&PYTHON[..], &[("pyproject.toml", PYPROJECT)]].concat(),
        "uv lock -q",
    );
}

#[test]
#[ignore = "needs npm and its registry"]
fn npm_with_vitest() {
    check(&VITEST, "npm install --silent --package-lock-only");
}

#[test]
#[ignore = "needs pnpm and its registry"]
fn pnpm() {
    let allows_builds = ("pnpm-workspace.yaml", "dangerouslyAllowAllBuilds: true\n");
    check(
        &[&VITEST[..], &[allows_builds]].concat(),
        "pnpm install --silent --lockfile-only",
    );
}

#[test]
#[ignore = "needs Go"]
fn go() {
    let files = [
        ("go.mod", "module example.com/calc\n\ngo 1.21\n"),
        (
            "add.go",
            "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
        ),
        (
            "half/untested.go",
            "package half\n\nfunc Half(a int) int { return a / 2 }\n",
        ),
        (
            "add_test.go",
            "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) \
                != 5 {\n\t\tt.Fail()\n\t}\n}\n",
        ),
    ];
    check(&files, "true");
}

#[test]
#[ignore = "needs Rust"]
fn a_rust_library() {
    let files = [
        (".gitignore", "target\n"),
        (
            "Cargo.toml",
            "[package]\nname = \"calc\"\nedition = \"2021\"\n",
        ),
        (
            "src/lib.rs",
            "pub fn add(a: u8, b: u8) -> u8 { a + b }\n#[test]\nfn adds() { assert_eq!(add(2, \
                3), 5); }\n",
        ),
    ];
    // The toolchain is this machine's, which the test must not change.
    let (sandbox, step) = set_up(&files, "ln -s /bin/true ~/.local/bin/rustup");
    tests_see_the_checkout(&sandbox, &step);
}
