//! The database servers among the services of a Compose file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::address::{Address, Host};
use super::variables::Variables;
use crate::base::database::Engine;
use crate::base::documents;
use crate::base::hosts::port_of;

pub struct Service {
    pub name: String,
    folder: PathBuf,
    engine: Option<Engine>,
    /// Each published port, with the port within the container.
    ports: Vec<(u16, u16)>,
    pub environment: Vec<(String, String)>,
}

fn scalar(value: &Value) -> Option<String> {
    let number = || value.as_number().map(ToString::to_string);
    value.as_str().map(str::to_owned).or_else(number)
}

/// `env_file` reads a file that a service names.
pub fn services(
    source: &str,
    folder: &Path,
    variables: &Variables,
    env_file: impl Fn(&str) -> Vec<(String, String)>,
) -> Vec<Service> {
    let stack = documents::yaml(source)
        .into_iter()
        .next()
        .unwrap_or_default();
    let text = |value: &Value| Some(variables.expand(&scalar(value)?));
    let port = |entry: &Value| match text(entry) {
        Some(spelled) => {
            let (published, _) = spelled.rsplit_once(':')?;
            Some((
                published.rsplit(':').next()?.parse().ok()?,
                port_of(&spelled)?,
            ))
        }
        None => {
            let [published, target] = ["published", "target"].map(|key| text(&entry[key]));
            Some((published?.parse().ok()?, target?.parse().ok()?))
        }
    };
    let assignment = |entry: &str| {
        let (name, value) = entry.split_once('=').unwrap_or((entry, ""));
        (name.to_owned(), Some(variables.expand(value)))
    };
    let service = |(name, service): (&String, &Value)| {
        let listed = documents::strings(&service["environment"]).into_iter();
        let mapped = documents::fields(&service["environment"]);
        let set = mapped.map(|(name, value)| (name.clone(), text(value)));
        // A variable without a value is passed on from the environment.
        let with_value = |(name, value): (String, Option<String>)| {
            let value = value.filter(|value| !value.is_empty());
            let value = value.or_else(|| variables.get(&name).map(str::to_owned))?;
            Some((name, value))
        };
        let set = set.chain(listed.map(assignment)).filter_map(with_value);
        let files = documents::strings(&service["env_file"]).into_iter();
        let image = text(&service["image"]).or_else(|| Some(name.clone()));
        Service {
            name: name.clone(),
            folder: folder.to_owned(),
            engine: image.and_then(|image| Engine::named_in(&image)),
            ports: documents::items(&service["ports"])
                .iter()
                .filter_map(port)
                .collect(),
            environment: set.chain(files.flat_map(&env_file)).collect(),
        }
    };
    documents::fields(&stack["services"]).map(service).collect()
}

impl Service {
    /// The database that the official image makes from its variables.
    pub fn own_database(&self) -> Option<Address> {
        let value = |names: &str| {
            let mut set = self.environment.iter();
            let found = set.find(|(name, _)| crate::base::text::among(name, names));
            found.map(|(_, value)| value.clone())
        };
        let engine = self.engine?;
        let (name, user, password) = match engine {
            Engine::Postgres => {
                let password = value("POSTGRES_PASSWORD");
                // An admin's page or an exporter may be named after the engine too.
                password.clone().or(value("POSTGRES_HOST_AUTH_METHOD"))?;
                let user = value("POSTGRES_USER").unwrap_or("postgres".to_owned());
                (value("POSTGRES_DB").unwrap_or(user.clone()), user, password)
            }
            Engine::Mysql => {
                let name = value("MYSQL_DATABASE MARIADB_DATABASE")?;
                let of_root = value("MYSQL_ROOT_PASSWORD MARIADB_ROOT_PASSWORD");
                match value("MYSQL_USER MARIADB_USER").filter(|_| of_root.is_none()) {
                    Some(user) => (name, user, value("MYSQL_PASSWORD MARIADB_PASSWORD")),
                    None => (name, "root".to_owned(), of_root),
                }
            }
        };
        Some(Address {
            engine,
            host: Host::Named(self.name.clone()),
            port: engine.usual_port(),
            name,
            user: Some(user),
            password,
            is_a_guess: false,
        })
    }

    pub fn publishes(&self, address: &Address) -> bool {
        self.ports.iter().any(|(_, inner)| *inner == address.port)
    }

    /// How this machine reaches what the other services know as `address`.
    pub fn seen_from_outside(&self, address: Address) -> Address {
        match self.ports.iter().find(|(_, inner)| *inner == address.port) {
            Some((published, _)) => Address {
                host: Host::Named("localhost".to_owned()),
                port: *published,
                ..address
            },
            None => Address {
                host: Host::Service {
                    name: self.name.clone(),
                    folder: self.folder.clone(),
                },
                ..address
            },
        }
    }
}
