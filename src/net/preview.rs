//! The diff of a dry run. The agent may read it, so it shows no secret, in the clear or encoded.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::restore::{self, Item};
use super::snapshots::Snapshot;
use crate::base::bounds::{MAX_LISTED, MAX_SECRETS_PER_FILE};
use crate::base::{documents, file_names, text};
use crate::disk::read_regular;
use crate::secrets::files::{self, Credential};
use crate::secrets::redaction::{self, REDACTED};
use crate::secrets::tokens;
use crate::world::World;
use crate::worth::journal::{self, Copied};

const MAX_DIFFED_BYTES: usize = 1 << 20;
/// The encoding of a shorter value would turn up by chance.
const SHORTEST_SECRET: usize = 6;
/// Where the home's credential files lie, besides its top.
const ACCOUNT_FOLDERS: &str =
    ".aws .azure .kube .docker .config .config/gh .config/gcloud .cargo .ssh";

pub struct Preview<'a> {
    world: &'a World,
    /// Files that a call was seen to make from a credential file.
    copies: HashSet<PathBuf>,
    /// From the project's and the home's credential files, as they are and as the net has them, and from the environment.
    secrets: BTreeSet<String>,
}

impl<'a> Preview<'a> {
    pub fn new(world: &'a World, shown: &Snapshot, others: &[Snapshot]) -> Self {
        let copies = journal::all_copies()
            .into_iter()
            .filter_map(|copied| match copied {
                Copied::Secret { copy, .. } | Copied::Scrambled { copy, .. } => {
                    Some(text::to_path(&copy))
                }
                Copied::Backup { .. } => None,
            });
        let variables =
            std::env::vars_os().map(|(name, value)| (text::verbatim(name), text::verbatim(value)));
        let mut preview = Self {
            world,
            copies: copies.collect(),
            secrets: variables
                .filter(|(name, value)| world.secrets.note_variable(name, value))
                .map(|(_, value)| value)
                .collect(),
        };
        let enter = |dir: &Path| !dir.ends_with(".git") && !file_names::is_tool_output(dir);
        for root in world.project.roots().iter().take(1) {
            for file in world.disk().files_below(root, MAX_LISTED, enter) {
                preview.learn(&file, &file);
            }
        }
        let holds_accounts = |dir: &Path| {
            let below = dir.strip_prefix(&world.home).map(text::from_os);
            below.is_ok_and(|below| text::among(&below, ACCOUNT_FOLDERS))
        };
        for file in world
            .disk()
            .files_below(&world.home, MAX_LISTED, holds_accounts)
        {
            preview.learn(&file, &file);
        }
        for item in others.iter().chain([shown]).flat_map(restore::items) {
            preview.learn(&item.path, &item.content);
        }
        preview
            .secrets
            .retain(|secret| secret.len() >= SHORTEST_SECRET);
        preview
    }

    /// Takes in the secrets of the file at `path`, whose content is in `holder`.
    fn learn(&mut self, path: &Path, holder: &Path) {
        let exports = self
            .world
            .project
            .is_shell_start_up_file(path)
            .then_some(Credential::Settings);
        let Some(kind) = self.world.project.credential_kind(path).or(exports) else {
            return;
        };
        let content =
            String::from_utf8_lossy(&read_regular(holder).unwrap_or_default()).into_owned();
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
    pub fn diff(&self, item: &Item, name: &str) -> Option<String> {
        if self.world.project.credential_kind(&item.path).is_some()
            || self.copies.contains(&item.path)
            || item.path.is_symlink()
        {
            return None;
        }
        let (now, saved) = (self.shown(&item.path)?, self.shown(&item.content)?);
        let diff = similar::TextDiff::from_lines(&now, &saved)
            .unified_diff()
            .header(name, name)
            .to_string();
        Some(diff.replace(
            |letter: char| letter.is_control() && !letter.is_ascii_whitespace(),
            " ",
        ))
    }

    fn shown(&self, file: &Path) -> Option<String> {
        let content = String::from_utf8(read_regular(file).unwrap_or_default()).ok()?;
        if content.len() >= MAX_DIFFED_BYTES || content.contains('\0') {
            return None;
        }
        let unbroken = content.replace(char::is_whitespace, "");
        if self
            .secrets
            .iter()
            .flat_map(|secret| encodings(secret))
            .any(|encoded| unbroken.contains(&encoded))
        {
            return None;
        }
        let hidden = self
            .secrets
            .iter()
            .rev()
            .fold(content, |content, secret| content.replace(secret, REDACTED));
        Some(redaction::hide_tokens(&hidden))
    }
}

/// What stands for `secret` in a URL, or in hexadecimal or base64 text, wherever in the original it began.
fn encodings(secret: &str) -> Vec<String> {
    let hexadecimal: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    let mut all = vec![hexadecimal.to_uppercase(), hexadecimal];
    for skipped in 0..3 {
        let aligned = &secret.as_bytes()[skipped..];
        all.push(BASE64_STANDARD_NO_PAD.encode(&aligned[..aligned.len() / 3 * 3]));
    }
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    all.push(secret.bytes().map(escape).collect());
    all.retain(|encoded| encoded.len() >= 8 && encoded != secret);
    all
}
