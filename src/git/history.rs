//! Questions about commits. They are rare, so the `git` program answers them all, in every repository format.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::{Repo, program};

/// A log ends after so many commits.
pub const MAX_LOGGED: usize = 500;

/// How far back to look for a squash merge.
const MAX_SQUASH_SEARCH: &str = "--max-count=300";

pub struct Commit {
    pub id: String,
    pub time: SystemTime,
    pub subject: String,
}

/// A commit, with what tells whether another is a rewrite of it.
pub struct Logged {
    pub id: String,
    pub is_merge: bool,
    /// In seconds since 1970.
    pub committed: i64,
    /// When it was first written, and by whom.
    pub authored: String,
    pub subject: String,
}

impl Commit {
    pub fn title(&self) -> String {
        format!(
            "{:.7} {}",
            self.id,
            crate::base::text::excerpt(&self.subject, 50)
        )
    }
}

impl Repo {
    /// The id of whatever `name` means to git, such as `HEAD:README.md`.
    pub fn object_id(&self, name: &str) -> Option<String> {
        self.git
            .text(&["rev-parse", "-q", "--verify", "--end-of-options", name])
            .ok()
    }

    pub fn commit_of(&self, revision: &str) -> Option<String> {
        self.object_id(&format!("{revision}^{{commit}}"))
    }

    /// The last commit that both commits have.
    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.git
            .text(&["merge-base", "--end-of-options", one, other])
            .ok()
    }

    pub fn commits(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let lines = self.git.lines(
            &[
                &["log", "--max-count=500", "--format=%H %ct %s"],
                selection,
                &["--"],
            ]
            .concat(),
        )?;
        let parse = |line: &String| {
            let mut fields = line.splitn(3, ' ');
            let (id, seconds) = (fields.next()?.to_owned(), fields.next()?.parse().ok()?);
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
            Some(Commit {
                id,
                time,
                subject: fields.next().unwrap_or_default().to_owned(),
            })
        };
        Ok(lines.iter().filter_map(parse).collect())
    }

    /// The files that a commit has at and below `bases`.
    pub fn files_in(&self, revision: &str, bases: &[PathBuf]) -> Result<HashSet<PathBuf>> {
        let mut command = self.git.command();
        command
            .args([
                "--literal-pathspecs",
                "ls-tree",
                "-rz",
                "--name-only",
                "--end-of-options",
                revision,
            ])
            .args(bases);
        let listing = program::run(&mut command)?;
        Ok(listing
            .split(|&byte| byte == 0)
            .map(|name| self.root.join(crate::base::text::path_of_bytes(name)))
            .collect())
    }

    /// The remote's default branch, where the clone knows it.
    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let prefix = format!("refs/remotes/{remote}/");
        Some(
            self.symbolic(&format!("{prefix}HEAD"))?
                .strip_prefix(&prefix)?
                .to_owned(),
        )
    }

    /// The commits that only `branch` holds, once the branches in `doomed` are gone.
    pub fn only_on(&self, branch: &str, doomed: &[String]) -> Result<Vec<Commit>> {
        let Some(tip) = self.commit_of(&format!("refs/heads/{branch}")) else {
            return Ok(Vec::new());
        };
        let excluded: Vec<_> = doomed
            .iter()
            .map(|name| format!("--exclude={name}"))
            .collect();
        let mut selection = vec![tip.as_str(), "--no-merges", "--not"];
        selection.extend(excluded.iter().map(String::as_str).chain([
            "--branches",
            "--remotes",
            "--tags",
        ]));
        let commits = self.commits(&selection)?;
        let mut trunks = self.remote_trunks()?;
        let local = ["main", "master", "develop"]
            .into_iter()
            .filter(|name| !doomed.iter().any(|doomed| doomed == name));
        trunks.extend(local.map(|name| format!("refs/heads/{name}")));
        let current = self.symbolic("HEAD").filter(|name| {
            !doomed
                .iter()
                .any(|gone| *name == format!("refs/heads/{gone}"))
        });
        trunks.extend(current);
        Ok(if commits.is_empty() || self.was_absorbed(&tip, &trunks)? {
            Vec::new()
        } else {
            commits
        })
    }

    pub fn remote_trunks(&self) -> Result<Vec<String>> {
        let names =
            ["HEAD", "main", "master", "develop"].map(|name| format!("refs/remotes/*/{name}"));
        let mut arguments = vec!["for-each-ref", "--format=%(refname)"];
        arguments.extend(names.iter().map(String::as_str));
        self.git.lines(&arguments)
    }

    /// Whether one of `trunks` took the changes up to `tip` as a squash, or commit by commit.
    pub fn was_absorbed(&self, tip: &str, trunks: &[String]) -> Result<bool> {
        const PATCH: [&str; 3] = ["-p", "--no-ext-diff", "--no-textconv"];
        let patch_ids = |arguments: &[&str]| {
            let patches = self
                .git
                .bytes(&[arguments, &PATCH, &["-U0", "--no-color", "--"]].concat())?;
            let ids = self.git.fed(&["patch-id", "--stable"], &patches)?;
            let ids = String::from_utf8_lossy(&ids);
            anyhow::Ok(
                ids.lines()
                    .filter_map(|line| Some(line.split(' ').next()?.to_owned()))
                    .collect::<Vec<_>>(),
            )
        };
        let mut tips: Vec<_> = trunks
            .iter()
            .filter_map(|trunk| self.commit_of(trunk))
            .collect();
        tips.sort();
        tips.dedup();
        for trunk in &tips {
            let Some(base) = self.merge_base(trunk, tip) else {
                continue;
            };
            let log = |end: &str| {
                patch_ids(&[
                    "log",
                    "--format=commit %H",
                    MAX_SQUASH_SEARCH,
                    &format!("{base}..{end}"),
                ])
            };
            let landed = if base == *trunk {
                continue;
            } else {
                log(trunk)?
            };
            let all_landed =
                |ids: Vec<String>| !ids.is_empty() && ids.iter().all(|id| landed.contains(id));
            if all_landed(patch_ids(&["diff-tree", &base, tip])?) || all_landed(log(tip)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether any branch, stash or detached commit is on no remote.
    pub fn has_unshared_history(&self) -> Result<bool> {
        Ok(!self
            .git
            .text(&[
                "rev-list",
                "--max-count=1",
                "--exclude=refs/tags/*",
                "--all",
                "--not",
                "--remotes",
            ])?
            .is_empty())
    }

    /// The commits that `tips` have and that neither `others` nor the revisions in `besides` have, newest first.
    pub fn log(&self, tips: &[&str], others: &[&str], besides: &[&str]) -> Result<Vec<Logged>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        // A repository may have more refs than a command line can take.
        let revisions = tips
            .iter()
            .map(|tip| format!("{tip}\n"))
            .chain(others.iter().map(|it| format!("^{it}\n")));
        let options = [
            "log",
            &format!("--max-count={MAX_LOGGED}"),
            "--ignore-missing",
            "--format=%H%x00%P%x00%ct%x00%at %ae%x00%s",
            "--stdin",
            "--not",
        ];
        let listing = self.git.fed(
            &[&options, besides, &["--"]].concat(),
            revisions.collect::<String>().as_bytes(),
        )?;
        let parse = |line: &str| {
            let [id, parents, committed, authored, subject] =
                line.splitn(5, '\0').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            Some(Logged {
                id: id.to_owned(),
                is_merge: parents.contains(' '),
                committed: committed.parse().ok()?,
                authored: authored.to_owned(),
                subject: subject.to_owned(),
            })
        };
        Ok(String::from_utf8_lossy(&listing)
            .lines()
            .filter_map(parse)
            .collect())
    }

    /// The commits that `tips` have and that no branch, tag or remote has, nor HEAD or jj.
    pub fn unreferenced(&self, tips: &[&str]) -> Result<Vec<Logged>> {
        let of_jj = format!("--glob={}", super::jj::KEPT_COMMITS);
        self.log(
            tips,
            &[],
            &["--branches", "--tags", "--remotes", &of_jj, "HEAD"],
        )
    }

    pub fn files_changed_by(&self, commits: &[&str]) -> Result<Vec<PathBuf>> {
        let options = [
            "diff-tree",
            "--stdin",
            "-r",
            "-z",
            "--root",
            "--no-commit-id",
            "--no-renames",
            "--name-only",
        ];
        let listing = self
            .git
            .fed(&options, crate::base::text::unlines(commits).as_bytes())?;
        let names: BTreeSet<_> = listing
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty())
            .collect();
        Ok(names
            .into_iter()
            .map(|name| self.root.join(crate::base::text::path_of_bytes(name)))
            .collect())
    }

    pub fn stash_count(&self) -> Result<usize> {
        Ok(self
            .git
            .lines(&[
                "rev-list",
                "--walk-reflogs",
                "--ignore-missing",
                "refs/stash",
                "--",
            ])?
            .len())
    }

    pub fn stashed_files(&self, position: usize) -> Result<Vec<String>> {
        let stash = format!("stash@{{{position}}}");
        self.git.lines(&[
            "diff-tree",
            "-r",
            "--name-only",
            &format!("{stash}^1"),
            &stash,
        ])
    }

    /// Whether every line that the stash adds or removes is already so in the working tree.
    pub fn stash_is_applied(&self, position: usize) -> Result<bool> {
        let stash = format!("stash@{{{position}}}");
        let mut patch = self.git.bytes(&[
            "diff-tree",
            "-p",
            "--binary",
            "-U1",
            &format!("{stash}^1"),
            &stash,
        ])?;
        patch.extend(
            self.git
                .bytes(&[
                    "diff-tree",
                    "-p",
                    "--binary",
                    "--root",
                    &format!("{stash}^3"),
                ])
                .unwrap_or_default(),
        );
        Ok(self
            .git
            .fed(&["apply", "--reverse", "--check"], &patch)
            .is_ok())
    }
}
