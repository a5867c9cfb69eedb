//! Picks the command from `argv[0]` or `argv[1]`; a thin file per command.

mod approve;
mod ci;
mod explain;
mod guard;
mod install;
mod log;
mod plan;
mod policy;
mod replay;
mod undo;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::agents::Agent;
use crate::hook;
use crate::hook::judge::Settings;
use crate::policy::Guard;
use crate::world::kinds::name_of;

#[derive(Parser)]
#[command(name = "hookgate", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge the hook payload on standard input with every guard
    Hook(guard::HookArgs),
    #[command(flatten)]
    Guard(guard::OneGuard),
    /// Show what a command would run, its effects and the verdict
    Explain(explain::Explain),
    /// Let one refused call through, from your own terminal
    Approve(approve::Approve),
    /// Add hookgate's entries to a client's settings
    Install(install::Target),
    /// Take hookgate's entries out of a client's settings
    Uninstall(install::Target),
    /// Prove that protection is on
    Doctor,
    /// Write, check and show policy files
    #[command(subcommand)]
    Policy(policy::Policy),
    /// List blocks, warnings, approvals and errors
    Log(log::Log),
    /// Report what would have been stopped in past sessions
    Replay(replay::Replay),
    /// Restore what a command destroyed
    Undo(undo::Undo),
    /// Plan, review, then execute within the approved scope
    Plan(plan::PlanCommand),
    /// Gate runs, and generate, lint and serve workflows
    #[command(subcommand)]
    Ci(ci::Ci),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a directory
    Man { dir: PathBuf },
}

pub fn run(mut args: Vec<OsString>) -> u8 {
    let linked =
        args.first().and_then(|program| name_of(Path::new(program)).strip_prefix("hookgate-").and_then(Guard::named));
    if let Some(guard) = linked {
        args.insert(1, guard.name().into());
    }
    let name = args.get(1).and_then(|name| name.to_str()).unwrap_or_default();
    let only = Guard::named(name);
    let is_hook = name == "hook" || only.is_some();
    // Building clap's tables would cost more than judging most calls.
    if is_hook && args.len() == 2 {
        return hook::serve(Agent::Claude, Settings { only, profile: None });
    }
    // Other clients run the entries in Claude Code's settings too, and drop their `args`.
    if args.len() == 1 && std::env::var_os("CLAUDE_PROJECT_DIR").is_some() && !std::io::stdin().is_terminal() {
        return hook::serve(Agent::from_env(), Settings::default());
    }
    match Cli::try_parse_from(&args) {
        Ok(cli) => {
            if !is_hook {
                // SAFETY: restores the default action, so that `hookgate log | head` ends quietly.
                unsafe {
                    libc::signal(
                        libc::SIGPIPE,
                        if matches!(name, "log" | "completions" | "policy") { libc::SIG_DFL } else { libc::SIG_IGN },
                    )
                };
            }
            dispatch(cli.command).unwrap_or_else(|error| {
                eprintln!("hookgate: {error:#}");
                1
            })
        }
        // Exit 2 from a mistyped hook entry would block every call.
        Err(error)
            if error.use_stderr()
                && (is_hook
                    || (Cli::command().find_subcommand(name).is_none()
                        && !std::io::stdin().is_terminal()
                        && args.len() > 1)) =>
        {
            let _ = error.print();
            let cause = format!("its hook entry is wrong: {}", error.to_string().lines().next().unwrap_or_default());
            let code = Agent::Claude.send(&hook::failure(&cause));
            if is_hook || is_payload_waiting() { code } else { 1 }
        }
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() && args.len() == 1 { 1 } else { error.exit_code() as u8 }
        }
    }
}

fn is_payload_waiting() -> bool {
    let mut first = [0];
    std::io::Read::read(&mut std::io::stdin(), &mut first).is_ok() && first == *b"{"
}

fn dispatch(command: Command) -> Result<u8> {
    match command {
        Command::Hook(args) => Ok(args.serve(None)),
        Command::Guard(one) => Ok(one.args.serve(Some(one.guard))),
        Command::Explain(explain) => explain.run(),
        Command::Approve(approve) => approve.run(),
        Command::Install(target) => target.install(),
        Command::Uninstall(target) => target.uninstall(),
        Command::Doctor => install::doctor(),
        Command::Policy(policy) => policy.run(),
        Command::Log(log) => log.run(),
        Command::Replay(replay) => replay.run(),
        Command::Undo(undo) => undo.run(),
        Command::Plan(plan) => plan.run(),
        Command::Ci(ci) => ci.run(),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "hookgate", &mut std::io::stdout());
            Ok(0)
        }
        Command::Man { dir } => {
            std::fs::create_dir_all(&dir)?;
            Ok(clap_mangen::generate_to(Cli::command(), dir).map(|()| 0)?)
        }
    }
}

/// Asks the person at the terminal; with no terminal the answer is no.
fn confirm(question: &str) -> Result<bool> {
    let mut answer = String::new();
    if std::io::stdin().is_terminal() {
        eprint!("{question} [y/N] ");
        std::io::stdin().read_line(&mut answer)?;
    }
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Claude Code marks the environment of everything that its agent starts.
fn ensure_not_an_agent() -> Result<()> {
    anyhow::ensure!(std::env::var_os("CLAUDECODE").is_none(), "only a person can approve, in a terminal of their own");
    Ok(())
}
