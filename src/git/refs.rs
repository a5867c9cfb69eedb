//! Reads and moves HEAD, the local branches, the tags and the stash.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Repo, git_dirs, other_work_trees};
use crate::base::stamp::{self, Stamp};
use crate::base::text;
use crate::secrets::redaction::redact;

pub const HEAD: &str = "HEAD";
pub const BRANCHES: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";
/// What the reflog says of a move that we make.
const REASON: &str = "hookgate";
/// Each command that can stop halfway, with the file that marks it.
const UNFINISHED: [(&str, &str); 5] = [
    ("rebase", "rebase-merge"),
    ("rebase", "rebase-apply"),
    ("merge", "MERGE_HEAD"),
    ("cherry-pick", "CHERRY_PICK_HEAD"),
    ("revert", "REVERT_HEAD"),
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Object(String),
    /// Another ref, by its full name.
    Ref(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stash {
    pub id: String,
    /// Without any secret that it has.
    pub message: String,
}

/// A file that differs between two trees, or between a tree and the index.
pub struct Difference {
    pub file: PathBuf,
    /// `None` where that side has no such file.
    pub new_blob: Option<String>,
    pub is_unmerged: bool,
    /// The lines with which `git update-index` sets the entry to either side.
    old_entry: Vec<u8>,
    new_entry: Vec<u8>,
}

impl Repo {
    /// The stamps of the files and folders that change whenever a ref does.
    pub fn ref_stamps(&self) -> Vec<Option<Stamp>> {
        let (own, common) = git_dirs(&self.root);
        let mut paths = vec![common.join(BRANCHES), common.join(TAGS)];
        let mut listed = 0;
        while let Some(dir) = paths.get(listed) {
            let entries = dir.read_dir().into_iter().flatten().flatten();
            let below = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            paths.extend(below.map(|entry| entry.path()));
            listed += 1;
        }
        paths.extend([HEAD, "reftable"].map(|name| own.join(name)));
        let shared = ["packed-refs", "refs", "logs/refs/stash", "reftable"];
        paths.extend(shared.map(|name| common.join(name)));
        let stamp = |path: &PathBuf| Some(Stamp::of(&path.metadata().ok()?));
        paths.iter().map(stamp).collect()
    }

    /// Differs once the repository has been removed and made anew.
    pub fn identity(&self) -> i64 {
        let objects = git_dirs(&self.root).1.join("objects");
        stamp::digest((
            Stamp::at(&objects).map(|it| it.inode),
            stamp::birth(&objects),
        ))
    }

    /// HEAD, the local branches and the tags, by their full names.
    pub fn refs(&self) -> Result<BTreeMap<String, Target>> {
        let format = "--format=%(refname) %(objectname) %(symref)";
        let lines = self.git.lines(&["for-each-ref", format, BRANCHES, TAGS])?;
        let parse = |line: &String| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [name, id] => Some((name.to_owned(), Target::Object(id.to_owned()))),
            _ => None,
        };
        let mut refs: BTreeMap<_, _> = lines.iter().filter_map(parse).collect();
        let head = self.symbolic(HEAD).map(Target::Ref);
        let head = head.or_else(|| self.resolve(HEAD).map(Target::Object));
        refs.extend(head.map(|target| (HEAD.to_owned(), target)));
        Ok(refs)
    }

    /// Oldest first.
    pub fn stashes(&self) -> Result<Vec<Stash>> {
        if self.resolve("refs/stash").is_none() {
            return Ok(Vec::new());
        }
        let listing = [
            "log",
            "--walk-reflogs",
            "--format=%H %gs",
            "refs/stash",
            "--",
        ];
        let parse = |line: &String| {
            let (id, message) = line.split_once(' ').unwrap_or((line, ""));
            Stash {
                id: id.to_owned(),
                message: redact(message),
            }
        };
        Ok(self.git.lines(&listing)?.iter().rev().map(parse).collect())
    }

    /// The full names of the branches that the repository's other work trees have checked out.
    pub fn branches_in_use_elsewhere(&self) -> Vec<String> {
        let trees = other_work_trees(&self.root).into_iter();
        trees
            .filter_map(|tree| Repo::new(&tree).symbolic(HEAD))
            .collect()
    }

    /// The git command that has stopped halfway, and the stamp of its mark.
    pub fn unfinished_command(&self) -> Option<(&'static str, Stamp)> {
        let own = self.git_dir();
        let mut commands = UNFINISHED.into_iter();
        commands.find_map(|(command, mark)| Some((command, Stamp::at(&own.join(mark))?)))
    }

    /// Sets a ref, or deletes it, unless it has moved away from `from`.
    pub fn move_ref(&self, name: &str, from: Option<&Target>, to: Option<&Target>) -> Result<()> {
        let mut arguments = match to {
            Some(Target::Ref(other)) => {
                let arguments = ["symbolic-ref", "-m", REASON, name, other];
                return self.git.bytes(&arguments).map(drop);
            }
            Some(Target::Object(id)) => vec!["update-ref", "--no-deref", "-m", REASON, name, id],
            None => vec!["update-ref", "--no-deref", "-d", name],
        };
        match from {
            Some(Target::Object(id)) => arguments.push(id),
            Some(Target::Ref(_)) => {}
            None => arguments.push(""),
        }
        self.git.bytes(&arguments).map(drop)
    }

    /// Makes the stash hold `wanted`. New entries go on before old ones come off, so that a kill loses none.
    pub fn set_stashes(&self, wanted: &[Stash]) -> Result<()> {
        let now = self.stashes()?;
        let kept = now.iter().zip(wanted).take_while(|(a, b)| a == b).count();
        let mut top = now.last().map(|stash| &stash.id);
        let mut surplus = now.len() - kept;
        for stash in &wanted[kept..] {
            // git makes no new entry for the commit that is on top already.
            if top == Some(&stash.id) && surplus > 0 {
                surplus -= 1;
            }
            let own = self
                .git
                .text(&["log", "-1", "--format=%s", &stash.id, "--"])?;
            let message = if redact(&own) == stash.message {
                &own
            } else {
                &stash.message
            };
            let store = ["stash", "store", "--quiet", "-m", message, &stash.id];
            self.git.bytes(&store)?;
            top = Some(&stash.id);
        }
        let position = format!("stash@{{{}}}", wanted.len() - kept);
        for _ in 0..surplus {
            self.git.bytes(&["stash", "drop", "--quiet", &position])?;
        }
        Ok(())
    }

    /// What differs between two commits. `None` stands for a branch that has no commit yet.
    pub fn differences(&self, old: Option<&str>, new: Option<&str>) -> Result<Vec<Difference>> {
        let empty = self.empty_tree();
        let [old, new] = [old, new].map(|commit| commit.unwrap_or(&empty));
        self.raw_differences(&["diff-tree", "-r", "-z", "--no-renames", old, new])
    }

    /// What the index changes in the last commit.
    pub fn staged_differences(&self) -> Result<Vec<Difference>> {
        let head = self.resolve(HEAD).unwrap_or_else(|| self.empty_tree());
        self.raw_differences(&["diff-index", "--cached", "-z", "--no-renames", &head, "--"])
    }

    fn raw_differences(&self, arguments: &[&str]) -> Result<Vec<Difference>> {
        let listing = self.git.bytes(arguments)?;
        let fields: Vec<_> = listing.split(|&byte| byte == 0).collect();
        let parse = |[summary, name]: &[&[u8]; 2]| {
            let summary = std::str::from_utf8(summary).ok()?.strip_prefix(':')?;
            let [old_mode, new_mode, old, new, status] = summary.split(' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let entry = |mode, id| [format!("{mode} {id}\t").as_bytes(), name, b"\0"].concat();
            Some(Difference {
                file: self.root.join(text::path_of_bytes(name)),
                new_blob: (new_mode != "000000").then(|| new.to_owned()),
                is_unmerged: status == "U",
                old_entry: entry(old_mode, old),
                new_entry: entry(new_mode, new),
            })
        };
        Ok(fields.as_chunks().0.iter().filter_map(parse).collect())
    }

    /// Brings the index from one commit to another, and leaves what is staged for other files and for those in `spared`.
    pub fn move_index(
        &self,
        from: Option<&str>,
        to: Option<&str>,
        spared: &HashSet<PathBuf>,
    ) -> Result<()> {
        let mut differences = self.differences(from, to)?;
        differences.retain(|it| !spared.contains(&it.file));
        self.set_index_entries(
            differences
                .into_iter()
                .flat_map(|it| it.new_entry)
                .collect(),
        )
    }

    /// Gives each staged file that is chosen the entry that the last commit has.
    pub fn unstage(&self, is_chosen: impl Fn(&Difference) -> bool) -> Result<()> {
        let mut staged = self.staged_differences()?;
        staged.retain(is_chosen);
        self.set_index_entries(staged.into_iter().flat_map(|it| it.old_entry).collect())
    }

    fn set_index_entries(&self, entries: Vec<u8>) -> Result<()> {
        if !entries.is_empty() {
            self.git
                .fed(&["update-index", "-z", "--index-info"], &entries)?;
        }
        Ok(())
    }
}
