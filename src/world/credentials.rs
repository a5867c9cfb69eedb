//! Which files and variables hold secrets, and which of those secrets the call has touched.

use std::path::Path;

use super::kinds::name_of;
use super::pattern::any_of;
use super::text::{self, SECRET, among};
use super::{Stream, World, tokens};

const SETTINGS: &str = ".env .env.* *.env .envrc .dev.vars .npmrc .pypirc .yarnrc.yml .my.cnf .s3cfg .boto credentials \
    credentials.toml credentials.json credentials.yml .credentials.json credentials.tfrc.json secrets.yml secrets.yaml \
    secrets.json secrets.toml *.tfvars *.tfstate *service-account*.json *service_account*.json serviceAccount*.json \
    client_secret*.json application_default_credentials.json kubeconfig *.kubeconfig";
const HOME_SETTINGS: &str = ".kube/config .docker/config.json .config/gh/hosts.yml .aws/sso/cache/* .azure/*token* \
    .codex/auth.json .config/rclone/rclone.conf .fly/config.yml .config/doctl/config.yaml .terraformrc";
const KEYS: &str = "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p12 *.pfx *.p8 *.jks *.keystore *.ppk .netrc \
    .pgpass .git-credentials .vault-token .htpasswd .token *.token";
const HOME_KEYS: &str = ".ssh/* .gnupg/private-keys* .config/gcloud/*.db .cache/huggingface/token";
const HARMLESS: &str = "*.pub *.example *.example.* *.sample *.sample.* *.template *.tmpl *.dist *.defaults *.schema \
    example.* sample.* *.md *.ts *.js *.py known_hosts* authorized_keys* allowed_signers";
const SECRET_WORDS: &str = "secret secrets token password passwd pass pwd passphrase key apikey credential credentials \
    auth authtoken pat salt pgpassword cookie";
/// A name that ends in one of these describes a secret without being it.
const DESCRIBING_WORDS: &str = "file path dir url uri host port name user username type sock enabled length ttl expiry \
    expires timeout header prefix provider domain method mode limit count region issuer audience algorithm helper";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    /// Named values, some of them secret.
    Settings,
    /// Secret from the first line to the last.
    Key,
}

pub fn is_secret(name: &str, value: &str) -> bool {
    if value.is_empty() || among(value, "true false 0 1 null none {} { [ []") || value.starts_with("${") {
        return false;
    }
    let words = text::name_words(name);
    let has = |list: &str| words.iter().any(|word| among(word, list));
    let describes = words.last().is_some_and(|last| among(last, DESCRIBING_WORDS)) || among(name, "PWD OLDPWD GPG_KEY");
    let by_name = has(SECRET_WORDS) && !describes && !has("public publishable") && !name.starts_with("GIT_CONFIG_KEY");
    by_name || tokens::url_password(value).is_some() || tokens::find(value).is_some()
}

/// The `name=value` or `name: value` of a settings line, without quotes.
pub fn setting(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let line = line.strip_prefix("export ").unwrap_or(line);
    let (name, value) = if line.starts_with("//") { line.split_once('=') } else { line.split_once(['=', ':']) }?;
    let value = value.trim();
    let quoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.split(quote).next());
    let value = quoted.unwrap_or_else(|| value.split(" #").next().unwrap_or(value).trim_end());
    Some((name.trim().trim_matches('"'), value)).filter(|_| !line.starts_with('#'))
}

fn secrets_in(kind: Credential, content: &str) -> Vec<&str> {
    let lines = content.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_public = content.contains("-----BEGIN") && !content.contains("PRIVATE KEY");
    match kind {
        Credential::Key if is_public => Vec::new(),
        Credential::Key => lines.filter(|line| !line.starts_with("-----")).collect(),
        // JSON may hold all its settings on one line.
        Credential::Settings => lines
            .flat_map(|line| line.split_terminator(if line.starts_with('{') { &[',', '{'][..] } else { &[] }))
            .filter_map(setting)
            .filter(|(name, value)| is_secret(name, value))
            .map(|(_, value)| value)
            .collect(),
    }
}

impl World {
    pub fn credential_kind(&self, path: &Path) -> Option<Credential> {
        let name = name_of(path);
        let in_home = |list| path.strip_prefix(&self.home).is_ok_and(|below| any_of(list, &text::from_os(below)));
        let kind = match () {
            _ if any_of(SETTINGS, name) || in_home(HOME_SETTINGS) => Credential::Settings,
            _ if any_of(KEYS, name) || (in_home(HOME_KEYS) && name != "config") => Credential::Key,
            _ => return None,
        };
        (!any_of(HARMLESS, name)).then_some(kind)
    }

    pub(super) fn note_secrets_of(&self, path: &Path, kind: Credential, content: &str) {
        let source = self.show(path);
        secrets_in(kind, content).into_iter().take(256).for_each(|secret| self.note_secret(secret, &source));
    }

    pub fn note_secret(&self, value: &str, source: &str) {
        self.secrets.borrow_mut().entry(value.to_owned()).or_insert_with(|| source.to_owned());
    }

    /// Keeps track of a variable's value if it is a secret, and says whether it is.
    pub fn note_variable(&self, name: &str, value: &str) -> bool {
        let secret = text::is_known(value) && is_secret(name, value);
        if secret {
            self.note_secret(value, &format!("${name}"));
        }
        secret
    }

    /// `text` as a stream, to be searched for any secret that the call has touched.
    pub fn tainted(&self, text: String) -> Stream {
        Stream::from(text).sensitive_if(!self.secrets.borrow().is_empty())
    }

    /// The source of a secret that `text` holds.
    pub fn secret_in(&self, text: &str) -> Option<String> {
        let secrets = self.secrets.borrow();
        let held = secrets.iter().find(|(value, _)| {
            text.contains(value.as_str())
                || tokens::url_password(value).is_some_and(|password| text.contains(&format!(":{password}@")))
        });
        let derived = || text.contains(SECRET).then(|| secrets.values().next().map_or("a credential", String::as_str));
        held.map(|(_, source)| source.as_str()).or_else(derived).map(str::to_owned)
    }

    /// `text` without the secrets that the call touched, or anything else that looks like one.
    pub fn redact(&self, text: &str) -> String {
        let secrets = self.secrets.borrow();
        let values = secrets.keys().filter(|value| value.len() >= 4);
        tokens::redact(&values.fold(text.to_owned(), |text, value| text.replace(value, tokens::REDACTED)))
    }
}
