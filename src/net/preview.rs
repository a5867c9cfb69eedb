//! Diffs and messages as the history shows them. The agent may read them, so they show no secret, in the clear or
//! encoded.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::model::{State, Subject};
use super::subjects::file::Contents;
use crate::base::bounds::{MAX_LISTED, MAX_SECRETS_PER_FILE};
use crate::base::{documents, file_names, text};
use crate::disk::read_regular;
use crate::secrets::files::{self, Credential};
use crate::secrets::redaction::{self, REDACTED};
use crate::secrets::{encodings, tokens};
use crate::world::World;
use crate::worth::copies::{self, Copied};

const MAX_MESSAGE_CHARACTERS: usize = 200;
const MAX_DIFFED_BYTES: usize = 1 << 20;
/// The encoding of a shorter value would turn up by chance.
const SHORTEST_SECRET: usize = 6;
/// Where the home's credential files lie, besides its top.
const ACCOUNT_FOLDERS: &str =
    ".aws .azure .kube .docker .config .config/gh .config/gcloud .cargo .ssh";

pub struct Preview {
    world: World,
    /// Files that a call was seen to make from a credential file.
    copies: HashSet<PathBuf>,
    /// From the project's and the home's credential files, as they are and as the net has them, and from the environment.
    secrets: BTreeSet<String>,
}

/// The start of a message, as the history keeps it. People paste secrets without saying what they are, so any word
/// that looks like one goes too.
pub fn of_message(world: &World, message: &str) -> String {
    let mut preview = Preview::of_environment(world.before_the_call());
    for root in world.project.roots().iter().take(1) {
        preview.learn_from_files(root, |_| false);
    }
    let start = &message[..message.floor_char_boundary(MAX_MESSAGE_CHARACTERS + 8192)];
    let start = redaction::redact(&preview.hide(start.to_owned()));
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "+=".contains(letter);
    let hide = |piece: &str| {
        let word = piece.trim_end_matches(|letter| !is_in_word(letter));
        let switches = word
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        match word.len() >= 12 && switches.count() >= 3 {
            true => piece.replacen(word, REDACTED, 1),
            false => piece.to_owned(),
        }
    };
    let hidden: String = start
        .split_inclusive(|letter| !is_in_word(letter))
        .map(hide)
        .collect();
    text::excerpt(&hidden, MAX_MESSAGE_CHARACTERS)
}

impl Preview {
    fn of_environment(world: World) -> Self {
        let variables =
            std::env::vars_os().map(|(name, value)| (text::verbatim(name), text::verbatim(value)));
        let secrets = variables.filter(|(name, value)| world.secrets.note_variable(name, value));
        Self {
            secrets: secrets.map(|(_, value)| value).collect(),
            copies: HashSet::new(),
            world,
        }
    }

    /// `world` says which files are secret.
    pub fn new(world: World, contents: Contents) -> Result<Self> {
        let (home, roots) = (world.home.clone(), world.project.roots().to_vec());
        let mut preview = Self::of_environment(world);
        let copies = copies::of_all_sessions()
            .into_iter()
            .filter_map(|copied| match copied {
                Copied::Secret { copy, .. } | Copied::Scrambled { copy, .. } => {
                    Some(text::to_path(&copy))
                }
                Copied::Backup { .. } | Copied::Dump { .. } => None,
            });
        preview.copies = copies.collect();
        for root in roots.iter().take(1) {
            preview.learn_from_files(root, |dir| !file_names::is_git_or_tool_output(dir));
        }
        preview.learn_from_files(&home, |dir| {
            let below = dir.strip_prefix(&home).map(text::from_os);
            below.is_ok_and(|below| text::among(&below, ACCOUNT_FOLDERS))
        });
        for subject in contents.store.all_changed_files()? {
            if let (Subject::File(path), Some(_)) = (
                &subject,
                subject.path().and_then(|path| preview.kind_of(path)),
            ) {
                for change in contents.store.changes_to(&subject)? {
                    preview.learn(path, || contents.bytes(path, &change.before));
                }
            }
        }
        Ok(preview)
    }

    fn learn_from_files(&mut self, dir: &Path, enter: impl Fn(&Path) -> bool) {
        let files = self.world.disk().files_below(dir, MAX_LISTED, enter);
        for file in files {
            self.learn(&file, || read_regular(&file).ok());
        }
    }

    fn kind_of(&self, path: &Path) -> Option<Credential> {
        let project = &self.world.project;
        let exports = || {
            project
                .is_shell_start_up_file(path)
                .then_some(Credential::Settings)
        };
        project.credential_kind(path).or_else(exports)
    }

    /// Takes in the secrets of a file that is, or was, at `path`.
    fn learn(&mut self, path: &Path, read: impl FnOnce() -> Option<Vec<u8>>) {
        let Some(kind) = self.kind_of(path) else {
            return;
        };
        let content = String::from_utf8_lossy(&read().unwrap_or_default()).into_owned();
        let secrets = files::secrets_in(kind, file_names::name_of(path), &content);
        if kind == Credential::Settings {
            let passwords = secrets.iter().filter_map(|it| tokens::url_password(it));
            let passwords = passwords.filter(|it| redaction::looks_made_up(it));
            self.secrets.extend(passwords.map(str::to_owned));
            // No list has every name for a secret.
            let settings = documents::settings(file_names::name_of(path), &content).into_iter();
            let values = settings.map(|(_, value)| value).take(MAX_SECRETS_PER_FILE);
            self.secrets.extend(values.filter(|value| {
                redaction::looks_made_up(value) && value.contains(char::is_numeric)
            }));
            return self.secrets.extend(secrets);
        }
        // Such a file may be code, whose ordinary lines stand in other files too.
        let words = secrets
            .iter()
            .flat_map(|line| line.split([' ', '"', '\'', '=', ',', '(', ')']));
        self.secrets.extend(
            words
                .filter(|word| redaction::looks_made_up(word) && word.contains(char::is_numeric))
                .map(str::to_owned),
        );
    }

    /// `None` where the file is no text, or may not be shown.
    pub fn diff(
        &self,
        contents: Contents,
        path: &Path,
        from: &State,
        to: &State,
    ) -> Option<String> {
        if self.world.project.credential_kind(path).is_some() || self.copies.contains(path) {
            return None;
        }
        let name = &text::excerpt(&self.world.show(path), 400);
        let (old, new) = (
            self.shown(contents.bytes(path, from)?)?,
            self.shown(contents.bytes(path, to)?)?,
        );
        let diff = similar::TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header(name, name)
            .to_string();
        Some(diff.replace(
            |letter: char| letter.is_control() && !letter.is_ascii_whitespace(),
            " ",
        ))
    }

    fn known_secrets(&self) -> impl DoubleEndedIterator<Item = &String> {
        self.secrets
            .iter()
            .filter(|secret| secret.len() >= SHORTEST_SECRET)
    }

    fn shown(&self, content: Vec<u8>) -> Option<String> {
        let content = String::from_utf8(content).ok()?;
        if content.len() >= MAX_DIFFED_BYTES || content.contains('\0') {
            return None;
        }
        let unbroken = content.replace(char::is_whitespace, "");
        let mut encoded = self
            .known_secrets()
            .flat_map(|secret| encodings::of(secret));
        (!encoded.any(|encoded| unbroken.contains(&encoded))).then(|| self.hide(content))
    }

    fn hide(&self, content: String) -> String {
        let secrets = self.known_secrets().rev();
        redaction::hide_tokens(
            &secrets.fold(content, |content, secret| content.replace(secret, REDACTED)),
        )
    }
}
