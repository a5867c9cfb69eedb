//! Where `git status` is wrong about a file: edits that the index tells it to overlook, and filters that we do not run.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::Result;
use git2::{ObjectType, Oid};

use super::{Change, Concealment, Repo, State, git_dirs};
use crate::disk::read_regular;

const ENTRY_HEADER_BYTES: usize = 62;
const ASSUME_UNCHANGED_OR_EXTENDED: u16 = 0xc000;
const NAME_LENGTH: u16 = 0x0fff;

/// Whether the index is of the plain kind, with no flag on any entry. That is usual, and saves asking git.
fn has_no_flags(index: &Path) -> std::io::Result<bool> {
    let mut reader = BufReader::with_capacity(64 << 10, File::open(index)?);
    let mut header = [0; 12];
    reader.read_exact(&mut header)?;
    if header[..8] != *b"DIRC\0\0\0\x02" {
        return Ok(false);
    }
    let mut entry = [0; ENTRY_HEADER_BYTES];
    for _ in 0..u32::from_be_bytes([header[8], header[9], header[10], header[11]]) {
        reader.read_exact(&mut entry)?;
        let flags = u16::from_be_bytes([entry[60], entry[61]]);
        if flags & ASSUME_UNCHANGED_OR_EXTENDED != 0 || flags & NAME_LENGTH == NAME_LENGTH {
            return Ok(false);
        }
        let padded =
            (ENTRY_HEADER_BYTES + usize::from(flags & NAME_LENGTH) + 1).next_multiple_of(8);
        reader.seek_relative((padded - ENTRY_HEADER_BYTES) as i64)?;
    }
    Ok(true)
}

impl Repo {
    pub(super) fn concealed_edits(&self) -> &[Change] {
        self.concealed
            .get_or_init(|| match has_no_flags(&self.git_dir().join("index")) {
                Ok(false) => self.flagged_and_edited().unwrap_or_default(),
                Ok(true) | Err(_) => Vec::new(),
            })
    }

    fn flagged_and_edited(&self) -> Result<Vec<Change>> {
        let mut edits = Vec::new();
        for entry in self
            .git
            .bytes(&["ls-files", "-z", "-v", "--stage"])?
            .split(|&byte| byte == 0)
        {
            let concealment = match entry.first() {
                Some(b'S' | b's') => Concealment::SkipWorktree,
                Some(b'h') => Concealment::AssumeUnchanged,
                _ => continue,
            };
            let Some(tab) = memchr::memchr(b'\t', entry) else {
                continue;
            };
            let file = self
                .root
                .join(crate::base::text::path_of_bytes(&entry[tab + 1..]));
            let Ok(content) = read_regular(&file) else {
                continue;
            };
            let id = Oid::hash_object(ObjectType::Blob, &content)?.to_string();
            if !String::from_utf8_lossy(&entry[..tab]).contains(&id) {
                edits.push(Change::new(&file, State::Concealed(concealment)));
            }
        }
        Ok(edits)
    }

    /// Without its clean filter, such as git-crypt's, a file that was only touched differs from its blob. The size that
    /// the index noted is all there is to go by.
    pub fn drop_touched(&self, changes: &mut Vec<Change>) {
        let is_edit = |change: &Change| {
            change.state
                == State::Tracked {
                    staged: false,
                    unstaged: true,
                }
        };
        let config = || read_regular(&git_dirs(&self.root).1.join("config")).unwrap_or_default();
        if !changes.iter().any(is_edit) || !String::from_utf8_lossy(&config()).contains("[filter") {
            return;
        }
        let Ok(listing) = self
            .git
            .text(&["ls-files", "--debug", "--", ":(exclude,attr:!filter)"])
        else {
            return;
        };
        let mut name = "";
        for line in listing.lines() {
            if !line.starts_with("  ") {
                name = line;
            } else if let Some(size) = line
                .strip_prefix("  size: ")
                .and_then(|rest| rest.split('\t').next()?.parse::<u64>().ok())
            {
                let file = self.root.join(name);
                if file.symlink_metadata().is_ok_and(|now| now.len() == size) {
                    changes.retain(|change| change.path != file || !is_edit(change));
                }
            }
        }
    }
}
