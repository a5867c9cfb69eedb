//! Finds a project's PostgreSQL and MySQL databases in its settings. Nothing here connects to one.

pub mod address;
mod compose;
mod settings;
mod source;
mod variables;

use std::path::{Path, PathBuf};

use super::World;
use crate::base::bounds::MAX_SEARCHED_FOR_SETTINGS;
use crate::base::table::Words;
use crate::base::{documents, file_names, text, wildcard};
use crate::disk::read_regular;
use address::{Address, Host, Parts};
use source::{Format, Source};
use variables::Variables;

static SOURCES: &[Source] = include!(concat!(env!("OUT_DIR"), "/database_sources.rs"));
/// The settings in such a folder are another project's, or a test's.
const OTHERS_FOLDERS: &str =
    "test tests fixtures testdata example examples samples templates vendor venv";
/// From the one that counts least to the one that counts most.
pub const ENV_FILES: [&str; 3] = [".env", ".env.development", ".env.local"];

/// A database that the settings name.
pub struct Found {
    pub url: String,
    /// Each way in that the settings give, to be tried in turn.
    pub addresses: Vec<Address>,
    pub is_named_as_production: bool,
}

/// One mention of a database.
struct Mention {
    address: Address,
    is_named_as_production: bool,
}

fn source_of(file: &Path) -> Option<&'static Source> {
    let spelled = text::from_os(file);
    let mut sources = SOURCES.iter();
    sources.find(|source| wildcard::any_of(source.files.0, &spelled))
}

pub fn may_name_one(file: &Path) -> bool {
    source_of(file).is_some()
}

fn read(file: &Path) -> String {
    let bytes = read_regular(file).unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

/// The files near the top of the project at `root` that may name a database.
pub fn sources(world: &World, root: &Path) -> Vec<PathBuf> {
    let enters = |dir: &Path| {
        !file_names::is_git_or_tool_output(dir)
            && !text::among(file_names::name_of(dir), OTHERS_FOLDERS)
            && !dir.join(".git").exists()
    };
    let mut files = world
        .disk()
        .files_below(root, MAX_SEARCHED_FOR_SETTINGS, enters);
    files.retain(|file| may_name_one(file));
    files
}

pub struct Finder<'a> {
    root: &'a Path,
    environment: Vec<(String, String)>,
    mentions: Vec<Mention>,
    services: Vec<compose::Service>,
}

impl<'a> Finder<'a> {
    pub fn new(root: &'a Path) -> Self {
        let spelled = |(name, value)| (text::verbatim(name), text::verbatim(value));
        Self::within(root, std::env::vars_os().map(spelled).collect())
    }

    fn within(root: &'a Path, environment: Vec<(String, String)>) -> Self {
        Self {
            root,
            environment,
            mentions: Vec::new(),
            services: Vec::new(),
        }
    }

    /// What a program in `dir` would see: the env files from the top down to there, and then the environment.
    fn variables_in(&self, dir: &Path, own: &[(String, String)]) -> Variables {
        let above = dir.ancestors().take_while(|dir| dir.starts_with(self.root));
        let mut variables = Variables::default();
        for dir in Vec::from_iter(above).into_iter().rev() {
            let files = ENV_FILES.iter().map(|name| read(&dir.join(name)));
            variables
                .0
                .extend(files.flat_map(|it| documents::dotenv(&it)));
        }
        variables
            .0
            .extend(own.iter().chain(&self.environment).cloned());
        variables
    }

    fn mention(&mut self, variable: &str, address: Address, variables: &Variables) {
        self.mentions.push(Mention {
            is_named_as_production: text::names_production(variable)
                || variables.select_production(),
            address,
        });
    }

    fn take_variables(&mut self, defined: &[(String, String)], variables: &Variables) {
        for (name, address) in variables.addresses_in(defined) {
            self.mention(&name, address, variables);
        }
    }

    pub fn take_environment(&mut self) {
        let is_of_interest = |(name, value): &&(String, String)| {
            value.contains("://") || wildcard::any_of("PG* *DB* *DATABASE* *SQL* POSTGRES*", name)
        };
        let defined = self.environment.iter().filter(is_of_interest);
        let defined: Vec<_> = defined.cloned().collect();
        if !defined.is_empty() {
            let variables = Variables(self.environment.iter().cloned().collect());
            self.take_variables(&defined, &variables);
        }
    }

    /// Takes a URL in which `${NAME}` stands for a variable.
    pub fn take_url(&mut self, url: &str) {
        let (variables, mut parts) = (self.variables_in(self.root, &[]), Parts::default());
        parts.set_url(&variables.expand(url));
        if let Some(address) = parts.addresses().pop() {
            self.mention("", address, &variables);
        }
    }

    /// Says whether the file has anything to do with a database.
    pub fn take_file(&mut self, file: &Path) -> bool {
        let (Some(source), Some(dir)) = (source_of(file), file.parent()) else {
            return false;
        };
        let (content, known) = (read(file), (self.mentions.len(), self.services.len()));
        if content.is_empty() {
            return false;
        }
        let own = match source.format {
            Format::Env => documents::dotenv(&content),
            _ => Vec::new(),
        };
        let variables = self.variables_in(dir, &own);
        match source.format {
            Format::Env => self.take_variables(&own, &variables),
            Format::Settings => {
                for address in settings::addresses(&content, source.blocks.0, &variables) {
                    self.mention("", address, &variables);
                }
            }
            Format::Compose => {
                let env_file = |name: &str| documents::dotenv(&read(&dir.join(name)));
                for service in compose::services(&content, dir, &variables, env_file) {
                    match service.own_database() {
                        Some(address) => self.mention(&service.name, address, &variables),
                        None => self.take_variables(&service.environment, &variables),
                    }
                    self.services.push(service);
                }
            }
        }
        known != (self.mentions.len(), self.services.len())
    }

    pub fn finish(self) -> Vec<Found> {
        let mut all: Vec<Found> = Vec::new();
        for mention in self.mentions {
            let mut address = mention.address;
            let name = &address.name;
            if name.ends_with("_test") || name.starts_with("test_") || name.contains('\0') {
                continue;
            }
            let is_production = mention.is_named_as_production
                || text::names_production(name)
                || matches!(&address.host, Host::Named(host) if text::names_production(host));
            // An override file may be the one that publishes the port.
            let services = self.services.iter();
            let serving = services.filter(|it| address.host == Host::Named(it.name.clone()));
            if let Some(service) = serving.max_by_key(|it| it.publishes(&address)) {
                address = service.seen_from_outside(address);
            }
            let url = address.url();
            let position = all.iter().position(|found| found.url == url);
            let position = position.unwrap_or_else(|| {
                all.push(Found {
                    url,
                    addresses: Vec::new(),
                    is_named_as_production: false,
                });
                all.len() - 1
            });
            let found = &mut all[position];
            found.is_named_as_production |= is_production;
            if !found.addresses.contains(&address) {
                found.addresses.push(address);
            }
        }
        all
    }
}

/// The one database that the settings in `dir`'s project name, if they leave no doubt.
pub fn sole_one(world: &World, dir: &Path) -> Option<Address> {
    let root = world.project.root_of(dir)?;
    let mut finder = Finder::new(root);
    finder.take_environment();
    for file in sources(world, root) {
        finder.take_file(&file);
    }
    let mut all = finder.finish();
    all.retain(|found| !found.addresses.iter().all(|it| it.is_a_guess));
    let [only] = <[Found; 1]>::try_from(all).ok()?;
    let is_development = !only.is_named_as_production;
    only.addresses.into_iter().next().filter(|_| is_development)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_source_finds_what_its_examples_say() {
        let table = include_str!("../../../tables/database_sources.toml");
        let table = documents::parse("sources.toml", table).unwrap();
        let rows = documents::items(&table["row"]).iter();
        for example in rows.flat_map(|row| documents::items(&row["examples"])) {
            let [file, text, finds] =
                ["file", "text", "finds"].map(|it| example[it].as_str().unwrap());
            let root = tempfile::tempdir().unwrap();
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, text).unwrap();
            let mut finder = Finder::within(root.path(), vec![("SET".into(), "given".into())]);
            finder.take_file(&path);
            let shown = finder.finish().into_iter().map(|found| {
                let Address { user, password, .. } = found.addresses[0].clone();
                let [user, password] = [user, password].map(Option::unwrap_or_default);
                format!("{user}:{password} {}", found.url)
            });
            assert_eq!(Vec::from_iter(shown).join(", "), finds, "{text}");
        }
    }
}
