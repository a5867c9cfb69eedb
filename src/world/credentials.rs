//! Which files and variables hold secrets, and which of those secrets the call has touched.

use std::path::{Path, PathBuf};

use super::journal::Copied;
use super::secret_names::names_a_secret;
use super::{Stream, World, tokens};
use crate::base::bounds::MAX_SECRETS_PER_FILE;
use crate::base::documents;
use crate::base::file_names::name_of;
use crate::base::stamp::Stamp;
use crate::base::text::{self, SECRET, among};
use crate::base::wildcard::any_of;

const SETTINGS: &str = ".env .env.* *.env .envrc .dev.vars .npmrc .pypirc .yarnrc.yml .my.cnf \
    .s3cfg .boto credentials credentials.toml credentials.json credentials.yml .credentials.json \
    credentials.tfrc.json secrets.yml secrets.yaml secrets.json secrets.toml *.tfvars *.tfstate \
    *service-account*.json *service_account*.json serviceAccount*.json client_secret*.json \
    application_default_credentials.json kubeconfig *.kubeconfig";
const HOME_SETTINGS: &str = ".kube/config .docker/config.json .config/gh/hosts.yml \
    .aws/sso/cache/* .azure/*token* .codex/auth.json .config/rclone/rclone.conf .fly/config.yml \
    .config/doctl/config.yaml .terraformrc AppData/Roaming/GitHub?CLI/hosts.yml \
    AppData/Roaming/rclone/rclone.conf AppData/Roaming/terraform.rc AppData/Roaming/doctl/config.yaml";
const KEYS: &str = "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p12 *.pfx *.p8 *.jks \
    *.keystore *.ppk .netrc _netrc .pgpass pgpass.conf .git-credentials .vault-token .htpasswd .token *.token";
const HOME_KEYS: &str = ".ssh/* .gnupg/private-keys* .config/gcloud/*.db .cache/huggingface/token \
    AppData/Roaming/gcloud/*.db AppData/*/Microsoft/Credentials/* .Azure/*Token* .Azure/*token*";
const HARMLESS: &str = "*.pub *.example *.example.* *.sample *.sample.* *.template *.tmpl *.dist \
    *.defaults *.schema example.* sample.* *.md *.ts *.js *.py known_hosts* authorized_keys* \
    allowed_signers";
/// Values that everybody's development setup has.
const COMMON_VALUES: &str = "postgres postgresql password passwd pass root admin secret test \
    testing mysql mariadb redis mongo guest user dev development local localhost docker app \
    default demo minio minioadmin rabbitmq elastic neo4j none unset todo 1234 12345 123456 foo \
    bar *changeme* *change?me* *changethis* *change?this* *example* your[-_]* <*> xxx* dummy* \
    fake*";

/// Where a secret comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    File(PathBuf),
    Variable(String),
    /// The command that prints it.
    Program(String),
}

impl Source {
    pub fn describe(&self, world: &World) -> String {
        match self {
            Source::File(path) => world.show(path),
            Source::Variable(name) => format!("${name}"),
            Source::Program(command) => command.clone(),
        }
    }

    pub fn file(&self) -> Option<&PathBuf> {
        if let Source::File(path) = self {
            Some(path)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    /// Named values, some of them secret.
    Settings,
    /// Secret from the first line to the last.
    Key,
}

/// Whether `path` is named as the net names its copies, in the store or in a copy of it. They have lost the names that
/// would tell a credential file from any other.
pub fn is_kept_by_the_net(path: &Path) -> bool {
    let name = name_of(path);
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return false;
    }
    let mut above = path.ancestors().skip(1);
    let is_an_object = above.next().is_some_and(|dir| dir.ends_with("objects")) && name.len() == 64;
    is_an_object
        || above
            .next()
            .is_some_and(|dir| dir.ends_with("hookgate/snapshots"))
}

pub fn is_secret(name: &str, value: &str) -> bool {
    if value.is_empty()
        || among(value, "true false 0 1 null none {} { [ []")
        || value.starts_with("${")
    {
        return false;
    }
    names_a_secret(name) || tokens::url_password(value).is_some() || tokens::find(value).is_some()
}

fn is_common(value: &str) -> bool {
    any_of(
        COMMON_VALUES,
        &tokens::url_password(value).unwrap_or(value).to_lowercase(),
    )
}

/// Each line of each secret, since a filter may let any one line through. A common value is a secret only beside its
/// name, so its whole line stands for it.
pub fn secrets_in(kind: Credential, name: &str, content: &str) -> Vec<String> {
    let values = match kind {
        Credential::Key if tokens::is_public_pem(content) => Vec::new(),
        Credential::Key => vec![content.to_owned()],
        Credential::Settings => {
            let settings = documents::settings(name, content).into_iter();
            let in_context = |(name, value): (String, String)| {
                let line = content.lines().find(|line| {
                    is_common(&value) && line.contains(&name) && line.contains(&value)
                });
                line.map_or_else(|| value.clone(), str::to_owned)
            };
            settings
                .filter(|(name, value)| is_secret(name, value))
                .map(in_context)
                .collect()
        }
    };
    let lines = values.iter().flat_map(|value| value.lines()).map(str::trim);
    let secrets = lines.filter(|line| !line.is_empty() && !line.starts_with("-----"));
    secrets
        .take(MAX_SECRETS_PER_FILE)
        .map(str::to_owned)
        .collect()
}

impl World {
    pub fn credential_kind(&self, path: &Path) -> Option<Credential> {
        let name = name_of(path);
        let below_home = path.strip_prefix(&self.home).ok().map(text::from_os);
        let in_home = |list| below_home.as_ref().is_some_and(|below| any_of(list, below));
        let kind = if any_of(SETTINGS, name) || in_home(HOME_SETTINGS) {
            Credential::Settings
        } else if any_of(KEYS, name) || (in_home(HOME_KEYS) && name != "config") {
            Credential::Key
        } else {
            return self
                .rules
                .secret
                .cover(self, path)
                .then_some(Credential::Key);
        };
        if any_of(HARMLESS, name) && !self.rules.secret.cover(self, path) {
            None
        } else {
            Some(kind)
        }
    }

    /// The content of a file that the net, or an earlier call, made from what may be a credential file.
    pub(super) fn copy_of_secret(&self, path: &Path) -> Option<Stream> {
        if is_kept_by_the_net(path) {
            let source = Source::File(path.to_owned());
            let content = Stream::later(move |world| {
                world.note_secret(&SECRET.to_string(), source.clone());
                SECRET.to_string()
            });
            return Some(content.sensitive_if(true));
        }
        let is_this = |copy: &str| path == text::to_path(copy);
        self.copies().iter().rev().find_map(|copied| match copied {
            Copied::Secret { source, copy } if is_this(copy) => {
                let (source, copy) = (text::to_path(source), path.to_owned());
                Some(Stream::later(move |world| world.read_copy(&source, &copy)).sensitive_if(true))
            }
            Copied::Scrambled {
                source,
                copy,
                stamp,
            } if is_this(copy) && Stamp::at(path) == Some(*stamp) => {
                self.note_secret(&SECRET.to_string(), Source::File(text::to_path(source)));
                Some(self.tainted(SECRET.to_string()))
            }
            _ => None,
        })
    }

    /// The copy may keep secrets that its source has lost since, or hold them without their names.
    fn read_copy(&self, source: &Path, copy: &Path) -> String {
        let [original, copied] =
            [source, copy].map(|file| super::read_regular(file).unwrap_or_default());
        let [original, copied] =
            [original, copied].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if let Some(kind) = self.credential_kind(source) {
            self.note_secrets_of(source, kind, &original);
            if kind == Credential::Settings || original.is_empty() {
                self.note_secrets_of(source, kind, &copied);
            }
        }
        copied
    }

    pub(super) fn note_secrets_of(&self, path: &Path, kind: Credential, content: &str) {
        let secrets = secrets_in(kind, name_of(path), content);
        if secrets.is_empty() {
            return;
        }
        // What everyone with the repository has is no secret, unless the policy or a provider's token says that it is.
        let is_listed = self.rules.secret.cover(self, path);
        let committed = if is_listed {
            None
        } else {
            self.committed_text(path)
        };
        let shared = secrets_in(kind, name_of(path), &committed.unwrap_or_default());
        for secret in secrets {
            if !shared.contains(&secret) || tokens::find(&secret).is_some() {
                self.note_secret(&secret, Source::File(path.to_owned()));
            }
        }
    }

    pub fn note_secret(&self, value: &str, source: Source) {
        self.secrets
            .borrow_mut()
            .entry(value.to_owned())
            .or_insert(source);
    }

    /// Keeps track of a variable's value if it is a secret, and says whether it is.
    pub fn note_variable(&self, name: &str, value: &str) -> bool {
        let secret = text::is_known(value) && is_secret(name, value) && !is_common(value);
        if secret {
            self.note_secret(value, Source::Variable(name.to_owned()));
        }
        secret
    }

    /// Settings that cannot be seen from here, and among which there will be a secret.
    pub fn unseen_settings(&self, source: Source) -> Stream {
        const STAND_IN: &str = "q7w0j9z3x5";
        self.note_secret(STAND_IN, source);
        self.tainted(format!("SECRET_KEY_TOKEN_PASSWORD={STAND_IN}\n"))
    }

    /// `text` as a stream, to be searched for any secret that the call has touched.
    pub fn tainted(&self, text: String) -> Stream {
        Stream::from(text).sensitive_if(!self.secrets.borrow().is_empty())
    }

    /// The source of a secret that `text` holds.
    pub fn secret_in(&self, text: &str) -> Option<Source> {
        let secrets = self.secrets.borrow();
        let held = secrets.iter().find(|(value, _)| {
            text.contains(value.as_str())
                || tokens::url_password(value)
                    .is_some_and(|password| text.contains(&format!(":{password}@")))
        });
        let derived = || {
            if text.contains(SECRET) {
                secrets.iter().next()
            } else {
                None
            }
        };
        held.or_else(derived).map(|(_, source)| source.clone())
    }
}
