//! What a run really did to the repository: committed, staged, unstaged and untracked alike.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::{dirs, text, wildcard};
use crate::disk::read_regular;
use crate::git::{Depth, Repo, program};

/// On pull requests the action swaps these for the base branch's and keeps the originals in `.claude-pr`.
const SWAPPED: [&str; 8] = [
    "/.claude",
    "/.mcp.json",
    "/.claude.json",
    "/.gitmodules",
    "/.ripgreprc",
    "/CLAUDE.md",
    "/CLAUDE.local.md",
    "/.husky",
];

/// Names the file in which `ci baseline` has recorded what set-up changed.
pub const BASELINE_VARIABLE: &str = "HOOKGATE_BASELINE";
/// The hash of each path's content; `None` for one that is absent.
pub type Fingerprints = BTreeMap<String, Option<String>>;

fn baseline() -> Result<Fingerprints> {
    let Some(file) = dirs::from_env(BASELINE_VARIABLE) else {
        return Ok(Fingerprints::new());
    };
    Ok(serde_json::from_slice(
        &std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?,
    )?)
}

pub struct Changes<'a> {
    pub repo: &'a Repo,
    pub base: String,
    /// A rename counts as both of its paths.
    pub paths: BTreeSet<String>,
}

impl<'a> Changes<'a> {
    /// `own_files` are the gate's inputs and outputs, which the run did not make.
    pub fn since(repo: &'a Repo, base: &str, own_files: &[&Path]) -> Result<Self> {
        let names = |arguments: &[&str]| {
            let listing = program::run(repo.git.command().args(arguments))?;
            let names = listing
                .split(|&byte| byte == 0)
                .filter(|name| !name.is_empty());
            anyhow::Ok(
                names
                    .map(|name| text::from_os(text::path_of_bytes(name)))
                    .collect::<Vec<_>>(),
            )
        };
        let diff = |sides: &[&str]| {
            names(
                &[
                    &[
                        "-c",
                        "core.fileMode=true",
                        "diff",
                        "--name-only",
                        "-z",
                        "--no-renames",
                        "--ignore-submodules=dirty",
                    ],
                    sides,
                    &["--"],
                ]
                .concat(),
            )
        };
        let mut changes = Self {
            repo,
            base: super::commit(repo, base)?,
            paths: BTreeSet::new(),
        };
        let base = changes.base.clone();
        let mut on_disk = diff(&[&base])?;
        if repo.root.join(".git/lfs").exists() {
            let modified: Vec<_> = repo
                .status(&repo.root, Depth::Tracked)?
                .into_iter()
                .map(|change| change.path)
                .collect();
            on_disk.retain(|path| {
                !repo.root.join(path).exists() || modified.contains(&repo.root.join(path))
            });
        }
        // Not `--exclude-standard`: the run could have written `.git/info/exclude`.
        on_disk.extend(names(&[
            "ls-files",
            "-z",
            "--others",
            "--exclude-per-directory=.gitignore",
        ])?);
        let hidden = names(&["ls-files", "-z", "-v"])?
            .into_iter()
            .filter(|entry| !entry.starts_with('H'))
            .map(|entry| entry[2..].to_owned());
        on_disk.extend(hidden.filter(|path| {
            changes
                .after(path)
                .is_some_and(|now| Some(now) != changes.before(path))
        }));
        let own: Vec<_> = own_files
            .iter()
            .filter_map(|file| file.canonicalize().ok())
            .collect();
        on_disk
            .retain(|path| !own.contains(&repo.root.join(path)) && !changes.is_the_actions(path));
        let baseline = baseline()?;
        on_disk.retain(|path| {
            baseline
                .get(path)
                .is_none_or(|known| *known != changes.fingerprint(path))
        });
        changes.paths = on_disk
            .into_iter()
            .chain(diff(&["--cached", &base])?)
            .chain(diff(&[&base, "HEAD"])?)
            .collect();
        Ok(changes)
    }

    fn is_the_actions(&self, path: &str) -> bool {
        let is_swap = || {
            let branch = std::env::var("GITHUB_BASE_REF")
                .ok()
                .and_then(|branch| self.repo.commit_of(&format!("origin/{branch}")));
            branch.is_none_or(|branch| super::file_at(self.repo, &branch, path) == self.after(path))
        };
        self.repo.root.join(".claude-pr").is_dir()
            && (path.starts_with(".claude-pr/")
                || (SWAPPED.iter().any(|glob| wildcard::covers(glob, path)) && is_swap()))
    }

    pub fn fingerprint(&self, path: &str) -> Option<String> {
        self.after(path).map(text::sha256)
    }

    pub fn before(&self, path: &str) -> Option<String> {
        super::file_at(self.repo, &self.base, path)
    }

    pub fn after(&self, path: &str) -> Option<String> {
        let file = self.repo.root.join(text::to_path(path));
        let link = file.read_link().ok().map(text::from_os);
        link.or_else(|| Some(String::from_utf8_lossy(&read_regular(&file).ok()?).into_owned()))
    }

    /// Every version of a changed file that could be pushed: on disk, staged and committed.
    pub fn versions(&self, path: &str) -> BTreeSet<String> {
        let commits = self
            .repo
            .git
            .lines(&[
                "--literal-pathspecs",
                "rev-list",
                &format!("{}..HEAD", self.base),
                "--",
                path,
            ])
            .unwrap_or_default();
        let stored = commits
            .iter()
            .map(String::as_str)
            .chain([":0"])
            .filter_map(|revision| super::file_at(self.repo, revision, path));
        stored.chain(self.after(path)).collect()
    }

    /// Files that some commit of the run touched, even if a later one undid it.
    pub fn ever_committed(&self) -> Result<Vec<String>> {
        self.repo.git.lines(&[
            "log",
            "--format=",
            "--name-only",
            "--no-renames",
            &format!("{}..HEAD", self.base),
        ])
    }

    /// All of it as one patch against the base.
    pub fn patch(&self) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir()?;
        let git = |arguments: &[&str]| {
            let mut command = self.repo.git.command();
            command
                .env("GIT_INDEX_FILE", scratch.path().join("index"))
                .args(arguments);
            command
        };
        program::run(&mut git(&["read-tree", &self.base]))?;
        program::run(
            git(&["update-index", "--add", "--remove", "--"])
                .args(self.paths.iter().map(|path| text::to_path(path))),
        )?;
        program::run(&mut git(&[
            "diff-index",
            "--cached",
            "--binary",
            "-p",
            "--no-ext-diff",
            "--no-textconv",
            &self.base,
        ]))
    }
}
