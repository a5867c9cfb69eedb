//! The way to a server. A local port may be a tunnel to production, so nothing connects until it is known who listens.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Failure;
use super::container::{Container, Docker};
use crate::base::database::Engine;
use crate::base::{stamp, text, wildcard};
use crate::platform::listeners::{self, Listener};
use crate::world::databases::address::{Address, Host};

/// The programs through which a container engine publishes a port. Linux cuts their names to 15 letters.
const PUBLISHERS: &str =
    "docker-proxy dockerd rootlesskit rootlessport* com.docker.* vpnkit* OrbStack* wslrelay";
/// What else a server's own account may run without putting the listener in doubt.
const COMPANIONS: &str =
    "psql pg_* mysql mariadb *_safe sh bash dash zsh su sudo less pager systemd (sd-pam)";
const POSTGRES_SOCKET_FOLDERS: &str = "/var/run/postgresql /tmp";
const MYSQL_SOCKETS: &str = "/run/mysqld/mysqld.sock /tmp/mysql.sock /var/lib/mysql/mysql.sock";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Endpoint {
    Port(SocketAddr),
    Socket(PathBuf),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// `None` for a container that publishes no port, where the client in the container is asked.
    pub(super) endpoint: Option<Endpoint>,
    /// Its own tools are used, since they have the server's version.
    pub(super) container: Option<Container>,
}

/// Something that may lead to the server, before it is known who is behind it.
pub enum Door<'a> {
    Open(Endpoint, Vec<Listener>),
    Service { name: &'a str, folder: &'a Path },
}

fn at_port(address: &Address, host: &str) -> Option<Door<'static>> {
    let named = host.parse().ok().filter(IpAddr::is_loopback);
    let reaches = |ip: IpAddr| {
        let is_localhost = ip == Ipv4Addr::LOCALHOST || (ip.is_ipv6() && ip.is_loopback());
        ip.is_unspecified() || named.map_or(is_localhost, |named| named == ip)
    };
    let mut found = listeners::on_port(address.port);
    found.retain(|listener| listener.address.is_some_and(reaches));
    let bound = found.first()?.address.filter(|ip| !ip.is_unspecified());
    let ip = named.or(bound).unwrap_or(Ipv4Addr::LOCALHOST.into());
    Some(Door::Open(Endpoint::Port((ip, address.port).into()), found))
}

fn at_socket(address: &Address, path: &Path) -> Option<Door<'static>> {
    let file = match address.engine {
        Engine::Postgres => path.join(format!(".s.PGSQL.{}", address.port)),
        Engine::Mysql => path.to_owned(),
    };
    let found = listeners::on_socket(&file);
    (!found.is_empty()).then(|| Door::Open(Endpoint::Socket(path.to_owned()), found))
}

/// The doors that an application with this address may take, each looked for only once it is wanted.
pub fn doors(address: &Address) -> Box<dyn Iterator<Item = Door<'_>> + '_> {
    let usual_sockets = match address.engine {
        Engine::Postgres => POSTGRES_SOCKET_FOLDERS,
        Engine::Mysql if address.port == Engine::Mysql.usual_port() => MYSQL_SOCKETS,
        Engine::Mysql => "",
    };
    let sockets = usual_sockets.split_terminator(' ');
    let sockets = sockets.filter_map(|path| at_socket(address, path.as_ref()));
    let port = |host| std::iter::once_with(move || at_port(address, host)).flatten();
    match &address.host {
        Host::Service { name, folder } => Box::new([Door::Service { name, folder }].into_iter()),
        Host::Socket(path) => Box::new(at_socket(address, path).into_iter()),
        Host::UsualSocket => Box::new(sockets.chain(port(""))),
        // To MySQL's clients this name means the socket, and to others the port.
        Host::Named(host) if host == "localhost" && address.engine == Engine::Mysql => {
            Box::new(port(host).chain(sockets))
        }
        Host::Named(host) => Box::new(port(host)),
    }
}

impl Door<'_> {
    /// While this stays the same, so does whoever is behind the door.
    pub fn identity(&self) -> i64 {
        match self {
            Door::Open(_, listeners) => stamp::digest(listeners),
            Door::Service { name, folder } => stamp::digest((name, folder)),
        }
    }

    pub fn is_a_service(&self) -> bool {
        matches!(self, Door::Service { .. })
    }

    /// Fails unless the engine's own server is behind it.
    pub fn route(&self, address: &Address, docker: &Docker) -> Result<Route> {
        let (endpoint, container) = match self {
            Door::Service { name, folder } => (
                None,
                Some(
                    docker
                        .of_service(name, folder, address)?
                        .ok_or(Failure::Down)?,
                ),
            ),
            Door::Open(endpoint, listeners) => {
                let behind = |listener| container_behind(listener, address, docker);
                let containers = listeners.iter().map(behind).collect::<Result<Vec<_>>>()?;
                ensure!(
                    containers.iter().all(|it| *it == containers[0]),
                    "several servers listen on its port"
                );
                (
                    Some(endpoint.clone()),
                    containers.into_iter().flatten().next(),
                )
            }
        };
        Ok(Route {
            endpoint,
            container,
        })
    }
}

/// `None` where the server itself listens.
fn container_behind(
    listener: &Listener,
    address: &Address,
    docker: &Docker,
) -> Result<Option<Container>> {
    let mut programs = listeners::programs_behind(listener);
    programs.sort();
    programs.dedup();
    let (servers, others): (Vec<_>, Vec<_>) = programs
        .iter()
        .partition(|it| address.engine.is_served_by(it));
    if !servers.is_empty() && others.iter().all(|it| wildcard::any_of(COMPANIONS, it)) {
        return Ok(None);
    }
    if let Some(ip) = listener.address
        && others.iter().any(|it| wildcard::any_of(PUBLISHERS, it))
        && let Some(container) = docker.publishing((ip, address.port).into(), address.engine)?
    {
        return Ok(Some(container));
    }
    match programs.as_slice() {
        [program] => bail!(
            "`{}` listens there, which may be a tunnel",
            text::excerpt(program, 40)
        ),
        _ => bail!("it cannot be seen who listens there, and that may be a tunnel"),
    }
}
