//! The time and peak memory of a process.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

/// A process inherits its parent's peak memory, so a fresh copy of the benchmark starts the one to measure.
pub const PEAK_FLAG: &str = "--peak-of";

#[derive(Clone)]
pub struct Job {
    pub argv: Vec<String>,
    pub input: PathBuf,
    pub dir: PathBuf,
    pub env: Vec<(&'static str, String)>,
    /// A figure counts only if the process gave this exit code. Peers answer as they like.
    pub code: Option<i32>,
}

impl Job {
    fn command(&self, argv: &[String]) -> Command {
        let mut command = Command::new(&argv[0]);
        command
            .args(&argv[1..])
            .current_dir(&self.dir)
            .env_clear()
            .envs(self.env.iter().cloned());
        command
            .stdin(File::open(&self.input).unwrap())
            .stderr(Stdio::null());
        command
    }

    fn milliseconds(&self) -> f64 {
        let mut command = self.command(&self.argv);
        command.stdout(Stdio::null());
        let start = Instant::now();
        let status = command.status().unwrap();
        let elapsed = start.elapsed().as_secs_f64() * 1000.0;
        assert!(
            self.code.is_none_or(|code| status.code() == Some(code)),
            "{:?} gave {status}",
            self.argv
        );
        elapsed
    }

    pub fn peak_mib(&self) -> f64 {
        let own = std::env::current_exe().unwrap().display().to_string();
        let output = self
            .command(&[&[own, PEAK_FLAG.into()], &self.argv[..]].concat())
            .output()
            .unwrap();
        let units_per_mib = if cfg!(target_os = "macos") {
            1 << 20
        } else {
            1 << 10
        };
        String::from_utf8_lossy(&output.stdout)
            .trim()
            .parse::<f64>()
            .unwrap()
            / f64::from(units_per_mib)
    }
}

pub fn print_peak_of(argv: &[String]) {
    Command::new(&argv[0])
        .args(&argv[1..])
        .stdout(Stdio::null())
        .status()
        .unwrap();
    // SAFETY: all zeroes is a valid `rusage`, and it outlives the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    println!("{}", usage.ru_maxrss);
}

/// Each job's median in milliseconds. They take turns, so that the machine's noise falls on all alike.
pub fn medians(jobs: &[Job], rounds: usize) -> Vec<f64> {
    let mut times = vec![Vec::new(); jobs.len()];
    for _ in 0..rounds {
        jobs.iter()
            .zip(&mut times)
            .for_each(|(job, times)| times.push(job.milliseconds()));
    }
    times
        .iter_mut()
        .map(|times| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)
        .collect()
}

pub fn print_header(columns: &[&str]) {
    println!(
        "| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}
