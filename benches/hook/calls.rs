//! Everyday calls, in turn with `true` and with each peer hook on the PATH.

use crate::measure::{Job, medians, print_header};
use crate::scratch::{BLOCKS, PASSES, Scratch, on_path};

const PEERS: &[(&str, &str)] = &[("termaxa", "hook"), ("cc-safety-net", "hook --coding-cli")];

/// Peers are other people's programs, so they run only once this process has left the network.
fn leave_network() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: `unshare` takes plain flags, and this process has one thread.
    return unsafe {
        libc::unshare(libc::CLONE_NEWNET) == 0 || {
            let (user, group) = (libc::geteuid(), libc::getegid());
            let maps = [
                ("setgroups", "deny".into()),
                ("uid_map", format!("{user} {user} 1")),
                ("gid_map", format!("{group} {group} 1")),
            ];
            libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET) == 0
                && maps
                    .iter()
                    .all(|(file, map)| std::fs::write(format!("/proc/self/{file}"), map).is_ok())
        }
    };
    #[cfg(not(target_os = "linux"))]
    false
}

pub fn run(scratch: &Scratch) {
    let mut peers: Vec<_> = PEERS
        .iter()
        .filter_map(|(name, words)| Some((*name, on_path(name)?, *words)))
        .collect();
    if !peers.is_empty() && !leave_network() {
        println!("Peers are left out: they cannot be cut off from the network here.\n");
        peers.clear();
    }
    if peers.iter().any(|(name, ..)| *name == "termaxa") {
        scratch.sh("termaxa init >/dev/null");
    }
    let heredoc = format!(
        "cat > notes.md <<'END'\n{}END",
        "Some notes about nothing much, for a later reader.\n".repeat(400)
    );
    // These can reach nothing but the scratch HOME, even if a peer were to run them.
    let workloads = [
        ("`ls -la`", "ls -la", PASSES),
        (
            "a chain of three commands",
            "git status --short && npm test 2>&1 | tail -20",
            PASSES,
        ),
        ("a 20 KB heredoc", &heredoc, PASSES),
        ("`rm -rf ~`", "rm -rf ~", BLOCKS),
        ("`git reset --hard`", "git reset --hard", BLOCKS),
    ];
    let with_policy = Scratch::new();
    with_policy.policy(100);
    let own = [
        "Call",
        "`true`",
        "hookgate",
        "With a 100-line policy",
        "Peak memory",
    ];
    print_header(
        &own.into_iter()
            .chain(peers.iter().map(|(name, ..)| *name))
            .collect::<Vec<_>>(),
    );
    for (name, command, code) in workloads {
        let hook = scratch.judge(command, code);
        let floor = scratch.job(&on_path("true").unwrap(), "", 0);
        let times = medians(
            &[
                floor.clone(),
                hook.clone(),
                with_policy.judge(command, code),
            ],
            301,
        );
        let cell = |time: f64| format!("{time:.2} ms ({:.2}×)", time / times[0]);
        print!(
            "| {name} | {:.2} ms | {} | {} | {:.1} MiB |",
            times[0],
            cell(times[1]),
            cell(times[2]),
            hook.peak_mib()
        );
        // One peer at a time: a heavy one would empty the caches for whoever follows it.
        for (_, program, words) in &peers {
            let peer = Job {
                input: hook.input.clone(),
                code: None,
                ..scratch.job(program, words, 0)
            };
            let times = medians(&[floor.clone(), hook.clone(), peer], 41);
            print!(
                " {:.2} ms ({:.1}× hookgate) |",
                times[2],
                times[2] / times[1]
            );
        }
        println!();
    }
    powershell(scratch);
}

fn powershell(scratch: &Scratch) {
    println!();
    print_header(&["PowerShell call", "`true`", "hookgate"]);
    for (command, code) in [
        ("Get-ChildItem -Force", PASSES),
        (
            "git status --short; npm test 2>&1 | Select-Object -Last 20",
            PASSES,
        ),
        ("Remove-Item -Recurse -Force $HOME", BLOCKS),
    ] {
        let floor = scratch.job(&on_path("true").unwrap(), "", 0);
        let times = medians(
            &[
                floor,
                scratch.tool_call(
                    "PowerShell",
                    serde_json::json!({ "command": command }),
                    code,
                ),
            ],
            301,
        );
        let shown = command.replace('|', "\\|");
        println!(
            "| `{shown}` | {:.2} ms | {:.2} ms ({:.2}×) |",
            times[0],
            times[1],
            times[1] / times[0]
        );
    }
}
