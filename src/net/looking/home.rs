//! The home's settings, which any installer or script may write over, and so are always held.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agents::Agent;
use crate::base::stamp::{self, FileTime, Stamp, TICK};
use crate::base::{dirs, file_names, text, wildcard};
use crate::net::intent::Paths;
use crate::net::store::Fact;
use crate::net::subjects::file::Contents;
use crate::platform;
use crate::world::World;

const SHELLS: &str = ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin \
    .inputrc .tmux.conf .vimrc .config/fish/config.fish .config/fish/conf.d .config/powershell \
    Documents/PowerShell/Microsoft.PowerShell_profile.ps1 Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1";
/// Caches of tokens are left out, since their tools renew them, and an old one would only log the person out.
const TOOLS: &str = ".gitconfig .gitignore_global .git-credentials .config/git .ssh .gnupg/private-keys-v1.d .netrc \
    .npmrc .yarnrc.yml .pypirc .config/pip/pip.conf .condarc .cargo/config.toml .cargo/credentials.toml \
    .gem/credentials .m2/settings.xml .gradle/gradle.properties .tool-versions .config/mise/config.toml .pgpass .my.cnf \
    .aws/credentials .aws/config .azure/config .config/gcloud/application_default_credentials.json \
    .config/gcloud/configurations .kube/config .docker/config.json .config/gh/hosts.yml .config/gh/config.yml \
    .terraformrc .terraform.d/credentials.tfrc.json .config/rclone/rclone.conf .config/doctl/config.yaml";
/// In each agent's own folder.
const OF_AGENTS: &str = "settings.json settings.local.json config.toml mcp.json mcp-config.json CLAUDE.md AGENTS.md \
    GEMINI.md QWEN.md commands agents skills rules prompts hooks output-styles";
const PRIVATE_KEYS: &str = ".ssh/* .gnupg/*";
const NO_KEYS: &str = "config config.* *.conf *.pub known_hosts* authorized_keys* allowed_signers";
const MAX_ENTRIES_PER_FOLDER: usize = 200;
/// A larger file is only watched.
const MAX_BYTES: u64 = 1 << 20;

pub fn is_a_private_key(world: &World, file: &Path) -> bool {
    let below = file.strip_prefix(&world.home);
    below.is_ok_and(|below| wildcard::any_of(PRIVATE_KEYS, &text::from_os(below)))
        && !wildcard::any_of(NO_KEYS, file_names::name_of(file))
}

fn files(world: &World) -> Vec<PathBuf> {
    let own = [SHELLS, TOOLS]
        .into_iter()
        .flat_map(str::split_ascii_whitespace);
    let agents = Agent::all()
        .iter()
        .map(|agent| agent.adapter().user_folder());
    let of_agent = |dir: PathBuf| {
        OF_AGENTS
            .split_ascii_whitespace()
            .map(move |name| dir.join(name))
    };
    let listed = own.map(|name| world.home.join(name));
    let mut files = Vec::new();
    for path in listed.chain(agents.filter(|dir| dir.is_dir()).flat_map(of_agent)) {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() || (found.is_symlink() && path.is_dir()) => {
                files.extend(found.is_symlink().then(|| path.clone()));
                let enters = |dir: &Path| !file_names::is_git_or_tool_output(dir);
                let below =
                    world
                        .disk()
                        .files_below(&dirs::real(&path), MAX_ENTRIES_PER_FOLDER, enters);
                files.extend(below.into_iter().take(MAX_ENTRIES_PER_FOLDER));
            }
            Ok(_) => files.push(path),
            Err(_) => {}
        }
    }
    files.retain(|file| !file_names::name_of(file).starts_with("known_hosts"));
    files
}

/// `None` while a file may change again and keep its stamp.
fn digest(files: &[PathBuf]) -> Option<i64> {
    let mut fingerprints = Vec::new();
    for file in files {
        let own = file.symlink_metadata().ok()?;
        let target = own.is_symlink().then(|| file.metadata().ok()).flatten();
        for found in target.iter().chain([&own]) {
            (!Stamp::of(found).is_racy()).then_some(())?;
            fingerprints.push((file, platform::fingerprint(found)));
        }
    }
    Some(stamp::digest(fingerprints))
}

/// The settings that a look must compare, of which some are known to be new.
#[derive(Default)]
pub struct Settings {
    pub files: Vec<PathBuf>,
    pub new: Paths,
    pub worth_a_copy: Vec<PathBuf>,
}

impl Settings {
    /// There are none while their stamps are as they were, unless the look `is_thorough`.
    pub fn to_compare(Contents { world, store }: Contents, is_thorough: bool) -> Result<Self> {
        let listed = files(world);
        let digest = digest(&listed);
        if !is_thorough && digest.is_some() && digest == store.fact(Fact::HomeDigest)? {
            return Ok(Self::default());
        }
        // Many people link these to their dotfiles, where a write then lands.
        let with_target = |file: &PathBuf| {
            let own = file
                .parent()
                .zip(file.file_name())
                .map(|(dir, name)| dirs::real(dir).join(name));
            own.into_iter()
                .chain(file.is_file().then(|| dirs::real(file)))
        };
        let present: BTreeSet<_> = listed.iter().flat_map(with_target).collect();
        let spelled: Option<String> = store.fact(Fact::HomeFiles)?;
        let earlier = BTreeSet::from_iter(spelled.iter().flat_map(|it| text::to_paths(it)));
        // A new link may lead to files that were there all along.
        let looked_at = store.fact(Fact::LookedAt)?.filter(|_| spelled.is_some());
        let is_new = |file: &&PathBuf| {
            let times = Stamp::at(file).zip(looked_at);
            times.is_some_and(|(now, looked_at): (_, FileTime)| now.changed > looked_at - TICK)
        };
        let new = Paths(
            present
                .difference(&earlier)
                .filter(is_new)
                .cloned()
                .collect(),
        );
        store.set_fact(Fact::HomeDigest, digest.unwrap_or_default())?;
        if present != earlier || spelled.is_none() {
            store.set_fact(Fact::HomeFiles, text::from_paths(&present))?;
        }
        let is_copied = |file: &PathBuf| {
            !is_a_private_key(world, file)
                && world.project.work_tree_of(file) != Some(&store.root)
                && Stamp::at(file).is_some_and(|it| it.size <= MAX_BYTES)
        };
        Ok(Self {
            files: present.union(&earlier).cloned().collect(),
            new,
            worth_a_copy: present.into_iter().filter(is_copied).collect(),
        })
    }
}
