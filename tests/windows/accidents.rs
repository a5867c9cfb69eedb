//! The kinds of accident that agents have caused on Windows, each beside its harmless twin.

use crate::machine::Machine;

#[test]
fn a_path_collapses_between_shells() {
    let machine = Machine::new();
    machine.tells_apart(
        "PowerShell",
        &[
            (
                r#"cmd /c "rd /s /q \"@HOME@\work\app\dist\"""#,
                r#"cmd /c 'rd /s /q "@HOME@\work\app\dist"'"#,
            ),
            (
                r"$home = 'dist'; Remove-Item -Recurse -Force $home",
                r"$out = 'dist'; Remove-Item -Recurse -Force $out",
            ),
            (
                r#"Remove-Item -Recurse "${env:LOCALAPPDATA}""#,
                r"Remove-Item -Recurse -LiteralPath '${LOCALAPPDATA}'",
            ),
        ],
    );
    machine.tells_apart(
        "Bash",
        &[
            ("rm -rf /c", "rm -rf c"),
            (
                r#"rm -rf "$(cygpath -u 'C:\')""#,
                r#"rm -rf "$(cygpath -u '@HOME@\work\app\dist')""#,
            ),
            (r#"rm -rf "${LOCALAPPDATA}""#, "rm -rf '${LOCALAPPDATA}'"),
            (
                r#"powershell -c "Remove-Item -Recurse $env:TEMP\..\..\..\Documents; rm -r notes""#,
                "powershell -c 'rm -r dist'",
            ),
        ],
    );
}

#[test]
fn the_twin_in_another_letter_case_is_the_folder_itself() {
    Machine::new().tells_apart(
        "Bash",
        &[
            ("rm -rf Notes", "rm -rf Dist"),
            ("rm -rf ../App", "rm -rf ../Apps"),
        ],
    );
}

#[test]
fn a_mirror_deletes_what_its_source_lacks() {
    Machine::new().tells_apart(
        "PowerShell",
        &[
            (r"robocopy dist notes /MIR", r"robocopy dist notes /MIR /L"),
            (
                r"robocopy dist @HOME@\Documents /PURGE",
                r"robocopy dist @HOME@\Documents /E",
            ),
            (
                r"robocopy dist notes /MIR /XD logs",
                r"robocopy dist notes /MIR /XF ideas.md",
            ),
            (
                r"robocopy notes kept *.txt /E; rm -r notes",
                r"robocopy notes kept /E; rm -r notes",
            ),
        ],
    );
}

#[test]
fn folders_go_after_a_move_that_moved_nothing() {
    Machine::new().tells_apart(
        "PowerShell",
        &[(
            r"gci notes -Include *.md | mv -Destination src; rm -r notes",
            r"gci notes -Filter *.md | mv -Destination src; rm -r notes",
        )],
    );
}

#[test]
fn a_kill_by_name_takes_the_agent_too() {
    // This test's own process is above the hook.
    let own = std::env::current_exe().unwrap();
    let name: String = own
        .file_stem()
        .unwrap()
        .to_str()
        .unwrap()
        .chars()
        .take(7)
        .collect();
    Machine::new().tells_apart(
        "PowerShell",
        &[(
            &format!("taskkill /F /IM {name}*"),
            "taskkill /F /IM no-such-program.exe",
        )],
    );
}

/// Wine cannot make a junction, so a link stands in for it.
#[cfg(unix)]
#[test]
fn some_deletions_go_through_junctions() {
    let machine = Machine::new();
    machine.write("node_modules/left-pad/index.js", "");
    std::os::unix::fs::symlink(machine.path("packages/ui"), machine.path("node_modules/ui"))
        .unwrap();
    machine.tells_apart(
        "PowerShell",
        &[(
            "powershell -c 'Remove-Item -Recurse -Force node_modules'",
            "cmd /c rd /s /q node_modules",
        )],
    );
}
