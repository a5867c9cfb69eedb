//! Where a PostgreSQL or MySQL database is, and how to log in to it.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use crate::base::database::{Engine, LocalDatabase};
use crate::base::hosts::{host_of, port_of};
use crate::base::text;

#[derive(Clone, Debug, PartialEq)]
pub enum Host {
    Named(String),
    /// MySQL's socket, or the folder of PostgreSQL's.
    Socket(PathBuf),
    /// The socket that a client takes when it is given no host.
    UsualSocket,
    /// A service of the Compose file in this folder.
    Service {
        name: String,
        folder: PathBuf,
    },
}

/// It has no `Debug`, so that no message can show its password.
#[derive(Clone, PartialEq)]
pub struct Address {
    pub engine: Engine,
    pub host: Host,
    pub port: u16,
    pub name: String,
    pub user: Option<String>,
    pub password: Option<String>,
    /// The settings name no engine, so there is an address for each.
    pub is_a_guess: bool,
}

/// The parts of an address, as settings spell them. For each part, the first value counts.
#[derive(Clone, Default)]
pub struct Parts {
    engine: Option<String>,
    host: Option<String>,
    socket: Option<String>,
    port: Option<String>,
    name: Option<String>,
    user: Option<String>,
    password: Option<String>,
}

impl Parts {
    /// Takes the value of a key, given by its last word in lower case. Other keys are passed over.
    pub fn set(&mut self, key: &str, value: &str) {
        let part = match key {
            "engine" | "connection" | "adapter" | "dialect" | "driver" | "client" | "type" => {
                &mut self.engine
            }
            "host" | "hostname" | "server" => &mut self.host,
            "socket" => &mut self.socket,
            "port" => &mut self.port,
            "name" | "database" | "db" | "dbname" => &mut self.name,
            "user" | "username" | "uid" => &mut self.user,
            "password" | "pass" | "pwd" => &mut self.password,
            _ => return,
        };
        if part.is_none() && !value.is_empty() {
            *part = Some(value.to_owned());
        }
    }

    /// Takes the parts of a URL, and says whether it is one of a database.
    pub fn set_url(&mut self, url: &str) -> bool {
        let Some((scheme, rest)) = url.split_once("://") else {
            return false;
        };
        if scheme.contains(' ') || Engine::named_in(scheme).is_none() {
            return false;
        }
        let mut set =
            |key, value: &str| self.set(key, &percent_decode_str(value).decode_utf8_lossy());
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        // A password with a bare `?` in it would be taken for a port and a name, and names are shown and stored.
        let (server, name) = place.split_once('/').unwrap_or((place, ""));
        if query.contains('@')
            && login.is_empty()
            && server.contains(':')
            && port_of(place).is_none()
        {
            return false;
        }
        set("engine", scheme);
        for (key, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            set(key.trim_start_matches("unix_"), value);
        }
        set("user", user);
        set("password", password);
        set("host", host_of(place));
        set(
            "port",
            &port_of(place).map_or(String::new(), |it| it.to_string()),
        );
        set(
            "name",
            name.split([';', '&', '#', ' ']).next().unwrap_or(name),
        );
        true
    }

    /// One address, none if these are the parts of something else, or one for each engine if they name none.
    pub fn addresses(&self) -> Vec<Address> {
        let port = self.port.as_ref().and_then(|port| port.parse().ok());
        let has_port = |engine: &Engine| Some(engine.usual_port()) == port;
        let engines = match (&self.engine, Engine::ALL.into_iter().find(has_port)) {
            (Some(named), _) => Vec::from_iter(Engine::named_in(named)),
            (None, Some(engine)) => vec![engine],
            (None, None) => Engine::ALL.into(),
        };
        let host = match self.socket.as_ref().or(self.host.as_ref()) {
            None => Host::UsualSocket,
            Some(path) if path.starts_with('/') => Host::Socket(text::to_path(path)),
            Some(name) => Host::Named(name.clone()),
        };
        let address = |engine: &Engine| {
            Some(Address {
                engine: *engine,
                host: host.clone(),
                port: port.unwrap_or(engine.usual_port()),
                name: self.name.clone()?,
                user: self.user.clone(),
                password: self.password.clone(),
                is_a_guess: engines.len() > 1,
            })
        };
        engines.iter().filter_map(address).collect()
    }
}

impl Address {
    /// A URL without the login. It is the same for every way to one database of this machine.
    pub fn url(&self) -> String {
        let (scheme, name) = (self.engine.scheme(), &self.name);
        match &self.host {
            Host::Service { name: service, .. } => format!("{scheme}://{service}/{name}"),
            Host::Named(host) if !text::is_this_machine(host) => {
                format!("{scheme}://{host}:{}/{name}", self.port)
            }
            _ => format!("{scheme}://localhost:{}/{name}", self.port),
        }
    }

    /// `None` for a database on another machine.
    pub fn local(&self) -> Option<LocalDatabase> {
        let port = match &self.host {
            Host::Named(host) if !text::is_this_machine(host) => return None,
            Host::Service { .. } => None,
            _ => Some(self.port),
        };
        Some(LocalDatabase {
            engine: self.engine,
            port,
            name: self.name.clone(),
        })
    }
}
