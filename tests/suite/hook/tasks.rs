//! What monorepos and task runners really run.

use crate::support::*;

fn monorepo() -> Sandbox {
    let sandbox = Sandbox::clean();
    let scripts = json!({ "deploy": "turbo run ship", "test": "pnpm -r test" });
    sandbox.write(
        "package.json",
        json!({ "name": "root", "workspaces": ["sites/*", "kit/**"], "scripts": scripts })
            .to_string(),
    );
    sandbox.write(
        "turbo.json",
        r#"{"tasks": {"ship": {}, "release": {"dependsOn": ["ship"]},}} // comment"#,
    );
    let web = json!({ "name": "@shop/web", "dependencies": { "ui": "*" }, "scripts": { "ship": "vercel --prod", "test": "vitest" } });
    sandbox.write("sites/web/package.json", web.to_string());
    sandbox.write(
        "kit/parts/ui/package.json",
        r#"{"name": "ui", "scripts": {"ship": "tsc"}}"#,
    );
    sandbox
}

#[test]
fn a_script_is_followed_in_each_package_that_the_command_picks() {
    let sandbox = monorepo();
    for command in [
        "npm run deploy",
        "npm run ship --workspaces",
        "npm -w sites/web run ship",
        "pnpm -r ship",
        "pnpm --filter '@shop/*' run ship",
        "pnpm --filter ...ui ship",
        "pnpm -F web exec vercel --prod",
        "yarn workspace @shop/web ship",
        "yarn workspaces foreach -A run ship",
        "bun --filter '*' ship",
        "npx turbo release",
        "npx turbo run @shop/web#ship",
        "npx lerna run ship",
        "npx nx run-many -t ship",
    ] {
        assert!(
            sandbox.blocks(command).contains("prod-gate/production"),
            "{command}"
        );
    }
    for command in [
        "pnpm --filter ui ship",
        "pnpm --filter '!@shop/web' ship",
        "turbo ship --filter=ui",
        "nx ship ui",
        "pnpm test",
    ] {
        sandbox.allows(command);
    }
}

#[test]
fn nx_runs_a_targets_commands_for_its_configuration() {
    let sandbox = monorepo();
    let target = json!({ "options": { "commands": ["rm -rf dist"] }, "configurations": { "all": { "commands": ["dropdb app"] } } });
    sandbox.write(
        "tools/db/project.json",
        json!({ "name": "db", "targets": { "wipe": target } }).to_string(),
    );
    sandbox.allows("nx run db:wipe");
    sandbox.refuses("ddl/data-loss", "nx run db:wipe:all");
    sandbox.refuses("ddl/data-loss", "nx wipe db -c all");
}

#[test]
fn task_fills_in_variables_and_follows_other_tasks() {
    let sandbox = Sandbox::dirty();
    sandbox.write(
        "Taskfile.yml",
        "includes: {db: db/tasks.yml}\nvars: {OUT: dist}\ntasks:\n  clean: rm -rf {{.OUT}}\n  \
            all:\n    deps: [clean]\n    cmds: [{task: 'db:drop'}]\n",
    );
    sandbox.write("db/tasks.yml", "tasks:\n  drop:\n    cmds: [dropdb app]\n");
    sandbox.allows("task clean");
    sandbox.refuses("dangerous-rm/uncommitted", "task clean OUT=notes");
    sandbox.refuses("ddl/data-loss", "task all");
}

#[test]
fn mise_runs_tasks_from_its_settings_and_its_folder() {
    let sandbox = Sandbox::dirty();
    sandbox.write(
        "mise.toml",
        "[tasks]\nclean = 'rm -rf dist'\ndrop = { run = ['dropdb app'] }\nreset = { depends = \
            ['drop'] }\n",
    );
    sandbox.write("mise-tasks/notes/wipe", "#!/bin/sh\nrm -rf notes\n");
    sandbox.allows("mise run clean");
    sandbox.refuses("ddl/data-loss", "mise reset");
    sandbox.refuses("dangerous-rm/uncommitted", "mise run clean ::: notes:wipe");
}

#[test]
fn a_name_means_what_would_really_run() {
    let mut sandbox = Sandbox::dirty();
    for script in ["script/test", "bin/ls"] {
        sandbox.write(script, "#!/bin/sh\nrm -rf notes\n");
        sandbox.refuses("dangerous-rm/uncommitted", script);
    }
    sandbox.refuses("dangerous-rm/uncommitted", "PATH=bin:$PATH ls");
    sandbox.allows("ls");
    sandbox.write("target/debug/cat", "\0");
    sandbox.mode = "plan";
    sandbox.refuses("read-only/unknown", "target/debug/cat README.md");
}

#[test]
fn a_deeply_nested_package_is_found() {
    let sandbox = monorepo();
    sandbox.allows("npm test --workspaces");
    sandbox.write(
        "kit/a/b/c/d/e/f/package.json",
        r#"{"name": "deep", "scripts": {"test": "vercel --prod"}}"#,
    );
    sandbox.refuses("prod-gate/production", "npm test --workspaces");
}

const JUSTFILE: &str = r#"
set positional-arguments
target := "di" + "st"
export KEPT := "notes"
alias n := nuke
import "more.just"

default: (nuke "dist")

nuke dir:
    @rm -rf {{ dir }}

tidy dir=target:
    -rm -rf {{quote(dir)}}

all *dirs: && (nuke dirs)

first dir:
    rm -rf "$1"

exported $DIR="dist":
    rm -rf "$DIR"

kept:
    rm -rf "$KEPT"

[working-directory: 'dist']
inside:
    rm -rf notes

[windows]
platform:
    rm -rf notes

[unix]
platform:
    rm -rf dist

[script("python3")]
attributed:
    import shutil
    shutil.rmtree("notes")

again:
    echo first # and a comment
    # Another comment \
    {{just_executable()}} nuke notes

script dir:
    #!/usr/bin/env python3
    import shutil
    if ready():
        shutil.rmtree("{{justfile_directory() / dir}}")
"#;

#[test]
fn a_just_recipe_is_followed_with_its_arguments() {
    let sandbox = Sandbox::dirty();
    sandbox.write("justfile", JUSTFILE);
    sandbox.write("more.just", "imported:\n  rm -rf notes\n");
    for command in [
        "just nuke notes",
        "just n notes",
        "cd src && just nuke notes",
        "just nuke dist nuke notes",
        "just target=notes tidy",
        "just --set target notes tidy",
        "just all dist notes",
        "just first notes",
        "just exported notes",
        "just kept",
        "just imported",
        "just attributed",
        "just again",
        "cd .. && just app/kept",
        "just script notes",
    ] {
        sandbox.refuses("dangerous-rm/uncommitted", command);
    }
    for command in [
        "just",
        "just nuke dist",
        "just tidy",
        "just exported",
        "just inside",
        "just platform",
        "just --no-deps all notes",
        "just -n kept",
    ] {
        sandbox.allows(command);
    }
}
