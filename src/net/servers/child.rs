//! Runs a program to its end, or to a deadline.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, bail};
use wait_timeout::ChildExt;

use super::{Failure, time_left};
use crate::base::text;
use crate::platform;

/// Returns what it prints. Its input is a file and it has no terminal, so it finishes a restore whatever becomes of hookgate.
pub fn run(
    command: &mut Command,
    input: Option<&File>,
    scratch: &Path,
    deadline: Option<Instant>,
) -> Result<File> {
    let [mut output, mut errors] = [
        tempfile::tempfile_in(scratch)?,
        tempfile::tempfile_in(scratch)?,
    ];
    let mut input = input.map(File::try_clone).transpose()?;
    input.iter_mut().try_for_each(File::rewind)?;
    command.stdin(input.map_or_else(Stdio::null, Stdio::from));
    command
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    platform::keep_from_terminal_signals(command.current_dir(scratch));
    let name = command.get_program().display().to_string();
    let mut child = match command.spawn() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("`{name}` is not on the PATH")
        }
        started => started?,
    };
    let Some(status) = child.wait_timeout(time_left(deadline))? else {
        let _ = child.kill().and_then(|()| child.wait());
        bail!(Failure::Slow);
    };
    if !status.success() {
        let mut said = Vec::new();
        errors
            .rewind()
            .and_then(|()| errors.read_to_end(&mut said))?;
        let said = String::from_utf8_lossy(&said);
        // The lines around an error may quote a row.
        let cause = said
            .lines()
            .find(|line| line.to_lowercase().contains("error"));
        let cause = cause.or(said.lines().last()).unwrap_or_default();
        bail!("`{name}` failed: {}", text::excerpt(cause, 300));
    }
    output.rewind()?;
    Ok(output)
}
