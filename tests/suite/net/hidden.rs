//! Work that `git status` does not show.

use super::{play_unknown, prompt};
use crate::support::*;

const SUBMODULE: &str = "git -C ../other commit -qam Work; git submodule add -q ../../work/other \
    vendor/other; git commit -qm Vendor";

#[test]
fn a_concealed_edit_is_guarded_and_held() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let sandbox = Sandbox::clean();
        sandbox.sh(&format!(
            "git update-index {flag} src/config.py; echo 'mine = 1' > src/config.py"
        ));
        sandbox.start_session();
        assert!(
            sandbox.blocks("rm -rf src").contains("src/config.py"),
            "{flag}"
        );
        prompt(&sandbox);
        play_unknown(&sandbox, "rm -r src");
        sandbox.run("undo").success();
        assert_eq!(sandbox.read("src/config.py"), "mine = 1\n");
    }
}

#[test]
fn a_submodules_edit_is_guarded_when_git_recurses_and_is_held() {
    let sandbox = Sandbox::clean();
    sandbox.sh(&format!(
        "{SUBMODULE}; echo 'my own work' > vendor/other/main.go"
    ));
    sandbox.start_session();
    sandbox.allows("git reset --hard");
    sandbox.refuses(
        "destructive-git/discard",
        "git reset --hard --recurse-submodules",
    );
    sandbox.sh("git config submodule.recurse true");
    sandbox.refuses("destructive-git/discard", "git reset --hard");
    prompt(&sandbox);
    play_unknown(&sandbox, "git reset -q --hard");
    sandbox.run("undo").success();
    assert_eq!(sandbox.read("vendor/other/main.go"), "my own work\n");
}

#[test]
fn a_nested_repository_may_go_once_it_is_pushed() {
    let sandbox = Sandbox::clean();
    sandbox.sh(
        "echo fork >> .git/info/exclude; git clone -q ~/remotes/app.git fork; git -C fork \
        commit -q --allow-empty -m Mine",
    );
    sandbox.start_session();
    assert!(
        sandbox
            .blocks("rm -rf fork")
            .contains("dangerous-rm/history")
    );
    sandbox.sh("git -C fork push -q");
    sandbox.allows("rm -rf fork");
}

#[test]
fn a_home_that_ignores_everything_does_not_make_a_project_worthless() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q ~; echo '*' > ~/.gitignore; mkdir src; echo work > src/app.py");
    sandbox.start_session();
    sandbox.refuses("dangerous-rm/uncommitted", "rm -rf src");
}

#[test]
fn a_corrupt_index_hides_nothing_and_may_go() {
    let sandbox = Sandbox::dirty();
    sandbox.write(".git/index", "garbage");
    sandbox.refuses("dangerous-rm/uncommitted", "rm -rf notes");
    sandbox.allows("rm .git/index");
}

#[test]
fn a_touched_file_under_a_clean_filter_is_no_change() {
    let sandbox = Sandbox::clean();
    sandbox.sh(
        "git config filter.crypt.clean 'tr a-z b-za'; git config filter.crypt.smudge 'tr b-za a-z'",
    );
    sandbox
        .sh("echo 'vault/* filter=crypt' > .gitattributes; mkdir vault; echo plain > vault/text");
    sandbox.commit("Encrypt");
    sandbox.sh("touch -t 203001010000 vault/text");
    sandbox.allows("git reset --hard");
    sandbox.write("vault/text", "edited by hand\n");
    sandbox.refuses("destructive-git/discard", "git reset --hard");
}
