//! Runs an engine's own programs, from the `PATH` or in the server's container. A password goes in the environment.

use std::fs::File;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::Command;

use anyhow::Result;

use super::route::Endpoint;
use super::{Server, child, container, time_left};
use crate::base::wildcard;

/// These could send a tool to another server than the one that was checked.
const OWN_VARIABLES: &str = "PG* MYSQL* MARIADB*";
/// Ending `docker exec` would leave the tool running, so it has a time limit of its own.
const IN_CONTAINER: &str = r#"for tool in $0; do command -v "$tool" >/dev/null && exec timeout "$SECONDS_LEFT" "$tool" "$@"; done
echo "the container has no $0" >&2; exit 127"#;

pub struct Tool {
    /// The first of these that is installed.
    pub names: &'static str,
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

impl Server {
    /// Where the tools find the server.
    pub(super) fn endpoint_for_tools(&self) -> Endpoint {
        match (&self.route.container, &self.route.endpoint) {
            (None, Some(endpoint)) => endpoint.clone(),
            (container, _) => {
                let port = container.as_ref().map_or(self.address.port, |it| it.port);
                Endpoint::Port(SocketAddr::from((Ipv4Addr::LOCALHOST, port)))
            }
        }
    }
}

impl Tool {
    fn command(&self, server: &Server) -> Command {
        let mut command = match &server.route.container {
            Some(container) => {
                let mut docker = container::docker(&container.engine);
                docker.args(["exec", "--interactive"]);
                docker.args(self.variables.iter().flat_map(|(name, _)| ["--env", name]));
                let seconds = time_left(server.deadline).as_secs() + 1;
                docker.args(["--env", &format!("SECONDS_LEFT={seconds}"), &container.id]);
                docker.args(["sh", "-c", IN_CONTAINER, self.names]);
                docker
            }
            None => {
                let mut names = self.names.split(' ');
                let usual = names.clone().next().unwrap_or_default();
                Command::new(names.find(|name| is_on_path(name)).unwrap_or(usual))
            }
        };
        for (name, _) in std::env::vars_os() {
            if wildcard::any_of(OWN_VARIABLES, &name.to_string_lossy()) {
                command.env_remove(name);
            }
        }
        command
            .args(&self.arguments)
            .envs(self.variables.iter().cloned());
        command
    }

    /// What it prints.
    pub fn output(&self, server: &Server, input: Option<&File>) -> Result<File> {
        child::run(
            &mut self.command(server),
            input,
            &server.scratch,
            server.deadline,
        )
    }

    pub fn lines(&self, server: &Server, input: &str) -> Result<Vec<String>> {
        let mut script = server.scratch_file()?;
        script.write_all(input.as_bytes())?;
        let printed = io::read_to_string(self.output(server, Some(&script))?)?;
        Ok(printed.lines().map(str::to_owned).collect())
    }
}

fn is_on_path(name: &str) -> bool {
    let (path, file) = (
        std::env::var_os("PATH"),
        format!("{name}{}", std::env::consts::EXE_SUFFIX),
    );
    std::env::split_paths(&path.unwrap_or_default()).any(|dir| dir.join(&file).is_file())
}
