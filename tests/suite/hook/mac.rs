//! A Mac's ways, with the platform as a value.

use crate::support::*;

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

fn on_a_mac() -> Sandbox {
    let mut sandbox = Sandbox::dirty();
    sandbox.set_env("HOOKGATE_TEST_MAC", "1");
    sandbox.set_env("SHELL", "/bin/zsh");
    sandbox
}

#[test]
fn a_name_counts_in_any_case_and_in_either_form_of_unicode() {
    let sandbox = on_a_mac();
    sandbox.write(&format!("{DECOMPOSED}/menu.md"), "Unsaved.\n");
    sandbox.write(&format!("{DECOMPOSED}-ideas.md"), "Unsaved.\n");
    sandbox.start_session();
    for target in [
        "NOTES",
        COMPOSED,
        DECOMPOSED,
        "CAF\u{c9}",
        "caf\u{e9}-*",
        "*/../Notes",
    ] {
        sandbox.some_guard_refuses(&format!("rm -rf {target}"));
    }
    sandbox.refuses("dangerous-rm/git-dir", "rm -rf .GIT");
    sandbox.refuses("destructive-git/discard", "Git reset --hard");
    sandbox.allows("rm -rf cafe DIST");
}

#[test]
fn cp_takes_a_folder_with_a_slash_for_its_contents() {
    let [mac, linux] = [on_a_mac(), Sandbox::dirty()];
    for sandbox in [&mac, &linux] {
        sandbox.write("../template/.env", "A=1\n");
    }
    mac.refuses("dangerous-rm/precious", "cp -R ../template/ .");
    mac.allows("cp -R ../template .; gcp -R ../template/ .");
    linux.allows("cp -R ../template/ .");
}

#[test]
fn tokens_below_the_library_are_credentials() {
    let sandbox = on_a_mac();
    let token = r#"{"token": "q8w2z5n4k3v9x1m7"}"#;
    for file in [
        "Application Support/com.vercel.cli/auth.json",
        "Preferences/netlify/config.json",
        "Keychains/login.keychain-db",
    ] {
        sandbox.write(&format!("~/Library/{file}"), token);
        sandbox.refuses("secrets/", &format!("F=\"$HOME/Library/{file}\"; cat $F"));
    }
    sandbox.write(
        "~/Library/Application Support/Code/User/settings.json",
        "{}",
    );
    sandbox.allows("cat ~/Library/Application\\ Support/Code/User/settings.json");
}
