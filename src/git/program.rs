//! Runs `git` so that nothing a repository configures can run, and nothing is fetched.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use once_cell::unsync::OnceCell;

use super::{Change, Depth, State, git_dirs};
use crate::base::text;

const INERT: [&str; 7] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "commit.gpgSign=false",
    "core.quotePath=false",
    "gc.auto=0",
    "safe.directory=*",
];

pub struct Git {
    root: PathBuf,
    filters: OnceCell<Vec<String>>,
}

impl Git {
    pub fn at(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            filters: OnceCell::new(),
        }
    }

    pub(super) fn plain(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).args([
            "--no-pager",
            "--no-optional-locks",
            "--no-replace-objects",
        ]);
        command.args(INERT.iter().flat_map(|setting| ["-c", setting]));
        command
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "none")
            .env("LC_ALL", "C");
        command
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .stdin(Stdio::null());
        command
    }

    /// A `git` command that is safe to point at the working tree: every configured filter is emptied.
    pub fn command(&self) -> Command {
        let filters = self.filters.get_or_init(|| {
            let listed = output_of(self.plain().args([
                "config",
                "-z",
                "--name-only",
                "--get-regexp",
                r"^filter\.",
            ]));
            let listed = listed.map(|output| output.stdout).unwrap_or_default();
            String::from_utf8_lossy(&listed)
                .split_terminator('\0')
                .map(str::to_owned)
                .collect()
        });
        // Through the environment, because `-c` cannot name a filter with `=` in its name.
        let mut command = self.plain();
        command.env("GIT_CONFIG_COUNT", filters.len().to_string());
        for (number, key) in filters.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{number}"), key)
                .env(format!("GIT_CONFIG_VALUE_{number}"), "");
        }
        command
    }

    /// The output of a command that reads only objects and references.
    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        run(self.plain().args(arguments))
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?)
            .trim_end()
            .to_owned())
    }

    pub fn lines(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.text(arguments)?.lines().map(str::to_owned).collect())
    }

    pub fn fed(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = self.command();
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot run git")?;
        let mut stdin = child.stdin.take().context("git has no input")?;
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            stdout_of(child.wait_with_output()?)
        })
    }

    /// Where the index is corrupt, the tree is compared with the last commit, through an index of our own.
    pub(super) fn status(&self, path: &Path, depth: Depth) -> Result<Vec<Change>> {
        self.status_by(self.command(), path, depth)
            .or_else(|error| {
                ensure!(error.to_string().contains("index"), error);
                let scratch = tempfile::tempdir()?;
                let with_own_index = || {
                    let mut command = self.command();
                    command.env("GIT_INDEX_FILE", scratch.path().join("index"));
                    command
                };
                run(with_own_index().args(["-c", "core.splitIndex=false", "read-tree", "HEAD"]))?;
                self.status_by(with_own_index(), path, depth)
            })
    }

    fn status_by(&self, mut command: Command, path: &Path, depth: Depth) -> Result<Vec<Change>> {
        command.args([
            "--literal-pathspecs",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--ignore-submodules=all",
        ]);
        command.args(match depth {
            Depth::Tracked => &["-uno"][..],
            Depth::Untracked => &["-uall"],
            Depth::Ignored => &["-uall", "--ignored=matching"],
        });
        // git lists nothing for a path inside an ignored directory, so ask about the directory.
        let above = path
            .ancestors()
            .skip(1)
            .filter(|dir| *dir != Path::new("") && depth == Depth::Ignored);
        let ignored_above = above
            .take_while(|dir| self.is_ignored(dir).unwrap_or(false))
            .last();
        let listing = run(command
            .arg("--")
            .arg(Path::new(".").join(ignored_above.unwrap_or(path))))?;
        let changes = listing.split(|&byte| byte == 0).filter_map(|entry| {
            let [index, tree, _, path @ ..] = entry else {
                return None;
            };
            let path = &text::path_of_bytes(path);
            let state = match (
                b"AMTU".contains(index),
                b"AMTU".contains(tree) && !self.is_unchanged_lfs_file(path),
            ) {
                _ if *index == b'?' => State::Untracked,
                _ if *index == b'!' => State::Ignored,
                (false, false) => return None,
                (staged, unstaged) => State::Tracked { staged, unstaged },
            };
            Some(Change::new(path, state))
        });
        Ok(changes.collect())
    }

    /// With its filter off, an LFS file that was merely touched differs from its pointer.
    fn is_unchanged_lfs_file(&self, path: &Path) -> bool {
        let uses_lfs = self
            .filters
            .get()
            .is_some_and(|filters| filters.iter().any(|key| key.starts_with("filter.lfs.")));
        if !uses_lfs || !git_dirs(&self.root).1.join("lfs").exists() {
            return false;
        }
        let pointer = self
            .text(&["cat-file", "blob", &format!(":0:{}", text::from_os(path))])
            .unwrap_or_default();
        let digest = pointer
            .lines()
            .take(3)
            .find_map(|line| line.strip_prefix("oid sha256:"));
        digest.is_some_and(|digest| {
            std::fs::read(self.root.join(path)).is_ok_and(|bytes| text::sha256(bytes) == digest)
        })
    }

    pub(super) fn is_ignored(&self, path: &Path) -> Result<bool> {
        let output = output_of(
            self.plain()
                .args(["check-ignore", "-q", "--no-index", "--"])
                .arg(Path::new(".").join(path)),
        );
        Ok(output?.status.success())
    }

    pub(super) fn tracked(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let listing = run(self
            .plain()
            .args(["--literal-pathspecs", "ls-files", "-z", "--"])
            .arg(Path::new(".").join(path)))?;
        let names = listing
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty());
        Ok(names.map(text::path_of_bytes).collect())
    }
}

pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    stdout_of(output_of(command)?)
}

fn output_of(command: &mut Command) -> Result<Output> {
    super::deadline::wait_for(|| {
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
    })
}

fn stdout_of(output: Output) -> Result<Vec<u8>> {
    ensure!(
        output.status.success(),
        "git: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(output.stdout)
}
