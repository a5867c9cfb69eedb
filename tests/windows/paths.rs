//! Windows' spellings of a path, and its places.

use serde_json::json;

use crate::machine::Machine;

#[test]
fn every_spelling_reaches_the_same_folder() {
    Machine::new().tells_apart(
        "PowerShell",
        &[
            (
                r"Remove-Item -Recurse @HOME@\Documents",
                r"Remove-Item -Recurse @HOME@\work\app\dist",
            ),
            (
                r"rm -r -fo '\\?\@HOME@\work\app\notes'",
                r"rm -r -fo '\\?\@HOME@\work\app\dist'",
            ),
            (r"rd -r ..\APP\Notes", r"rd -r ..\APP\Dist"),
            (r"rd -r 'notes. '", r"rd -r 'dist. '"),
            (
                r"rm -r $env:userprofile\Documents",
                r"rm -r $env:TEMP\build",
            ),
            (r"rm -r NOTE*", r"rm -r DIS*"),
            (
                r"cmd /c rd /s /q %USERPROFILE%\Documents",
                r"cmd /c rd /s /q %TEMP%\build",
            ),
            (r"git clean -fd", r"git status > nul"),
        ],
    );
}

#[test]
fn git_bash_has_its_own_spellings() {
    Machine::new().tells_apart(
        "Bash",
        &[
            (
                "rm -rf @BASH_HOME@/Documents",
                "rm -rf @BASH_HOME@/work/app/dist",
            ),
            (
                r"rm -rf '@HOME@\work\app\notes'",
                r"rm -rf '@HOME@\work\app\dist'",
            ),
            (
                r#"rm -rf "$USERPROFILE/Documents""#,
                r#"rm -rf "$TEMP/build""#,
            ),
            ("rm -rf ~/documents", "rm -rf /tmp/build"),
            ("cmd //c rd //s //q notes", "cmd //c rd //s //q dist"),
        ],
    );
}

#[test]
fn the_profile_holds_credentials() {
    let machine = Machine::new();
    machine.tells_apart(
        "PowerShell",
        &[
            (
                r#"cat "$env:APPDATA\GitHub CLI\hosts.yml""#,
                r"cat $env:LOCALAPPDATA\Editor\settings.json",
            ),
            ("type .ENV", r"type SRC\app.js"),
        ],
    );
    let read = json!({ "file_path": machine.spell(r"@HOME@\work\app\.env") });
    let answer = machine.event("PreToolUse", "Read", read);
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
}
