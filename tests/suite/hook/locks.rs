//! What a lock in the user's policy keeps a project from doing.

use crate::support::*;

const USER: &str = "~/.config/hookgate/policy.toml";

#[test]
fn a_lock_holds_against_every_way_of_loosening() {
    let sandbox = Sandbox::dirty();
    sandbox.write(USER, "locked = [\"dangerous-rm\"]");
    for policy in [
        "[guards]\ndangerous-rm = \"off\"",
        "[paths]\ndisposable = [\"notes\"]",
        "[[exemptions]]\nrule = \"dangerous-rm\"\npath = \"notes\"",
    ] {
        sandbox.policy(policy);
        sandbox.refuses("dangerous-rm/uncommitted", "rm -rf notes");
        sandbox
            .run("policy check")
            .stdout(contains("locks dangerous-rm"));
    }
}

#[test]
fn an_exception_takes_nothing_from_a_locked_list() {
    let sandbox = Sandbox::clean();
    for (guard, list, path, command) in [
        ("dangerous-rm", "protected", "db", "rm db/seed.sql"),
        ("dangerous-rm", "add_only", "db", "rm db/seed.sql"),
        ("dangerous-rm", "precious", "debug.log", "rm debug.log"),
        ("secrets", "secret", "db", "cat db/seed.sql"),
    ] {
        for exceptions in [
            format!("'!{path}'"),
            "'!db/seed.sql', '!*.log'".into(),
            "'!*'".into(),
        ] {
            sandbox.policy(&format!("paths.{list} = [{exceptions}]"));
            sandbox.write(USER, format!("paths.{list} = ['{path}']"));
            sandbox.allows(command);
            sandbox.write(
                USER,
                format!("locked = ['{guard}']\npaths.{list} = ['{path}']"),
            );
            sandbox.some_guard_refuses(command);
            let said = contains("takes nothing from").and(contains("sound").not());
            sandbox.run("policy check").stdout(said);
        }
    }
}

#[test]
fn a_projects_exception_to_its_own_list_holds_under_a_lock() {
    let sandbox = Sandbox::clean();
    sandbox.write(USER, "locked = ['dangerous-rm']\npaths.protected = ['db']");
    sandbox.policy("paths.protected = ['src', '!src/app.py']");
    sandbox.allows("rm src/app.py");
    sandbox.refuses("dangerous-rm/protected", "rm src/config.py");
    sandbox
        .run("policy check")
        .success()
        .stdout(contains("sound"));
}

#[test]
fn no_other_key_gets_around_a_lock() {
    let sandbox = Sandbox::dirty();
    for (user, project, command) in [
        (
            "locked = ['dangerous-rm']\npaths.protected = ['db']",
            "paths.protected = ['a{']",
            "rm db/seed.sql",
        ),
        (
            "locked = ['ddl']",
            "paths.disposable = ['data']",
            "sqlite3 data/app.sqlite3 'DROP TABLE users'",
        ),
        (
            "locked = ['ddl']",
            "guards.self-protection = 'off'",
            "rm ~/.config/hookgate/policy.toml",
        ),
        (
            "locked = ['secrets']",
            "exemptions = [{ rule = 'self-protection', command = 'tee' }]",
            "tee -a ~/.config/hookgate/policy.toml",
        ),
        (
            "locked = ['dangerous-rm']",
            "programs.'wipe.sh' = { launcher = true, does = 'read' }",
            "scripts/wipe.sh",
        ),
        (
            "locked = ['profile']\nprofiles.interactive.deny = ['db']",
            "profiles.interactive.deny = ['!db']",
            "rm db/seed.sql",
        ),
    ] {
        sandbox.write(USER, user);
        sandbox.policy(project);
        sandbox.some_guard_refuses(command);
    }
}

#[test]
fn git_does_not_bring_back_an_earlier_policy() {
    let sandbox = Sandbox::clean();
    for level in ["off", "block"] {
        sandbox.policy(&format!("guards.ddl = '{level}'"));
        sandbox.sh("git add -f .claude; git commit -qm Policy");
    }
    sandbox.sh("echo a > a; git add a; git commit -qm A");
    for command in [
        "git revert --no-edit HEAD~1",
        "git revert HEAD~2..",
        "git reset --hard HEAD~2",
        "git reset --keep HEAD~2",
        "git reset HEAD~2 && git checkout .",
        "git checkout -B feature/login HEAD~2",
        "git rebase --onto HEAD~2 HEAD~1",
    ] {
        assert!(
            sandbox.blocks(command).contains("self-protection"),
            "{command}"
        );
    }
    sandbox.allows("git revert HEAD; git reset --hard HEAD~1");
    sandbox.allows("git reset HEAD~2");
    sandbox.allows("git rebase --onto HEAD~1 HEAD; git checkout -B feature/login HEAD~1");
}

#[test]
fn an_uncommitted_policy_is_not_left_in_a_stash() {
    let sandbox = Sandbox::dirty();
    sandbox.policy("guards.ddl = 'warn'");
    sandbox.allows("git stash");
    assert!(sandbox.blocks("git stash -u").contains("self-protection"));
    sandbox.sh("git add -f .claude; git commit -qm Policy -- .claude");
    sandbox.allows("git stash -u");
    sandbox.policy("guards.ddl = 'block'");
    assert!(sandbox.blocks("git stash").contains("self-protection"));
    sandbox.allows("git stash && npm test; git stash pop");
    sandbox.allows("git stash -- . ':!.claude'");
}

#[test]
fn a_linked_file_is_what_its_link_is_called() {
    let sandbox = Sandbox::clean();
    sandbox.write("~/dotfiles/zshrc", "alias a=b\n");
    sandbox.write("~/shared/settings", "API_KEY=Zq8r4LmW2xTn7VbK\n");
    sandbox.sh("ln -sf ~/dotfiles/zshrc ~/.zshrc; ln -sf ~/shared/settings .env");
    sandbox.refuses("dangerous-rm/precious", "echo a > ~/.zshrc");
    sandbox.refuses(
        "self-protection/settings",
        "echo 'export CLAUDE_CODE_SIMPLE=1' >> ~/.zshrc",
    );
    sandbox.allows("echo 'alias c=d' >> ~/.zshrc");
    assert!(sandbox.blocks("cat .env").contains("secrets/reveal"));
    sandbox.allows("cut -d= -f1 .env");
}
